// What a function computes at a point, as terms. Equal terms are one object, so common
// subexpressions are merged as they are made.
import { OPERATORS } from '../../../emit/reader/index.js';
import { ARITHMETIC, type Arithmetic } from '../pipeline.js';
import type { BinaryOperator, Comparison, UnaryOperator } from '../pipeline.js';

/** What an array does to a number that is stored in it. */
export type Rounding = 'f32' | 'wrapped' | 'clamped';

export type Head =
  | { readonly op: 'constant'; readonly value: number }
  /** These three count into the numbers or the arrays of a call. */
  | { readonly op: 'argument'; readonly number: number }
  | { readonly op: 'load' | 'lookup'; readonly array: number }
  | { readonly op: 'position'; readonly axis: number }
  | { readonly op: 'shift'; readonly offset: readonly number[] }
  /** The first operand at the points `depth` or more steps from every face, and else the second. */
  | { readonly op: 'within'; readonly depth: number }
  | { readonly op: 'select'; readonly comparison: Comparison }
  | { readonly op: 'round'; readonly rounding: Rounding }
  /** One of the reader's operators on scalars. JavaScript computes it before the kernel runs. */
  | { readonly op: 'host'; readonly operator: string }
  | { readonly op: UnaryOperator | Exclude<BinaryOperator, 'min' | 'max'> };

export interface Term {
  /** Greater than those of its operands. */
  readonly id: number;
  readonly head: Head;
  readonly operands: readonly Term[];
  /** Whether it may differ from point to point. If not, it is a scalar. */
  readonly varies: boolean;
}

export type Operand = Term | number;

export const valueOf = ({ head }: Term): number | undefined =>
  head.op === 'constant' ? head.value : undefined;

const clamping = new Uint8ClampedArray(1);

const ROUNDINGS: Record<Rounding, Arithmetic> = {
  f32: Math.fround,
  wrapped: (value) => value & 255,
  clamped: (value) => clamping.fill(value)[0],
};

/** The function that a head stands for, if it needs nothing but its operands. */
export function arithmeticOf(head: Head): Arithmetic | undefined {
  if (head.op === 'select') return ARITHMETIC[head.comparison];
  if (head.op === 'round') return ROUNDINGS[head.rounding];
  if (head.op === 'host') return OPERATORS.get(head.operator) as Arithmetic;
  return Reflect.get(ARITHMETIC, head.op);
}

/** The roots and all below them, each after its operands, in an order that the ids have no part in. */
export function below(roots: readonly Term[], isLeaf?: (term: Term) => boolean): Term[] {
  const done = new Set<Term>();
  const stack = roots.toReversed();
  while (stack.length > 0) {
    const term = stack[stack.length - 1];
    const next = isLeaf?.(term) ? undefined : term.operands.find((operand) => !done.has(operand));
    if (next) stack.push(next);
    else done.add(stack.pop() as Term);
  }
  return [...done];
}

export const byId = (a: Term, b: Term): number => a.id - b.id;

const VARYING = new Set<Head['op']>(['load', 'position', 'within']);

/** No head has more than one. */
function attributeOf(head: Head): string {
  if (head.op === 'constant') return Object.is(head.value, -0) ? '-0' : String(head.value);
  for (const key in head) if (key !== 'op') return String(Reflect.get(head, key));
  return '';
}

export class Terms {
  private readonly known = new Map<string, Term>();

  of(operand: Operand): Term {
    return typeof operand === 'number' ? this.make({ op: 'constant', value: operand }) : operand;
  }

  make(head: Head, ...given: Operand[]): Term {
    const operands = given.map((operand) => this.of(operand));
    const simpler = operands.length > 0 && this.simplify(head, operands);
    if (simpler) return simpler;
    let key = `${head.op} ${attributeOf(head)}`;
    for (const { id } of operands) key += ` ${id}`;
    let term = this.known.get(key);
    if (!term) {
      const varies = VARYING.has(head.op) || operands.some(({ varies }) => varies);
      this.known.set(key, (term = { id: this.known.size, head, operands, varies }));
    }
    return term;
  }

  select(a: Operand, comparison: Comparison, b: Operand, x: Operand, y: Operand): Term {
    return this.make({ op: 'select', comparison }, a, b, x, y);
  }

  /** `test ? x : y`, for a test that is 1 or 0. */
  choose(test: Term, x: Operand, y: Operand): Term {
    if (test.head.op === 'select') {
      const [a, b, yes, no] = test.operands;
      if (valueOf(yes) !== undefined && valueOf(no) !== undefined)
        return this.make(test.head, a, b, valueOf(yes) ? x : y, valueOf(no) ? x : y);
    }
    return this.select(test, '==', 0, y, x);
  }

  /** Makes the roots anew from the bottom up. `replace` is given each term's new operands. */
  rewrite(
    roots: readonly Term[],
    replace: (term: Term, operands: readonly Term[]) => Term | undefined,
  ): Term[] {
    const made = new Map<Term, Term>();
    const anew = (term: Term): Term => made.get(term) ?? term;
    for (const term of below(roots).sort(byId)) {
      const operands = term.operands.map(anew);
      const isSame = operands.every((operand, at) => operand === term.operands[at]);
      made.set(
        term,
        replace(term, operands) ?? (isSame ? term : this.make(term.head, ...operands)),
      );
    }
    return roots.map(anew);
  }

  /** Only identities that hold for every number, with NaN and -0. */
  private simplify(head: Head, operands: readonly Term[]): Term | undefined {
    const [a, b, x, y] = operands;
    const values = operands.map(valueOf);
    const [first, second] = values;
    if (head.op === 'select') {
      if (x === y) return x;
      if (first === undefined || second === undefined) return undefined;
      return ARITHMETIC[head.comparison](first, second, 1, 0) ? x : y;
    }
    if (head.op === 'shift')
      return !a.varies || head.offset.every((by) => by === 0) ? a : undefined;
    if (head.op === 'within') return a === b || head.depth === 0 ? a : undefined;
    if (values.every((value) => value !== undefined)) {
      const compute = arithmeticOf(head);
      return compute && this.of(compute(...values));
    }
    if ((head.op === '*' || head.op === '/') && second === 1) return a;
    return head.op === '*' && first === 1 ? b : undefined;
  }
}
