// What one stage reads, computes and stores in one tile.
import { BYTES } from '../../../emit/loops/program.js';
import type { Pass } from '../schedule.js';
import type { Point } from './points.js';
import { LINE_BYTES, prefetch, type Access } from './prefetch.js';
import { noReach, widest, type Stage } from './reach.js';
import { ringElement, type Ring } from './rings.js';
import type { PassMemory } from './rounds.js';
import { clipped, grown, type Span } from './spans.js';
import { commit, resultsAt, type Write } from './stores.js';
import type { Sweep } from './sweep.js';
import type { Translator } from './translate.js';

/** Images of more bytes than this together are taken to come from memory, and not from a cache. */
const CACHED_BYTES = 2 ** 21;

export interface Tile {
  readonly pass: Pass;
  readonly memory: PassMemory;
  readonly isNative: boolean;
  /** Whether rows are kept under the indices that they have before they wrap around. */
  readonly wraps: boolean;
  readonly spans: readonly Span[];
  readonly rings: ReadonlyMap<number, Ring>;
}

export function sweepOf(tile: Tile, stage: Stage): Sweep {
  const { pass, memory, rings } = tile;
  const { nodes, pipeline } = memory;
  const { shape, precision } = pipeline;
  const { roots, kept, halo, reaches } = stage;
  const isLast = roots === pass.results;
  const stores = isLast ? memory.stores : [];
  const filled = isLast ? [] : [...rings].filter(([node]) => roots.includes(node));
  const isLoaded = (node: number): boolean => kept.has(node) || memory.image(node) !== undefined;
  const used = [...reaches.keys()];

  const written = (translator: Translator, point: Point): Write[] => [
    ...filled.map(([node, ring]): Write => [
      ringElement(ring, point),
      translator.value(node, point),
    ]),
    ...resultsAt(translator, stores, point),
  ];

  const accesses: Access[] = [
    ...[...reaches].flatMap(([node, reach]) => {
      const array = kept.has(node) ? undefined : memory.image(node);
      return array ? { array, reach } : [];
    }),
    ...stores.map(({ array }) => ({ array, reach: noReach(shape.length) })),
  ];
  const lanes =
    LINE_BYTES / Math.min(BYTES[precision], ...accesses.map(({ array }) => BYTES[array.type]));
  const isLarge = shape.reduce((a, b) => a * b, BYTES[precision]) > CACHED_BYTES;
  const walk = { shape, tile: pass.tile, jam: pass.jam, lanes };
  const chunks: Sweep['chunks'] = {
    aligned: rings.size > 0 ? tile.spans[shape.length - 1].start.value : undefined,
    halo: halo.before[shape.length - 1],
    prefetch: (point) => prefetch(point, isLarge ? accesses : [], walk),
  };
  const isRepeatable = !used.some((node) => nodes[node].op === 'previous');

  return {
    memory,
    spans: tile.spans.map((span, axis) => {
      const [low, high] = tile.wraps ? [-Infinity, Infinity] : [0, shape[axis]];
      return clipped(grown(span, halo.before[axis], halo.after[axis]), low, high);
    }),
    margin: stores.reduce((most, { box }) => widest(most, box ?? most), stage.margin),
    split: pass.split,
    jam: pass.jam,
    lanes,
    chunks: tile.isNative && isRepeatable ? chunks : undefined,
    convolves: used.some((node) => nodes[node].op === 'conv' && !isLoaded(node)),
    isLoaded,
    override(node, point) {
      const ring = kept.has(node) ? rings.get(node) : undefined;
      return ring && ringElement(ring, point);
    },
    compute: (translator, points) => commit(points.flatMap((point) => written(translator, point))),
  };
}
