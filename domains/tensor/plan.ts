// What a user gets back: the chosen plan as data, and the ways from it to code.
import { peakOf } from '../../emit/distributed/demands.js';
import { largestBlock, readTensors, writtenTensor } from '../../emit/distributed/layout.js';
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
    peakMemory: peakOf(program, (tensor) => largestBlock(program.grid, tensor)),
    emit: (target, options) => emitDistributed(program, target, options),
    compile: (target, options) => compileDistributed(program, target, options),
  };
}

function describe(step: Step): PlanStep {
  const { op, cost, equation } = step;
  return { op, cost, equation, inputs: readTensors(step), output: writtenTensor(step) };
}
