// What every target must make of the two examples whose events carry blocks.
import { compileTasks, type TaskOptions } from 'eggwright/tasks';
import { expect } from 'vitest';
import { hull, hullProblem } from '../../examples/tasks/hull.js';
import { mergeSort, sortProblem } from '../../examples/tasks/merge-sort.js';
import { Random } from '../random.js';

type Point = readonly [number, number];

/** Andrew's monotone chain, which shares no step with Quickhull. */
export function hullOf(data: ArrayLike<number>): number[] {
  const points = Array.from({ length: data.length / 2 }, (_, i): Point => [
    data[2 * i],
    data[2 * i + 1],
  ]);
  points.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  if (String(points[0]) === String(points.at(-1))) return [...points[0]];
  const turnsLeft = (a: Point, b: Point, c: Point): boolean =>
    (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  return [points, points.toReversed()].flatMap((side) => {
    const chain: Point[] = [];
    for (const point of side) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2)!, chain.at(-1)!, point)) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1).flat();
  });
}

/** On a small lattice, where many points are equal or lie on a line. */
export function latticePoints(seed: number): ReturnType<typeof hullProblem>['inputs'] {
  const random = new Random(seed);
  const [n, side] = [1 + random.below(40), 1 + random.below(7)];
  return { points: { shape: [n, 2], data: new Float64Array(2 * n).map(() => random.below(side)) } };
}

/** @param seed For the order of the tasks. */
export async function expectSorted(options: TaskOptions, n: number, tile: number, seed?: number) {
  const { inputs } = sortProblem(n);
  const compiled = await compileTasks(mergeSort, {
    ...options,
    inputs,
    grain: { tiles: { n: tile } },
  });
  const run = await compiled.run(inputs, { seed, trace: true });
  expect(run.outputs.sorted.data).toEqual(inputs.x.data.slice().sort());
  // The last merge needs twice the input. If no run were freed, each level would add it once more.
  expect(run.madeBytes).toBeGreaterThanOrEqual(2 * 8 * n);
  expect(run.madeBytes).toBeLessThanOrEqual(3 * 8 * n);
  return run;
}

export async function expectHull(
  options: TaskOptions,
  inputs = hullProblem(3000).inputs,
  seed?: number,
) {
  const { data, shape } = inputs.points;
  const grain = { tiles: { n: Math.ceil(shape[0] / 3) } };
  const compiled = await compileTasks(hull, { ...options, inputs, grain });
  const { outputs, madeBytes } = await compiled.run(inputs, { seed });
  const expected = hullOf(data);
  expect([...outputs.corners.data.subarray(0, 2 * outputs.count.data[0])]).toEqual(expected);
  expect(madeBytes).toBeLessThanOrEqual(2 * data.byteLength + 64 * expected.length);
}
