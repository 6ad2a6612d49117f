// The distributive law in both directions, and the arrangement of a sum that brings it to bear.
import { product } from '../../../emit/distributed/layout.js';
import { upTo } from '../distribution.js';
import { memo } from '../memo.js';
import {
  type Addend,
  areDivisors,
  broadcasts,
  distinct,
  dividendFirst,
  type Factor,
  indicesOf,
  isConstant,
  isModerate,
  isView,
  reframe,
  renamed,
  substitute,
  type Tensor,
  withFactors,
} from './forms.js';
import { EXACT_FACTORS, type Weights, workOf } from './ordering.js';
import type { Scope } from './scope.js';
import { compare, variantsOf } from './spelling.js';
import { factorOf, type Table } from './table.js';

/** Multiplying out is exponential, so it is kept to short brackets, and to two in a row. */
const MOST_ADDENDS = 4;
const MOST_DEPTH = 2;

const totalWork = (addends: readonly Addend[], weights: Weights): number =>
  addends.reduce(
    (sum, addend) => sum + workOf(addend, weights) + weights.latency * addend.factors.length,
    0,
  );

/**
 * For each bracket: the addends that it gives, unless they are more work than forming it. The terms
 * of (a - b) c may be far larger than it is, so unless the user allows that, only a product is opened.
 */
export function multiplyOut(addend: Addend, scope: Scope): Addend[][] {
  const { origin, branch, depth } = addend.lineage;
  const dropped = (): [] => (scope.drop('brackets'), []);
  return addend.factors.flatMap(({ tensor, divides }, position) => {
    const isWritten = tensor.role === 'written' || tensor.role === 'output';
    if (divides || !isWritten || (tensor.addends.length > 1 && !scope.expands)) return [];
    if (!scope.counts && tensor.addends.some(broadcasts)) return [];
    const isLarge = tensor.addends.length > MOST_ADDENDS || addend.factors.length > EXACT_FACTORS;
    if (isLarge || depth >= MOST_DEPTH) return dropped();
    const addends = tensor.addends.map((inner, at) => ({
      ...substitute(addend, position, inner),
      lineage: { origin, branch: branch + at * MOST_ADDENDS ** depth, depth: depth + 1 },
    }));
    const fits = (each: Addend): boolean =>
      isModerate(each) && each.factors.length <= EXACT_FACTORS;
    if (!addends.every(fits)) return dropped();
    const { constant, shape, addends: inner } = tensor;
    const forming = scope.traffic * (inner.length + 1) * product(shape);
    const saved = (constant ? scope.setUp : 1) * forming + totalWork(inner, scope);
    // From transpositions of one tensor, factoring leads on to a bracket around the other factor.
    const refactors =
      !constant &&
      inner.every((each) => isView(each) && each.factors[0].tensor === inner[0].factors[0].tensor);
    const gains = totalWork(addends, scope) <= totalWork([addend], scope) + saved;
    return gains || refactors || scope.thorough ? [addends] : dropped();
  });
}

/**
 * A factor that several addends have, up to its symmetries and the names of summed indices. With
 * `indices`, the factor is `sign` times itself, and stands alike in all.
 */
type Common = {
  readonly addend: Addend;
  readonly factor: Factor;
  readonly indices: readonly number[];
  readonly sign: number;
}[];

function commonFactors(addends: readonly Addend[], { expands }: Scope): Common[] {
  const found = new Map<string, Common>();
  for (const addend of addends) {
    if (addend.factors.length > EXACT_FACTORS || !isModerate(addend)) continue;
    for (const factor of addend.factors) {
      const { tensor, divides } = factor;
      // a / b + a / c is not a (1 / b + 1 / c).
      if (!expands && !divides && areDivisors(addend.factors.filter((it) => it !== factor)))
        continue;
      const [{ pattern, indices, sign }] = variantsOf(factor)
        .map(({ indices, sign }) => {
          const places = indices.map((index) =>
            index < addend.order ? index : ~indices.indexOf(index),
          );
          return { pattern: String(places), indices, sign };
        })
        .sort((a, b) => compare(a.pattern, b.pattern));
      const common = memo(found, `${tensor.id} ${divides} ${pattern}`, () => []);
      if (common.at(-1)?.addend !== addend) common.push({ addend, factor, indices, sign });
    }
  }
  return [...found.values()].filter((common) => common.length > 1);
}

