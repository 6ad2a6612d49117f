// The `.tensor` format as TypeScript values, for equations that a program generates.
import { InputError } from '../../../src/errors.js';
import { orThrow } from '../../../src/statements/problems.js';
import { isName } from '../../../src/statements/tokens.js';
import { EXTENT_RULE, isExtent, LIMITS } from './limits.js';
import { resolve } from './resolve.js';
import type {
  Access,
  Assignment,
  Bracket,
  Call,
  Name,
  Operand,
  Product,
  Range,
  Reduction,
  SymmetryLine,
  TensorSpecification,
} from './tree.js';

/** A tensor. Call it with one index for each mode, and with none if it is a scalar. */
export type Tensor = (...indices: string[]) => IndexedTensor;

export interface TensorDefinition {
  /** `extent` may be left out where `ranges` or `shapes` will supply it. */
  readonly ranges?: Readonly<
    Record<string, { readonly extent?: number; readonly indices: readonly string[] }>
  >;
  readonly equations: readonly TensorEquation[];
  /** By default, the names that nothing uses. */
  readonly outputs?: readonly string[];
  /** Inputs that stay the same between calls. */
  readonly constants?: readonly string[];
  /** Each is a `symmetry` line, such as `[A('i', 'j'), A('j', 'i').negated()]`. */
  readonly symmetries?: readonly (readonly TensorExpression[])[];
  /** As the line `expand`: the search may multiply brackets out. */
  readonly expand?: boolean;
}

/** One statement, made by `assign`. */
export interface TensorEquation {
  /** The tensor that it assigns. */
  readonly name: string;
  /** @internal */
  readonly assignment: Assignment;
}

/**
 * Builds what `parseTensors` reads from text.
 *
 * @example
 * const [A, B, C] = ['A', 'B', 'C'].map(tensor);
 * defineTensors({
 *   ranges: { size: { extent: 100, indices: ['i', 'j', 'k'] } },
 *   equations: [C('i', 'j').assign(A('i', 'k').times(B('k', 'j')))],
 * });
 */
export function defineTensors(definition: TensorDefinition): TensorSpecification {
  const { ranges = {}, equations, outputs = [], constants = [], symmetries = [] } = definition;
  return orThrow(
    resolve([
      ...Object.entries(ranges).map(([name, { extent, indices }]) => range(name, extent, indices)),
      ...equations.map(({ assignment }) => assignment),
      { kind: 'output', names: outputs.map(toName) },
      { kind: 'constant', names: constants.map(toName) },
      ...symmetries.map(symmetryLine),
      ...(definition.expand ? [{ kind: 'expand' } as const] : []),
    ]),
  );
}

export function tensor(name: string): Tensor {
  const checked = toName(name);
  return (...indices) =>
    new IndexedTensor({ kind: 'access', tensor: checked, indices: indices.map(toName) });
}

/** A number that starts an expression, as in `literal(1).dividedBy(x('i'))`. */
export function literal(value: number): TensorExpression {
  if (!Number.isFinite(value)) throw new InputError(`a literal must be finite, but is ${value}`);
  return new TensorExpression(alone({ kind: 'literal', value }), 0, 1);
}

/**
 * `P(i,j)`, or with more indices `P(i/j,k)`. It applies to the factors that follow it, as in
 * `antisymmetrizer('i', 'j').times(X('i', 'j'))`.
 */
export function antisymmetrizer(index: string, other: string, ...more: string[]): TensorExpression {
  const indices = [index, other, ...more].map(toName);
  return new TensorExpression(alone({ kind: 'antisymmetrizer', indices }), 0, 1);
}

/**
 * An immutable right side, read from left to right. Brackets stand where text would need them:
 * `a.plus(b).times(c)` is `(a + b) * c`, and `a.dividedBy(b.times(c))` is `a / (b * c)`.
 */
export class TensorExpression {
  /** @internal */
  constructor(
    private readonly products: readonly Product[],
    private readonly nesting: number,
    private readonly operands: number,
  ) {
    if (nesting > LIMITS.nesting || operands > LIMITS.characters) {
      throw new InputError(
        `an expression may have at most ${LIMITS.nesting} levels of brackets and ${LIMITS.characters} operands. Assign part of this one to a tensor.`,
      );
    }
  }

  plus(addend: TensorExpression | number): TensorExpression {
    const other = toExpression(addend).asProduct();
    return this.joined(other, [...this.products, ...other.products]);
  }

  minus(subtrahend: TensorExpression | number): TensorExpression {
    return this.plus(toExpression(subtrahend).negated());
  }

  times(factor: TensorExpression | number): TensorExpression {
    return this.asProduct().withFactor(toExpression(factor), false);
  }

  dividedBy(divisor: TensorExpression | number): TensorExpression {
    return this.asProduct().withFactor(toExpression(divisor), true);
  }

  negated(): TensorExpression {
    const { products, nesting, operands } = this.asProduct();
    const [product] = products;
    return new TensorExpression([{ ...product, negated: !product.negated }], nesting, operands);
  }

  exp(): TensorExpression {
    return this.call('exp');
  }

  log(): TensorExpression {
    return this.call('log');
  }

  sqrt(): TensorExpression {
    return this.call('sqrt');
  }

