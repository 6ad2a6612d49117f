// Proposes nests of loops for a sum: which indices to cut, and how finely. An estimate keeps a few.
import { product } from '../../../../emit/distributed/layout.js';
import { passesOf } from '../../../../emit/distributed/passes.js';
import type { Loop } from '../../../../emit/distributed/program.js';
import { upTo } from '../../distribution.js';
import type { Index } from '../../equations.js';
import { type Addend, type Definition, framesOf, indicesOf, reframe, shapeOf } from '../forms.js';
import { EXACT_FACTORS, workOf } from '../ordering.js';
import type { Scope } from '../scope.js';
import { leastSpelling } from '../spelling.js';
import { type Cones, type Grain, loopOver } from './cones.js';
import {
  asked,
  type Binding,
  cutAxes,
  definitionOf,
  keyOf,
  type Level,
  loopFor,
} from './cutter.js';

/** Outermost first. The indices of the result come before those that are summed. */
export type Nest = readonly (Level & { readonly index: Index })[];

const MOST = { indices: 8, levels: 3, nests: 3 };
/** A longer product is cut here only along an index of its result. Slicing sees to the others. */
const MOST_FACTORS = 64;
/** The elements that the parts of a sum may take. */
const MOST_KEPT = 2 ** 16;
/** A block that divides its extent is preferred if it is at least this share of the wanted one. */
const NEAR = 0.7;

export function bindingOf(nest: Nest): Binding {
  const binding: Level[] = [];
  for (const level of nest) binding[level.index] = level;
  return binding;
}

export function nestsFor(sink: Definition, cones: Cones, scope: Scope): Nest[] {
  const frames = framesOf(sink);
  const [first] = frames;
  const indices = indicesToCut(sink, cones);
  const heaviest = Math.max(0, ...indices.map((index) => cones.heaviest(frames, index)));
  const sets = subsetsOf(indices, heaviest > 0 ? MOST.levels : 1);
  const mayPad = heaviest === 0 && !first.factors.some(({ divides }) => divides);
  const nestOf = (set: readonly Index[], grain: Grain): Nest[] => {
    const nest = cut(
      first,
      set,
      grain,
      cones.blocking.unit,
      mayPad,
      scope.counts && sink.addends.length === 1,
    );
    return nest ? [nest] : [];
  };

  const chosen = cones.grainsFor(heaviest).flatMap((grain) => {
    const ranked = sets
      .flatMap((set) => nestOf(set, grain))
      .map((nest) => ({ nest, ...estimate(sink, nest, cones, scope) }))
      .map((it) => ({ ...it, left: Math.max(it.left, (2 * heaviest) / grain.passes) }))
      .sort((a, b) => a.left - b.left || a.cost - b.cost);
    const single = ranked.find(({ nest }) => nest.length === 1);
    // Tall blocks are of use where an inner loop can then rescale by the maximum of each.
    const side = Math.sqrt(Math.min(...cones.blocking.sizes));
    const [{ index = 0 } = {}] = single?.nest ?? [];
    const tall =
      single?.hasMaximum && index < first.order
        ? nestOf([index], { ...grain, passes: first.axes[index].extent / side })
        : [];
    return [
      ...[...ranked.slice(0, MOST.nests), single ?? []].flat().map(({ nest }) => nest),
      ...tall,
    ];
  });
  const keyed = chosen.map(
    (nest) => [String(nest.map((it) => [it.index, it.block, it.loop.lanes])), nest] as const,
  );
  return [...new Map(keyed).values()];
}

/** Those that leave the fewest elements uncut, and of them the longest. */
function indicesToCut(sink: Definition, cones: Cones): Index[] {
  const frames = framesOf(sink);
  const [{ axes, order }, factors] = [frames[0], frames.flatMap((it) => it.factors)];
  const maySum = sink.addends.length === 1 && factors.length <= MOST_FACTORS;
  const uncut = (index: Index): number =>
    factors.reduce(
      (sum, it) => sum + (it.indices.includes(index) ? 0 : product(it.tensor.shape)),
      0,
    );
  const ranked = indicesOf(factors)
    .filter((index) => (index < order || maySum) && axes[index].extent > 1)
    .map((index) => ({ index, weight: cones.heaviest(frames, index), uncut: uncut(index) }))
    .sort(
      (a, b) =>
        b.weight - a.weight || a.uncut - b.uncut || axes[b.index].extent - axes[a.index].extent,
    );
  // Where nothing heavy lies behind them, indices that the same factors have do the same.
  const holders = ({ index, weight }: (typeof ranked)[number]): string =>
    weight > 0
      ? `${index}`
      : String([index < order, ...factors.map((it) => it.indices.includes(index))]);
  const kinds = ranked.map(holders);
  return ranked
    .filter((_, rank) => kinds.indexOf(kinds[rank]) === rank)
    .slice(0, MOST.indices)
    .map(({ index }) => index);
}

const subsetsOf = (indices: readonly Index[], most: number): Index[][] =>
  indices.flatMap((index, at) => [
    [index],
    ...(most > 1 ? subsetsOf(indices.slice(at + 1), most - 1) : []).map((rest) => [index, ...rest]),
  ]);

