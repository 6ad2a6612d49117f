// Which tasks happen before which, so that a race is found whatever the schedule was.
//
// A task need only follow the last writer of each of its tiles, and to write, the readers since.
// Most of those are its siblings or direct predecessors. For the others it searches the graph of
// ended tasks, which is contracted now and then to what a later question can need.
import type { Region, Task } from './records.js';

export class History {
  /** In the order in which they began. */
  private tasks: Task[] = [];
  private survivors = 0;
  private stamp = 0;
  /** The mark of the running task's direct predecessors. Searches use higher ones. */
  private direct = 0;

  /** @param ordersSiblings Whether tasks of one creator that conflict are ordered, but for slots. */
  constructor(private readonly ordersSiblings: boolean) {}

  get length(): number {
    return this.tasks.length;
  }

  begin(task: Task): void {
    this.tasks.push(task);
    this.direct = ++this.stamp;
    for (const earlier of task.predecessors) earlier.mark = this.direct;
  }

  /** Notes that the task that began last uses a tile, and gives a task that it races with. */
  access(task: Task, tile: Region, writes: boolean): Task | undefined {
    const { writer, readers } = tile;
    if (writer && !this.precedes(writer, task)) return writer;
    if (writes) {
      for (const reader of readers) if (!this.precedes(reader, task)) return reader;
      tile.writer = task;
      if (readers.length > 0) tile.readers = [];
    } else if (writer !== task && (readers.length === 0 || readers[readers.length - 1] !== task))
      readers.push(task);
    return undefined;
  }

  private precedes(earlier: Task, task: Task): boolean {
    if (earlier === task || earlier.mark === this.direct) return true;
    const areSiblings = earlier.creator === task.creator && !earlier.hasSlots && !task.hasSlots;
    if (this.ordersSiblings && areSiblings) return true;
    // What one generation has found out, the next can ask of its creators.
    let creator = task.creator;
    for (let depth = 0; creator && creator.order >= earlier.order && depth < 8; depth++) {
      if (creator === earlier || creator.known?.has(earlier.order)) {
        if (depth > 0) this.remember(earlier, task.predecessors[0]);
        return true;
      }
      creator = creator.creator;
    }
    const via = this.search(earlier, task);
    if (via) this.remember(earlier, via);
    return via !== undefined;
  }

  private remember(earlier: Task, later: Task): void {
    (later.known ??= new Set()).add(earlier.order);
  }

  /**
   * The direct predecessor of `task` that `earlier` leads to. It searches from both ends, always at
   * the cheaper, since a barrier has many edges on one side and few on the other.
   */
  private search(earlier: Task, task: Task): Task | undefined {
    const { predecessors } = task;
    const forward = ++this.stamp;
    // A task that is found from behind is marked with the predecessor that it leads to.
    const backward = forward + 1;
    this.stamp += predecessors.length;
    earlier.mark = forward;
    const ahead = [earlier];
    const behind: Task[] = [];
    const vias: number[] = [];
    let a = 0;
    let b = 0;
    let aheadCost = 0;
    let behindCost = 0;
    while (a < ahead.length && b < predecessors.length + behind.length) {
      const isDirect = b < predecessors.length;
      const back = isDirect ? predecessors[b] : behind[b - predecessors.length];
      const edges = back.order < earlier.order ? [] : back.predecessors;
      if (aheadCost + ahead[a].successors.length <= behindCost + edges.length) {
        aheadCost += 1 + ahead[a].successors.length;
        for (const next of ahead[a++].successors) {
          if (next.mark === this.direct) return next;
          if (next.mark >= backward) return predecessors[next.mark - backward];
          if (next.order < 0 || next.mark === forward) continue;
          next.mark = forward;
          ahead.push(next);
        }
        continue;
      }
      const via = isDirect ? b : vias[b - predecessors.length];
      b++;
      behindCost += 1 + edges.length;
      if (back.known?.has(earlier.order)) return predecessors[via];
      for (const next of edges) {
        if (next.mark === forward || next.known?.has(earlier.order)) return predecessors[via];
        if (next.order < earlier.order || next.mark >= backward || next.mark === this.direct)
          continue;
        next.mark = backward + via;
        behind.push(next);
        vias.push(via);
      }
    }
    return undefined;
  }

