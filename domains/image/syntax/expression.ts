// Whole-image algebra as TypeScript values. Each method makes a node, and checks its arguments then,
// so that an error's stack shows the line at fault.
import { InputError } from '../../../src/errors.js';
import { checkWhole } from '../../../src/whole.js';
import type { Boundary, Box, Comparison, Operation } from '../pipeline.js';
import type { Graph } from './graph.js';
import { LIMITS } from './limits.js';
import { checkMask, maskOf, type Weights } from './masks.js';
import { BOUNDARIES, countOf, oneOf } from './specification.js';

/** A number stands for the image that has it everywhere. */
export type ImageOperand = ImageExpression | number;

/** A mask, and what takes its place at the points where it reaches outside the image. */
export interface ImageNeighborhood {
  readonly weights: Weights;
  /** What is read outside the image. By default, the boundary of the definition. */
  readonly boundary?: Boundary;
  /** The result wherever `weights` do not fit and no edge applies: a value, or other weights. */
  readonly border?: ImageOperand | Weights;
  /** The same for single edges. Where two meet, the earlier one wins. */
  readonly edges?: readonly {
    readonly axis: number;
    readonly side: 'first' | 'last';
    readonly use: ImageOperand | Weights;
  }[];
}

export interface ImageCondition {
  /** `then` where the condition holds, and `otherwise` elsewhere, which includes any NaN. */
  select(then: ImageOperand, otherwise: ImageOperand): ImageExpression;
}

/** An image. Arithmetic is point by point, and reads from left to right. */
export class ImageExpression {
  /** @internal */
  constructor(
    private readonly graph: Graph,
    private readonly node: number,
  ) {}

  /** @internal */
  static nodeOf(graph: Graph, operand: ImageOperand): number {
    if (typeof operand === 'number') return graph.constant(operand);
    if (!(operand instanceof ImageExpression)) {
      throw new InputError(`expected an image or a number, but got the type ${typeof operand}`);
    }
    if (operand.graph !== graph) {
      throw new InputError('this image belongs to another call of defineImage');
    }
    return operand.node;
  }

  plus(addend: ImageOperand): ImageExpression {
    return this.apply({ op: '+' }, this, addend);
  }

  minus(subtrahend: ImageOperand): ImageExpression {
    return this.apply({ op: '-' }, this, subtrahend);
  }

  times(factor: ImageOperand): ImageExpression {
    return this.apply({ op: '*' }, this, factor);
  }

  dividedBy(divisor: ImageOperand): ImageExpression {
    return this.apply({ op: '/' }, this, divisor);
  }

  pow(exponent: ImageOperand): ImageExpression {
    return this.apply({ op: '^' }, this, exponent);
  }

  min(other: ImageOperand): ImageExpression {
    return this.apply({ op: 'min' }, this, other);
  }

  max(other: ImageOperand): ImageExpression {
    return this.apply({ op: 'max' }, this, other);
  }

  negated(): ImageExpression {
    return this.apply({ op: 'negate' }, this);
  }

  sqrt(): ImageExpression {
    return this.apply({ op: 'sqrt' }, this);
  }

  abs(): ImageExpression {
    return this.apply({ op: 'abs' }, this);
  }

  exp(): ImageExpression {
    return this.apply({ op: 'exp' }, this);
  }

  floor(): ImageExpression {
    return this.apply({ op: 'floor' }, this);
  }

  trunc(): ImageExpression {
    return this.apply({ op: 'trunc' }, this);
  }

  lessThan(other: ImageOperand): ImageCondition {
    return this.compare('<', this, other);
  }

  atMost(other: ImageOperand): ImageCondition {
    return this.compare('<=', this, other);
  }

  greaterThan(other: ImageOperand): ImageCondition {
    return this.compare('<', other, this);
  }

  atLeast(other: ImageOperand): ImageCondition {
    return this.compare('<=', other, this);
  }

  equals(other: ImageOperand): ImageCondition {
    return this.compare('==', this, other);
  }

  /** At each point p, this image at p + offset. */
  shift(offset: readonly number[], boundary?: Boundary): ImageExpression {
    const checked = this.perAxis(offset, -LIMITS.offset, 'an offset');
    return this.apply({ op: 'shift', offset: checked, boundary: this.boundary(boundary) }, this);
  }

  /** At each point, the weighted sum of its neighbours. The mask is centred there and not flipped. */
  conv(neighborhood: Weights | ImageNeighborhood): ImageExpression {
    const given = isWeights(neighborhood) ? { weights: neighborhood } : neighborhood;
    const { weights, border, edges = [] }: ImageNeighborhood = { ...given };
    const mask = checkMask(maskOf(weights), this.graph.rank);
    this.graph.countWeights(mask);
    const boundary = this.boundary(given.boundary);
    const special = (use: ImageOperand | Weights): ImageOperand =>
      isWeights(use) ? this.conv({ weights: use, boundary }) : use;
    const reach = mask.shape.map((side) => side >> 1);
    const none = reach.map(() => 0);

    let result = this.apply({ op: 'conv', mask, boundary }, this);
    if (border !== undefined)
      result = result.within({ before: reach, after: reach }, special(border));
    for (const { axis, side, use } of [...edges].reverse()) {
      checkWhole('an axis', axis, 0, reach.length - 1);
      const edge = none.with(axis, reach[axis]);
      const isFirst = oneOf(['first', 'last'], side, 'the side of an edge') === 'first';
      const box = isFirst ? { before: edge, after: none } : { before: none, after: edge };
      result = result.within(box, special(use));
    }
    return result;
  }

  /** This image but for a margin of that many points at every edge, where it is `outside`. */
  within(margin: number | Box, outside: ImageOperand): ImageExpression {
    const side = (which: keyof Box): number[] => {
      const depths =
        typeof margin === 'number' ? Array(this.graph.rank).fill(margin) : margin?.[which];
      return this.perAxis(depths, 0, 'a margin');
    };
    const box = { before: side('before'), after: side('after') };
    return this.apply({ op: 'within', box }, this, outside);
  }

  /** The name that plans and generated code use for this image. */
  named(name: string): ImageExpression {
    this.graph.name(this.node, String(name));
    return this;
  }

  private apply(operation: Operation, ...operands: ImageOperand[]): ImageExpression {
    return expressionOf(this.graph, operation, ...operands);
  }

  private compare(comparison: Comparison, a: ImageOperand, b: ImageOperand): ImageCondition {
    return { select: (x, y) => this.apply({ op: 'select', comparison }, a, b, x, y) };
  }

  private boundary(boundary = this.graph.boundary): Boundary {
    return oneOf(BOUNDARIES, boundary, 'the boundary');
  }

  private perAxis(numbers: readonly number[], least: number, what: string): number[] {
    const { rank } = this.graph;
    const fits = (n: number): boolean => Number.isInteger(n) && n >= least && n <= LIMITS.offset;
    if (Array.isArray(numbers) && numbers.length === rank && [...numbers].every(fits)) {
      return [...numbers];
    }
    throw new InputError(
      `${what} must be ${countOf(rank, 'whole number')} from ${least} to ${LIMITS.offset}, but is [${String(numbers)}]`,
    );
  }
}

/** @internal */
export function expressionOf(
  graph: Graph,
  operation: Operation,
  ...operands: ImageOperand[]
): ImageExpression {
  const nodes = operands.map((operand) => ImageExpression.nodeOf(graph, operand));
  return new ImageExpression(graph, graph.add(operation, ...nodes));
}

const isWeights = (given: unknown): given is Weights => Array.isArray(given);
