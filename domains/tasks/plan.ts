// A task graph with its grain: what it costs, its source, its callable and its characterization.
import type { SourceFile } from '../../emit/distributed/compiled.js';
import { inNode } from '../../emit/loops/host.js';
import type { LoopData } from '../../emit/loops/load.js';
import { orJavaScript } from '../../emit/specializer/compile.js';
import { loadJavaScriptTasks } from '../../emit/tasks/js/index.js';
import type { TaskOutcome, TaskTarget } from '../../emit/tasks/runner.js';
import { loadTasks, printTasks } from '../../emit/tasks/targets.js';
import type { Inspection } from '../../src/index.js';
import { inspectionOf } from '../../src/inspect/inspector.js';
import { type Claim, claimAt } from '../../src/result/claim.js';
import { deadlineOf } from '../../src/result/plain.js';
import { checkWhole } from '../../src/whole.js';
import { arraysFor, parametersOf, type TaskArrays } from './arrays.js';
import { type Characterization, characterize } from './characterize.js';
import { estimateCensus } from './estimate/census.js';
import { type Grain, grainOf } from './grain.js';
import type { TaskGraph } from './graph.js';
import { checkTarget, MOST_PLANS, spaceFor, type TaskOptions } from './options.js';
import { cheapestGrains } from './search/index.js';
import type { Choices, Space } from './search/space.js';

interface Abortable {
  readonly signal?: AbortSignal;
}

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

export interface TaskPlan extends Claim {
  readonly grain: Grain;
  /** Estimated seconds, the sum over `steps`. Of a recursion that data steers, only the start counts. */
  readonly cost: number;
  readonly steps: readonly TaskStep[];
  /** The grains in the e-graph. */
  readonly implementations: bigint;
  readonly alternatives: readonly TaskPlan[];
  /** With the option `inspect`. */
  readonly inspection?: Inspection;
  /** The main source, and then the headers that go beside it. */
  emit(target: TaskTarget, options?: { readonly name?: string }): Promise<SourceFile[]>;
  /** By default for the target that was planned for. */
  compile(target?: TaskTarget, options?: Abortable): Promise<CompiledTasks>;
  /** Runs an instrumented build on `js`. */
  count(inputs?: TaskArrays, options?: Abortable): Promise<Characterization>;
  /** The same from the program alone, with no run. */
  estimate(): Characterization;
}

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

/** Chooses the tiles, blocks and fusions of a graph for given sizes and workers. */
export async function optimizeTasks(
  graph: TaskGraph,
  options: TaskOptions = {},
): Promise<TaskPlan> {
  const { alternatives = 0, target, inspect } = options;
  const deadline = deadlineOf(options);
  checkWhole('alternatives', alternatives, 0, MOST_PLANS - 1);
  const space = await spaceFor(graph, options);
  const { grains, result } = await cheapestGrains(space, 1 + alternatives, deadline, inspect);
  const { implementations } = result;
  const planAt = (rank: number, others: readonly TaskPlan[] = []): TaskPlan => {
    const { children: phases } = [result, ...result.alternatives][rank].implementation;
    const steps = phases.filter((_, phase) => space.price(phase, grains[rank]).tasks > 0);
    return planOf(space, grains[rank], target, {
      ...{ implementations, ...claimAt(result, rank), alternatives: others },
      ...inspectionOf(result, rank, steps),
    });
  };
  return planAt(
    0,
    grains.slice(1).map((_, at) => planAt(at + 1)),
  );
}

function planOf(
  space: Space,
  choices: Choices,
  named: TaskTarget | undefined,
  facts: Pick<TaskPlan, keyof Claim | 'implementations' | 'alternatives' | 'inspection'>,
): TaskPlan {
  const { graph, program, machine } = space;
  const { workers, processes } = machine;
  const layout = space.layoutOf(choices);
  const parameters = parametersOf(program, layout);
  const steps = space.phases.flatMap(({ name }, phase) => {
    const { seconds, ...rest } = space.price(phase, choices);
    return rest.tasks > 0 ? { name, cost: seconds, ...rest, tasks: Math.round(rest.tasks) } : [];
  });
  const described = { name: program.name, workers: workers * processes };

  async function compileFor(target: TaskTarget, signal?: AbortSignal): Promise<CompiledTasks> {
    const runner = await loadTasks(program, checkTarget(target, processes), { processes, signal });
    // New memory takes longer to touch than a short run takes. The collector may have it back.
    let spare: WeakRef<(LoopData | undefined)[]> | undefined;
    return {
      target,
      plan,
      async run(inputs, { inPlace, ...rest } = {}) {
        if (rest.seed !== undefined) checkWhole('seed', rest.seed, 0, 2 ** 32 - 1);
        const { outputs, arrays } = arraysFor(parameters, inputs, inPlace, spare?.deref());
        spare = undefined;
        const outcome = await runner.run({ ...rest, layout, workers, arrays });
        const isWorkspace = (place: number): boolean => parameters[place].role === 'workspace';
        spare = new WeakRef(arrays.map((array, place) => (isWorkspace(place) ? array : undefined)));
        return { outputs, ...outcome };
      },
    };
  }

  const plan: TaskPlan = {
    grain: grainOf(program, layout),
    cost: space.total(choices),
    steps,
    ...facts,
    emit: async (target, { name = program.name } = {}) =>
      printTasks(program, layout, checkTarget(target, processes), { name, processes }),
    async compile(target = named, { signal } = {}) {
      if (target !== undefined || processes > 1) return compileFor(target ?? 'starpu', signal);
      if (!inNode()) return compileFor('js', signal);
      return orJavaScript('starpu', (chosen) => compileFor(chosen, signal));
    },
    async count(inputs, { signal } = {}) {
      const { arrays } = arraysFor(parameters, inputs);
      const census = await loadJavaScriptTasks(program).count({ layout, workers, arrays, signal });
      return characterize(census, { ...described, source: 'counted' });
    },
    estimate: () =>
      characterize(estimateCensus(graph, layout), { ...described, source: 'estimated' }),
  };
  return plan;
}
