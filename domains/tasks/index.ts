// eggwright/tasks: graphs of event-driven tasks over tiles, with the grain that suits the machine.
export type { TaskTarget } from '../../emit/targets/index.js';
export { type Span, TaskError } from '../../emit/tasks/runner.js';
export type { TaskArrays } from './arrays.js';
export type { Characterization } from './characterize.js';
export { defineTasks } from './define.js';
export { passes, reads, updates, writes } from './definition.js';
export type { Block, TaskContext, TaskEvent, TasksDefinition } from './definition.js';
export type { Grain, PinnedGrain } from './grain.js';
export type { TaskGraph } from './graph.js';
export type { TaskOptions, TaskOptions as CompileTasksOptions } from './options.js';
export type { CompiledTasks, TaskPlan, TaskRun, TaskRunOptions, TaskStep } from './plan.js';
export { compileTasks, optimizeTasks } from './specializer.js';
