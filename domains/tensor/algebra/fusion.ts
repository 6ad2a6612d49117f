// One pass over memory for a tensor and the element-wise tensors behind it: their formulas take the
// place of their names. Each element goes through the operations that it did before.
import { type Formula, nodesOf, substituted } from '../../../emit/distributed/formula.js';
import { product } from '../../../emit/distributed/layout.js';
import { upTo } from '../distribution.js';
import { formulaOf, leaf } from '../statements.js';
import {
  type Addend,
  broadcasts,
  type Definition,
  type Factor,
  framesOf,
  isPass,
  type Mapping,
  reframe,
  renamed,
  sums,
  type Tensor,
} from './forms.js';
import type { Table } from './table.js';

/** The tensor is the mapping, plus the addends that are left. */
export interface Fused {
  readonly mapping: Mapping;
  readonly rest: readonly Addend[];
}

/** Beyond these, streams outrun the prefetcher, and terms that are used twice grow exponentially. */
const MOST = { streams: 10, operands: 40, nodes: 300, depth: 16 };
/** Fewer points take no time worth saving. */
const LEAST_POINTS = 256;

/** Whether a factor is computed where it is read, given all the factors that are read beside it. */
type Policy = (factor: Factor, beside: readonly Factor[]) => boolean;

export function fusedForms(table: Table, tensor: Tensor, name: string): Fused[] {
  const { addends, mapping } = tensor;
  const local = addends.length > 1 ? addends.filter((addend) => !sums(addend)) : addends;
  const own = { addends: local, mapping };
  const [first] = framesOf(own);
  if (!first || addends.some((addend) => isPass(addend, tensor))) return [];
  const points = product(first.axes.map(({ extent }) => extent));
  if (points < LEAST_POINTS) return [];

  const policies: Policy[] = [
    (factor) => (table.mentions.get(factor.tensor) ?? 1) === 1,
    (factor, beside) =>
      beside.every((it) => it.tensor !== factor.tensor || keyOf(it) === keyOf(factor)),
    () => true,
  ];
  const forms = new Map<string, Mapping>();
  for (const policy of policies) {
    const inliner = new Inliner(table, tensor, points, policy, name);
    const formula = inliner.formulaOf(own, (index) => index, 0);
    const { operands } = inliner;
    const frame = reframe(first, upTo(first.order), operands);
    const streams = operands.filter((it) => product(it.tensor.shape) >= points).length;
    const isWhole = !sums(first) || (frame.axes.length === first.axes.length && !broadcasts(frame));
    const isLong = local.length > 2 || (streams > 0 && first.factors.length > 2);
    if (!isWhole || !(inliner.hasInlined || isLong)) continue;
    if (streams > MOST.streams || operands.length > MOST.operands) continue;
    forms.set(JSON.stringify([formula, operands.map(keyOf)]), {
      frame,
      formula,
      extreme: mapping?.extreme,
    });
  }
  const rest = addends.filter((addend) => !local.includes(addend));
  return [...forms.values()].map((form) => ({ mapping: form, rest }));
}

const keyOf = ({ tensor, indices }: Factor): string => `${tensor.id} ${String(indices)}`;

class Inliner {
  readonly operands: Factor[] = [];
  hasInlined = false;
  private readonly known = new Map<string, Formula>();
  private nodes = 0;

  constructor(
    private readonly table: Table,
    private readonly root: Tensor,
    private readonly points: number,
    private readonly policy: Policy,
    private readonly name: string,
  ) {}

  /** @param rename Gives the root's index for each of the definition's. */
  formulaOf(definition: Definition, rename: (index: number) => number, depth: number): Formula {
    const frames = framesOf(definition);
    const factors = frames.flatMap((frame) => frame.factors.map((it) => renamed(it, rename)));
    const operand = (at: number): Formula => this.operand(factors[at], factors, depth);
    if (definition.mapping)
      return substituted(definition.mapping.formula, (it) => operand(it.operand));
    let next = 0;
    const monomials = frames.map(({ coefficient, factors: own }) => ({
      coefficient,
      factors: own.map(({ divides }) => ({ operand: next++, divides })),
    }));
    return formulaOf(monomials, undefined, operand);
  }

  private operand(factor: Factor, beside: readonly Factor[], depth: number): Formula {
    const known = this.known.get(keyOf(factor));
    const size = known ? nodesOf(known).length : 1;
    const hasRoom = this.nodes + size < MOST.nodes && depth < MOST.depth;
    if (known && (hasRoom || size === 1)) return ((this.nodes += size), known);
    this.nodes += 2;
    const definition = hasRoom ? this.inlined(factor, beside) : undefined;
    this.hasInlined ||= definition !== undefined;
    const formula = definition
      ? this.formulaOf(definition, (mode) => factor.indices[mode], depth + 1)
      : leaf(this.operands.push({ ...factor, divides: false }) - 1);
    this.known.set(keyOf(factor), formula);
    return formula;
  }

  private inlined(factor: Factor, beside: readonly Factor[]): Definition | undefined {
    const { tensor } = factor;
    const frames = framesOf(tensor);
    const isNumber =
      tensor.addends.length > 0 && frames.every(({ factors }) => factors.length === 0);
    if (isNumber) return tensor;
    // A broadcast would compute each element many times.
    const isAlike = tensor.loop === this.root.loop && tensor.constant === this.root.constant;
    if (!isAlike || tensor.role === 'output' || product(tensor.shape) < this.points)
      return undefined;
    // One product among several addends is formed apart. More would each need storage of their own.
    const products = frames.filter(sums).length;
    const isLocal = frames.length > products && products <= 1 && frames.length <= MOST.operands;
    if (!isLocal || frames.some((it) => isPass(it, tensor)) || !this.policy(factor, beside))
      return undefined;
    const apart = (addend: Addend): Addend =>
      this.table.grouped(addend, [addend.factors], this.name);
    return {
      mapping: tensor.mapping,
      addends: tensor.addends.map((it) => (sums(it) ? apart(it) : it)),
    };
  }
}
