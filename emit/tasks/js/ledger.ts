// The bookkeeping of one run: which tasks exist, what each waits for, and which is next. It runs no
// body and needs no data, so an estimate can drive it as well as a run can.
import type { LoopData } from '../../loops/load.js';
import { TaskError } from '../runner.js';
import { Faults } from './faults.js';
import { History } from './history.js';
import type { Outline } from './outline.js';
import { ReadyTasks } from './ready.js';
import type { Block, Event, Part, Region, Task, Value } from './records.js';
import { Storage } from './storage.js';

export class Ledger extends Storage {
  /** Beyond these, creation has run away. At any, the records take about a gigabyte. */
  static readonly MOST_TASKS = 2_000_000;
  static readonly MOST_PARTS = 5_000_000;
  static readonly MOST_WAITS = 30_000_000;

  /** How many tasks have begun. */
  begun = 0;
  /** The part whose body is running. Whoever runs the parts of a fused task sets it. */
  part: Part = { kind: 0, arguments: [] };
  running: Task;
  readonly faults: Faults;
  private readonly ready: ReadyTasks;
  private readonly waiting: Task[] = [];
  private created = 0;
  private waitingParts = 0;
  private waits = 0;
  private heldBlocks = 0;
  /** What the running task has satisfied, and the blocks that it has given to tasks. */
  private satisfied: Event[] = [];
  private ordered: Block[] = [];
  /** How many fusible loops the running task is in, and what the outermost fused one has made. */
  private depth = 0;
  private fusion: { depth: number; most: number; passes: number; task?: Task } | undefined;

  /** @param history Without it, races go unnoticed. A ledger with no data needs none. */
  constructor(
    outline: Outline,
    data?: readonly LoopData[],
    seed?: number,
    private readonly history = data && outline.mayRace
      ? new History(outline.order === 'creation')
      : undefined,
  ) {
    super(outline, data);
    this.faults = new Faults(outline.kinds);
    this.ready = new ReadyTasks(seed);
    this.running = this.open(this.part, this.none, this.none);
    this.waitingParts++;
    this.ready.add(this.running);
  }

  /** The next task, whose parts the caller runs before `end`, or nothing once all have ended. */
  begin(): Task | undefined {
    const task = this.ready.take();
    const { waiting } = this;
    if (!task && waiting.length > 0) throw this.faults.deadlock(waiting);
    if (!task) return undefined;
    const last = waiting[waiting.length - 1];
    waiting[(last.slot = task.slot)] = last;
    waiting.pop();
    this.waitingParts -= task.parts.length;
    task.order = this.begun++;
    this.running = task;
    this.part = task.parts[0];
    if (this.history) this.findRaces(task, this.history);
    return task;
  }

  end(): void {
    const task = this.running;
    for (const event of task.satisfies) this.satisfy(event);
    for (const event of this.satisfied) {
      for (const waiter of event.waiters) this.link(task, waiter);
      event.waiters = this.none;
    }
    this.waits -= task.successors.length + this.satisfied.length;
    for (const next of task.successors) if (--next.waits === 0) this.ready.add(next);
    for (const block of this.ordered) block.writer = block.readers = undefined;
    if (this.satisfied.length > 0) this.satisfied = [];
    if (this.ordered.length > 0) this.ordered = [];
    for (const part of task.parts)
      for (const given of part.arguments) {
        if (!this.isMade(given) || --given.holders > 0) continue;
        this.heldBlocks--;
        given.elements = given.writer = undefined;
        given.readers = this.none;
      }
    if (this.history?.isDue(this.waitingParts + this.tiles.length + this.events.length))
      this.contract(this.history);
  }

  // What a body calls. Kinds and fusible loops go by their places in the program.

  satisfy(event: Event): void {
    if (event.satisfier) throw this.faults.secondTime(this.running, event);
    event.satisfier = this.running;
    this.satisfied.push(event);
    this.countWait();
  }

  fail(message: string): never {
    throw new TaskError(`task ${this.faults.partName(this.part)} failed: ${message}`);
  }

  create(
    kind: number,
    given: readonly Value[],
    after: readonly Event[] = this.none,
    satisfies: readonly Event[] = this.none,
  ): void {
    if (this.waiting.length + this.heldBlocks >= Ledger.MOST_TASKS)
      this.runAway(`${Ledger.MOST_TASKS} with the blocks made for them`);
    if (++this.waitingParts > Ledger.MOST_PARTS) this.runAway(`${Ledger.MOST_PARTS} before fusion`);
    const part = { kind, arguments: given };
    const { priority, takes } = this.outline.kinds[kind];
    let task = this.fusion?.task;
    if (task) {
      task.parts.push(part);
      task.priority = Math.max(task.priority, priority);
    } else {
      task = this.open(part, after, satisfies);
      task.creator = this.running;
      this.follow(this.running, task);
      if (this.fusion) this.fusion.task = task;
    }
    for (const event of after) this.awaitEvent(event, task);
    for (let n = 0; n < takes.length; n++) {
      const access = takes[n];
      const region = given[n] as Region;
      if (this.isMade(region) && region.holders++ === 0) this.heldBlocks++;
      if (access !== 'read' && access !== 'write' && access !== 'update') continue;
      if (this.outline.order === 'creation' && !region.isConstant)
        for (const block of region.blocks) this.order(block, task, access !== 'read');
    }
  }

