// The time of a pass, by a roofline: the longer of its arithmetic and its traffic to memory.
import type { Machine } from '../../../emit/machine.js';
import { BYTES } from '../../../emit/loops/program.js';
import { product } from '../../../emit/distributed/layout.js';
import { isProductPower, type Node } from '../pipeline.js';
import type { Pass } from '../schedule.js';
import type { Nest, Reach, Work } from './nest.js';

/** In additions. */
const WEIGHTS: Readonly<Record<Node['op'], number>> = {
  input: 0,
  parameter: 0,
  previous: 0,
  constant: 0,
  shift: 0,
  within: 0,
  position: 1,
  negate: 0.5,
  abs: 0.5,
  floor: 1,
  trunc: 1,
  min: 1,
  max: 1,
  select: 2,
  '+': 1,
  '-': 1,
  '*': 0.5,
  '/': 7,
  sqrt: 10,
  exp: 20,
  log: 30,
  tanh: 30,
  '^': 1,
  lookup: 25,
  conv: 3,
  multiplyAdd: 1.5,
};
const [LOAD, STORE, POWER] = [1.5, 3, 300];
/** Starting an innermost loop, in the machine's operations. */
const LOOP = 100;
/** Other cores and programs take the rest of a large last cache. */
const MOST_SHARED = 2 ** 23;
/** A load that tests the border keeps its loop out of the vector unit. */
const TESTED = 8;
/** Jammed rows run out of registers past this many loads. */
const REGISTER_LOADS = 32;
/** Arithmetic and traffic never overlap in full. */
const EXPOSED = 0.25;
/** What a byte costs from the shared cache, as a share of one from memory. */
const CACHED = 0.35;
/** What a processor's prefetcher loses at each new run of adjacent elements. */
const RESTART_BYTES = 1024;

/** How many elements a pass walks through between two jumps. Jammed rows jump to all but their first. */
function runOf(shape: readonly number[], tile: readonly number[], jam: number): number {
  const width = tile[tile.length - 1];
  if (jam > 1) return (width * jam) / (jam - 1);
  const cut = tile.findLastIndex((side, axis) => side < shape[axis]);
  return product(tile.slice(Math.max(0, cut)));
}

export function passSeconds(
  nest: Nest,
  work: Work,
  { split, tile, jam }: Pick<Pass, 'split' | 'tile' | 'jam'>,
  machine: Machine,
): number {
  const { graph, rows, results } = nest;
  const { shape, precision, inputs, outputs } = graph.pipeline;
  const { device, cores, operation, caches } = machine;
  const points = product(shape);
  const spans = ({ below, above }: Reach): number[] => below.map((own, axis) => own + above[axis]);
  const withHalo = (reach: Reach): number[] =>
    spans(reach).map((span, axis) => Math.min(tile[axis] + span, 2 * shape[axis]));
  const growth = (reach: Reach): number => product(withHalo(reach)) / product(tile);
  const weightOf = (node: Node): number => {
    const exponent = node.op === '^' ? graph.nodes[node.operands[1]] : undefined;
    const isProduct =
      !exponent || (exponent.op === 'constant' && isProductPower(exponent.value, precision));
    return isProduct ? WEIGHTS[node.op] : POWER;
  };

  const widest = shape.map((_, axis) =>
    Math.max(0, ...[...work.reaches.values()].map((reach) => spans(reach)[axis])),
  );
  const interior = split
    ? product(shape.map((extent, axis) => Math.max(0, 1 - widest[axis] / extent)))
    : 0;
  let [additions, loops] = [0, 0];
  for (const { reach, operations, loads, shiftedLoads, stores } of work.sweeps) {
    let own = LOAD * loads + STORE * stores;
    for (const [node, count] of operations) own += count * weightOf(node);
    const spills = jam > 1 && loads > REGISTER_LOADS ? 1.5 : 1;
    const isTested = shiftedLoads > 0 || [...operations.keys()].some(({ op }) => op === 'within');
    additions +=
      (growth(reach) * own * spills * (isTested ? interior + TESTED * (1 - interior) : 1)) / jam;
    loops += growth(reach) / jam / tile[tile.length - 1];
  }
  const perByte = operation / (device === 'gpu' ? 8 : 16);
  const addition = machine.vectorBytes > 0 ? BYTES[precision] * perByte : machine.scalar;
  const loop = device === 'gpu' ? 0 : LOOP * operation;
  const arithmetic = points * (additions * addition + loops * loop);

  // What is needed again further along the first axis should still be near.
  let [near, moved, again, whole] = [0, 0, 0, 0];
  for (const [image, reach] of work.reaches) {
    const node = graph.nodes[image];
    const bytes = BYTES[node.op === 'input' ? inputs[node.input].type : precision];
    const [span] = spans(reach);
    const slides = device === 'cpu' && shape.length > 1;
    if (rows.has(image) || spans(reach).some(Boolean))
      near += bytes * product(withHalo(reach).with(0, slides ? span + 1 : withHalo(reach)[0]));
    again += bytes * growth(reach) * (span + (rows.has(image) ? 2 : 0));
    if (rows.has(image)) continue;
    moved += bytes * growth(reach);
    whole += bytes;
  }
  for (const image of results) {
    const bytes = BYTES[outputs[graph.outputs.indexOf(image)]?.type ?? precision];
    // A processor reads a line before it writes it.
    moved += device === 'cpu' ? 2 * bytes : bytes;
    whole += bytes;
  }
  // The rest of a core's cache goes to what streams through it.
  const room = device === 'gpu' ? caches.near : caches.own / 2;
  const shared = device === 'gpu' ? caches.shared : Math.min(caches.shared, MOST_SHARED);
  if (device === 'gpu' && near > room && rows.size > 0) again *= 10;
  const missed = Math.max(0, 1 - room / Math.max(1, near));
  const bytes = moved * (whole * points > shared ? 1 : CACHED) + CACHED * missed * again;
  const restarts =
    device === 'cpu' ? RESTART_BYTES / BYTES[precision] / runOf(shape, tile, jam) : 0;
  const traffic = points * bytes * (1 + restarts) * (machine.memory / 8);

  const alone = Math.max(arithmetic, traffic) + EXPOSED * Math.min(arithmetic, traffic);
  const tiles = product(shape.map((extent, axis) => Math.ceil(extent / tile[axis])));
  const longest = Math.min(1, (Math.ceil(tiles / cores) * product(tile)) / points);
  const seconds = machine.fork * Number(tiles > 1 || device === 'gpu') + alone * longest;
  // Among equals, the shortest code.
  return graph.repeat * seconds * (1 + 1e-6 * work.size * (split ? 2 : 1));
}
