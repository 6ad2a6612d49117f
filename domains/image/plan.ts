// What a user gets back: the chosen passes as data.
import type { Actions, Tuning } from '../../driver/specializer.js';
import { lengthOf } from '../../emit/arrays/checks.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { type Summary, summaryOf } from '../../src/result/summary.js';
import type { CompiledImage } from './bind.js';
import { reserveRings } from './lower/pass.js';
import { lowerRounds } from './lower/rounds.js';
import type { Pipeline } from './pipeline.js';
import type { Pass, Round, Schedule } from './schedule.js';
import type { PricedSchedule } from './search/domain.js';

interface Operand {
  readonly name: string;
  readonly shape: readonly number[];
}

/** One loop nest over the image. */
export interface ImageStep extends Pick<Pass, 'split' | 'tile' | 'jam'> {
  readonly op: 'pass';
  /** In seconds, for all its repeats. */
  readonly cost: number;
  /** The whole images that it reads. */
  readonly inputs: readonly Operand[];
  /** The first of `outputs`. */
  readonly output: Operand;
  readonly outputs: readonly Operand[];
  /** The images of which it keeps a few rows. It recomputes all others that it needs. */
  readonly rows: readonly string[];
  /** How many time steps its round joins, and how often that runs. */
  readonly timeSteps: number;
  readonly repeat: number;
}

export interface ImageChoice extends Summary {
  /** In running order. Their costs add up to `cost`. */
  readonly steps: readonly ImageStep[];
  /** The elements of all inputs, outputs, tables and workspaces. */
  readonly peakMemory: number;
  /** @internal */
  readonly schedule: Schedule;
}

/** With no target, `compile` takes `openmp`, or else `wasm` with a warning. */
export interface ImagePlan extends ImageChoice, Tuning, Actions<CompiledImage, LoopTarget> {}

export function choiceOf(
  { schedule, costs, joined }: PricedSchedule,
  search: Summary,
): ImageChoice {
  const steps = schedule.rounds.flatMap((round, at) =>
    round.passes.map((pass, n) => ({
      ...describe(schedule.pipeline, round, pass),
      cost: costs[at][n],
      timeSteps: joined[at],
    })),
  );
  const cost = steps.reduce((sum, step) => sum + step.cost, 0);
  const lowerBound = search.optimal
    ? cost
    : Math.max(0, Math.min(cost, search.lowerBound - Math.max(0, search.cost - cost)));
  const { parameters } = lowerRounds(schedule, reserveRings);
  return {
    ...summaryOf(search),
    cost,
    lowerBound,
    steps,
    schedule,
    peakMemory: parameters.reduce((sum, { shape }) => sum + lengthOf(shape), 0),
  };
}

function describe(
  { inputs, outputs, shape }: Pipeline,
  round: Round,
  { sources, results, rows, split, tile, jam }: Pass,
): Omit<ImageStep, 'cost' | 'timeSteps'> {
  const nameOf = (at: number): string => {
    const node = round.nodes[at];
    if (node.op === 'input') return inputs[node.input].name;
    return outputs[round.outputs.indexOf(at)]?.name ?? node.name ?? `image${at}`;
  };
  const operand = (at: number): Operand => ({ name: nameOf(at), shape });
  return {
    op: 'pass',
    inputs: sources.map(operand),
    output: operand(results[0]),
    outputs: results.map(operand),
    rows: rows.map(nameOf),
    split,
    tile,
    jam,
    repeat: round.repeat,
  };
}
