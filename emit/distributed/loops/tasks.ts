// The steps of a one-process program as four kinds of task on buffers. With one process every
// collective is a copy, and a contraction that a BLAS would do badly is an element-wise sum.
import { match, P } from 'ts-pattern';
import { type Extreme, nodesOf, substituted } from '../formula.js';
import { largestExtents, MOVES, product, writtenTensor } from '../layout.js';
import { stretchesOf } from '../lifetimes.js';
import { isGram, mappingOf, type MatrixProduct, suitsBlas } from '../matrix-product.js';
import type { Refolding } from '../packing.js';
import type {
  Contraction,
  Digit,
  DistributedProgram,
  DistributedTensor,
  Formula,
  Grid,
  Indexed,
  Loop,
  Step,
} from '../program.js';

/** A tensor from the step that gives it storage to the one that frees it. */
export interface Buffer {
  readonly name: string;
  readonly length: number;
  readonly shape: readonly number[];
  /** By mode. Those of an alias are its whole's. */
  strides: readonly number[];
  /** The section that gives a temporary its storage. Inputs and outputs have none. */
  readonly home?: number;
  /** For a block that lies where it is in the whole, and so needs no copy: the task that is left out. */
  alias?: Alias;
}

export interface Alias {
  readonly whole: Buffer;
  readonly window: Window;
  /** Of its loop. The outermost is 0. */
  readonly depth: number;
}

/** The buffer whose storage it is in. */
export const storageOf = (buffer: Buffer): Buffer =>
  buffer.alias ? storageOf(buffer.alias.whole) : buffer;

/** A buffer with an index for each mode. A mode of extent 1 may lack one. */
export interface View {
  readonly buffer: Buffer;
  readonly indices: readonly (number | undefined)[];
}

export type Term = Formula<View>;

interface Common {
  /** By index. */
  readonly extents: readonly number[];
  readonly target: View;
  readonly accumulate: boolean;
}

/** `target (+)= term`, summed over the indices that the target lacks. Only a sum accumulates. */
export interface Sweep extends Common {
  readonly kind: 'sweep';
  readonly term: Term;
  readonly extreme?: Extreme;
}

/** A contraction whose three runs all have extents above 1. */
export interface Product extends Common {
  readonly kind: 'product';
  readonly coefficient: number;
  readonly a: View;
  readonly b: View;
  readonly runs: MatrixProduct;
  /** Whether b is the transpose of a, so that one triangle is computed and then mirrored. */
  readonly symmetric: boolean;
}

/** A slice or an insertion. The extents are those of the block. */
export interface Window extends Common {
  readonly kind: 'slice' | 'insert';
  readonly source: View;
  readonly mode: number;
  readonly wholeExtent: number;
  readonly passes: number;
  readonly digit?: Digit;
}

/** The extents are those of the target. */
export interface Repack extends Common, Refolding {
  readonly kind: 'repack';
  readonly source: View;
}

type Work = Sweep | Product | Window | Repack;

export type Task = Work & {
  readonly step: Step;
  /** Of the step, from 1. */
  readonly number: number;
  /** The temporaries that nothing reads afterwards, not even in a later pass. */
  readonly frees: readonly Buffer[];
};

export interface Section<Item = Task> {
  readonly loop: Loop | undefined;
  readonly once: boolean;
  readonly tasks: readonly Item[];
}

/** A task, or several that are run as one. */
export type User = Task | { readonly buffers: readonly Buffer[] };

export const viewsOf = (term: Term): View[] => nodesOf(term).filter((node) => 'buffer' in node);

/** The buffers that a task reads or writes, the target first. */
export function buffersOf(task: User): readonly Buffer[] {
  if ('buffers' in task) return task.buffers;
  const read = match(task)
    .with({ kind: 'sweep' }, ({ term }) => viewsOf(term))
    .with({ kind: 'product' }, ({ a, b }) => [a, b])
    .with({ kind: P.union('slice', 'insert', 'repack') }, ({ source }) => [source])
    .exhaustive();
  return [...new Set([task.target, ...read].map(({ buffer }) => buffer))];
}

/** By index. A diagonal has the sum of its modes' strides, and a broadcast has 0. */
export const stridesOf = ({ buffer, indices }: View, extents: readonly number[]): number[] =>
  extents.map((_, index) =>
    indices.reduce<number>((sum, own, mode) => sum + (own === index ? buffer.strides[mode] : 0), 0),
  );

export const isSum = ({ extents, target }: Pick<Common, 'extents' | 'target'>): boolean =>
  extents.some((extent, index) => extent !== 1 && !target.indices.includes(index));

function bufferFor({ name, shape, order }: DistributedTensor, home?: number): Buffer {
  const strides = shape.map((_, mode) =>
    product(order.slice(0, order.indexOf(mode)).map((faster) => shape[faster])),
  );
  return { name, length: product(shape), shape, strides, home };
}

