// The tiles, blocks and events of one run. Each is made when a task first names it.
import type { LoopData } from '../../loops/load.js';
import { type ArrayType, BYTES } from '../../loops/program.js';
import type { Outline } from './outline.js';
import { type Block, type Event, isEvent, isMade, type Region, type Value } from './records.js';

const ARRAYS = { f64: Float64Array, f32: Float32Array, i32: Int32Array, u8: Uint8Array };

export const allocate = (type: ArrayType, length: number): LoopData => new ARRAYS[type](length);

const subscripted = (name: string, at: readonly number[]): string =>
  at.length === 0 ? name : `${name}[${at.join(',')}]`;

export abstract class Storage {
  /** The most that made blocks have taken at one time. */
  madeBytes = 0;
  /** Of the made blocks that are held, and of the others that the running task has made. */
  protected heldBlocks = 0;
  protected looseBytes = 0;
  private heldBytes = 0;
  /** The tiles that have been named, but for those of inputs. */
  protected readonly tiles: Region[] = [];
  /** The events of families that have been named. */
  protected readonly events: Event[] = [];
  protected readonly none: never[] = [];
  private readonly arrays: {
    readonly counts: readonly number[];
    readonly tiles: Map<number, Region>;
    readonly blocks: Map<string, Block>;
    all?: Region;
  }[];
  private readonly families: Map<number, Event>[];

  /** @param data One for each array. Without it, regions have no elements. */
  constructor(
    readonly outline: Outline,
    private readonly data?: readonly LoopData[],
  ) {
    this.arrays = outline.arrays.map(({ axes }) => ({
      counts: axes.filter(({ isCut }) => isCut).map(({ tiles }) => tiles),
      tiles: new Map(),
      blocks: new Map(),
    }));
    this.families = outline.events.map(() => new Map());
  }

  /** Ends the run, in the name of the running task. */
  abstract fail(message: string): never;

  // What a body calls. Arrays and families go by their places in the program.

  tile(array: number, at: readonly number[]): Region {
    const { counts, tiles } = this.arrays[array];
    const key = this.flatten(at, counts);
    if (key < 0) this.fail(`there is no tile ${subscripted(this.outline.arrays[array].name, at)}`);
    let tile = tiles.get(key);
    if (!tile) tiles.set(key, (tile = this.cutTile(array, at)));
    return tile;
  }

  all(array: number): Region {
    const own = this.arrays[array];
    if (own.all) return own.all;
    const { name, type, axes } = this.outline.arrays[array];
    const tiles = own.counts
      .reduce<number[][]>(
        (outer, count) =>
          outer.flatMap((at) => Array.from({ length: count }, (_, n) => [...at, n])),
        [[]],
      )
      .map((at) => this.tile(array, at));
    const [shape, start] = [axes.map(({ extent }) => extent), axes.map(() => 0)];
    const blocks = [...new Set(tiles.map((tile) => tile.blocks[0]))];
    return (own.all = this.region(name, array, type, shape, start, blocks, tiles));
  }

  makeBlock(name: string, type: ArrayType, shape: readonly number[]): Region {
    const length = shape.reduce((product, extent) => product * extent, 1);
    const start = shape.map(() => 0);
    const block = this.block(name, length * BYTES[type]);
    const made = this.region(name, -1, type, shape, start, [block]);
    const refuse = (): never => this.fail(`cannot make a block of shape [${shape.join(', ')}]`);
    if (!shape.every((extent) => Number.isInteger(extent) && extent >= 0)) refuse();
    try {
      if (this.data) made.elements = allocate(type, length);
    } catch {
      refuse();
    }
    this.looseBytes += block.bytes;
    this.madeBytes = Math.max(this.madeBytes, this.looseBytes + this.heldBytes);
    return made;
  }

  event(family: number, at: readonly number[]): Event {
    const { name, counts } = this.outline.events[family];
    const key = this.flatten(at, counts);
    if (key < 0) this.fail(`there is no event ${subscripted(name, at)}`);
    let event = this.families[family].get(key);
    if (!event) {
      event = this.makeEvent(subscripted(name, at));
      event.holders = 1;
      this.families[family].set(key, event);
      this.events.push(event);
    }
    return event;
  }

  makeEvent(name: string): Event {
    return {
      name,
      promiser: undefined,
      satisfier: undefined,
      block: undefined,
      giver: 0,
      waiters: this.none,
      holders: 0,
    };
  }

  protected hold(value: Value): void {
    if (typeof value === 'number' || value.holders++ > 0 || !isMade(value)) return;
    this.heldBlocks++;
    this.heldBytes += value.blocks[0].bytes;
    this.looseBytes -= value.blocks[0].bytes;
  }

  protected letGo(value: Value): void {
    if (typeof value === 'number' || --value.holders > 0) return;
    if (isEvent(value) && value.block) this.letGo(value.block);
    if (!isMade(value)) return;
    this.heldBlocks--;
    this.heldBytes -= value.blocks[0].bytes;
    value.elements = value.writer = undefined;
    value.readers = this.none;
  }

  private flatten(at: readonly number[], counts: readonly number[]): number {
    let key = 0;
    for (let n = 0; n < counts.length; n++) {
      if (!(at[n] >= 0 && at[n] < counts[n] && Number.isInteger(at[n]))) return -1;
      key = key * counts[n] + at[n];
    }
    return key;
  }

  private cutTile(array: number, at: readonly number[]): Region {
    const { name, type, role, axes } = this.outline.arrays[array];
    let cut = 0;
    const places = axes.map(({ isCut }) => (isCut ? at[cut++] : 0));
    const start = axes.map(({ tile }, n) => places[n] * tile);
    const shape = axes.map(({ extent, tile }, n) => Math.min(tile, extent - start[n]));

    const box = axes.map(({ block }, n) => Math.floor(places[n] / block));
    const blockAt = box.filter((_, n) => axes[n].isCut);
    const blockName = subscripted(name, blockAt);
    const bytes = axes.reduce(
      (product, { extent, tile, block }, n) =>
        product * Math.min(tile * block, extent - box[n] * tile * block),
      BYTES[type],
    );
    const { blocks } = this.arrays[array];
    const block = blocks.get(blockName) ?? this.block(blockName, bytes);
    blocks.set(blockName, block);

    const tile = this.region(subscripted(name, at), array, type, shape, start, [block]);
    if (role !== 'input') this.tiles.push(tile);
    return tile;
  }

  private block(name: string, bytes: number): Block {
    return { name, bytes, writer: undefined, readers: undefined };
  }

  private region(
    name: string,
    array: number,
    type: ArrayType,
    shape: readonly number[],
    start: readonly number[],
    blocks: readonly Block[],
    tiles?: readonly Region[],
  ): Region {
    const whole = array < 0 ? undefined : this.outline.arrays[array];
    const extents = whole?.axes.map(({ extent }) => extent) ?? shape;
    const strides = extents.slice(1);
    for (let n = strides.length - 2; n >= 0; n--) strides[n] *= strides[n + 1];
    const offset = start.reduce((sum, first, n) => sum + first * (strides[n] ?? 1), 0);
    return {
      name,
      array,
      type,
      shape,
      start,
      strides,
      elements: whole && this.data?.[array].subarray(offset),
      blocks,
      tiles,
      isConstant: whole?.role === 'input',
      holders: 0,
      writer: undefined,
      readers: [],
    };
  }
}
