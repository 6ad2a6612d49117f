// Runs the stages of a translated function on the arguments of a call.
import { ARRAY_TYPES, lengthOf, overlap } from '../../../emit/arrays/checks.js';
import type { KernelArray, KernelData } from '../../../emit/kernel.js';
import type { LoopTarget } from '../../../emit/targets/index.js';
import type { CompiledImage } from '../bind.js';
import type { Pipeline } from '../pipeline.js';
import type { Call } from './call.js';
import { pixelTypeOf } from './grid.js';
import type { Bound } from './pipelines.js';
import { scalarProgram } from './scalars.js';
import type { Stage } from './stages.js';
import type { Program } from './translate.js';

/** So many operations take about as long as a few trips to another thread. */
const BRIEF_WORK = 1_000_000;

/** Stages with one key share a kernel, and so go by the names of the first. */
export interface Kernel {
  readonly pipeline: Pipeline;
  readonly compiled: CompiledImage;
}

/** Spare arrays, by the position of the array that each stands in for. */
export type Spares = (KernelData | undefined)[];

export const kernelStages = ({ phases }: Program): Bound[] =>
  phases.flatMap(({ stages }) => stages).filter((stage) => stage.kind === 'kernel');

type Arrays = (array: number) => KernelData;
type Step = (call: Call, arrays: Arrays, waits: boolean) => Promise<unknown> | undefined;

export class Runner {
  readonly target: LoopTarget;
  /** Whether it is quicker to block than to go to another thread. */
  readonly isBrief: boolean;
  private readonly phases: readonly { readonly steps: readonly Step[]; readonly repeat: number }[];
  private readonly written: readonly number[];

  constructor(
    private readonly program: Program,
    kernelFor: (bound: Bound) => Kernel,
  ) {
    const stages = kernelStages(program);
    this.target = kernelFor(stages[0]).compiled.target;
    this.written = [...new Set(stages.flatMap(({ outputs }) => outputs))];
    this.phases = program.phases.map(({ stages, repeat }) => ({
      steps: stages.map((stage) => stepOf(stage, kernelFor)),
      repeat,
    }));
    const work = program.phases.flatMap(({ stages, repeat }) =>
      stages.map((stage) => repeat * workOf(stage)),
    );
    this.isBrief = work.reduce((a, b) => a + b) <= BRIEF_WORK;
  }

  /** Whether an array that is written shares memory with another. */
  overlaps({ arrays }: Call): boolean {
    return this.written.some(
      (array) =>
        array < arrays.length &&
        arrays.some((other, at) => at !== array && overlap(arrays[array], other)),
    );
  }

  runSync(call: Call, spares: Spares): unknown {
    const arrays = arraysOf(call, spares);
    for (const { steps, repeat } of this.phases)
      for (let left = repeat; left > 0; left--)
        for (const step of steps) void step(call, arrays, false);
    return this.program.result(call);
  }

  async run(call: Call, spares: Spares): Promise<unknown> {
    const arrays = arraysOf(call, spares);
    for (const { steps, repeat } of this.phases)
      for (let left = repeat; left > 0; left--)
        for (const step of steps) await step(call, arrays, true);
    return this.program.result(call);
  }
}

function workOf(stage: Stage): number {
  if (stage.kind === 'copy') return 0;
  const { shape, nodes, steps } = stage.pipeline;
  return lengthOf(shape) * nodes.length * (steps?.count ?? 1);
}

function arraysOf({ arrays }: Call, spares: Spares): Arrays {
  return (array) => {
    if (array < arrays.length) return arrays[array];
    const at = array - arrays.length;
    const [like, spare] = [arrays[at], spares[at]];
    const type = pixelTypeOf(like) ?? 'f64';
    if (spare?.length === like.length && pixelTypeOf(spare) === type) return spare;
    return (spares[at] = new ARRAY_TYPES[type](like.length));
  };
}

function stepOf(stage: Stage, kernelFor: (bound: Bound) => Kernel): Step {
  if (stage.kind === 'copy') return (_, arrays) => void arrays(stage.to).set(arrays(stage.from));
  const { pipeline, compiled } = kernelFor(stage);
  const { shape } = pipeline;
  const scalars = scalarProgram(stage.parameters);
  return (call, arrays, waits) => {
    const inputs: Record<string, KernelArray | number> = {};
    const outputs: Record<string, KernelArray> = {};
    const image = (array: number): KernelArray => ({ shape, data: arrays(array) });
    pipeline.inputs.forEach(({ name }, at) => (inputs[name] = image(stage.inputs[at])));
    for (const [at, { name, length }] of pipeline.tables.entries())
      inputs[name] = { shape: [length], data: arrays(stage.tables[at]) };
    scalars(call).forEach((value, at) => (inputs[pipeline.parameters[at]] = value));
    pipeline.outputs.forEach(({ name }, at) => (outputs[name] = image(stage.outputs[at])));
    return waits ? compiled.run(inputs, { outputs }) : void compiled.runSync(inputs, { outputs });
  };
}