  /** Stands before a fusible loop. `nextPass` starts each pass, and `endLoop` follows however it ends. */
  beginLoop(fusible: number): void {
    const most = this.outline.fusion[fusible];
    this.depth++;
    if (most > 0) this.fusion ??= { depth: this.depth, most, passes: 0, task: undefined };
  }

  nextPass(): void {
    const { fusion } = this;
    if (fusion?.depth === this.depth && fusion.passes++ % fusion.most === 0)
      fusion.task = undefined;
  }

  endLoop(): void {
    if (this.fusion?.depth === this.depth) this.fusion = undefined;
    this.depth--;
  }

  private open(part: Part, after: readonly Event[], satisfies: readonly Event[]): Task {
    const task: Task = {
      id: this.created++,
      order: -1,
      priority: this.outline.kinds[part.kind].priority,
      parts: [part],
      after,
      satisfies,
      waits: 0,
      creator: undefined,
      predecessors: this.none,
      successors: this.none,
      slot: this.waiting.length,
      mark: 0,
      known: undefined,
    };
    this.waiting.push(task);
    return task;
  }

  private isMade(value: Value): value is Region {
    return typeof value !== 'number' && (value as Region).array === -1;
  }

  /** `push` would make room for 16 more, which for short lists is most of a run's memory. */
  private appended(list: Task[], task: Task): Task[] {
    if (list.length === 0) return [task];
    if (list.length === 1) return [list[0], task];
    if (list.length === 2) return [list[0], list[1], task];
    if (list.length === 3) return [list[0], list[1], list[2], task];
    list.push(task);
    return list;
  }

  private endsWith(list: readonly Task[], task: Task): boolean {
    return list.length > 0 && list[list.length - 1] === task;
  }

  private link(earlier: Task, later: Task): void {
    earlier.successors = this.appended(earlier.successors, later);
    later.predecessors = this.appended(later.predecessors, earlier);
  }

  private countWait(): void {
    if (++this.waits > Ledger.MOST_WAITS) this.runAway(`${Ledger.MOST_WAITS} dependences`);
  }

  private runAway(limit: string): never {
    this.fail(
      `too many tasks are waiting (the limit is ${limit}). Create them in rounds, or choose larger tiles`,
    );
  }

  /** For a task that is being created, and an earlier one that has not ended. */
  private follow(earlier: Task, task: Task): void {
    if (earlier === task || this.endsWith(earlier.successors, task)) return;
    this.link(earlier, task);
    task.waits++;
    this.countWait();
  }

  private awaitEvent(event: Event, task: Task): void {
    if (event.satisfier === this.running) return;
    if (event.satisfier) return this.link(event.satisfier, task);
    event.waiters = this.appended(event.waiters, task);
    task.waits++;
    this.countWait();
  }

  private order(block: Block, task: Task, writes: boolean): void {
    const { writer, readers } = block;
    if (!writer && !readers) this.ordered.push(block);
    if (writer) this.follow(writer, task);
    if (writes) {
      if (readers) for (const reader of readers) this.follow(reader, task);
      block.writer = task;
      block.readers = undefined;
    } else if (!readers || !this.endsWith(readers, task))
      block.readers = this.appended(readers ?? this.none, task);
  }

  private findRaces(task: Task, history: History): void {
    history.begin(task);
    for (const { kind, arguments: given } of task.parts) {
      const { takes } = this.outline.kinds[kind];
      for (let n = 0; n < takes.length; n++) {
        const access = takes[n];
        const region = given[n] as Region;
        if (access !== 'read' && access !== 'write' && access !== 'update') continue;
        if (region.isConstant) continue;
        if (!region.tiles) this.use(region, access !== 'read', history);
        else for (const tile of region.tiles) this.use(tile, access !== 'read', history);
      }
    }
  }

  private use(tile: Region, writes: boolean, history: History): void {
    const rival = history.access(this.running, tile, writes);
    if (rival) throw this.faults.race(tile, rival, this.running);
  }

  /** What tasks have made can still be named only if a waiting task holds it. */
  private contract(history: History): void {
    const made = new Set<Region>();
    const events = [...this.events];
    for (const { parts } of this.waiting)
      for (const part of parts)
        for (const given of part.arguments) {
          if (this.isMade(given)) made.add(given);
          else if (typeof given !== 'number' && 'satisfier' in given) events.push(given);
        }
    const satisfiers = events.flatMap(({ satisfier }) => satisfier ?? []);
    history.contract(this.waiting, [...this.tiles, ...made], satisfiers);
  }
}
