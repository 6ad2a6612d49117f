// A task graph with its grain: what it costs, its callable and its characterization.
import type { Explored } from '../../driver/explore.js';
import type { Abortable, Actions, Tuning } from '../../driver/specializer.js';
import type { TaskTarget } from '../../emit/targets/index.js';
import { loadJavaScriptTasks } from '../../emit/tasks/js/index.js';
import type { Layout } from '../../emit/tasks/layout.js';
import type { TaskOutcome } from '../../emit/tasks/runner.js';
import { arraysFor, parametersOf, type TaskArrays } from './arrays.js';
import { type Characterization, characterize } from './characterize.js';
import { estimateCensus } from './estimate/census.js';
import { type Grain, grainOf } from './grain.js';
import type { Choices, Space } from './search/space.js';

/** A phase: an outermost loop that creates tasks, or what a creator does outside its loops. */
export interface TaskStep {
  readonly name: string;
  /** Estimated seconds on all workers together. */
  readonly cost: number;
  readonly tasks: number;
  /** What the workers spend in all. The rest of their time is idle. */
  readonly work: number;
  readonly overhead: number;
  readonly movement: number;
}

export interface TaskChoice extends Omit<Explored<unknown>, 'variant'> {
  /** @internal */
  readonly setting: { readonly layout: Layout; readonly workers: number };
  readonly grain: Grain;
  /** Estimated seconds, the sum over `steps`. Of a recursion that data steers, only the start counts. */
  readonly cost: number;
  readonly steps: readonly TaskStep[];
  readonly alternatives: readonly TaskPlan[];
  /** Runs an instrumented build on `js`. */
  count(inputs?: TaskArrays, options?: Abortable): Promise<Characterization>;
  /** The same from the program alone, with no run. */
  estimate(): Characterization;
}

export interface TaskPlan extends TaskChoice, Tuning, Actions<CompiledTasks, TaskTarget> {}

export interface TaskRunOptions extends Abortable {
  /** Changes `update` arrays where they are. After an error or an abort, they are undefined. */
  readonly inPlace?: boolean;
  /** Records when and where each task ran. */
  readonly trace?: boolean;
  /** On `js`, takes ready tasks in a random order. */
  readonly seed?: number;
}

export interface TaskRun extends TaskOutcome {
  /** The arrays that are `output` or `update`. */
  readonly outputs: TaskArrays;
}

export interface CompiledTasks {
  readonly target: TaskTarget;
  readonly plan: TaskPlan;
  /** Leave the inputs alone until the call has settled. A faulty graph rejects with a `TaskError`. */
  run(inputs?: TaskArrays, options?: TaskRunOptions): Promise<TaskRun>;
}

export function choiceOf(
  space: Space,
  { variant, ...found }: Explored<Choices>,
  alternatives: readonly TaskPlan[] = [],
): TaskChoice {
  const { graph, program, machine } = space;
  const { cores: workers, processes } = machine;
  const layout = space.layoutOf(variant);
  const described = { name: program.name, workers: workers * processes };
  return {
    ...found,
    setting: { layout, workers },
    grain: grainOf(program, layout),
    cost: space.total(variant),
    steps: space.phases.flatMap(({ name }, phase) => {
      const { seconds, ...rest } = space.price(phase, variant);
      return rest.tasks > 0 ? { name, cost: seconds, ...rest, tasks: Math.round(rest.tasks) } : [];
    }),
    alternatives,
    async count(inputs, { signal } = {}) {
      const { arrays } = arraysFor(parametersOf(program, layout), inputs);
      const census = await loadJavaScriptTasks(program).count({ layout, workers, arrays, signal });
      return characterize(census, { ...described, source: 'counted' });
    },
    estimate: () =>
      characterize(estimateCensus(graph, layout), { ...described, source: 'estimated' }),
  };
}
