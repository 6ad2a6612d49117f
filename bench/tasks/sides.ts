// A task graph at some grain as one side of a race.
import {
  compileTasks,
  type CompileTasksOptions,
  type TaskArrays,
  type TaskGraph,
  type TaskPlan,
} from 'eggwright/tasks';
import { awaited, type Side } from '../turns.js';

export interface Problem {
  readonly ranges: Readonly<Record<string, number>>;
  readonly inputs: TaskArrays;
}

export interface Contender {
  readonly plan: TaskPlan;
  /** Times whole calls, which work in place on inputs that are restored outside the timing. */
  readonly side: Side;
  /** Runs once more, and gives a copy of that output. */
  result(output: string): Promise<{ data: Float64Array; tasks: number }>;
}

export const WORKERS = 2;
/** How many grains the tuner measures. */
export const TUNED = 6;

/** The contenders on one problem share a working copy of its inputs. */
export function contendersOn(
  graph: TaskGraph,
  { ranges, inputs }: Problem,
): (options?: Pick<CompileTasksOptions, 'grain' | 'tune'>) => Promise<Contender> {
  const working = Object.fromEntries(
    Object.entries(inputs).map(([name, { shape, data }]) => [name, { shape, data: data.slice() }]),
  );
  return async (options) => {
    const compiled = await compileTasks(graph, {
      ranges,
      inputs,
      target: 'starpu',
      workers: WORKERS,
      ...options,
    });
    const restore = (): void => {
      for (const [name, { data }] of Object.entries(inputs)) working[name].data.set(data);
    };
    return {
      plan: compiled.plan,
      side: awaited(() => compiled.run(working, { inPlace: true }), restore),
      async result(output) {
        restore();
        const { outputs, tasks } = await compiled.run(working, { inPlace: true });
        return { data: Float64Array.from(outputs[output].data), tasks };
      },
    };
  };
}

/** Leaves out what is not merged or fused. */
export function describeGrain({ plan: { grain } }: Contender): string {
  return [
    Object.values(grain.tiles).join('x'),
    ...Object.entries(grain.blocks).flatMap(([array, tiles]) =>
      tiles.some((count) => count > 1) ? `${array} ${tiles.join('x')}` : [],
    ),
    ...Object.entries(grain.fusion).flatMap(([loop, passes]) =>
      passes > 0 ? `${loop} ${passes}` : [],
    ),
  ].join(', ');
}
