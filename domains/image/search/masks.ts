// Other forms of a convolution: its mask written out, or cut into two smaller ones.
import type { Mask, Node } from '../pipeline.js';
import type { Form, Graph } from './graph.js';

type Convolution = Extract<Node, { readonly op: 'conv' }>;

/** A mask with more weights than this, zeros aside, stays a loop. */
const MOST_UNROLLED = 125;
/** A mask is a product if it misses one by less than this share of each weight, which is rounding. */
const ROUNDING = { f32: 1e-8, f64: 1e-15 };

/** For each weight, its offset from the centre. */
export function offsetsOf({ shape, weights }: Mask): number[][] {
  return weights.map((_, position) => {
    const offset = shape.map(() => 0);
    for (let axis = shape.length - 1, rest = position; axis >= 0; axis--) {
      offset[axis] = (rest % shape[axis]) - (shape[axis] - 1) / 2;
      rest = Math.floor(rest / shape[axis]);
    }
    return offset;
  });
}

const canUnroll = ({ weights }: Mask): boolean =>
  weights.filter((weight) => weight !== 0).length <= MOST_UNROLLED;

/** The written form, and all that unrolling and separating lead to. Their parts enter the graph. */
export function formsOf(graph: Graph, image: number): readonly Form[] {
  const known = graph.forms.get(image);
  if (known) return known;
  const forms: Form[] = [{ node: graph.nodes[image] }];
  for (const [from, { node }] of forms.entries()) {
    if (node.op !== 'conv') continue;
    if (canUnroll(node.mask)) forms.push({ node: unroll(graph, node), from, step: 'unroll' });
    for (const it of separate(graph, node)) forms.push({ node: it, from, step: 'separate' });
  }
  graph.forms.set(image, forms);
  return forms;
}

/** A loop over a mask is of no use once the mask is unrolled. */
export const bestForms = (graph: Graph, image: number): Node[] =>
  formsOf(graph, image).flatMap((form, at, all) =>
    all.some(({ from, step }) => from === at && step === 'unroll') ? [] : form.node,
  );

/** A sum of shifts without the zeros, in which weights of one magnitude share their multiplication. */
function unroll(graph: Graph, { mask, boundary, operands, name }: Convolution): Node {
  /** `weight` times an image. */
  interface Scaled {
    readonly image: number;
    readonly weight: number;
  }
  const add = (node: Node): number => graph.add(node, 0);
  const constant = (value: number): number => add({ op: 'constant', value, operands: [] });
  const isUnit = ({ weight }: Scaled): boolean => Math.abs(weight) === 1;
  /** The same with a weight of 1 or -1. */
  const applied = ({ image, weight }: Scaled): Scaled =>
    Math.abs(weight) === 1
      ? { image, weight }
      : { image: add({ op: '*', operands: [constant(weight), image] }), weight: 1 };
  // Pairwise, so that the additions do not wait for each other.
  const sum = (terms: readonly Scaled[]): Scaled => {
    if (terms.length === 1) return terms[0];
    const [a, b] = [terms.slice(0, terms.length >> 1), terms.slice(terms.length >> 1)].map(sum);
    if (!isUnit(a) || !isUnit(b)) {
      const [product, rest] = isUnit(b) ? [a, b] : [b, applied(a)];
      const factors = [constant(rest.weight * product.weight), product.image];
      return { ...rest, image: add({ op: 'multiplyAdd', operands: [...factors, rest.image] }) };
    }
    if (a.weight === b.weight)
      return { ...a, image: add({ op: '+', operands: [a.image, b.image] }) };
    const [plus, minus] = a.weight < 0 ? [b, a] : [a, b];
    return { weight: 1, image: add({ op: '-', operands: [plus.image, minus.image] }) };
  };

  const groups = new Map<number, Scaled[]>();
  offsetsOf(mask).forEach((offset, at) => {
    const weight = mask.weights[at];
    if (weight === 0) return;
    const image = offset.some(Boolean)
      ? add({ op: 'shift', offset, boundary, operands })
      : operands[0];
    groups.set(Math.abs(weight), [
      ...(groups.get(Math.abs(weight)) ?? []),
      { image, weight: Math.sign(weight) },
    ]);
  });
  const terms = [...groups].map(([magnitude, members]) => {
    const { image, weight } = sum(members);
    return { image, weight: weight * magnitude };
  });
  const { image, weight } =
    terms.length > 0 ? applied(sum(terms)) : { image: constant(0), weight: 1 };
  if (weight < 0) return { op: 'negate', operands: [image], name };
  const isOperand = image === operands[0] || terms.length === 0;
  return isOperand
    ? { op: '*', operands: [image, constant(1)], name }
    : { ...graph.nodes[image], name };
}

/**
 * Two convolutions in a row, for each way that the mask is a vector along one axis times the rest.
 * Every boundary acts on each axis alone, so the border stays as it is.
 */
function separate(graph: Graph, conv: Convolution): Convolution[] {
  const { mask, boundary, operands, name = 'conv' } = conv;
  const axes = [...mask.shape.keys()].filter((axis) => mask.shape[axis] > 1);
  return (axes.length < 2 ? [] : axes).flatMap((axis) => {
    const parts = factorMask(mask, [axis], graph.pipeline.precision);
    if (!parts) return [];
    const first = graph.add(
      { op: 'conv', mask: parts.rest, boundary, operands, name: `${name}_part` },
      0.25,
    );
    graph.stages.add(first);
    return [{ ...conv, mask: parts.part, operands: [first] }];
  });
}

/** The mask as a part along some axes times the rest along the others, if it is such a product. */
export function factorMask(
  { shape, weights }: Mask,
  axes: readonly number[],
  precision: keyof typeof ROUNDING,
): { part: Mask; rest: Mask } | undefined {
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  /** What the axes contribute to each position. */
  const along = weights.map((_, at) =>
    axes.reduce(
      (sum, axis) => sum + (Math.floor(at / strides[axis]) % shape[axis]) * strides[axis],
      0,
    ),
  );
  // Dividing by the smallest weight keeps whole numbers whole.
  const pivot = weights.reduce(
    (best, weight, at) =>
      weight !== 0 && !(Math.abs(weights[best]) <= Math.abs(weight)) ? at : best,
    -1,
  );
  if (pivot < 0) return undefined;
  const part = along.map((own) => weights[pivot - along[pivot] + own] / weights[pivot]);
  const rest = along.map((own, at) => weights[at - own + along[pivot]]);
  const isProduct = weights.every(
    (weight, at) =>
      Math.abs(part[at] * rest[at] - weight) <= ROUNDING[precision] * Math.abs(weight),
  );
  // A mask of weights far apart could overflow in two steps where it does not in one.
  if (!isProduct || part.some((weight) => Math.abs(weight) > 2 ** 30)) return undefined;
  return {
    part: {
      shape: shape.map((side, axis) => (axes.includes(axis) ? side : 1)),
      weights: part.filter((_, at) => along[at] === at),
    },
    rest: {
      shape: shape.map((side, axis) => (axes.includes(axis) ? 1 : side)),
      weights: rest.filter((_, at) => along[at] === 0),
    },
  };
}
