// From a graph to a callable in one step, with the machine's own pick among the cheapest grains.
import { disagreement } from '../../emit/specializer/agreement.js';
import type { Parameter } from '../../emit/specializer/checks.js';
import { type PreparedVariant, tuneVariants } from '../../emit/specializer/variants.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import type { TaskArrays } from './arrays.js';
import type { TaskGraph } from './graph.js';
import { MOST_PLANS, type TaskOptions } from './options.js';
import { type CompiledTasks, optimizeTasks, type TaskPlan } from './plan.js';

export interface CompileTasksOptions extends TaskOptions {
  /** Times this many of the cheapest grains on `inputs`, and takes the fastest. It is remembered. */
  readonly tune?: number;
}

/** Grains differ in the order of their sums, and many steps in a row let that grow. */
const TOLERANCES = { f64: 1e-6, f32: 1e-3, i32: 0, u8: 0 };

export async function compileTasks(
  graph: TaskGraph,
  options: CompileTasksOptions = {},
): Promise<CompiledTasks> {
  const { tune = 1, alternatives = 0, inputs, signal } = options;
  checkWhole('tune', tune, 1, MOST_PLANS);
  const plan = await optimizeTasks(graph, {
    ...options,
    alternatives: tune > 1 ? Math.max(alternatives, tune - 1) : alternatives,
  });
  const needsInputs = graph.program.arrays.some(
    ({ role }) => role === 'input' || role === 'update',
  );
  if (tune > 1 && needsInputs && !inputs) throw new InputError('tune needs inputs to run on');
  const first = await plan.compile(undefined, { signal });
  // A fallback deserves a grain that was priced for it.
  if (!options.target && first.target === 'js')
    return compileTasks(graph, { ...options, target: 'js' });
  const plans = [plan, ...plan.alternatives].slice(0, tune);
  if (plans.length === 1) return first;

  let expected: TaskArrays | undefined;
  async function prepare(candidate: TaskPlan): Promise<PreparedVariant> {
    const compiled = await candidate.compile(first.target, { signal });
    let found: TaskArrays | undefined;
    let isChecked = false;
    return {
      async call() {
        const { outputs } = await compiled.run(inputs, { signal });
        if (!isChecked) found = outputs;
      },
      check() {
        const fault = differences(graph, found ?? {}, (expected ??= found ?? {}));
        [found, isChecked] = [undefined, true];
        return fault;
      },
    };
  }
  const { ranges, workers, processes } = options;
  const shapes = Object.entries(inputs ?? {}).map(([name, { shape }]) => [name, shape]);
  const grains = plans.map(({ grain }) => grain);
  const key = ['tasks', first.target, graph.program, ranges, shapes, workers, processes, grains];
  const { variant } = await tuneVariants(plans, { key, prepare, signal });
  return variant.compile(first.target, { signal });
}

/** The cheapest grain is the reference. An array with an element for each tile cannot be compared. */
function differences(graph: TaskGraph, found: TaskArrays, right: TaskArrays): string | undefined {
  for (const { name, type, axes } of graph.program.arrays) {
    if (!Object.hasOwn(right, name) || axes.some(({ kind }) => kind === 'tiles')) continue;
    const parameter: Parameter = { name, type, shape: right[name].shape, role: 'output' };
    const fault = disagreement([parameter], [found[name]], [right[name]], TOLERANCES[type]);
    if (fault) return fault;
  }
  return undefined;
}
