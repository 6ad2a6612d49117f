// What the machine model predicts for one CCSD iteration on 1 to 65,536 processes. Nothing is run.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { InputError } from 'eggwright';
import { defaultProfile, readProfile, type MachineProfile } from 'eggwright/emit';
import { optimizeTensors, type TensorStep, type TensorPlan } from 'eggwright/tensor';
import { example } from './ccsd/problem.js';
import { scalingPlot, type Point } from './scaling-plot.js';
import type { Suite } from './suite.js';

const RANGES = { occupied: 50, virtual: 500 };
const PROCESSES = Array.from({ length: 9 }, (_, n) => 4 ** n);
const SEARCH_SECONDS = 12;
const COLLECTIVES = ['allGather', 'allToAll', 'permutation', 'reduceScatter', 'allReduce'];
const PLOT = 'predicted-scaling.svg';

const total = (steps: readonly TensorStep[]): number =>
  steps.reduce((sum, { cost }) => sum + cost, 0);

/** Turns the error of an option or a file into one without a stack trace. */
function asInput<Result>(action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError((error as Error).message);
  }
}

function describeMachine({ flop, latency, send }: MachineProfile): string {
  const figure = (value: number): number => Number(value.toPrecision(2));
  const rates = `${figure(1e-9 / flop)} GFLOP/s and ${figure(8e-9 / send)} GB/s for each process`;
  return `${rates}, ${figure(1e6 * latency)} µs for a message, no contention`;
}

/** Takes `--profile FILE` for another machine, and `--plot FILE` for another place than the working folder. */
export const suite: Suite = async function* (parameters) {
  const options = { profile: { type: 'string' }, plot: { type: 'string' } } as const;
  const { profile: file, plot } = asInput(() =>
    parseArgs({ args: [...parameters], options }),
  ).values;
  const machine = file
    ? asInput(() => readProfile(readFileSync(file, 'utf8'), { file }))
    : defaultProfile;
  // A lone process would otherwise use all cores, and spoil the ideal line.
  const profile = { ...machine, cores: 1 };

  const points: (Point & { plan: TensorPlan })[] = [];
  for (const processes of PROCESSES) {
    const plan = await optimizeTensors(example('ccsd'), {
      ranges: RANGES,
      profile,
      processes,
      timeLimit: SEARCH_SECONDS,
    });
    const steps = plan.steps.filter(({ once }) => !once);
    points.push({
      processes,
      seconds: total(steps),
      communication: total(steps.filter(({ op }) => COLLECTIVES.includes(op))),
      plan,
    });
  }
  const size = `${RANGES.occupied} occupied and ${RANGES.virtual} virtual orbitals`;
  const notes = [
    `${size}, by the machine cost model, with unlimited memory`,
    describeMachine(profile),
  ];
  asInput(() => writeFileSync(plot ?? PLOT, scalingPlot(points, notes)));
  const [alone] = points;
  yield {
    title: `A prediction, not a measurement: one CCSD iteration at ${size}.`,
    rows: points.map(({ processes, seconds, communication, plan }) => ({
      name: plan.grid.join('x'),
      processes,
      predictedSeconds: seconds,
      inCollectives: communication,
      efficiency: alone.seconds / processes / seconds,
      peakMemory: plan.peakMemory,
      searchSeconds: plan.seconds,
    })),
  };
};
