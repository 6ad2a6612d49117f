// Takes a `Census` of the tasks of a ledger. A counted run and an estimate differ only in how they
// come by the work of a body.
import { BYTES } from '../../loops/program.js';
import type { Census } from '../census.js';
import type { Layout } from '../layout.js';
import type { TaskProgram } from '../program.js';
import { Ledger } from './ledger.js';
import { outlineOf } from './outline.js';
import type { Block, Part, Region, Task } from './records.js';

/** A census keeps a record of every task and block, so an endless graph would fill the memory. */
const MOST_RECORDS = 4_000_000;

type Mutable<Record> = { -readonly [Key in keyof Record]: Record[Key] };

export class Tally {
  private readonly tasks: Mutable<Census['tasks'][number]>[] = [];
  private readonly blocks = new Map<
    Block,
    { bytesAccessed: number; tasks: number; last: number }
  >();

  constructor(private readonly ledger: Ledger) {}

  /** Opens the record that the other calls add to. */
  begin(task: Task): void {
    const { faults, outline } = this.ledger;
    this.checkRoom();
    this.tasks.push({
      name: faults.taskName(task),
      kind: [...new Set(task.parts.map(({ kind }) => outline.kinds[kind].name))].join('+'),
      after: [...new Set(task.predecessors.map(({ order }) => order))],
      flops: 0,
      loads: 0,
      stores: 0,
    });
    for (const { kind, arguments: given } of task.parts)
      given.forEach((value, n) => {
        if (typeof value === 'number' || !('blocks' in value)) return;
        for (const block of value.blocks) this.hold(block, outline.kinds[kind].takes[n] !== 'pass');
      });
  }

  addFlops(flops: number): void {
    this.tasks[this.tasks.length - 1].flops += flops;
  }

  /**
   * Also notes a block that the task has made, so call it for each, if only with zeros. Accesses to a
   * whole array are shared among its blocks by their sizes.
   */
  addAccesses(region: Region, loads: number, stores: number): void {
    const record = this.tasks[this.tasks.length - 1];
    record.loads += loads;
    record.stores += stores;
    if (region.array < 0 && !this.blocks.has(region.blocks[0])) this.hold(region.blocks[0], true);
    if (loads + stores === 0) return;
    const { arrays } = this.ledger.outline;
    const length = region.shape.reduce((product, extent) => product * extent, 1);
    for (const block of region.blocks) {
      const perAccess =
        region.array < 0 || region.tiles ? block.bytes / length : BYTES[arrays[region.array].type];
      this.hold(block, false).bytesAccessed += (loads + stores) * perAccess;
    }
  }

  /** Marks the task as one where a guess stood in for data. */
  guess(): void {
    this.tasks[this.tasks.length - 1].guessed = true;
  }

  census(): Census {
    const blocks = [...this.blocks].map(([{ name, bytes }, { bytesAccessed, tasks }]) => ({
      name,
      bytes,
      bytesAccessed,
      tasks,
    }));
    return { tasks: this.tasks, blocks };
  }

  private hold(block: Block, isUse: boolean): { bytesAccessed: number } {
    let record = this.blocks.get(block);
    if (!record) {
      this.checkRoom();
      this.blocks.set(block, (record = { bytesAccessed: 0, tasks: 0, last: 0 }));
    }
    if (isUse && record.last !== this.tasks.length) {
      record.last = this.tasks.length;
      record.tasks++;
    }
    return record;
  }

  private checkRoom(): void {
    if (this.tasks.length + this.blocks.size >= MOST_RECORDS)
      this.ledger.fail(`a census cannot hold more than ${MOST_RECORDS} tasks and blocks`);
  }
}

/**
 * Goes through all tasks with no data, in the order of a counted run, and looks for no race.
 * @param perform Stands for one body: it tells the ledger what that creates, and the tally its work.
 */
export function takeCensus(
  program: TaskProgram,
  layout: Layout,
  perform: (part: Part, ledger: Ledger, tally: Tally) => void,
): Census {
  const ledger = new Ledger(outlineOf(program, layout));
  const tally = new Tally(ledger);
  for (let task = ledger.begin(); task; task = ledger.begin()) {
    tally.begin(task);
    for (const part of task.parts) perform((ledger.part = part), ledger, tally);
    ledger.end();
  }
  return tally.census();
}
