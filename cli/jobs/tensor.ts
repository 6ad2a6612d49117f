// `optimize` and `run` on a `.tensor` file.
import {
  optimizeTensors,
  paretoTensors,
  parseTensors,
  type TensorOptions,
} from '../../domains/tensor/index.js';
import { readsOf } from '../../domains/tensor/syntax/tree.js';
import { targetNamed } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { type PlanOptions, searching } from '../planning.js';
import { describeFront, describePlan, planAsJson } from '../summary.js';
import type { Job, Outcome, Program } from './job.js';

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
  if (!targetNamed(target).distributed && count > 1) {
    throw new InputError(
      `the ${target} target runs on one process, not ${count}. Use --target mpi.`,
    );
  }
  if (options.tune !== undefined && options.pareto) {
    throw new InputError('--tune picks one plan, and --pareto lists several. Leave one out.');
  }

  const search: Job['search'] = async ({ arrays, pictures, areNarrow }) => {
    for (const [name, { shape }] of pictures) {
      if (shape.length === 3 && rankOf(name) === 2)
        throw new InputError(
          `${name} has 2 indices, but its picture has ${shape[2]} channels. Give it a third index, or add --grey.`,
        );
    }
    const shapes = Object.entries(arrays).map(([name, { shape }]) => [name, shape] as const);
    const front = await searching(options, async (shared) => {
      const given: TensorOptions = {
        ...shared,
        grid,
        processes,
        target,
        cost,
        algebra,
        expand,
        calls,
        memoryLimit,
        candidates,
        ranges: options.range,
        shapes: Object.fromEntries(shapes),
      };
      return options.pareto
        ? paretoTensors(specification, given)
        : [await optimizeTensors(specification, given)];
    });
    const [plan] = front;
    const pareto = options.pareto && front.map(({ cost, peakMemory }) => ({ cost, peakMemory }));
    return {
      summary: describePlan(plan, cost) + (pareto ? describeFront(front, cost) : ''),
      fields: { ...planAsJson(plan), grid: plan.grid, pareto, tuned: plan.tuned },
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
