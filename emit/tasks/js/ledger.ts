// The bookkeeping of one run: which tasks exist, what each waits for, and which is next. It runs no
// body and needs no data, so an estimate can drive it as well as a run can.
import type { LoopData } from '../../loops/load.js';
import { TaskError } from '../runner.js';
import { Faults } from './faults.js';
import { History } from './history.js';
import type { Form, Outline } from './outline.js';
import { ReadyTasks } from './ready.js';
import {
  type Block,
  type Event,
  isEvent,
  isMade,
  type Part,
  type Region,
  type Task,
  type Value,
} from './records.js';
import { Storage } from './storage.js';

export class Ledger extends Storage {
  /** Beyond these, creation has run away. At any, the records take about a gigabyte. */
  static readonly MOST_TASKS = 2_000_000;
  static readonly MOST_PARTS = 5_000_000;
  static readonly MOST_WAITS = 30_000_000;

  /** How many tasks have begun. */
  begun = 0;
  /** The slots that events have filled, and the bytes of their blocks. */
  readonly carried = { slots: 0, bytes: 0 };
  /** The part whose body is running. Whoever runs the parts of a fused task sets it. */
  part: Part = { kind: 0, arguments: [] };
  running: Task;
  readonly faults: Faults;
  private readonly ready: ReadyTasks;
  private readonly waiting: Task[] = [];
  private created = 0;
  private waitingParts = 0;
  private waits = 0;
  /** What the running task has satisfied, and the blocks that it has given to tasks. */
  private satisfied: Event[] = [];
  private ordered: Block[] = [];
  private result: Region | undefined;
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
    if (task.hasSlots) this.fillSlots(this.part);
    if (this.history) this.findRaces(task, this.history);
    return task;
  }

  end(): void {
    const task = this.running;
    for (const event of task.satisfies) this.satisfy(event, this.result);
    for (const event of this.satisfied) {
      for (const waiter of event.waiters) this.link(task, waiter);
      event.waiters = this.none;
    }
    this.waits -= task.successors.length + this.satisfied.length;
    for (const next of task.successors) if (--next.waits === 0) this.ready.add(next);
    for (const block of this.ordered) block.writer = block.readers = undefined;
    for (const part of task.parts) for (const given of part.arguments) this.letGo(given);
    for (const event of task.satisfies) this.letGo(event);
    for (const event of this.satisfied) this.letGo(event);
    if (this.satisfied.length > 0) this.satisfied = [];
    if (this.ordered.length > 0) this.ordered = [];
    this.result = undefined;
    this.looseBytes = 0;
    if (this.history?.isDue(this.waitingParts + this.tiles.length + this.events.length))
      this.contract(this.history);
  }

  // What a body calls. Kinds and fusible loops go by their places in the program.

  satisfy(event: Event, block?: Region): void {
    if (block) this.checkCarried(block);
    if (event.satisfier) throw this.faults.secondTime(this.running, event);
    event.promiser = undefined;
    event.satisfier = this.running;
    event.block = block;
    event.giver = this.part.kind;
    if (block) this.hold(block);
    this.hold(event);
    this.satisfied.push(event);
    this.countWait();
  }

  returns(value: Region | Event): void {
    if (!isEvent(value)) return this.checkCarried((this.result = value));
    // If the body has satisfied the event itself, the heir fails as it ends.
    const { running } = this;
    const heir = value.promiser ?? running;
    const { satisfies } = running;
    running.satisfies = this.none;
    // An output event that nothing else has is dropped, or a loop of tail calls would gather them all.
    const isSpare = value.holders === 1 && value.waiters.length === 0;
    heir.satisfies = [...heir.satisfies.slice(isSpare ? 1 : 0), ...satisfies];
  }

  fail(message: string): never {
    throw new TaskError(`task ${this.faults.partName(this.part)} failed: ${message}`);
  }

  create(
    kind: number,
    given: Value[],
    after: readonly Event[] = this.none,
    satisfies: readonly Event[] = this.none,
  ): void {
    if (this.waiting.length + this.heldBlocks >= Ledger.MOST_TASKS)
      this.runAway(`${Ledger.MOST_TASKS} with the blocks made for them`);
    if (++this.waitingParts > Ledger.MOST_PARTS) this.runAway(`${Ledger.MOST_PARTS} before fusion`);
    const part = { kind, arguments: given };
    const { priority, takes, forms } = this.outline.kinds[kind];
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
    for (const event of satisfies) {
      this.hold(event);
      event.promiser = task;
    }
    for (let n = 0; n < takes.length; n++) {
      const access = takes[n];
      const value = given[n];
      this.hold(value);
      if (typeof value === 'number' || !forms[n]) continue;
      if (isEvent(value)) {
        task.after = [...task.after, value];
        task.hasSlots = true;
      } else if (access !== 'pass') {
        if (access !== 'read') this.checkWritten(value);
        if (this.outline.order === 'creation' && !value.isConstant)
          for (const block of value.blocks) this.order(block, task, access !== 'read');
      }
    }
    for (const event of task.after) this.awaitEvent(event, task);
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
      hasSlots: false,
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

  private checkCarried({ name, tiles }: Region): void {
    if (tiles) this.fail(`an event cannot carry all of the array ${name}`);
  }

  private checkWritten({ name, tiles, isConstant }: Region): void {
    if (tiles || isConstant) this.fail(`${name} may only be read`);
  }

  /** What a slot gets from an event that is satisfied. */
  protected receive(event: Event, form: Form): Region {
    const misfit = this.faults.misfit(event, form);
    return misfit ? this.fail(misfit) : (event.block as Region);
  }

  /** All are checked before any is filled, so that a failure names the task as it was created. */
  private fillSlots({ kind, arguments: given }: Part): void {
    const { takes, forms } = this.outline.kinds[kind];
    const blocks = given.map((value, n) => {
      const form = forms[n];
      const block = form && isEvent(value) && this.receive(value, form);
      if (block && takes[n] !== 'read' && takes[n] !== 'pass') this.checkWritten(block);
      return block;
    });
    blocks.forEach((block, n) => {
      if (!block) return;
      this.carried.slots++;
      this.carried.bytes += block.blocks[0].bytes;
      this.hold(block);
      this.letGo(given[n]);
      given[n] = block;
    });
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
          if (isMade(given)) made.add(given);
          else if (isEvent(given)) events.push(given);
        }
    for (const { block } of events) if (block && isMade(block)) made.add(block);
    const satisfiers = events.flatMap(({ satisfier }) => satisfier ?? []);
    history.contract(this.waiting, [...this.tiles, ...made], satisfiers);
  }
}