/** What is left of the addends without their common factor, as a bracket with the indices `free`. */
function bracketOf(members: Common): { free: number[]; addends: Addend[] } {
  const [shared] = members;
  const first = shared.addend;
  const visible = distinct([...upTo(first.order), ...shared.indices]);
  // All go into the indices of the first. The summed indices of their own are numbered after those.
  const rests = members.map(({ addend, factor, indices, sign }) => {
    const rename = (index: number): number => {
      if (index < addend.order) return index;
      return shared.indices[indices.indexOf(index)] ?? first.axes.length + index;
    };
    const others = dividendFirst(addend.factors.filter((each) => each !== factor));
    return {
      addend,
      sign: sign * shared.sign,
      factors: others.map((each) => renamed(each, rename)),
    };
  });
  const used = indicesOf(rests.flatMap(({ factors }) => factors));
  const free = used.filter((index) => visible.includes(index));
  const addends = rests.map(({ addend: { axes, lineage, coefficient }, sign, factors }) =>
    reframe({ axes: [...first.axes, ...axes], lineage }, free, factors, sign * coefficient),
  );
  return { free, addends };
}

/** The multiplications that taking out a factor saves, with the traffic that it saves or adds. */
function gainOf(common: Common, weights: Weights): number {
  const [{ addend, factor }] = common;
  const { free, addends } = bracketOf(common);
  const bracket = { indices: free, tensor: { constant: addends.every(isConstant) } };
  const before = common.map((member) => member.addend);
  const after = workOf({ ...addend, factors: [factor, bracket] }, weights) + 2 * weights.latency;
  const size = product(free.map((index) => addend.axes[index].extent));
  const traffic = (before.length - 1) * product(factor.tensor.shape) - size;
  return (
    totalWork(before, weights) - totalWork(addends, weights) - after + weights.traffic * traffic
  );
}

/** The addends as one product, for each factor that all of them have and that is worth taking out. */
export function factorOut(
  table: Table,
  addends: readonly Addend[],
  name: string,
  scope: Scope,
): Addend[] {
  const commons = commonFactors(addends, scope);
  const worthwhile = commons.filter(
    (common) => common.length === addends.length && (scope.thorough || gainOf(common, scope) > 0),
  );
  if (worthwhile.length < commons.length) scope.drop('factors');
  return worthwhile.map((common) => {
    const [{ addend, factor }] = common;
    const bracket = bracketOf(common);
    const view = table.view(bracket.addends, name);
    return withFactors(addend, dividendFirst([factor, factorOf(view, bracket.free)]), view.scale);
  });
}

/** The addends of a sum in runs: each alone, but for those that gain by a common factor. */
export function arrange(table: Table, sum: Tensor, scope: Scope): Addend[][] {
  const addends = hoistConstants(table, sum);
  const runs = new Map(addends.map((addend) => [addend, [addend]]));
  const commons = commonFactors(addends, scope)
    .map((common) => ({ common, gain: gainOf(common, scope) }))
    .sort((a, b) => b.gain - a.gain);
  for (const { common } of commons) {
    const members = common.filter(({ addend }) => runs.get(addend)?.length === 1);
    const gains = members.length > 1 && (scope.thorough || gainOf(members, scope) > 0);
    if (!gains || members.length < common.length) scope.drop('factors');
    if (!gains) continue;
    const run = members.map(({ addend }) => addend);
    for (const addend of run.slice(1)) runs.delete(addend);
    runs.set(run[0], run);
  }
  return [...runs.values()];
}

/** Puts the constant addends of a sum that varies into one bracket. */
function hoistConstants(table: Table, { addends, constant, name }: Tensor): readonly Addend[] {
  const fixed = table.hoists && !constant ? addends.filter(isConstant) : [];
  if (fixed.length < 2) return addends;
  const [first] = fixed;
  const free = indicesOf(fixed.flatMap(({ factors }) => factors))
    .filter((index) => index < first.order)
    .sort((a, b) => a - b);
  const inner = fixed.map((addend) => reframe(addend, free, addend.factors, addend.coefficient));
  const view = table.view(inner, `${name}_constant`);
  const bracket = withFactors(first, [factorOf(view, free)], view.scale);
  return addends.flatMap((addend) =>
    addend === first ? bracket : isConstant(addend) ? [] : addend,
  );
}
