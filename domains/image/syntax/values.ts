// What the expressions of an `.image` file mean. Arithmetic on numbers and masks is done at once, in
// double precision, and arithmetic on images makes nodes.
import { InputError } from '../../../src/errors.js';
import { ARITHMETIC, type BinaryOperator, type Mask, type UnaryOperator } from '../pipeline.js';
import type { Graph } from './graph.js';
import { checkMask, sizeOf, stacked } from './masks.js';
import { countOf } from './specification.js';

/** A node, or numbers that are known now. A single number is a mask with no axes. */
export type Value = number | Mask;

export type Operator = UnaryOperator | BinaryOperator;

type Axes = { readonly shape: readonly [number, ...number[]] };

export const isMask = (value: Value): value is Mask & Axes =>
  typeof value !== 'number' && value.shape.length > 0;

export function known(shape: readonly number[], weights: readonly number[]): Mask {
  const bad = weights.find((weight) => !Number.isFinite(weight));
  // The sign of a zero counts in a number, and not in a mask.
  if (bad === undefined)
    return { shape, weights: shape.length > 0 ? weights.map((it) => it + 0) : weights };
  throw new InputError(`this comes to ${bad}, but a constant must be a finite number`);
}

export function nodeOf(graph: Graph, value: Value): number {
  if (isMask(value)) {
    throw new InputError('a mask is not an image. Apply it to one, as in conv(image, mask).');
  }
  return typeof value === 'number' ? value : graph.constant(value.weights[0]);
}

export function arithmetic(graph: Graph, op: Operator, operands: readonly Value[]): Value {
  if (!operands.every((operand) => typeof operand !== 'number')) {
    return graph.add({ op }, ...operands.map((operand) => nodeOf(graph, operand)));
  }
  const [widest = operands[0], other = widest] = operands.filter(isMask);
  if (String(widest.shape) !== String(other.shape)) {
    throw new InputError(`these masks differ in size: ${sizeOf(widest)} and ${sizeOf(other)}`);
  }
  const weights = widest.weights.map((_, at) =>
    ARITHMETIC[op](...operands.map((it) => it.weights[at] ?? it.weights[0])),
  );
  return known(widest.shape, weights);
}

export function list(parts: readonly Value[]): Mask {
  if (parts.every((part) => typeof part !== 'number')) return stacked(parts);
  throw new InputError('the weights of a mask are numbers, and cannot depend on an input');
}

export function call(graph: Graph, name: string, operands: readonly Value[]): Value {
  const takes = (count: string): InputError =>
    new InputError(`${name} takes ${count}, but has ${countOf(operands.length, 'argument')} here`);
  switch (name) {
    case 'sqrt':
    case 'abs':
    case 'exp':
      if (operands.length !== 1) throw takes('one argument');
      return arithmetic(graph, name, operands);
    case 'min':
    case 'max':
      if (operands.length < 2) throw takes('two or more arguments');
      return operands.reduce((left, right) => arithmetic(graph, name, [left, right]));
    case 'conv':
      if (operands.length !== 2) throw takes('an image and a mask');
      return conv(graph, operands[0], operands[1]);
    default:
      throw new InputError(
        `there is no function ${name}. The functions are conv, sqrt, abs, exp, min and max.`,
      );
  }
}

function conv(graph: Graph, image: Value, mask: Value): number {
  const { rank, boundary } = graph;
  if (isMask(image) || !isMask(mask)) {
    throw new InputError('conv takes an image and then a mask, as in conv(a, s)');
  }
  return graph.add({ op: 'conv', mask: checkMask(mask, rank), boundary }, nodeOf(graph, image));
}
