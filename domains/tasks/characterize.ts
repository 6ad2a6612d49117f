// What follows from a census of tasks and blocks: work, the critical path, the data of four plots,
// and an ideal schedule. The *length* of a task is its flops, loads and stores together.
import type { BlockRecord, Census, TaskRecord, Work } from '../../emit/tasks/census.js';
import type { Span } from '../../emit/tasks/runner.js';
import { Heap } from '../../src/extract/heap.js';
import { checkWhole } from '../../src/whole.js';

export interface KindTotals extends Work {
  readonly kind: string;
  readonly count: number;
}

/** So many of a group have a value from `from` up to below `to`. Bins double, from that of zero on. */
export interface Bin {
  /** A kind of task, or an array. */
  readonly group: string;
  readonly from: number;
  readonly to: number;
  readonly count: number;
}

/** Plain JSON. */
export interface Characterization extends Census {
  readonly version: 1;
  readonly name: string;
  readonly source: 'counted' | 'estimated';
  /** Whether a guess stood in for data in any task. */
  readonly guessed: boolean;
  /** In the order of their first tasks. */
  readonly kinds: readonly KindTotals[];
  /** The lengths of all tasks together. */
  readonly work: number;
  /** The longest chain of tasks that wait for each other, as places in `tasks`. */
  readonly criticalPath: { readonly length: number; readonly tasks: readonly number[] };
  /** The work over the critical path: no number of workers gains more. */
  readonly parallelism: number;
  readonly plots: {
    readonly taskLengths: readonly Bin[];
    readonly blockSizes: readonly Bin[];
    /** Blocks by the bytes that were accessed in them. */
    readonly blockUse: readonly Bin[];
    /** For each size, the share of all accessed bytes that lie in blocks of at most that size. */
    readonly accessShares: readonly { readonly bytes: number; readonly share: number }[];
  };
  readonly workers: number;
  /** One for each task, in a list schedule with no overhead, where an operation takes 1 ns. */
  readonly spans: readonly Span[];
}

const OPERATIONS_IN_A_SECOND = 1e9;

export function characterize(
  census: Census,
  { source, workers, name }: Pick<Characterization, 'source' | 'workers' | 'name'>,
): Characterization {
  checkWhole('workers', workers, 1);
  const { tasks, blocks } = census;
  const lengths = new Float64Array(tasks.length).map((_, task) => lengthOf(tasks[task]));
  const work = lengths.reduce((sum, length) => sum + length, 0);
  const paths = longestPaths(tasks, lengths);
  const criticalPath = longestOf(paths);
  return {
    version: 1,
    name,
    source,
    guessed: tasks.some(({ guessed }) => guessed),
    kinds: totalsByKind(tasks),
    work,
    criticalPath,
    parallelism: work > 0 ? work / criticalPath.length : 1,
    plots: {
      taskLengths: histogram(tasks, ({ kind }) => kind, lengthOf),
      blockSizes: histogram(blocks, arrayOf, ({ bytes }) => bytes),
      blockUse: histogram(blocks, arrayOf, ({ bytesAccessed }) => bytesAccessed),
      accessShares: accessShares(blocks),
    },
    workers,
    ...census,
    spans: listSchedule(tasks, lengths, paths.length, workers),
  };
}

const lengthOf = ({ flops, loads, stores }: Work): number => flops + loads + stores;

const arrayOf = ({ name }: BlockRecord): string => name.replace(/\[[\d,]*\]$/, '');

function totalsByKind(tasks: readonly TaskRecord[]): KindTotals[] {
  const totals = new Map<string, { -readonly [Key in keyof KindTotals]: KindTotals[Key] }>();
  for (const { kind, flops, loads, stores } of tasks) {
    let total = totals.get(kind);
    if (!total) totals.set(kind, (total = { kind, count: 0, flops: 0, loads: 0, stores: 0 }));
    total.count++;
    total.flops += flops;
    total.loads += loads;
    total.stores += stores;
  }
  return [...totals.values()];
}

/** For each task, the longest chain that starts with it: its length, and the next task or -1. */
interface Paths {
  readonly length: Float64Array;
  readonly next: Int32Array;
}

