// What calibration measures, and what the cost model's formulas say that each probe takes.
import type { Times } from './profile.js';
import {
  crossingSeconds,
  loopSeconds,
  productSeconds,
  roundsSeconds,
  runsSeconds,
} from './work.js';

/** As eggwright_core_probes.hpp numbers them. */
export const CORE_KINDS = ['multiply', 'add', 'combine', 'reorder', 'fork', 'dots'] as const;

export interface Probe<Kind = string> {
  readonly kind: Kind;
  readonly sizes: readonly number[];
  /** Linear in the times. */
  predict(times: Times): number;
}

type CoreProbe = Probe<(typeof CORE_KINDS)[number]>;

/** No probe of a core needs more elements than this. */
export const LARGEST_PROBE = 3_000_000;

const multiply = (m: number, n: number, k: number, calls = 1): CoreProbe => ({
  kind: 'multiply',
  sizes: [m, n, k, calls],
  predict: (times) =>
    loopSeconds(times, calls * m * k + k * n, calls * m * n, 0) +
    calls * productSeconds(times, m, n, k),
});

/** The same with the first factor transposed, for which a BLAS has no shortcut at small sizes. */
function dots(m: number, n: number, k: number, calls = 1): CoreProbe {
  const { sizes, predict } = multiply(m, n, k, calls);
  return { kind: 'dots', sizes, predict: (times) => predict(times) + calls * times.fork };
}

const add = (size: number, operands: number): CoreProbe => ({
  kind: 'add',
  sizes: [size, operands],
  predict: (times) => loopSeconds(times, operands * size, size, (2 * operands - 1) * size),
});

const combine = (size: number, passes: number): CoreProbe => ({
  kind: 'combine',
  sizes: [size, passes],
  predict: (times) => loopSeconds(times, 2 * size, size, 5 * size * passes),
});

function reorder(run: number, rows: number, middle: number, columns: number): CoreProbe {
  const size = run * rows * middle * columns;
  return {
    kind: 'reorder',
    sizes: [run, rows, middle, columns],
    predict: (times) =>
      loopSeconds(times, size, size, size) +
      size *
        (run > 1
          ? runsSeconds(times, run)
          : crossingSeconds(times, rows * middle, columns * middle)),
  };
}

const fork = (loops: number): CoreProbe => ({
  kind: 'fork',
  sizes: [loops],
  predict: (times) => loops * times.fork,
});

export const CORE_PROBES: readonly CoreProbe[] = [
  multiply(720, 720, 720),
  multiply(480, 480, 480),
  multiply(144, 144, 4000),
  multiply(4000, 144, 144),
  multiply(144, 4000, 144),
  multiply(10_000, 12, 96),
  multiply(12, 10_000, 96),
  multiply(96, 12, 20_000),
  multiply(12, 12, 100_000),
  multiply(96, 96, 12, 100),
  multiply(96, 12, 96, 100),
  dots(96, 12, 20_000),
  dots(12, 96, 20_000),
  dots(10_000, 12, 96),
  dots(96, 12, 12, 1000),
  dots(12, 12, 12, 5000),
  multiply(16, 16, 16, 2000),
  multiply(4, 4, 4, 10_000),
  add(1_000_000, 1),
  add(900_000, 2),
  add(700_000, 3),
  combine(4000, 500),
  reorder(1, 1100, 1, 1100),
  reorder(1, 100, 120, 100),
  reorder(1, 96, 144, 96),
  reorder(1, 12, 1000, 100),
  reorder(1, 100, 1000, 12),
  reorder(1, 12, 1, 100_000),
  reorder(4, 50, 120, 50),
  reorder(12, 100, 10, 100),
  reorder(100, 12, 10, 100),
  fork(10),
];

/** Each rank holds `count` elements in all, of which it keeps a share in a collective. */
export function messageProbes(processes: number): Probe[] {
  const share = (count: number): number => Math.ceil(count / processes) * (processes - 1);
  return [1, 100_000, 1_000_000].flatMap((count): Probe[] => {
    const sizes = [count];
    const spread = (times: Times): number =>
      roundsSeconds(times, processes) + times.send * share(count);
    return [
      { kind: 'permutation', sizes, predict: (times) => times.latency + times.send * count },
      { kind: 'allGather', sizes, predict: spread },
      { kind: 'allToAll', sizes, predict: spread },
      {
        kind: 'reduceScatter',
        sizes,
        predict: (times) => spread(times) + times.reduce * share(count),
      },
    ];
  });
}