/** Into blocks with equal sides, about `passes` in all. */
function cut(
  addend: Addend,
  set: readonly Index[],
  { passes, lanes }: Grain,
  unit: number,
  mayPad: boolean,
  mayOrder: boolean,
): Nest | undefined {
  const indices = set.toSorted((a, b) => a - b);
  const extents = indices.map((index) => addend.axes[index].extent);
  const side = (product(extents) / passes) ** (1 / set.length);
  const isOrdered = mayOrder && isSymmetricIn(addend, indices);
  const nest: Nest[number][] = [];
  for (const [at, index] of indices.entries()) {
    const [extent, isSummed] = [extents[at], index >= addend.order];
    const block = blockFor(extent, side, unit, !isSummed || mayPad);
    if (block >= extent) return undefined;
    const isStrict = isOrdered && block === 1 && vanishesOnDiagonals(addend, indices);
    // Lanes cannot add to one sum, so each pass keeps its part.
    const count = Math.ceil(extent / block);
    const mayShare = !isSummed || count * product(shapeOf(addend)) <= MOST_KEPT;
    const loop: Loop = {
      ...loopOver(count, nest.at(-1)?.loop, mayShare ? lanes : 1),
      ...(at > 0 && isOrdered && { order: isStrict ? '<' : '<=' }),
    };
    nest.push({ index, loop, block, isPadded: isSummed && extent % block !== 0 });
  }
  return nest;
}

export function blockFor(extent: number, wanted: number, unit: number, mayPad: boolean): number {
  const step = extent > unit ? unit : 1;
  const padded = step * Math.ceil(Math.max(1, wanted - 0.4) / step);
  const divisors = upTo(Math.floor(Math.sqrt(extent)) + 1)
    .filter((divisor) => extent % divisor === 0)
    .flatMap((divisor) => [divisor, extent / divisor])
    .filter((divisor) => divisor <= padded);
  const dealt = Math.max(0, ...divisors.filter((divisor) => divisor % step === 0));
  if (dealt >= NEAR * padded) return dealt;
  return mayPad ? padded : Math.max(...divisors);
}

/** Whether the terms of a sum over these indices, with the others summed already, are the same in any order of them. */
function isSymmetricIn(addend: Addend, indices: readonly Index[]): boolean {
  const { order, axes, factors } = addend;
  const isAlike = (index: Index): boolean =>
    index >= order && axes[index].extent === axes[indices[0]].extent;
  if (indices.length < 2 || !indices.every(isAlike)) return false;
  const terms = reframe(addend, [...upTo(order), ...indices], factors);
  const labels = upTo(terms.order);
  const own = leastSpelling(terms, labels);
  return upTo(indices.length - 1).every((at) => {
    const swapped = leastSpelling(
      terms,
      labels.toSpliced(order + at, 2, order + at + 1, order + at),
    );
    return swapped.text === own.text && swapped.sign === own.sign;
  });
}

/** Given that they are symmetric in all, it is enough that a factor is antisymmetric in the first two. */
const vanishesOnDiagonals = ({ factors }: Addend, [x, y]: readonly Index[]): boolean =>
  factors.some(
    ({ tensor, indices, divides }) =>
      !divides &&
      tensor.symmetries.some(
        ({ permutation, sign }) =>
          sign < 0 &&
          permutation.every(
            (from, to) =>
              [indices[from], indices[to]].every((it) => it === x || it === y) || from === to,
          ),
      ),
  );

interface Estimate {
  /** In multiplications, if all that can be is computed in the nest. */
  readonly cost: number;
  /** The largest block of a heavy tensor. */
  readonly left: number;
  readonly hasMaximum: boolean;
}

function estimate(sink: Definition, nest: Nest, cones: Cones, scope: Scope): Estimate {
  const seen = new Set<string>();
  const traffic = Math.max(1, scope.traffic);
  let [cost, left, hasMaximum] = [0, 0, false];

  function visit(definition: Definition, binding: Binding, depth: number): void {
    const [passes, isInside] = [passesOf(loopFor(binding)), loopFor(binding) !== undefined];
    hasMaximum ||= isInside && definition.mapping?.extreme === 'max';
    for (const frame of framesOf(definition)) {
      const axes = cutAxes(frame, binding);
      const sizeOf = (indices: readonly Index[]): number =>
        product(indices.map((it) => axes[it].extent));
      const work = frame.factors.length > EXACT_FACTORS ? 0 : workOf({ ...frame, axes }, scope);
      cost += passes * (work + traffic * sizeOf(upTo(frame.order)));
      for (const factor of frame.factors) {
        const { tensor, indices } = factor;
        cost += passes * traffic * sizeOf(indices);
        if (isInside && tensor.role !== 'input' && cones.isHeavy(tensor))
          left = Math.max(left, sizeOf(indices));
        const { own } = asked(factor, binding);
        if (seen.size === seen.add(`${tensor.id} ${keyOf(own)}`).size) continue;
        // What lacks the indices is made whole before the nest, perhaps from the same heavy tensors.
        const inner = loopFor(own)
          ? definitionOf(cones, tensor, own, depth)
          : cones.isFromHeavy(tensor, depth) && tensor;
        if (inner) visit(inner, own, depth + 1);
      }
    }
  }
  visit(sink, bindingOf(nest), 0);
  return { cost, left, hasMaximum };
}
