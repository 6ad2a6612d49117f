// Names tasks, and says what is wrong with a run, in the words that all targets use.
import type { Outline } from './outline.js';
import type { Event, Part, Region, Task } from './records.js';

export class Faults {
  constructor(
    private readonly kinds: Outline['kinds'],
    private readonly Fault: new (message: string) => Error,
  ) {}

  partName({ kind, arguments: given }: Part): string {
    const { name } = this.kinds[kind];
    if (kind === 0) return name;
    return `${name}(${given.map((it) => (typeof it === 'number' ? it : it.name)).join(', ')})`;
  }

  taskName({ parts }: Task): string {
    return this.partName(parts[0]) + (parts.length > 1 ? ` and ${parts.length - 1} more` : '');
  }

  failure(part: Part, message: string): Error {
    return new this.Fault(`task ${this.partName(part)} failed: ${message}`);
  }

  secondTime(task: Task, event: Event): Error {
    return new this.Fault(
      `task ${this.taskName(task)} satisfies the event ${event.name} a second time`,
    );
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
        return { name: this.partName(writer ?? using('read') ?? parts[0]), writes: Boolean(writer) };
      });
    const [writer, reader] = one.writes ? [one, other] : [other, one];
    const conflict = reader.writes
      ? `tasks ${one.name} and ${other.name} both write ${tile.name}`
      : `task ${writer.name} writes ${tile.name} and task ${reader.name} reads it`;
    return new this.Fault(`${conflict}, and nothing orders them`);
  }

  /** Follows what the oldest task waits for, until that leads nowhere or back. */
  deadlock(waiting: readonly Task[]): Error {
    const satisfiers = new Map<unknown, Task>();
    for (const task of waiting) {
      const [{ kind, arguments: given }] = task.parts;
      const held = given.filter((_, n) => this.kinds[kind].takes[n] === 'satisfy');
      for (const event of [...task.satisfies, ...held]) satisfiers.set(event, task);
    }
    const older = (one: Task, other: Task): Task => (one.id < other.id ? one : other);
    const path = new Set<Task>();
    let task = waiting.reduce(older);
    while (!path.has(task)) {
      path.add(task);
      const events = task.after.filter(({ satisfier }) => !satisfier);
      const lost = events.find((event) => !satisfiers.has(event));
      if (lost)
        return new this.Fault(
          `task ${this.taskName(task)} waits for the event ${lost.name}, which nothing satisfies`,
        );
      task = satisfiers.get(events[0]) ?? task.predecessors.find(({ order }) => order < 0) ?? task;
    }
    const cycle = [...path].slice([...path].indexOf(task));
    const first = cycle.indexOf(cycle.reduce(older));
    const turned = [...cycle.slice(first), ...cycle.slice(0, first)];
    const names = turned.slice(0, 12).map((it) => this.taskName(it));
    const rest = turned.length > names.length ? [`${turned.length - names.length} more`] : [];
    return new this.Fault(
      `tasks wait for each other in a cycle: ${[...names, ...rest, names[0]].join(', ')}`,
    );
  }
}
