// One task graph with its sizes, as the driver takes it.
import { disagreement } from '../../driver/agreement.js';
import { type LoadedTasks, tasks } from '../../driver/forms/tasks.js';
import { MOST_TUNED } from '../../driver/options.js';
import { compile, plan, planOf } from '../../driver/plan.js';
import type { Builder, Specializer } from '../../driver/specializer.js';
import { againstFirst } from '../../driver/tune.js';
import type { LoopData } from '../../emit/loops/load.js';
import type { TaskCode } from '../../emit/targets/target.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import { arraysFor, parametersOf, type TaskArrays } from './arrays.js';
import { extentsOf, pinsOf } from './grain.js';
import type { TaskGraph } from './graph.js';
import type { TaskOptions } from './options.js';
import {
  choiceOf,
  type CompiledTasks,
  type TaskChoice,
  type TaskPlan,
  type TaskRun,
} from './plan.js';
import { cheapestGrains } from './search/index.js';
import { Space } from './search/space.js';

const MOST_WORKERS = 1024;
/** Grains differ in the order of their sums, and many steps in a row let that grow. */
const TOLERANCES = { f64: 1e-6, f32: 1e-3, i32: 0, u8: 0 };

/** Chooses the tiles, blocks and fusions of a graph for given sizes and workers. */
export const optimizeTasks = async (
  graph: TaskGraph,
  options: TaskOptions = {},
): Promise<TaskPlan> => plan(specializerOf(graph, options), options);

export const compileTasks = async (
  graph: TaskGraph,
  options: TaskOptions = {},
): Promise<CompiledTasks> => compile(specializerOf(graph, options), options);

type Code = Omit<TaskCode, 'processes'>;

const builderOf = (
  { program }: TaskGraph,
  processes: number,
): Builder<TaskChoice, Code, LoadedTasks, CompiledTasks> => ({
  name: 'tasks',
  form: tasks(processes),
  lower: ({ setting: { layout } }) => ({ program, layout }),
  bind(runner, own) {
    const parameters = parametersOf(program, own.setting.layout);
    // New memory takes longer to touch than a short run takes. The collector may have it back.
    let spare: WeakRef<(LoopData | undefined)[]> | undefined;
    return {
      target: runner.target,
      plan: own,
      async run(inputs, { inPlace, ...rest } = {}) {
        if (rest.seed !== undefined) checkWhole('seed', rest.seed, 0, 2 ** 32 - 1);
        const { outputs, arrays } = arraysFor(parameters, inputs, inPlace, spare?.deref());
        spare = undefined;
        const outcome = await runner.run({ ...rest, ...own.setting, arrays });
        const isWorkspace = (place: number): boolean => parameters[place].role === 'workspace';
        spare = new WeakRef(arrays.map((array, place) => (isWorkspace(place) ? array : undefined)));
        return { outputs, ...outcome };
      },
    };
  },
});

function specializerOf(
  graph: TaskGraph,
  options: TaskOptions,
): Specializer<TaskChoice, Code, LoadedTasks, CompiledTasks> {
  if (!Array.isArray(graph?.program?.kinds))
    throw new InputError('the graph must be one that defineTasks gave');
  const { workers, processes = 1, alternatives = 0, tune = 1, inputs } = options;
  if (workers !== undefined) checkWhole('workers', workers, 1, MOST_WORKERS);
  checkWhole('processes', processes, 1, MOST_WORKERS);
  checkWhole('alternatives', alternatives, 0, MOST_TUNED - 1);
  const [extents, pins] = [extentsOf(graph, options.ranges, inputs), pinsOf(graph, options.grain)];
  const isRead = graph.program.arrays.some(({ role }) => role === 'input' || role === 'update');
  if (tune > 1 && isRead && !inputs) throw new InputError('tune needs inputs to run on');
  const builder = builderOf(graph, processes);
  return {
    ...builder,
    async search(request) {
      const machines = Math.min(processes, new Set(options.hosts ?? ['this']).size);
      const cores =
        workers ?? Math.max(1, Math.floor((request.machine.cores * machines) / processes));
      const space = new Space(graph, extents, pins, { ...request.machine, cores, processes });
      const count = Math.max(request.count, 1 + alternatives);
      const [first, ...rest] = await cheapestGrains(space, { ...request, count });
      const others = rest.map((found) => planOf(builder, choiceOf(space, found), options));
      return [choiceOf(space, first, others), ...others];
    },
    async referee(choices, signal) {
      const enter = againstFirst<TaskRun>((found, right) =>
        difference(graph, found.outputs, right.outputs),
      );
      return {
        key: [graph.program, processes, choices.map(({ setting }) => setting)],
        enter: (compiled) => enter(() => compiled.run(inputs, { signal })),
      };
    },
  };
}

/** An array with an element for each tile cannot be compared. */
function difference(graph: TaskGraph, found: TaskArrays, right: TaskArrays): string | undefined {
  for (const { name, type, axes } of graph.program.arrays) {
    if (!Object.hasOwn(right, name) || axes.some(({ kind }) => kind === 'tiles')) continue;
    const parameter = { name, type, shape: right[name].shape, role: 'output' } as const;
    const fault = disagreement([parameter], [found[name]], [right[name]], TOLERANCES[type]);
    if (fault) return fault;
  }
  return undefined;
}
