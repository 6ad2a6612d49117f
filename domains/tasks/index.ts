// eggwright/tasks: graphs of event-driven tasks over tiles, with the grain that suits the machine.
export { type Span, TaskError, type TaskTarget } from '../../emit/tasks/runner.js';
export type { TaskArrays } from './arrays.js';
export type { Characterization } from './characterize.js';
export { compileTasks, type CompileTasksOptions } from './compile.js';
export { defineTasks } from './define.js';
export { passes, reads, updates, writes } from './definition.js';
export type { Block, TaskContext, TaskEvent, TasksDefinition } from './definition.js';
export type { Grain, PinnedGrain } from './grain.js';
export type { TaskGraph } from './graph.js';
export type { TaskOptions } from './options.js';
export { optimizeTasks } from './plan.js';
export type { CompiledTasks, TaskPlan, TaskRun, TaskRunOptions, TaskStep } from './plan.js';
