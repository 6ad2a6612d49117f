// Takes a `Census` of the tasks of a ledger. A counted run and an estimate differ only in how they
// fill in the counters of a body.
import { BYTES } from '../../loops/program.js';
import type { BlockRecord, Census, TaskRecord } from '../census.js';
import type { Ledger } from './ledger.js';
import type { Block, Region } from './records.js';

/** A census keeps a record of every task and block, so an endless graph would fill the memory. */
const MOST_RECORDS = 4_000_000;

type Mutable<Record> = { -readonly [Key in keyof Record]: Record[Key] };

export class Tally {
  /** The counter of the running body. */
  readonly flops = new Float64Array(1);
  private watched: { region: Region; counts: Float64Array }[] = [];
  private readonly tasks: Mutable<TaskRecord>[] = [];
  private readonly blocks = new Map<Block, Mutable<BlockRecord>>();

  constructor(private readonly ledger: Ledger) {}

  /** Comes before each body. The first of a task opens the record that all of them add to. */
  begin(): void {
    const { faults, outline, running: task, part } = this.ledger;
    if (part !== task.parts[0]) return;
    this.checkRoom();
    this.tasks.push({
      name: faults.taskName(task),
      kind: [...new Set(task.parts.map(({ kind }) => outline.kinds[kind].name))].join('+'),
      after: [...new Set(task.predecessors.map(({ order }) => order))],
      flops: 0,
      loads: 0,
      stores: 0,
    });
    const used = new Set<Mutable<BlockRecord>>();
    for (const { kind, arguments: given } of task.parts)
      given.forEach((value, n) => {
        if (typeof value === 'number' || !('blocks' in value)) return;
        for (const block of value.blocks) {
          const record = this.recordOf(block);
          if (outline.kinds[kind].takes[n] !== 'pass') used.add(record);
        }
      });
    for (const record of used) record.tasks++;
  }

  /** The counters of its loads and its stores. This also notes a block that the body has made. */
  watch(region: Region): Float64Array {
    const [block] = region.blocks;
    if (region.array < 0 && !this.blocks.has(block)) this.recordOf(block).tasks++;
    const counts = new Float64Array(2);
    this.watched.push({ region, counts });
    return counts;
  }

  /**
   * Comes after each body. Accesses to a whole array are shared among its blocks by their sizes.
   * @param guessed Whether a guess stood in for data.
   */
  settle(guessed = false): void {
    const record = this.tasks[this.tasks.length - 1];
    if (guessed) record.guessed = true;
    record.flops += this.flops[0];
    for (const { region, counts } of this.watched) {
      const accesses = counts[0] + counts[1];
      if (accesses === 0) continue;
      record.loads += counts[0];
      record.stores += counts[1];
      const length = region.shape.reduce((product, extent) => product * extent, 1);
      for (const block of region.blocks) {
        const perAccess = region.tiles ? block.bytes / length : BYTES[region.type];
        this.recordOf(block).bytesAccessed += accesses * perAccess;
      }
    }
    this.flops[0] = 0;
    this.watched = [];
  }

  census(): Census {
    const { carried, madeBytes } = this.ledger;
    return { tasks: this.tasks, blocks: [...this.blocks.values()], carried, madeBytes };
  }

  private recordOf(block: Block): Mutable<BlockRecord> {
    let record = this.blocks.get(block);
    if (record) return record;
    this.checkRoom();
    record = { name: block.name, bytes: block.bytes, bytesAccessed: 0, tasks: 0 };
    this.blocks.set(block, record);
    return record;
  }

  private checkRoom(): void {
    if (this.tasks.length + this.blocks.size >= MOST_RECORDS)
      this.ledger.fail(`a census cannot hold more than ${MOST_RECORDS} tasks and blocks`);
  }
}
