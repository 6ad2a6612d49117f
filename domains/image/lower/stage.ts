// What one stage reads, computes and stores in one tile, and what it asks for ahead of time.
import { product } from '../../../emit/distributed/layout.js';
import type { ArrayView } from '../../../emit/loops/index.js';
import { BYTES } from '../../../emit/loops/program.js';
import type { Pass } from '../schedule.js';
import { addressOf, displaced, type Point } from './points.js';
import { noReach, type Reach, widest, type Stage } from './reach.js';
import { clipped, grown, type Span } from './spans.js';
import type { Memory, Override, Store } from './translate.js';

export const LINE_BYTES = 64;
/** Images of more bytes than this together are taken to come from memory, and not from a cache. */
const CACHED_BYTES = 2 ** 21;
/** About what a core can have under way. Half or twice as much was slower. */
const AHEAD_BYTES = 2048;

interface Tile {
  readonly pass: Pass;
  readonly memory: Memory;
  readonly isNative: boolean;
  /** Whether rows are kept under the indices that they have before they wrap around. */
  readonly wraps: boolean;
  readonly spans: readonly Span[];
  /** The rings. */
  readonly kept: readonly Required<Omit<Store, 'box'>>[];
}

export interface Sweep extends Pick<Tile, 'pass' | 'memory'>, Pick<Stage, 'halo' | 'margin'> {
  /** What it computes in this tile. */
  readonly spans: readonly Span[];
  readonly stores: readonly Store[];
  /** The whole images that it reads or writes, and how far around the point. */
  readonly accesses: readonly { readonly array: ArrayView; readonly reach: Reach }[];
  readonly override: Override;
  /** The elements that the widest vectors hold. */
  readonly lanes: number;
  /** Whether a convolution is inlined. */
  readonly convolves: boolean;
  /** Whether a point may be computed twice, and the target has vectors. */
  readonly mayOverlap: boolean;
  /** The columns of the tile, at the first of which rings are aligned, if there are any. */
  readonly aligned?: Span;
  isLoaded(node: number): boolean;
}

export function sweepOf(tile: Tile, { roots, kept, halo, margin, reaches }: Stage): Sweep {
  const { pass, memory } = tile;
  const { nodes, pipeline } = memory;
  const { shape, precision } = pipeline;
  const isLast = roots === pass.results;
  const results = isLast ? memory.stores : [];
  const isLoaded = (node: number): boolean => kept.has(node) || memory.image(node) !== undefined;
  const used = [...reaches.keys()];
  const accesses = [
    ...[...reaches].flatMap(([node, reach]) => {
      const array = kept.has(node) ? undefined : memory.image(node);
      return array ? { array, reach } : [];
    }),
    ...results.map(({ array }) => ({ array, reach: noReach(shape.length) })),
  ];
  const narrowest = Math.min(BYTES[precision], ...accesses.map(({ array }) => BYTES[array.type]));
  return {
    pass,
    memory,
    halo,
    margin: results.reduce((most, { box }) => widest(most, box ?? most), margin),
    spans: tile.spans.map((span, axis) => {
      const [low, high] = tile.wraps ? [-Infinity, Infinity] : [0, shape[axis]];
      return clipped(grown(span, halo.before[axis], halo.after[axis]), low, high);
    }),
    stores: isLast ? results : tile.kept.filter(({ node }) => roots.includes(node)),
    accesses,
    override(node, point) {
      const ring = kept.has(node) ? tile.kept.find((it) => it.node === node) : undefined;
      return ring?.array.at(ring.placeOf(point));
    },
    lanes: LINE_BYTES / narrowest,
    convolves: used.some((node) => nodes[node].op === 'conv' && !isLoaded(node)),
    mayOverlap: tile.isNative && !used.some((node) => nodes[node].op === 'previous'),
    aligned: tile.kept.length > 0 ? tile.spans.at(-1) : undefined,
    isLoaded,
  };
}

/**
 * Asks for the memory that is needed some time after a vector at this point, if the images outgrow the
 * caches. A processor's own prefetch stops at the end of each page and of each row of a tile, and it
 * rests while the rows that are kept are worked on.
 */
export function prefetch({ pass, memory, accesses, lanes }: Sweep, point: Point): void {
  const { tile, jam } = pass;
  const { shape, precision } = memory.pipeline;
  if (product(shape) * BYTES[precision] <= CACHED_BYTES) return;
  for (const { array, reach } of accesses) {
    const bytes = BYTES[array.type];
    const rowBytes = tile[tile.length - 1] * bytes;
    // Only the front of a stencil is new: the rest was read for earlier rows or planes.
    const axis = reach.after.slice(0, -1).findIndex((after) => after > 0);
    const front = axis < 0 ? 0 : reach.after[axis] * product(shape.slice(axis + 1));
    const isLong = shape.length === 1 || rowBytes > 2 * AHEAD_BYTES;
    const ahead = isLong
      ? AHEAD_BYTES / bytes
      : Math.ceil(AHEAD_BYTES / rowBytes / jam) * jam * shape[shape.length - 1];
    const later = point.with(-1, displaced(point[point.length - 1], front + ahead));
    array.at(addressOf(later, shape)).prefetch(lanes);
  }
}
