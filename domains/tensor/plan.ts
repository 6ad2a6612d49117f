// What a user gets back: the chosen plan as data, and the ways from it to code.
import { match, P } from 'ts-pattern';
import {
  compileDistributed,
  emitDistributed,
  type CompiledProgram,
  type DistributedTarget,
  type SourceFile,
} from '../../emit/distributed/index.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Grid,
  Step,
} from '../../emit/distributed/program.js';
import type { OptimizeResult } from '../../src/index.js';
import { localSize } from './distribution.js';

/** A tensor as a step sees it, with its global shape. */
export type StepOperand = DistributedTensor;

export interface PlanStep {
  readonly op: Step['op'];
  readonly cost: number;
  readonly equation: string;
  /** What the step reads. The first input of a collective is the tensor that moves. */
  readonly inputs: readonly StepOperand[];
  readonly output: StepOperand;
}

type Search = Omit<OptimizeResult, 'implementation' | 'roots' | 'explain' | 'alternatives'>;

export interface TensorPlan extends Search {
  readonly grid: Grid;
  /** In running order. Their costs add up to `cost`. */
  readonly steps: readonly PlanStep[];
  /** The most elements that a process holds at once, with inputs and outputs but no message buffers. */
  readonly peakMemory: number;
  /** The main source, and then the headers that go beside it. */
  emit(target: DistributedTarget, options?: { readonly name?: string }): Promise<SourceFile[]>;
  /** With no target, the fastest that is installed. */
  compile(
    target?: DistributedTarget,
    options?: { readonly signal?: AbortSignal },
  ): Promise<CompiledProgram>;
}

export function planOf(program: DistributedProgram, search: Search): TensorPlan {
  const { cost, lowerBound, optimal, stopReason, droppedCandidates } = search;
  const { implementations, implementationsExact, seconds, report, graph } = search;
  return {
    ...{ cost, lowerBound, optimal, stopReason, droppedCandidates },
    ...{ implementations, implementationsExact, seconds, report, graph },
    grid: program.grid,
    steps: program.steps.map(describe),
    peakMemory: peakMemory(program),
    emit: (target, options) => emitDistributed(program, target, options),
    compile: (target, options) => compileDistributed(program, target, options),
  };
}

const written = ({ target }: Step): DistributedTensor =>
  'tensor' in target ? target.tensor : target;

function describe(step: Step): PlanStep {
  const output = written(step);
  const read = match(step)
    .with({ source: P.any }, ({ source }) => [source])
    .with({ op: 'contract' }, ({ left, right }) => [left.tensor, right.tensor])
    .with({ op: 'elementwise' }, ({ operands }) => operands.map(({ tensor }) => tensor))
    .with({ op: 'allocate' }, () => [])
    .exhaustive();
  const inputs = 'accumulate' in step && step.accumulate ? [...read, output] : read;
  return { op: step.op, cost: step.cost, equation: step.equation, inputs, output };
}

function peakMemory({ grid, inputs, outputs, steps }: DistributedProgram): number {
  const size = ({ shape, distribution }: DistributedTensor): number =>
    localSize(grid, shape, distribution);
  const live = new Set([...inputs, ...outputs]);
  let held = [...live].reduce((sum, tensor) => sum + size(tensor), 0);
  let peak = held;
  for (const step of steps) {
    if (!live.has(written(step))) held += size(written(step));
    live.add(written(step));
    peak = Math.max(peak, held);
    for (const tensor of step.frees) held -= size(tensor);
  }
  return peak;
}
