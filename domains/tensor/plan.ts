// What a user gets back: the chosen plan as data.
import type { CompiledProgram } from '../../driver/forms/program.js';
import type { Tuning } from '../../driver/specializer.js';
import { peakElements } from '../../emit/distributed/demands.js';
import { operationsIn } from '../../emit/distributed/formula.js';
import {
  largestExtents,
  product,
  readTensors,
  sizeOf,
  writtenTensor,
} from '../../emit/distributed/layout.js';
import { nestOf, passesOf } from '../../emit/distributed/passes.js';
import type { DataOf, FloatType, SourceFile } from '../../emit/distributed/compiled.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Grid,
  Indexed,
  Step,
} from '../../emit/distributed/program.js';
import type { DistributedTarget } from '../../emit/targets/index.js';
import { type Summary, summaryOf } from '../../src/result/summary.js';

/** A tensor as a step sees it, with its global shape. */
export type StepOperand = DistributedTensor;

export interface TensorStep {
  /** A `pass` is a loop nest of the image domain, which a `conv` brings in. */
  readonly op: Step['op'] | 'pass';
  readonly cost: number;
  readonly equation: string;
  /** What the step reads. The first input of a collective is the tensor that moves. */
  readonly inputs: readonly StepOperand[];
  readonly output: StepOperand;
  /** The floating-point operations of one process, for all passes of a loop. */
  readonly operations: number;
  /** For a step in a loop: the number of the innermost, its passes in one call, and the loop around it. */
  readonly loop?: { readonly id: number; readonly passes: number; readonly within?: number };
  /** Marks a step that runs only when the constants are new. Its cost is one call's share. */
  readonly once?: boolean;
}

export interface TensorChoice extends Summary {
  /** @internal */
  readonly program: DistributedProgram;
  readonly grid: Grid;
  /** In running order. Their costs add up to `cost`. */
  readonly steps: readonly TensorStep[];
  /** The most elements that a process holds at once, with inputs, outputs and message buffers. */
  readonly peakMemory: number;
}

export interface TensorPlan extends TensorChoice, Tuning {
  /**
   * The main source, and then the headers that go beside it. `name` names the file and its functions.
   * With a name or variable ranges, C++ for one process comes with a C header, whose arguments go by name.
   */
  emit(
    target: DistributedTarget,
    options?: { readonly name?: string; readonly type?: FloatType },
  ): Promise<SourceFile[]>;
  /** With no target, the fastest that is installed. Single precision needs one process. */
  compile<Type extends FloatType = 'f64'>(
    target?: DistributedTarget,
    options?: {
      readonly signal?: AbortSignal;
      readonly type?: Type;
      /** @internal Whether calls have shown that a compile pays, however short each is. */
      readonly isHot?: boolean;
    },
  ): Promise<CompiledProgram<DataOf<Type>>>;
}

export function choiceOf(program: DistributedProgram, search: Summary): TensorChoice {
  return {
    ...summaryOf(search),
    grid: program.grid,
    steps: describe(program),
    peakMemory: peakElements(program),
    program,
  };
}

function describe({ grid, steps }: DistributedProgram): TensorStep[] {
  const loops = [...new Set(steps.flatMap(({ loop }) => nestOf(loop)))];
  return steps.map((step) => {
    const { op, cost, equation, loop, once } = step;
    return {
      op,
      cost,
      equation,
      inputs: readTensors(step),
      output: writtenTensor(step),
      operations: passesOf(loop) * operationsOf(grid, step),
      ...(loop && {
        loop: {
          id: loops.indexOf(loop) + 1,
          passes: passesOf(loop),
          ...(loop.parent && { within: loops.indexOf(loop.parent) + 1 }),
        },
      }),
      ...(once && { once }),
    };
  });
}

function operationsOf(grid: Grid, step: Step): number {
  const points = (tensors: readonly Indexed[]): number => product(largestExtents(grid, tensors));
  if (step.op === 'contract') {
    const { left, right, symmetric } = step;
    const rows = left.indices.filter((index) => !right.indices.includes(index));
    const side = sizeOf(largestExtents(grid, [left]), rows);
    return symmetric ? (points([left, right]) / side) * (side + 1) : 2 * points([left, right]);
  }
  if (step.op !== 'elementwise') return 0;
  const all = points([step.target, ...step.operands]);
  return (operationsIn(step.formula) + Number(all > points([step.target]))) * all;
}
