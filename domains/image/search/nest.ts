// A loop nest over the pixels, with the images that have been moved into it, and what it computes.
import { depthFirst } from '../../../src/depth-first.js';
import type { Boundary, Node } from '../pipeline.js';
import { isLeaf, type Graph } from './graph.js';
import { offsetsOf } from './masks.js';

export interface Nest {
  readonly graph: Graph;
  readonly results: readonly number[];
  /** The images that it computes, each in one of its forms. It loads all others but the leaves. */
  readonly inside: ReadonlyMap<number, Node>;
  /** Those of them that are kept in rows. */
  readonly rows: ReadonlySet<number>;
  /** The sources that stay stored. */
  readonly stored: ReadonlySet<number>;
}

/** How far from a point something is needed, below and above it, on each axis. */
export interface Reach {
  readonly below: readonly number[];
  readonly above: readonly number[];
}

/** One innermost loop: that of the results, or of one image that is kept in rows. */
export interface Sweep {
  readonly reach: Reach;
  readonly stores: number;
  /** How often each operation is done. A convolution counts once for each weight. */
  readonly operations: ReadonlyMap<Node, number>;
  readonly loads: number;
  /** Those that are not at the point itself, and so may leave the image. */
  readonly shiftedLoads: number;
}

export interface Work {
  readonly sweeps: readonly Sweep[];
  /** Of the sources, and of what is kept in rows. */
  readonly reaches: ReadonlyMap<number, Reach>;
  readonly boundaries: ReadonlySet<Boundary>;
  /** About the number of statements. */
  readonly size: number;
}

/** Inlining multiplies, so a nest of more statements than this is not looked at further. */
const MOST_STATEMENTS = 4_000;

const isLoaded = ({ graph, inside }: Nest, image: number): boolean =>
  !inside.has(image) && (graph.nodes[image].op === 'input' || !isLeaf(graph.nodes[image]));

/** Every image that the nest mentions, after its operands. */
export const imagesOf = ({ results, inside }: Nest): number[] =>
  depthFirst(results, (image) => inside.get(image)?.operands ?? []);

export const sourcesOf = (nest: Nest): number[] =>
  imagesOf(nest).filter((image) => isLoaded(nest, image));

/** Moves the loop of an image into the nest, and then those of all that is no stage of its own. */
export function merge(nest: Nest, forms: readonly (readonly [number, Node])[]): Nest {
  const { nodes, stages } = nest.graph;
  const inside = new Map([...nest.inside, ...forms]);
  // A map visits the entries that are added while it is iterated.
  for (const { operands } of inside.values()) {
    for (const image of operands) {
      if (!inside.has(image) && !stages.has(image) && !isLeaf(nodes[image]))
        inside.set(image, nodes[image]);
    }
  }
  return { ...nest, inside };
}

/** A nest that computes these images in these forms, and loads every other stage. */
export function nestOf(graph: Graph, forms: readonly (readonly [number, Node])[]): Nest {
  const results = forms.map(([image]) => image);
  return merge({ graph, results, inside: new Map(), rows: new Set(), stored: new Set() }, forms);
}

/**
 * Counts each image once for each offset that it is used at.
 * @param jam How many neighbouring rows are computed at once. The counts are for all of them.
 * @param bounded Whether to give up on a nest that is too large.
 */
export function workOf(nest: Nest, jam: number, bounded: boolean): Work | undefined {
  const { results, inside, rows, graph } = nest;
  const origin = graph.pipeline.shape.map(() => 0);
  const starts = Array.from({ length: jam }, (_, row) =>
    row === 0 ? origin : origin.with(-2, row),
  );
  const order = imagesOf(nest).reverse();
  const reaches = new Map<number, Reach>();
  const boundaries = new Set<Boundary>();
  let size = 0;

  function sweep(roots: readonly number[], reach: Reach): Sweep | undefined {
    const uses = new Map(
      roots.map((root) => [root, new Map(starts.map((start) => [String(start), start]))]),
    );
    const operations = new Map<Node, number>();
    let [loads, shiftedLoads] = [0, 0];
    for (const image of order) {
      const offsets = [...(uses.get(image)?.values() ?? [])];
      const node = inside.get(image);
      if (offsets.length === 0) continue;
      if (!node || (rows.has(image) && !roots.includes(image))) {
        if (!node && !isLoaded(nest, image)) continue;
        loads += offsets.length;
        shiftedLoads += offsets.length - Number(uses.get(image)?.has(String(origin)));
        reaches.set(image, widen(reaches.get(image), reach, offsets, jam));
        continue;
      }
      const moves =
        node.op === 'conv' ? offsetsOf(node.mask) : [node.op === 'shift' ? node.offset : origin];
      if (node.op === 'conv' || node.op === 'shift') boundaries.add(node.boundary);
      operations.set(node, offsets.length * moves.length);
      size += offsets.length;
      if (
        bounded &&
        (size > MOST_STATEMENTS || offsets.length * moves.length > 10 * MOST_STATEMENTS)
      )
        return undefined;
      for (const operand of node.operands) {
        const known = uses.get(operand) ?? new Map<string, number[]>();
        uses.set(operand, known);
        for (const offset of offsets) {
          for (const move of moves) {
            const next = move === origin ? offset : offset.map((at, axis) => at + move[axis]);
            known.set(String(next), next);
          }
        }
      }
    }
    return { reach, stores: roots.length * jam, operations, loads, shiftedLoads };
  }

  const point = { below: origin, above: origin };
  const sweeps: Sweep[] = [];
  for (const roots of [
    results,
    ...order.filter((image) => rows.has(image)).map((image) => [image]),
  ]) {
    const next = sweep(roots, roots === results ? point : (reaches.get(roots[0]) ?? point));
    if (!next) return undefined;
    sweeps.push(next);
  }
  return { sweeps, reaches, boundaries, size };
}

function widen(
  known: Reach | undefined,
  user: Reach,
  offsets: readonly (readonly number[])[],
  jam: number,
): Reach {
  const rowAxis = user.below.length - 2;
  const furthest = (side: keyof Reach, sign: number): number[] =>
    user[side].map((own, axis) => {
      const jammed = sign > 0 && axis === rowAxis ? jam - 1 : 0;
      const most = offsets.reduce((far, offset) => Math.max(far, sign * offset[axis] - jammed), 0);
      return Math.max(known?.[side][axis] ?? 0, own + most);
    });
  return { below: furthest('below', -1), above: furthest('above', 1) };
}

/** Rows are kept only where the border of each can be filled from the rows at hand. */
export function canKeepRows({ rows, graph }: Nest, { reaches, boundaries }: Work): boolean {
  const fits = ({ below, above }: Reach): boolean =>
    graph.pipeline.shape.every((extent, axis) => extent > 2 * Math.max(below[axis], above[axis]));
  return rows.size === 0 || (boundaries.size <= 1 && [...reaches.values()].every(fits));
}
