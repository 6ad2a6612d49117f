// `optimize` and `run` on a `.tensor` file.
import { optimizeTensors, paretoTensors, parseTensors } from '../../domains/tensor/index.js';
import { readsOf } from '../../domains/tensor/syntax/tree.js';
import { checkTakesExtents } from '../../driver/forms/distributed.js';
import type { CompiledProgram } from '../../driver/forms/program.js';
import type { DenseArray } from '../../emit/arrays/dense.js';
import { breachOf, symmetrize, type Symmetry } from '../../emit/arrays/symmetry.js';
import { targetNamed } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { composed } from '../../src/text.js';
import type { PlanOptions } from '../planning.js';
import { describeFront, describeTensorPlan } from '../summary.js';
import type { Found, Job, Results } from './job.js';

export function openJob(text: string, file: string, options: PlanOptions): Job {
  const { grid, processes, target, cost, pareto } = options;
  const specification = parseTensors(text, { file });
  const count = processes ?? grid?.reduce((all, side) => all * side, 1) ?? 1;
  if (!targetNamed(target).distributed && count > 1) {
    throw new InputError(
      `the ${target} target runs on one process, not ${count}. Use --target mpi.`,
    );
  }
  if (options.variable && target) checkTakesExtents(targetNamed(target));
  if (options.tune !== undefined && pareto) {
    throw new InputError('--tune picks one plan, and --pareto lists several. Leave one out.');
  }
  const accesses = specification.assignments.flatMap((it) => [it.left, ...readsOf(it)]);
  const ranks = new Map(accesses.map(({ tensor, indices }) => [tensor.text, indices.length]));
  return {
    inputs: specification.inputs,
    outputs: specification.outputs.map((name) => ({ name, rank: ranks.get(name) ?? 0 })),
    async search({ arrays, pictures, areNarrow }, shared): Promise<Found<CompiledProgram>> {
      for (const [name, { shape }] of pictures) {
        if (shape.length === 3 && ranks.get(name) === 2)
          throw new InputError(
            `${name} has 2 indices, but its picture has ${shape[2]} channels. Give it a third index, or add --grey.`,
          );
      }
      // The extents of a packed input come from the ranges or from other inputs.
      const shapes = Object.entries(arrays)
        .filter(([name]) => !options.packed?.some((it) => composed(it) === composed(name)))
        .map(([name, { shape }]) => [name, shape] as const);
      const given = { ...shared, shapes: Object.fromEntries(shapes) };
      const front = pareto ? await paretoTensors(specification, given) : undefined;
      const plan = front?.[0] ?? (await optimizeTensors(specification, given));
      const points = front?.map(({ cost, peakMemory }) => ({ cost, peakMemory }));
      return {
        plan,
        front,
        summary: describeTensorPlan(plan, cost) + (front ? describeFront(front, cost) : ''),
        fields: { grid: plan.grid, pareto: points },
        async run(program, signal) {
          try {
            if (areNarrow) evenOut(arrays, specification.symmetries);
            const wide = await program.run(arrays, { signal });
            return { results: areNarrow ? narrowed(wide) : wide, countedPeak: program.peakMemory };
          } finally {
            await program.dispose();
          }
        },
      };
    },
  };
}

/** Arrays that came in single precision have their symmetries only up to its rounding. */
function evenOut(
  arrays: Readonly<Record<string, DenseArray>>,
  declared: ReadonlyMap<string, readonly Symmetry[]>,
): void {
  for (const [name, { shape, data }] of Object.entries(arrays)) {
    const symmetries = declared.get(name);
    if (!symmetries) continue;
    const breach = breachOf(name, { shape, data: new Float32Array(data) }, symmetries);
    if (breach) throw new InputError(breach);
    symmetrize({ shape, data }, symmetries);
  }
}

function narrowed(results: Results): Results {
  const narrow = Object.entries(results).map(
    ([name, { shape, data }]) => [name, { shape, data: new Float32Array(data) }] as const,
  );
  return Object.fromEntries(narrow);
}
