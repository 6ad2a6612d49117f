// The attributes of the algebra's nodes: what is added to a partial sum, and whether one kernel can.
import { upTo } from '../distribution.js';
import type { Kernel } from '../values.js';
import {
  broadcasts,
  distinct,
  indicesOf,
  sums,
  type Addend,
  type Mapping,
  type Stack,
  type Tensor,
} from './forms.js';
import { untidyFactors } from './products.js';
import { spell } from './spelling.js';

/**
 * - `written`: as the sum has it.
 * - `rewritten`: a whole addend in another form.
 * - `ordered`: some of its factors are multiplied already, so it is not rewritten as a whole again.
 * - `landed`: it was formed apart, and is only added.
 * - `inserted`: it is one block of a loop, to be put in its place.
 * - `mapped`: it is a formula, whose frame is the one addend. It can only start a sum.
 */
export type Stage = 'written' | 'rewritten' | 'ordered' | 'landed' | 'inserted' | 'mapped';

export interface Increment {
  readonly id: number;
  readonly sum: Tensor;
  readonly addends: readonly Addend[];
  readonly stage: Stage;
  /** For an insertion. */
  readonly mode?: number;
  readonly mapping?: Mapping;
}

/** How many leading addends one element-wise step may combine, as in Z = a X + b Y + W. */
export const FUSED_ADDENDS = 3;
const FUSED_FACTORS = 4;

/** Each increment is entered once, so that equal ones have one id. */
export class Increments {
  readonly all: Increment[] = [];
  private readonly known = new Map<string, Increment>();

  constructor(private readonly checkTime: () => void) {}

  inserting(sum: Tensor, { block, mode }: Stack): Increment {
    return this.of(sum, [block], 'inserted', { mode });
  }

  mapping(sum: Tensor, mapping: Mapping): Increment {
    return this.of(sum, [mapping.frame], 'mapped', { mapping });
  }

  of(
    sum: Tensor,
    addends: readonly Addend[],
    stage: Stage,
    more: Pick<Increment, 'mode' | 'mapping'> = {},
  ): Increment {
    this.checkTime();
    const labels = upTo(sum.shape.length);
    const spelled = addends.map(
      (each) => `${each.lineage.origin} ${each.coefficient} ${spell(each, labels)}`,
    );
    const key = `${sum.id} ${stage} ${spelled.join('+')} ${JSON.stringify(more.mapping?.formula)}`;
    const increment = this.known.get(key) ?? { id: this.all.length, sum, addends, stage, ...more };
    if (increment.id === this.all.length) this.all.push(increment);
    this.known.set(key, increment);
    return increment;
  }
}

/** Two factors with no diagonals that sum over their common indices, or have none. */
export function isMatrixProduct(addend: Addend): boolean {
  const { factors } = addend;
  if (factors.length !== 2 || factors.some(({ divides }) => divides)) return false;
  const [a, b] = factors.map(({ indices }) => indices);
  if (distinct(a).length < a.length || distinct(b).length < b.length) return false;
  const isOuter = a.length > 0 && b.length > 0 && indicesOf(factors).length === a.length + b.length;
  return (sums(addend) || isOuter) && untidyFactors(addend).length === 0 && !broadcasts(addend);
}

/** Element by element, with nothing summed. */
export const isLocal = (addend: Addend, algebra: boolean): boolean =>
  !sums(addend) &&
  !isMatrixProduct(addend) &&
  addend.factors.length <= (algebra ? FUSED_FACTORS : 2);

/** The kind of the one kernel that does an increment, if there is one. */
export function kernelKind(
  { addends, stage }: Increment,
  inPlace: boolean,
  algebra: boolean,
): Kernel['kind'] | undefined {
  const [first] = addends;
  if (stage === 'inserted') return 'insert';
  if (stage === 'mapped') return inPlace ? undefined : 'elementwise';
  if (addends.every((addend) => isLocal(addend, algebra)))
    return addends.length <= (inPlace ? 1 : FUSED_ADDENDS) ? 'elementwise' : undefined;
  if (addends.length > 1) return undefined;
  if (isMatrixProduct(first)) return 'contract';
  // An element-wise sum can neither broadcast nor add in place.
  const isPlain = first.factors.length <= 2 && untidyFactors(first).length === 0;
  return isPlain && !inPlace && !broadcasts(first) ? 'elementwise' : undefined;
}