  abs(): TensorExpression {
    return this.call('abs');
  }

  tanh(): TensorExpression {
    return this.call('tanh');
  }

  /** `this ^ exponent` */
  pow(exponent: TensorExpression | number): TensorExpression {
    return this.call('pow', exponent);
  }

  /** The greater of the two, element by element. */
  max(other: TensorExpression | number): TensorExpression {
    return this.call('max', other);
  }

  min(other: TensorExpression | number): TensorExpression {
    return this.call('min', other);
  }

  /** `sum(index, ...: this)` */
  sumOver(index: string, ...more: string[]): TensorExpression {
    return this.reduction('sum', [index, ...more]);
  }

  maxOver(index: string, ...more: string[]): TensorExpression {
    return this.reduction('max', [index, ...more]);
  }

  minOver(index: string, ...more: string[]): TensorExpression {
    return this.reduction('min', [index, ...more]);
  }

  /** Brackets of your own: `1 / (x[i])` divides by a sum, where `1 / x[i]` sums quotients. */
  bracketed(): TensorExpression {
    return new TensorExpression(alone(this.toBracket()), this.nesting + 1, this.operands);
  }

  /** @internal */
  toBracket(): Bracket {
    return { kind: 'bracket', products: this.products };
  }

  private call(name: Call['name'], ...others: (TensorExpression | number)[]): TensorExpression {
    const all = [this, ...others.map(toExpression)];
    const operands = all.map((it) => {
      const bracket = it.toBracket();
      return it instanceof IndexedTensor ? bracket.products[0].factors[0].operand : bracket;
    });
    return new TensorExpression(
      alone({ kind: 'call', name, operands }),
      Math.max(...all.map((it) => it.nesting)) + 1,
      all.reduce((count, it) => count + it.operands, 0),
    );
  }

  private reduction(name: Reduction['name'], indices: readonly string[]): TensorExpression {
    const operand = {
      kind: 'reduction',
      name,
      over: indices.map(toName),
      body: this.toBracket(),
    } as const;
    return new TensorExpression(alone(operand), this.nesting + 1, this.operands);
  }

  private asProduct(): TensorExpression {
    return this.products.length === 1 ? this : this.bracketed();
  }

  private withFactor(factor: TensorExpression, divides: boolean): TensorExpression {
    const isOperand = factor.products.length === 1 && factor.products[0].factors.length === 1;
    const other = isOperand ? factor : factor.bracketed();
    const [[left], [right]] = [this.products, other.products];
    const factors = [...left.factors, { operand: right.factors[0].operand, divides }];
    return this.joined(other, [{ negated: left.negated !== right.negated, factors }]);
  }

  private joined(other: TensorExpression, products: readonly Product[]): TensorExpression {
    const nesting = Math.max(this.nesting, other.nesting);
    return new TensorExpression(products, nesting, this.operands + other.operands);
  }
}

/** A tensor with its indices: an operand, or the left side of an equation. */
export class IndexedTensor extends TensorExpression {
  /** @internal */
  constructor(/** @internal */ readonly access: Access) {
    super(alone(access), 0, 1);
  }

  assign(value: TensorExpression | number): TensorEquation {
    if (this.access.filter) throw new InputError('a convolution cannot be assigned to');
    const right = toExpression(value).toBracket();
    return {
      name: this.access.tensor.text,
      assignment: { kind: 'assignment', left: this.access, right },
    };
  }
}

function alone(operand: Operand): Product[] {
  return [{ negated: false, factors: [{ operand, divides: false }] }];
}

function symmetryLine(sides: readonly TensorExpression[]): SymmetryLine {
  const mistake = (): Error =>
    new InputError(
      "a symmetry is a list of two or more tensors, each perhaps negated, such as [A('i', 'j'), A('j', 'i').negated()]",
    );
  if (!(sides instanceof Array) || sides.length < 2) throw mistake();
  const [first, ...images] = sides.map((side) => {
    const { products } = toExpression(side).toBracket();
    const [{ negated, factors }] = products;
    const [{ operand }] = factors;
    if (products.length > 1 || factors.length > 1 || operand.kind !== 'access' || operand.filter)
      throw mistake();
    return { access: operand, negated };
  });
  return {
    kind: 'symmetry',
    first: first.access,
    images: images.map(({ access, negated }) => ({ access, negated: negated !== first.negated })),
  };
}

function toExpression(value: TensorExpression | number): TensorExpression {
  if (value instanceof TensorExpression) return value;
  if (typeof value === 'number') return literal(value);
  throw new InputError(
    `an operand must be a number or an expression such as A('i', 'j') or E(), but has the type ${typeof value}`,
  );
}

function toName(text: string): Name {
  if (typeof text === 'string' && isName(text)) return { text };
  throw new InputError(
    `${JSON.stringify(text)} is not a name. Use letters, digits and "_", and do not start with a digit.`,
  );
}

function range(name: string, extent: number | undefined, indices: readonly string[]): Range {
  if (extent !== undefined && !isExtent(extent)) {
    throw new InputError(`the extent of range ${name} must be ${EXTENT_RULE}, but is ${extent}`);
  }
  return { kind: 'range', name: toName(name), extent, indices: indices.map(toName) };
}
