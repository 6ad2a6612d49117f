// Whether the machine model ranks plans as the clock does: calibrates, finds many plans for the
// singles of a CCSD iteration, and runs each on openmp and on mpi.
import { availableParallelism } from 'node:os';
import { InputError } from 'eggwright';
import { calibrate, type CompiledProgram, type MachineProfile } from 'eggwright/emit';
import { optimizeTensors, type TensorPlan } from 'eggwright/tensor';
import { type Arrays, example, randomInputs, relativeError } from './ccsd/problem.js';
import { differentPlans } from './model-plans.js';
import { median, rankCorrelation } from './model-statistics.js';
import type { Row, Suite } from './suite.js';
import { awaited, inTurn } from './turns.js';

const TARGETS = ['openmp', 'mpi'] as const;
type Target = (typeof TARGETS)[number];

const RANGES = { occupied: 12, virtual: 96 };
const SINGLES = example('ccsd').replace(/^output .*/m, 'output t_next');
/** Ranks get their arrays through files, which for the integrals would take longer than any plan. */
const SPECIFICATIONS = { openmp: SINGLES.replace(/^constant .*/m, ''), mpi: SINGLES };
/** Takes the amplitudes and gives new ones, but does next to nothing in between. */
const PASSING = `range virtual = 1 : a\nrange occupied = 1 : i\nt_next[a,i] = T[a,a,i,i] + t[a,i]`;
const PLANS = 20;
/** Rounds over all plans even out a machine's drift, but on mpi each would compile them anew. */
const ROUNDS = { openmp: 4, mpi: 1 };
const TURNS = 4;
const CALIBRATION_SECONDS = 8;

const predictedSeconds = ({ steps }: TensorPlan): number =>
  steps.reduce((sum, { cost, once }) => (once ? sum : sum + cost), 0);

/** On all cores, and before any timing starts. */
async function compileAll(
  plans: readonly TensorPlan[],
  target: Target,
): Promise<CompiledProgram[]> {
  const programs: CompiledProgram[] = [];
  const waiting = plans.entries();
  const work = async (): Promise<void> => {
    for (const [n, plan] of waiting) programs[n] = await plan.compile(target);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return programs;
}

/** The best turn of each plan, after a call that runs the set-up. One plan at a time holds memory. */
async function measureAll(
  plans: readonly TensorPlan[],
  target: Target,
  inputs: Arrays,
): Promise<{ seconds: number; outputs: Arrays }[]> {
  const unused = new Map((await compileAll(plans, target)).entries());
  const sides = plans.map((plan, n) => async () => {
    const program = unused.get(n) ?? (await plan.compile(target));
    unused.delete(n);
    try {
      const outputs = await program.run(inputs);
      const rounds = TURNS / ROUNDS[target];
      const [{ bestSeconds }] = await inTurn([awaited(() => program.run(inputs))], { rounds });
      return { seconds: bestSeconds, outputs };
    } finally {
      await program.dispose();
    }
  });
  const timings = await inTurn(sides, { rounds: ROUNDS[target], settling: 0 });
  return timings.map(({ bestSeconds, outputs }) => ({ seconds: bestSeconds, outputs }));
}

async function compare(target: Target, profile: MachineProfile, inputs: Arrays): Promise<Row[]> {
  const grid = [target === 'mpi' ? profile.cores : 1];
  const options = { ranges: RANGES, profile, target, grid };
  const passing = await optimizeTensors(PASSING, options);
  const plans = await differentPlans(SPECIFICATIONS[target], options, PLANS);
  const [idle, ...timings] = await measureAll(
    [passing, ...plans.map(({ plan }) => plan)],
    target,
    inputs,
  );
  // The model prices a plan's steps, and not the way of the arrays to the plan and back.
  const overhead = Math.max(0, idle.seconds - predictedSeconds(passing));

  const rows = plans.map(({ name, plan }, n) => {
    const [predicted, measured] = [predictedSeconds(plan), timings[n].seconds - overhead];
    const maxError = relativeError(timings[n].outputs, timings[0].outputs);
    const steps = plan.steps.length;
    return { name, target, steps, predicted, measured, ratio: predicted / measured, maxError };
  });
  const [predicted, measured] = [rows.map((row) => row.predicted), rows.map((row) => row.measured)];
  const summary = {
    name: `all ${rows.length} plans`,
    target,
    ratio: median(rows.map((row) => row.ratio)),
    maxError: Math.max(...rows.map((row) => row.maxError)),
    rankCorrelation: rankCorrelation(predicted, measured),
    slowestOverFastest: Math.max(...measured) / Math.min(...measured),
    overhead,
  };
  return [...rows.toSorted((a, b) => a.predicted - b.predicted), summary];
}

/** Takes the targets to run, by default both. */
export const suite: Suite = async function* (parameters) {
  const unknown = parameters.find((word) => !TARGETS.some((target) => target === word));
  if (unknown !== undefined)
    throw new InputError(`there is no target ${unknown} here; choose ${TARGETS.join(' or ')}`);
  const profile = await calibrate({ timeLimit: CALIBRATION_SECONDS });
  const inputs = randomInputs(RANGES);
  for (const target of TARGETS.filter(
    (name) => parameters.length === 0 || parameters.includes(name),
  )) {
    yield {
      title: `Seconds for the singles of CCSD on ${target}. The ratio is predicted over measured; for all plans, its median.`,
      rows: await compare(target, profile, inputs),
    };
  }
};
