// A graph of tasks, on so many processes.
import type { TaskTarget } from '../../emit/targets/index.js';
import type { Target, TaskBackend, TaskCode } from '../../emit/targets/target.js';
import type { TaskRunner } from '../../emit/tasks/runner.js';
import { InputError } from '../../src/errors.js';
import type { Form } from '../specializer.js';

export type LoadedTasks = TaskRunner & { readonly target: TaskTarget };

function tasksOf({ name, tasks: backend }: Target): TaskBackend {
  if (!backend) throw new InputError(`the ${name} target takes no tasks`);
  return backend;
}

export const tasks = (processes: number): Form<Omit<TaskCode, 'processes'>, LoadedTasks> => ({
  takes: (target) => !!target.tasks,
  refusal: ({ name, traits }) =>
    processes > 1 && !traits.ranks
      ? `the ${name} target runs on one process; use starpu for ${processes}`
      : undefined,
  print: (code, target, name = code.program.name) =>
    tasksOf(target).print({ ...code, processes }, name),
  async load(lower, target, loading) {
    const runner = await tasksOf(target).load({ ...(await lower()), processes }, loading);
    return { run: (call) => runner.run(call), target: target.name as TaskTarget };
  },
});
