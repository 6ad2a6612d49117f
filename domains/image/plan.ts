// What a user gets back: the chosen passes as data, and the ways from them to code.
import type { SourceFile } from '../../emit/distributed/compiled.js';
import { lengthOf } from '../../emit/specializer/checks.js';
import { emitKernel } from '../../emit/specializer/emit.js';
import type { LoopTarget } from '../../emit/specializer/kernel.js';
import { type Summary, summaryOf } from '../../src/result/summary.js';
import type { CompiledImage } from './bind.js';
import { compileSchedule } from './load.js';
import { lowerImage } from './lower/index.js';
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

export interface ImagePlan extends Summary {
  /** In running order. Their costs add up to `cost`. */
  readonly steps: readonly ImageStep[];
  /** The elements of all inputs, outputs, tables and workspaces. */
  readonly peakMemory: number;
  /** The main source, and then the headers that go beside it. */
  emit(target: LoopTarget, options?: { readonly name?: string }): Promise<SourceFile[]>;
  /** With no target, `openmp`, or else `js` with a warning. */
  compile(target?: LoopTarget, options?: { readonly signal?: AbortSignal }): Promise<CompiledImage>;
  /** @internal */
  readonly schedule: Schedule;
}

export function planOf({ schedule, costs, joined }: PricedSchedule, search: Summary): ImagePlan {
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
    ...{ ...summaryOf(search), cost, lowerBound, steps, schedule },
    peakMemory: parameters.reduce((sum, { shape }) => sum + lengthOf(shape), 0),
    emit: async (target, options) => emitKernel(lowerImage(schedule, target), target, options),
    compile: (target, options) => compileSchedule(schedule, target, options?.signal),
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
    ...{ rows: rows.map(nameOf), split, tile, jam, repeat: round.repeat },
  };
}