function longestPaths(tasks: readonly TaskRecord[], lengths: Float64Array): Paths {
  const length = lengths.slice();
  const next = new Int32Array(tasks.length).fill(-1);
  for (let task = tasks.length - 1; task >= 0; task--)
    for (const earlier of tasks[task].after)
      if (lengths[earlier] + length[task] >= length[earlier]) {
        length[earlier] = lengths[earlier] + length[task];
        next[earlier] = task;
      }
  return { length, next };
}

function longestOf({ length, next }: Paths): Characterization['criticalPath'] {
  if (length.length === 0) return { length: 0, tasks: [] };
  const first = length.reduce((best, value, task) => (value > length[best] ? task : best), 0);
  const tasks = [];
  for (let task = first; task >= 0; task = next[task]) tasks.push(task);
  return { length: length[first], tasks };
}

function histogram<Item>(
  items: readonly Item[],
  groupOf: (item: Item) => string,
  valueOf: (item: Item) => number,
): Bin[] {
  const groups = new Map<string, number[]>();
  for (const item of items) {
    const [group, value] = [groupOf(item), valueOf(item)];
    let counts = groups.get(group);
    if (!counts) groups.set(group, (counts = []));
    const bin = value < 1 ? 0 : Math.floor(Math.log2(value)) + 1;
    counts[bin] = (counts[bin] ?? 0) + 1;
  }
  // flatMap passes over the holes, which are the empty bins.
  return [...groups].flatMap(([group, counts]) =>
    counts.flatMap((count, bin) => ({ group, from: bin && 2 ** (bin - 1), to: 2 ** bin, count })),
  );
}

function accessShares(blocks: readonly BlockRecord[]): { bytes: number; share: number }[] {
  const accessed = new Map<number, number>();
  for (const { bytes, bytesAccessed } of blocks)
    accessed.set(bytes, (accessed.get(bytes) ?? 0) + bytesAccessed);
  let total = 0;
  const sums = [...accessed]
    .sort(([a], [b]) => a - b)
    .map(([bytes, amount]) => ({ bytes, sum: (total += amount) }));
  return total > 0 ? sums.map(({ bytes, sum }) => ({ bytes, share: sum / total })) : [];
}

/** The tasks that wait for task t are `followers[starts[t]]` up to below `starts[t + 1]`. */
function followersOf(tasks: readonly TaskRecord[]): { starts: Int32Array; followers: Int32Array } {
  const starts = new Int32Array(tasks.length + 1);
  for (const { after } of tasks) for (const earlier of after) starts[earlier]++;
  for (let task = 1; task <= tasks.length; task++) starts[task] += starts[task - 1];
  const followers = new Int32Array(starts[tasks.length]);
  for (let task = tasks.length - 1; task >= 0; task--)
    for (const earlier of tasks[task].after) followers[--starts[earlier]] = task;
  return { starts, followers };
}

/** A free worker takes the ready task from which the longest chain starts. */
function listSchedule(
  tasks: readonly TaskRecord[],
  lengths: Float64Array,
  chains: Float64Array,
  workers: number,
): Span[] {
  const { starts, followers } = followersOf(tasks);
  const waiting = new Int32Array(tasks.length).map((_, task) => tasks[task].after.length);
  const [ready, running, free] = [new Heap(), new Heap(), new Heap()];
  for (let worker = 0; worker < Math.min(workers, tasks.length); worker++)
    free.push(worker, worker);
  waiting.forEach((count, task) => count === 0 && ready.push(task, -chains[task]));

  const workerOf = new Int32Array(tasks.length);
  const startOf = new Float64Array(tasks.length);
  let now = 0;
  while (ready.size + running.size > 0) {
    while (ready.size > 0 && free.size > 0) {
      const task = ready.pop();
      workerOf[task] = free.pop();
      startOf[task] = now;
      running.push(task, now + lengths[task]);
    }
    now = running.leastKey;
    while (running.size > 0 && running.leastKey === now) {
      const task = running.pop();
      free.push(workerOf[task], workerOf[task]);
      for (let at = starts[task]; at < starts[task + 1]; at++)
        if (--waiting[followers[at]] === 0) ready.push(followers[at], -chains[followers[at]]);
    }
  }
  return tasks.map(({ name }, task) => ({
    name,
    process: 0,
    worker: workerOf[task],
    start: startOf[task] / OPERATIONS_IN_A_SECOND,
    end: (startOf[task] + lengths[task]) / OPERATIONS_IN_A_SECOND,
  }));
}
