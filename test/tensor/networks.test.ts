import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { InputError, NoImplementationError } from 'eggwright';
import {
  einsum,
  einsumPath,
  einsumSpecification,
  optimizeTensors,
  type TensorOptions,
  type TensorPlan,
} from 'eggwright/tensor';
import { hasMpi, hasNumpy, hasOpenmp } from '../toolchains.js';
import { Random } from './random.js';

interface Network {
  readonly sizes: number[];
  readonly operands: number[][];
  readonly result?: number[];
}

const recorded: Record<string, Network & { cotengra: number }> = JSON.parse(
  readFileSync(new URL('../../bench/networks/networks.json', import.meta.url), 'utf8'),
);
const upTo = (length: number): number[] => [...Array(length).keys()];
const product = (numbers: readonly number[]): number => numbers.reduce((a, b) => a * b, 1);
const shapesOf = ({ sizes, operands }: Network): number[][] =>
  operands.map((indices) => indices.map((index) => sizes[index]));
const planOf = (network: Network, options: TensorOptions = { cost: 'multiplications' }) =>
  optimizeTensors(
    einsumSpecification(network.operands, shapesOf(network), network.result ?? []),
    options,
  );
const arraysOf = (network: Network, random = new Random(1)) =>
  shapesOf(network).map((shape) => ({
    shape,
    data: new Float64Array(product(shape)).map(() => (8 + random.below(17)) / 16),
  }));
const shear = { shape: [2, 2], data: Float64Array.of(1, 1, 0, 1) };

function lattice(side: number, extent: number): Network {
  const operands = upTo(side * side).map((): number[] => []);
  const sizes: number[] = [];
  for (const site of operands.keys()) {
    const neighbours = [(site + 1) % side > 0 ? site + 1 : Infinity, site + side];
    for (const other of neighbours.filter((it) => it < operands.length))
      for (const end of (sizes.push(extent), [site, other])) operands[end].push(sizes.length - 1);
  }
  return { sizes, operands };
}

async function run(plan: TensorPlan, network: Network, target: 'js' | 'openmp' | 'mpi' = 'js') {
  const program = await plan.compile(target);
  const inputs = Object.fromEntries(arraysOf(network).map((it, n) => [`operand${n}`, it]));
  const { result } = await program.run(inputs);
  await program.dispose();
  return result.data;
}

