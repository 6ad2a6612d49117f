// Names tasks, and says what is wrong with a run, in the words that all targets use.
import { TaskError } from '../runner.js';
import type { Form, Outline } from './outline.js';
import type { Event, Part, Region, Task, Value } from './records.js';

export class Faults {
  constructor(private readonly kinds: Outline['kinds']) {}

  partName({ kind, arguments: given }: Part): string {
    const { name } = this.kinds[kind];
    if (kind === 0) return name;
    return `${name}(${given.map((it) => (typeof it === 'number' ? it : it.name)).join(', ')})`;
  }

  taskName({ parts }: Task): string {
    return this.partName(parts[0]) + (parts.length > 1 ? ` and ${parts.length - 1} more` : '');
  }

  secondTime(task: Task, event: Event): Error {
    return new TaskError(
      `task ${this.taskName(task)} satisfies the event ${event.name} a second time`,
    );
  }

  /** Why a slot cannot take what its event carries, if so. */
  misfit({ name, block, giver }: Event, { rank, type }: Form): string | undefined {
    if (block?.shape.length === rank && block.type === type) return undefined;
    const given = block ? `${block.type} of rank ${block.shape.length}` : 'no block';
    return `the event ${name} must carry ${type} of rank ${rank}, but ${this.kinds[giver].name} satisfied it with ${given}`;
  }

  race(tile: Region, ...rivals: [Task, Task]): Error {
    const [one, other] = rivals
      .sort((a, b) => a.id - b.id)
      .map(({ parts }) => {
        const using = (...accesses: string[]): Part | undefined =>
          parts.find(({ kind, arguments: given }) =>
            this.kinds[kind].takes.some((access, n) => {
              const region = given[n] as Region;
              return accesses.includes(access) && (region === tile || region.tiles?.includes(tile));
            }),
          );
        const writer = using('write', 'update');
        return {
          name: this.partName(writer ?? using('read') ?? parts[0]),
          writes: Boolean(writer),
        };
      });
    const [writer, reader] = one.writes ? [one, other] : [other, one];
    const conflict = reader.writes
      ? `tasks ${one.name} and ${other.name} both write ${tile.name}`
      : `task ${writer.name} writes ${tile.name} and task ${reader.name} reads it`;
    return new TaskError(`${conflict}, and nothing orders them`);
  }

  /** A cycle comes first, since a task within it might have satisfied what others wait for. */
  deadlock(waiting: readonly Task[]): Error {
    const tasks = [...waiting].sort((one, other) => one.id - other.id);
    const satisfiers = new Map<Value, Task>();
    for (const task of tasks) {
      const [{ kind, arguments: given }] = task.parts;
      const held = given.filter((_, n) => this.kinds[kind].takes[n] === 'satisfy');
      for (const event of [...task.satisfies, ...held]) satisfiers.set(event, task);
    }
    const awaited = ({ after }: Task): Event[] => after.filter(({ satisfier }) => !satisfier);
    const cycle = this.findCycle(tasks, (task) => [
      ...task.predecessors.filter(({ order }) => order < 0),
      ...awaited(task).flatMap((event) => satisfiers.get(event) ?? []),
    ]);
    if (cycle) {
      const names = cycle.slice(0, 12).map((task) => this.taskName(task));
      const rest = cycle.length > names.length ? [`${cycle.length - names.length} more`] : [];
      return new TaskError(
        `tasks wait for each other in a cycle: ${[...names, ...rest, names[0]].join(', ')}`,
      );
    }
    const [[task, event]] = tasks.flatMap((waiter) =>
      awaited(waiter).flatMap((it) => (satisfiers.has(it) ? [] : [[waiter, it] as const])),
    );
    return new TaskError(
      `task ${this.taskName(task)} waits for the event ${event.name}, which nothing satisfies`,
    );
  }

  private findCycle(tasks: readonly Task[], waitsFor: (task: Task) => Task[]): Task[] | undefined {
    // The place of a task on the path, or -1 once it is known to lead to no cycle.
    const depths = new Map<Task, number>();
    const path: Task[] = [];
    const choices = [[...tasks].reverse()];
    while (choices.length > 0) {
      const task = choices[choices.length - 1].pop();
      const depth = task && depths.get(task);
      if (!task) {
        choices.pop();
        const left = path.pop();
        if (left) depths.set(left, -1);
      } else if (depth === undefined) {
        depths.set(task, path.push(task) - 1);
        choices.push(waitsFor(task));
      } else if (depth >= 0) return path.slice(depth);
    }
    return undefined;
  }
}
