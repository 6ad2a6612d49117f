// Seeded graphs, and references that share nothing with the product.
import type { EdgeList } from '../../domains/graph/index.js';
import { defaultProfile } from '../../driver/emit.js';
import { PLAIN, TARGETS as ALL } from '../../emit/targets/index.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';

export interface Sample extends EdgeList {
  readonly sources: number[];
  readonly targets: number[];
  readonly weights: number[];
}

/** JavaScript that is priced as if it had the cores of the profile. It runs their parts in turn. */
export const THREADS = 'threads' as never;
ALL.push({ ...PLAIN, name: THREADS, machine: {} });

export const TARGETS = [
  { target: 'js', present: true },
  { target: 'wasm', present: true },
  { target: 'openmp', present: hasOpenmp },
  { target: 'cilk', present: hasCilk },
] as const;

/** With edges so dear and so many cores, shortest paths take steps even on a small graph. */
export const FOR_STEPS = { ...defaultProfile, cores: 4, memory: 1e-7 };

export function randomFrom(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 0) / 2 ** 32) * below);
  };
}

/** With self-loops, repeated edges, weights of 0, hubs, and a last tenth of isolated vertices. */
export function randomEdges(vertices: number, count: number, seed: number): Sample {
  const random = randomFrom(seed);
  const end = (): number => random(1 + random(Math.floor(0.9 * vertices)));
  const sources = Array.from({ length: count }, end);
  const targets = sources.map((source, edge) => (edge % 50 === 0 ? source : end()));
  return { vertices, sources, targets, weights: sources.map(() => random(20) / 4) };
}

export function pathEdges(vertices: number): Sample {
  const sources = Array.from({ length: vertices - 1 }, (_, vertex) => vertex);
  return {
    vertices,
    sources,
    targets: sources.map((vertex) => vertex + 1),
    weights: sources.map(() => 1),
  };
}

/** For each vertex, the least weight to each neighbour. */
export function rowsOf(
  { vertices, sources, targets, weights }: EdgeList,
  directed: boolean,
): Map<number, number>[] {
  const rows = Array.from({ length: vertices }, () => new Map<number, number>());
  const put = (from: number, to: number, weight: number) =>
    rows[from].set(to, Math.min(weight, rows[from].get(to) ?? Infinity));
  for (let edge = 0; edge < sources.length; edge++) {
    put(sources[edge], targets[edge], weights?.[edge] ?? 1);
    if (!directed) put(targets[edge], sources[edge], weights?.[edge] ?? 1);
  }
  return rows;
}

export function levelsFrom(
  rows: readonly Map<number, number>[],
  roots: readonly number[],
): number[] {
  const levels = rows.map((_, vertex): number => (roots.includes(vertex) ? 0 : -1));
  const queue = [...roots];
  for (const vertex of queue)
    for (const other of rows[vertex].keys())
      if (levels[other] < 0) {
        levels[other] = levels[vertex] + 1;
        queue.push(other);
      }
  return levels;
}
