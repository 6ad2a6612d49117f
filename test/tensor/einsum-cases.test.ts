// Contractions of many operands, each with the fewest multiplications over all binary trees. A pair
// costs the product of the extents of its indices, and an index is summed as soon as it can be.
import { expect, it } from 'vitest';
import { einsum, einsumSpecification, optimizeTensors } from 'eggwright/tensor';
import { hasNumpy } from '../toolchains.js';
import { byNumpy, expectResult, filled } from './einsum-oracles.js';
import { Random } from './random.js';

type Case = [name: string, subscripts: string, extents: Record<string, number>, optimum: number];

// prettier-ignore
const CASES: Case[] = [
  ['four-index-transform', 'pi,qj,pqrs,rk,sl->ijkl', { i: 20, j: 20, k: 20, l: 20, p: 24, q: 24, r: 24, s: 24 }, 20613120],
  ['four-index-transform-ovov', 'pa,qi,pqrs,rb,sj->aibj', { a: 19, b: 19, i: 5, j: 5, p: 24, q: 24, r: 24, s: 24 }, 2494680],
  ['matrix-chain-6', 'ab,bc,cd,de,ef,fg->ag', { a: 30, b: 35, c: 15, d: 5, e: 10, f: 20, g: 25 }, 15125],
  ['matrix-chain-10', 'ab,bc,cd,de,ef,fg,gh,hi,ij,jk->ak', { a: 40, b: 7, c: 90, d: 33, e: 120, f: 4, g: 61, h: 75, i: 12, j: 100, k: 28 }, 73740],
  ['dmrg-two-site-matvec', 'awb,wxus,xyvt,cyd,bstd->auvc', { a: 32, b: 32, c: 48, d: 48, s: 2, t: 2, u: 2, v: 2, w: 5, x: 5, y: 5 }, 3072000],
  ['mps-expectation-3', 'sa,atb,bu,svx,xtwy,yuz,vc,cwd,dz->', { a: 4, b: 6, c: 4, d: 6, s: 4, t: 5, u: 6, v: 4, w: 5, x: 3, y: 3, z: 6 }, 10696],
  ['mps-overlap-5', 'sa,atb,buc,cvd,dw,se,etf,fug,gvh,hw->', { a: 4, b: 16, c: 16, d: 4, e: 3, f: 9, g: 10, h: 4, s: 4, t: 4, u: 4, v: 4, w: 4 }, 20796],
  ['cp-mttkrp', 'ijkl,jr,kr,lr->ir', { i: 20, j: 30, k: 12, l: 25, r: 8 }, 1446880],
  ['tucker-reconstruct', 'abc,ia,jb,kc->ijk', { a: 4, b: 9, c: 6, i: 60, j: 20, k: 35 }, 189120],
  ['linear-attention', 'bhqd,bhkd,bhke,hem->bqm', { b: 2, d: 16, e: 16, h: 4, k: 128, m: 64, q: 96 }, 1179648],
  ['trace-of-product', 'ab,bc,cd,de,ea->', { a: 50, b: 8, c: 70, d: 30, e: 12 }, 24576],
  ['batched-hadamard', 'bij,bij,bjk,j,bk->bi', { b: 16, i: 40, j: 30, k: 50 }, 62880],
  ['outer-product-first', 'ijk,kl,i,j->l', { i: 3, j: 4, k: 200, l: 5 }, 3412],
  ['outer-product-result', 'ij,j,kl,lm,m->ik', { i: 40, j: 25, k: 30, l: 60, m: 15 }, 4900],
];

const shapesOf = (subscripts: string, extents: Record<string, number>): number[][] =>
  subscripts
    .split('->')[0]
    .split(',')
    .map((term) => [...term].map((index) => extents[index]));

it.each(CASES)('%s takes the fewest multiplications', async (_, subscripts, extents, optimum) => {
  const specification = einsumSpecification(subscripts, shapesOf(subscripts, extents));
  expect((await optimizeTensors(specification, { cost: 'multiplications' })).cost).toBe(optimum);
});

it.skipIf(!hasNumpy)("each gives NumPy's values, under that metric and the default", async () => {
  const random = new Random(1);
  const problems = CASES.map(([, subscripts, extents]) => ({
    subscripts,
    operands: shapesOf(subscripts, extents).map((shape) => filled(shape, random)),
  }));
  for (const [n, expected] of byNumpy(problems, { optimize: true }).entries()) {
    const { subscripts, operands } = problems[n];
    for (const options of [{}, { cost: 'multiplications' }] as const)
      expectResult(problems[n], await einsum(subscripts, ...operands, options), expected!);
  }
});