/** @returns The buffers of the inputs and then the outputs, and the tasks in running order. */
export function tasksOf(program: DistributedProgram): { boundary: Buffer[]; sections: Section[] } {
  const parameters = [...program.inputs, ...program.outputs];
  const buffers = new Map(parameters.map((tensor) => [tensor, bufferFor(tensor)]));
  const bufferOf = (tensor: DistributedTensor): Buffer => {
    const buffer = buffers.get(tensor);
    if (!buffer) throw new Error(`${tensor.name} has no storage`);
    return buffer;
  };
  let number = 0;
  const sections = stretchesOf(program).map(({ loop, once, steps }, home) => ({
    loop,
    once,
    tasks: steps.flatMap(({ step, allocates, frees }): Task[] => {
      number++;
      if (allocates) buffers.set(writtenTensor(step), bufferFor(writtenTensor(step), home));
      const work = workOf(program.grid, step, bufferOf);
      return work ? [{ ...work, step, number, frees: frees.map(bufferOf) }] : [];
    }),
  }));
  return { boundary: parameters.map(bufferOf), sections };
}

function workOf(
  grid: Grid,
  step: Step,
  bufferOf: (of: DistributedTensor) => Buffer,
): Work | undefined {
  const view = ({ tensor, indices }: Indexed): View => ({ buffer: bufferOf(tensor), indices });
  const whole = (tensor: DistributedTensor): View =>
    view({ tensor, indices: [...tensor.shape.keys()] });
  return match(step)
    .with({ op: 'allocate' }, () => undefined)
    .with({ op: P.union(...MOVES) }, ({ source, target }) =>
      sweep(target.shape, whole(target), whole(source), false),
    )
    .with({ op: P.union('reduceScatter', 'allReduce') }, ({ source, target, accumulate }) =>
      sweep(source.shape, whole(target), whole(source), accumulate),
    )
    .with({ op: 'elementwise' }, ({ formula, operands, target, extreme }) => {
      const term = substituted(formula, ({ operand }) => view(operands[operand]));
      const extents = largestExtents(grid, [target, ...operands]);
      return { ...sweep(extents, view(target), term, false), extreme };
    })
    .with({ op: 'contract' }, (contraction) => contractionWork(grid, contraction, view))
    .with({ op: 'repack' }, ({ op, source, target, shape, from, to, accumulate }): Repack => {
      const views = { source: whole(source), target: whole(target) };
      return { kind: op, extents: target.shape, ...views, shape, from, to, accumulate };
    })
    .with({ op: P.union('slice', 'insert') }, (window): Window => {
      const { op, source, target, mode } = window;
      const [block, full] = op === 'slice' ? [target, source] : [source, target];
      return {
        kind: op,
        extents: block.shape,
        source: whole(source),
        target: whole(target),
        accumulate: window.op === 'insert' && window.accumulate,
        mode,
        wholeExtent: full.shape[mode],
        passes: step.loop?.count ?? 1,
        digit: window.op === 'slice' ? window.digit : undefined,
      };
    })
    .exhaustive();
}

function sweep(extents: readonly number[], target: View, term: Term, accumulate: boolean): Sweep {
  if (accumulate && !isSum({ extents, target }))
    return sweep(extents, target, { operator: '+', left: target, right: term }, false);
  return { kind: 'sweep', extents, target, term, accumulate };
}

export const BLAS_INTEGERS = 2 ** 31;

function contractionWork(grid: Grid, contraction: Contraction, view: (of: Indexed) => View): Work {
  const { coefficient, left, right, target, accumulate } = contraction;
  const extents = largestExtents(grid, [left, right, target]);
  const runs = mappingOf(contraction, extents);
  const [a, b] = (runs.swapped ? [right, left] : [left, right]).map(view);
  const three = [runs.rows, runs.columns, runs.summed];
  const sides = three.map((run) => product(run.map((index) => extents[index])));
  const strides = [a, b, view(target)].flatMap((matrix) =>
    three.map(([first]) => stridesOf(matrix, extents)[first] ?? 0),
  );
  const symmetric = isGram(contraction, runs) && runs.summed.length > 0;
  const isProduct =
    (suitsBlas(sides) || symmetric) &&
    Math.max(...sides, ...strides) < BLAS_INTEGERS &&
    !extents.includes(0) &&
    // A BLAS reads neither factor when alpha is 0, and would lose their NaNs.
    Math.fround(coefficient) !== 0;
  const matrices = { a, b, target: view(target), runs, symmetric };
  if (isProduct) return { kind: 'product', extents, accumulate, coefficient, ...matrices };
  const factors: Term = { operator: '*', left: view(left), right: view(right) };
  const term: Term =
    coefficient === 1
      ? factors
      : { operator: '*', left: { constant: coefficient }, right: factors };
  return sweep(extents, view(target), term, accumulate);
}