describe('a product of many factors', () => {
  it('equals plain loops, with diagonals, divisors, constants and repeated tensors', async () => {
    for (let seed = 0; seed < 24; seed++) {
      const random = new Random(seed);
      const sizes = upTo(9).map(() => random.pick([1, 2, 2, 3]));
      const pool = upTo(11 + random.below(seed % 6 === 0 ? 80 : 12)).map(() =>
        upTo(random.below(4)).map(() => random.below(sizes.length)),
      );
      const arrays = arraysOf({ sizes, operands: pool }, random);
      const factors = [...pool.keys(), 0, 1, 0, 1].map((tensor) => ({
        tensor,
        divides: seed % 2 === 1 && random.chance(0.4),
      }));
      const used = [...new Set(pool.flat())];
      const result = used.filter(() => random.chance(0.2));
      const access = (name: string, indices: number[]) =>
        indices.length > 0 ? `${name}[${indices.map((index) => `i${index}`)}]` : name;
      const written = factors.map(
        ({ tensor, divides }) => `${divides ? '/' : '*'} ${access(`T${tensor}`, pool[tensor])}`,
      );
      const text = [
        ...used.map((index) => `range r${index} = ${sizes[index]} : i${index}`),
        seed % 3 === 0 ? 'constant T0, T1, T2, T3, T4, T5' : '',
        `${access('R', result)} = 3 ${written.join(' ')} + 1`,
      ].join('\n');

      const at: number[] = [];
      const offset = (indices: number[]) => indices.reduce((sum, i) => sum * sizes[i] + at[i], 0);
      const expected = new Float64Array(product(result.map((index) => sizes[index]))).fill(1);
      const loop = ([index, ...inner]: number[]): void => {
        if (index !== undefined) {
          for (at[index] = 0; at[index] < sizes[index]; at[index]++) loop(inner);
          return;
        }
        const values = factors.map(
          ({ tensor, divides }) => arrays[tensor].data[offset(pool[tensor])] ** (divides ? -1 : 1),
        );
        expected[offset(result)] += 3 * product(values);
      };
      loop(used);

      const options = [{}, { algebra: false }, { grid: [2] }, { cost: 'multiplications' } as const];
      const plan = await optimizeTensors(text, options[(seed >> 1) % options.length]);
      expect(plan.stopReason, text).toBe('saturated');
      const program = await plan.compile('js');
      const { R } = await program.run(Object.fromEntries(arrays.map((it, n) => [`T${n}`, it])));
      expected.forEach((value, n) => expect(R.data[n] / value, text).toBeCloseTo(1, 10));
    }
  });

  it('takes no reciprocal that is not written', async () => {
    const divisors = upTo(6).map((n) => ` / b${n}[i${n}] / c${n}[i${n}]`);
    const text = `range n = 2 : ${upTo(6)
      .map((n) => `i${n}`)
      .join(' ')}\ns = a${divisors.join('')}`;
    const plan = await optimizeTensors(text, { cost: 'multiplications' });
    expect(plan.steps.filter(({ equation }) => equation.includes('= 1 /'))).toEqual([]);
  });

  it.each(['reg3-20', 'reg3-50', 'lattice-6x6'])(
    'costs no more than cotengra on %s',
    async (name) => {
      const plan = await planOf(recorded[name]);
      expect(plan.cost).toBeLessThanOrEqual(recorded[name].cotengra);
      expect(plan.optimal).toBe(false);
    },
  );

  it('costs what the best order of a matrix chain does', async () => {
    const random = new Random(3);
    const sizes = upTo(25).map(() => 2 + random.below(60));
    const least = sizes.map(() => sizes.map(() => 0));
    for (let span = 2; span < sizes.length; span++) {
      for (let from = 0, to = span; to < sizes.length; from++, to++) {
        const costs = upTo(span - 1)
          .map((n) => from + 1 + n)
          .map((cut) => least[from][cut] + least[cut][to] + sizes[from] * sizes[cut] * sizes[to]);
        least[from][to] = Math.min(...costs);
      }
    }
    const chain = { sizes, operands: upTo(24).map((n) => [n, n + 1]), result: [0, 24] };
    expect((await planOf(chain)).cost).toBeLessThanOrEqual(least[0][24]);
  });

  it('gets the same plan each time', async () => {
    const [one, other] = [await planOf(lattice(5, 3), {}), await planOf(lattice(5, 3), {})];
    expect(one.steps).toEqual(other.steps);
  });

  it('may have 1,000 operands', async () => {
    const chain = upTo(1000).flatMap((n) => [shear, [n, n + 1]]);
    expect([...(await einsum(...chain, { target: 'js' })).data]).toEqual([1, 1000, 0, 1]);
  });

  it('has a good order even with no time to search', async () => {
    const network = lattice(8, 2);
    new Random(1).shuffle([...network.operands]).forEach((it, n) => (network.operands[n] = it));
    const hurried = await planOf(network, { cost: 'multiplications', timeLimit: 0 });
    const searched = await planOf(network);
    expect(hurried.stopReason).toBe('time-limit');
    expect(hurried.cost).toBeLessThan(10 * searched.cost);
    expect((await run(hurried, network))[0] / (await run(searched, network))[0]).toBeCloseTo(1, 11);
  });

  it('is refused where its sizes are beyond any number', async () => {
    const pairs = upTo(20).flatMap((a) => upTo(a).map((b) => [a, b]));
    const operands = upTo(20).map((n) => upTo(190).filter((index) => pairs[index].includes(n)));
    const complete = { operands, sizes: pairs.map(() => 1000) };
    await expect(planOf(complete)).rejects.toThrow('too densely connected');
  });

  it('can be aborted while its orders are sought', async () => {
    const signal = AbortSignal.timeout(50);
    await expect(planOf(recorded['reg3-200'], { signal })).rejects.toThrow(/abort/);
  });
});

describe('under a memory limit', () => {
  const network = lattice(6, 5);
  const inputs = shapesOf(network).reduce((sum, shape) => sum + product(shape), 0);

  it.for([
    ['js', [2], true],
    ['openmp', [1], hasOpenmp],
    ['mpi', [2], hasMpi],
  ] as const)('several indices are sliced, on %s and %j', async ([target, grid, has], { skip }) => {
    skip(!has);
    const free = await planOf(network, {});
    const memoryLimit = inputs + Math.floor((free.peakMemory - inputs) / 4);
    const plan = await planOf(network, { grid, memoryLimit });
    expect(plan.peakMemory).toBeLessThanOrEqual(memoryLimit);
    expect(Math.max(...plan.steps.map(({ loop }) => loop?.passes ?? 1))).toBeGreaterThan(5);
    const [[sliced], [whole]] = [await run(plan, network, target), await run(free, network)];
    expect(sliced / whole).toBeCloseTo(1, 11);
    expect(einsumPath(plan).slice(1).flat()).toHaveLength(36 + einsumPath(plan).length - 2);
  });

  it('an index of the result is cut where that repeats less', async () => {
    const { sizes, operands } = lattice(5, 4);
    const batch = sizes.length;
    const network = { sizes: [...sizes, 64], operands: operands.map((it) => [batch, ...it]) };
    const batched = { ...network, result: [batch] };
    const held = shapesOf(network).reduce((sum, shape) => sum + product(shape), 64);
    const free = await planOf(batched);
    const memoryLimit = held + Math.floor((free.peakMemory - held) / 2);
    const plan = await planOf(batched, { cost: 'multiplications', memoryLimit });
    expect(plan.cost).toBeLessThan(1.02 * free.cost);
  });

  it('a limit that no slices meet is refused', () =>
    expect(planOf(lattice(4, 2), { memoryLimit: 10 })).rejects.toThrow(NoImplementationError));
});