  /** @param alive How many things a contraction would have to look at, besides the history. */
  isDue(alive: number): boolean {
    return this.tasks.length > 2 * this.survivors + alive + 8192;
  }

  /**
   * Between two tasks, drops those that nothing can ask about, and keeps every path among the rest.
   * @param satisfiers Those of the events that a task can still wait for.
   */
  contract(waiting: readonly Task[], tiles: readonly Region[], satisfiers: readonly Task[]): void {
    const { tasks } = this;
    tasks.forEach((task, slot) => (task.slot = slot));
    this.dropReaders(tiles);

    const [named, junction] = [2, 1];
    const kept = new Uint8Array(tasks.length);
    const keep = (task?: Task): unknown => task && task.order >= 0 && (kept[task.slot] = named);
    for (const { writer, readers } of tiles) [writer, ...readers].forEach(keep);
    for (const { predecessors } of waiting) predecessors.forEach(keep);
    satisfiers.forEach(keep);
    for (let slot = tasks.length - 1; slot >= 0; slot--)
      if (kept[slot])
        for (const earlier of tasks[slot].predecessors) kept[earlier.slot] ||= junction;

    // A task in between hands its predecessors on, unless they are many.
    for (const task of tasks.filter(({ slot }) => kept[slot])) {
      const seen = ++this.stamp;
      const nearest: Task[] = [];
      for (const earlier of task.predecessors)
        for (const one of kept[earlier.slot] ? [earlier] : earlier.predecessors) {
          if (one.mark !== seen) nearest.push(one);
          one.mark = seen;
        }
      task.predecessors = nearest;
      if (task.creator && !kept[task.creator.slot]) task.creator = undefined;
      if (kept[task.slot] === junction && nearest.length <= 16) kept[task.slot] = 0;
    }

    for (const task of tasks) {
      task.successors = [];
      if (kept[task.slot]) continue;
      // An event or a block may still point here, and must not keep the past alive.
      task.parts = [];
      task.predecessors = [];
      task.after = task.satisfies = [];
      task.creator = task.known = undefined;
    }
    this.tasks = tasks.filter(({ slot }) => kept[slot]);
    this.survivors = this.tasks.length;
    for (const task of this.tasks)
      for (const earlier of task.predecessors) earlier.successors.push(task);
    for (const task of waiting)
      for (const earlier of task.predecessors)
        if (earlier.order >= 0) earlier.successors.push(task);
  }

  /**
   * A reader that precedes another of the same tile says nothing more. This finds those that do so
   * directly, or by way of one of 32 creators, which is where generations meet.
   */
  private dropReaders(tiles: readonly Region[]): void {
    const { tasks } = this;
    const [follows, leadsTo] = [new Int32Array(tasks.length), new Int32Array(tasks.length)];
    const own = new Int32Array(tasks.length);
    for (let bit = 0; bit < 32; bit++) {
      const { creator } = tasks[Math.floor(((bit + 0.5) * tasks.length) / 32)];
      if (creator) own[creator.slot] |= 1 << bit;
    }
    for (const { slot, predecessors } of tasks) {
      follows[slot] = own[slot];
      for (const earlier of predecessors) follows[slot] |= follows[earlier.slot];
    }
    for (let slot = tasks.length - 1; slot >= 0; slot--)
      for (const earlier of tasks[slot].predecessors)
        leadsTo[earlier.slot] |= leadsTo[slot] | own[slot];

    for (const tile of tiles) {
      if (tile.readers.length < 2) continue;
      const covered = ++this.stamp;
      let passed = 0;
      for (const { slot, predecessors } of tile.readers) {
        passed |= follows[slot];
        if (predecessors.length <= 32) for (const earlier of predecessors) earlier.mark = covered;
      }
      tile.readers = tile.readers.filter(
        ({ slot, mark }) => mark !== covered && (leadsTo[slot] & passed) === 0,
      );
    }
  }
}
