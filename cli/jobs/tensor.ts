// `optimize` and `run` on a `.tensor` file.
import {
  optimizeTensors,
  paretoTensors,
  parseTensors,
  type TensorOptions,
} from '../../domains/tensor/index.js';
import { readsOf } from '../../domains/tensor/syntax/tree.js';
import { InputError } from '../../src/errors.js';
import { type PlanOptions, searchOptionsOf } from '../planning.js';
import { describeProgress, withProgress } from '../progress.js';
import { describeFront, describePlan, planAsJson } from '../summary.js';
import type { Job, Outcome, Program } from './job.js';

const ONE_PROCESS: readonly unknown[] = ['openmp', 'cilk', 'cuda'];

export function openJob(
  text: string,
  file: string,
  options: PlanOptions,
  usualCalls?: number,
): Job {
  const { grid, processes, target, cost, algebra, expand, memoryLimit, candidates } = options;
  const calls = options.calls ?? usualCalls;
  const specification = parseTensors(text, { file });
  const count = processes ?? grid?.reduce((all, side) => all * side, 1) ?? 1;
  if (ONE_PROCESS.includes(target) && count > 1) {
    throw new InputError(
      `the ${target} target runs on one process, not ${count}. Use --target mpi.`,
    );
  }
  if (options.tune !== undefined) {
    throw new InputError(`--tune is for images, but ${file} has tensors. Leave it out.`);
  }

  const search: Job['search'] = async ({ arrays, pictures, areNarrow }) => {
    for (const [name, { shape }] of pictures) {
      if (shape.length === 3 && rankOf(name) === 2)
        throw new InputError(
          `${name} has 2 indices, but its picture has ${shape[2]} channels. Give it a third index, or add --grey.`,
        );
    }
    const shapes = Object.entries(arrays).map(([name, { shape }]) => [name, shape] as const);
    const shared = await searchOptionsOf(options);
    const front = await withProgress('searching', async (show) => {
      const given: TensorOptions = {
        ...shared,
        ...{ grid, processes, target, cost, algebra, expand, calls, memoryLimit, candidates },
        ranges: options.range,
        shapes: Object.fromEntries(shapes),
        onProgress: (progress) => show(describeProgress(progress)),
      };
      return options.pareto
        ? paretoTensors(specification, given)
        : [await optimizeTensors(specification, given)];
    });
    const [plan] = front;
    const pareto = options.pareto && front.map(({ cost, peakMemory }) => ({ cost, peakMemory }));
    return {
      summary: describePlan(plan, cost) + (pareto ? describeFront(front, cost) : ''),
      fields: { ...planAsJson(plan), grid: plan.grid, pareto },
      emit: (chosen, naming) => plan.emit(chosen, naming),
      shown: { subject: plan, pareto: options.pareto ? front : undefined },
      async compile(signal) {
        const program = await plan.compile(target, { signal });
        const run: Program['run'] = async (signal) => {
          try {
            const wide = await program.run(arrays, { signal });
            const narrow = (): Outcome['results'] =>
              Object.fromEntries(
                Object.entries(wide).map(([name, { shape, data }]) => [
                  name,
                  { shape, data: new Float32Array(data) },
                ]),
              );
            const results = areNarrow ? narrow() : wide;
            return { results, countedPeak: program.peakMemory };
          } finally {
            await program.dispose();
          }
        };
        return { target: program.target, run };
      },
    };
  };
  const accesses = specification.assignments.flatMap((assignment) => [
    assignment.left,
    ...readsOf(assignment),
  ]);
  const ranks = new Map(accesses.map(({ tensor, indices }) => [tensor.text, indices.length]));
  const rankOf = (name: string): number => ranks.get(name) ?? 0;
  return {
    inputs: specification.inputs,
    outputs: specification.outputs.map((name) => ({ name, rank: rankOf(name) })),
    search,
  };
}