describe('a path', () => {
  it('names positions in a list that shrinks', async () => {
    const chain = { sizes: [9, 9, 9], operands: [[0, 1], [1, 2], [2]], result: [0] };
    expect(einsumPath(await planOf(chain))).toEqual(['einsum_path', [1, 2], [0, 1]]);
    expect(einsumPath(await planOf({ sizes: [2], operands: [[0, 0]] }))).toEqual([
      'einsum_path',
      [0],
    ]);
  });

  it.skipIf(!hasNumpy)('is one that NumPy follows, to the same value', async () => {
    const script = `
import json, sys
import numpy as np
arrays, lists, path = json.load(sys.stdin)
listed = [it for a, indices in zip(arrays, lists) for it in (np.reshape(a['data'], a['shape']), indices)]
print(np.einsum(*listed, [], optimize=path))`;
    for (const network of [recorded['reg3-20'], lattice(5, 3)]) {
      const plan = await planOf(network, {});
      const arrays = arraysOf(network).map(({ shape, data }) => ({ shape, data: [...data] }));
      const input = JSON.stringify([arrays, network.operands, einsumPath(plan)]);
      const expected = Number(execFileSync('python3', ['-c', script], { input, encoding: 'utf8' }));
      expect((await run(plan, network))[0] / expected).toBeCloseTo(1, 11);
    }
  });

  it.each([
    's = a[i] + b[i]',
    's = a[i] * b[i] + c[i] * d[i]',
    's = a[i] * a[i]',
    's = a[i]\nt = b[i]',
  ])('is refused for %j', async (text) => {
    const plan = await optimizeTensors(`range n = 2 : i\n${text}`);
    expect(() => einsumPath(plan)).toThrow('a path is for one product');
  });
});

describe('subscripts', () => {
  const matrix = { shape: [2, 3], data: Float64Array.of(1, 2, 3, 4, 5, 6) };

  // The runs hold × and ÷, a dash, accents, a letter and its twin, spaces, arrows and ellipses.
  it.each([0xc8, 0x2c8, 0x2f8, 0x330, 0x1ff8, 0x2018, 0x2188, 0xfef0, 0x1f600])(
    'may be the symbols that opt_einsum generates from %i on',
    async (first) => {
      const symbols = [
        '×',
        '\u02b9',
        '\u0374',
        ...upTo(18).map((n) => String.fromCodePoint(first + 2 * n)),
      ];
      const distinct = [...new Set(symbols)];
      const terms = distinct.slice(1).map((symbol, n) => distinct[n] + symbol);
      const { data } = await einsum(`${terms}->×${distinct.at(-1)}`, ...terms.map(() => shear));
      expect([...data]).toEqual([1, terms.length, 0, 1]);
    },
  );

  it('may still be typeset', async () => {
    const transposed = await einsum('ij->ji', matrix);
    for (const text of ['ij → ji', 'i…->…i', 'e\u0301j−>jé'])
      expect(await einsum(text, matrix)).toEqual(transposed);
  });

  it('may be lists of integers, whose implied result is in their order', async () => {
    expect(await einsum(matrix, [10, 9])).toEqual(await einsum('ji', matrix));
    expect(await einsum(matrix, [0, '...'], ['...'])).toEqual(await einsum('ij->j', matrix));
    expect(await einsum(2, [], matrix, [0, 1], matrix, [2, 1], [2, 0], { target: 'js' })).toEqual(
      await einsum(',ij,kj->ki', 2, matrix, matrix),
    );
  });

  it.each<[unknown[], string]>([
    [[matrix, [0, 1.5]], 'the subscripts of operand 0 must be an array of whole numbers'],
    [[matrix, [0, 1], [-1]], 'the subscripts of the result must be an array of whole numbers'],
    [[matrix, [0, 1], matrix], 'operand 1 must be followed by its list'],
    [[matrix, ['...', '...']], 'may have only one "..."'],
    [[matrix, [0, 1], [7]], '1:8: the result has subscript 7, but no operand has'],
    [[matrix, [0, 11], matrix, [11, 2]], '1:9: subscript 11 has extent 2 at mode 0 of operand 1'],
  ])('in lists are checked: %#', async (parameters, message) => {
    const call = einsum(...(parameters as number[]));
    await expect(call).rejects.toThrow(InputError);
    await expect(call).rejects.toThrow(message);
  });
});
