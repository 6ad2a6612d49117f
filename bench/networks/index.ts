// npm run bench -- networks [SECONDS] [NETWORK...]
//
// Each side gets the same time to find an order. What is compared is the time of the contraction,
// counted in multiplications: `speedup` is the peer's count over ours. `overRecorded` is ours over
// the count in networks.json, which is cotengra's after 128 greedy trials and `subtree_reconfigure`.
import { readFileSync } from 'node:fs';
import { InputError } from 'eggwright';
import { einsum, einsumPath, einsumSpecification, optimizeTensors } from 'eggwright/tensor';
import { type PythonPeer, startPython } from '../peer-process.js';
import { geometricMean, type Row, type Suite } from '../suite.js';

interface Network {
  readonly cotengra: number;
  readonly sizes: readonly number[];
  readonly operands: readonly (readonly number[])[];
}

const NETWORKS: Readonly<Record<string, Network>> = JSON.parse(
  readFileSync(new URL('networks.json', import.meta.url), 'utf8'),
);
const SECONDS = 20;
/** A dearer network is planned, but not contracted. */
const MOST_MULTIPLICATIONS = 1e9;

export const suite: Suite = async function* (words) {
  const timeLimit = words.map(Number).find((seconds) => seconds > 0) ?? SECONDS;
  const [all, named] = [Object.keys(NETWORKS), words.filter((word) => !(Number(word) > 0))];
  const unknown = named.find((name) => !all.includes(name));
  if (unknown !== undefined)
    throw new InputError(`the networks suite has no "${unknown}". Choose from: ${all.join(', ')}`);
  const peer = startPython('bench/networks/run_cotengra.py', 'cotengra');
  try {
    const rows: Row[] = [];
    for (const name of named.length > 0 ? named : all) rows.push(await race(name, timeLimit, peer));
    const mean = (field: string): string =>
      geometricMean(rows.map((row) => Number(row[field]))).toFixed(3);
    const means = `overRecorded ${mean('overRecorded')}${peer ? `, speedup ${mean('speedup')}` : ''}`;
    yield { title: `Multiplications after ${timeLimit} s. Geometric means: ${means}`, rows };
  } finally {
    await peer?.dispose();
  }
};

async function race(name: string, timeLimit: number, peer?: PythonPeer): Promise<Row> {
  const { cotengra, sizes, operands } = NETWORKS[name];
  const shapes = operands.map((indices) => indices.map((index) => sizes[index]));
  const specification = einsumSpecification(operands, shapes, []);
  const plan = await optimizeTensors(specification, { cost: 'multiplications', timeLimit });
  const { cost, seconds } = plan;
  const row = { name, cost, seconds, overRecorded: cost / cotengra };
  if (!peer) return row;

  await peer.ask('load', operands, sizes);
  const counted = await peer.ask<number>('count', einsumPath(plan).slice(1));
  if (Math.abs(counted / cost - 1) > 1e-9)
    throw new Error(
      `${name}: cotengra counts ${counted} multiplications in our order, not ${cost}`,
    );
  const theirs = await peer.ask<{ cost: number; seconds: number }>('search', timeLimit);
  const isSmall = Math.max(cost, theirs.cost) <= MOST_MULTIPLICATIONS;
  return {
    ...row,
    peer: 'cotengra',
    speedup: theirs.cost / cost,
    maxError: isSmall ? await errorOf(operands, shapes, peer) : undefined,
    peerCost: theirs.cost,
    peerSeconds: theirs.seconds,
  };
}

/** The relative error of `einsum`, on positive elements, so that nothing cancels. */
async function errorOf(
  operands: Network['operands'],
  shapes: readonly number[][],
  peer: PythonPeer,
): Promise<number> {
  const listed = shapes.flatMap((shape, n) => {
    const length = shape.reduce((a, b) => a * b, 1);
    const data = Float64Array.from({ length }, (_, at) => Math.sin(n + at * at) ** 2);
    peer.send(`operand${n}`, data);
    return [{ shape, data }, operands[n]];
  });
  const { data } = await einsum(...listed, [], { target: 'js' });
  return Math.abs(data[0] / (await peer.ask<number>('contract')) - 1);
}
