// Keeps the options that could be the best once layouts are chosen, since each one costs a search
// over thousands of layouts. An option is estimated as if its work were spread evenly and some of
// its data moved, and is dropped if it is behind by more than a better layout is likely to save.
import { product } from '../../../emit/distributed/layout.js';
import { isWithin } from '../../../emit/distributed/passes.js';
import type { Grid } from '../../../emit/distributed/program.js';
import type { Setting } from '../candidates/problem.js';
import { kernelCost, type Tariff } from '../cost.js';
import { memo } from '../memo.js';
import type { Kernel, Value } from '../values.js';
import type { Tensor } from './forms.js';
import { GraphBuilder } from './graph.js';
import { type Option, type Quantity, sourcesOf } from './options.js';
import type { Scope } from './scope.js';

export interface Prices extends Setting {
  /** The share of the work on constants that one call bears. */
  readonly setUp: number;
}

interface Estimate {
  /** If it pays for all that it uses. */
  readonly alone: number;
  /** If it shares what others may use as well. */
  readonly shared: number;
  /** What `alone` pays for the operands of this addend and `shared` does not. */
  readonly discount: number;
  /** What layouts may change about the cost of this addend. */
  readonly exchange: number;
  readonly origin: number;
  /** Whether it is part of the form of its sum that has the intermediates taken out. */
  readonly isFactored?: boolean;
}

const MOST_OPTIONS = 5;
const MOST_LOOPS = 16;

/** The share of a contraction's data that is taken to move, and how far that may be off. */
const MOVING = { expected: 0.25, doubt: 0.5 };

/** The simplest way to give a tensor another layout. */
export const exchangeTariff = ({ grid, model }: Prices): Tariff =>
  product(grid) > 1 ? model.transfer('permutation', 2) : model.transfer('transpose', 1);

/** For each quantity that the outputs may need, in order, the options that stay. */
export function prune(
  quantities: readonly Quantity[],
  prices: Prices,
  scope: Scope,
): Map<Quantity, Option[]> {
  if (scope.thorough) return reachable(new Map(quantities.map((it) => [it, it.options])));
  const { grid, model, toll, negligible = 0 } = prices;
  const processes = product(grid);
  const tariff = exchangeTariff(prices);
  const sizeOf = ({ shape }: Value): number => product(shape) / processes;
  const exchangeOf = (value: Value): number =>
    (tariff.perSource + tariff.perElement) * sizeOf(value);
  const sharers = sharersOf(quantities);
  const builder = new GraphBuilder(prices.setUp);
  const estimates = new Map<Quantity, Estimate>();
  const nothing: Estimate = { alone: 0, shared: 0, discount: 0, exchange: 0, origin: -1 };
  const estimateOf = (quantity?: Quantity): Estimate =>
    (quantity && estimates.get(quantity)) ?? nothing;

  function estimate(value: Value, kernel: Kernel, option: Option): Estimate {
    const { accumulator, operands, increment } = option;
    const inPlace = accumulator !== undefined;
    const size = sizeOf(value);
    const storage =
      inPlace || value.home ? 0 : value.weight * model.allocation * size + (toll?.(size) ?? 0);
    const moved = [value, ...kernel.operands.map((operand) => operand.value)];
    const exchange = moved.reduce((sum, each) => sum + exchangeOf(each), 0);
    const moves =
      processes > 1
        ? tariff.fixed * (kernel.operands.length - 1 || MOVING.expected) +
          (kernel.kind === 'contract' ? MOVING.expected * exchange : 0)
        : 0;
    const work =
      storage +
      kernel.weight *
        (kernelCost(model, kernel, inPlace)(spread(kernel, grid)) + Math.max(0, moves));
    const start = estimateOf(accumulator);
    const earlier = start.origin === kernel.origin ? start : nothing;
    let [alone, shared] = [0, 0];
    for (const operand of new Set(operands)) {
      const count = sharers.get(operand)?.size ?? 1;
      const { role } = operand.sum;
      alone += estimateOf(operand).alone;
      const isNeeded = role === 'output' || (role !== 'derived' && count > 1);
      if (!isNeeded) shared += estimateOf(operand).shared / count;
    }
    return {
      alone: start.alone + work + alone,
      shared: start.shared + work + shared,
      discount: earlier.discount + alone - shared,
      exchange: earlier.exchange + kernel.weight * MOVING.doubt * (exchange + tariff.fixed),
      origin: kernel.origin,
      isFactored: start.isFactored || increment?.addends.some(({ lineage }) => lineage.isFactored),
    };
  }

  const kept = new Map<Quantity, Option[]>();
  for (const quantity of quantities) {
    scope.checkTime();
    const value = builder.add(quantity, quantity.options);
    const ranked = quantity.options
      .map((option, at) => ({ option, ...estimate(value, value.definitions[at].kernel, option) }))
      .sort((a, b) => a.shared - b.shared);
    // Loops, slices and fused passes differ in what they store and share, which only the extractor sees.
    const isLoop = ({ option: { kind, operands, increment } }: { option: Option }): boolean =>
      kind === 'slice' ||
      (increment?.mapping !== undefined && increment.mapping !== quantity.sum.mapping) ||
      operands.some(({ sum }) => !isWithin(value.loop, sum.loop) || isStacked(sum));
    const plain = ranked.some((each) => !isLoop(each))
      ? ranked.filter((each) => !isLoop(each))
      : ranked;
    if (plain.length === 0) {
      kept.set(quantity, []);
      continue;
    }
    const best = plain.reduce((a, b) => (b.alone < a.alone ? b : a));
    const bar = best.shared + best.discount;
    const doubt = best.exchange + best.discount > negligible ? best.exchange : -best.discount;
    // A copy of a product into fresh storage is no new layout, so only sharing can speak for it.
    const isCopy = ({ increment, accumulator }: Option): boolean =>
      increment?.stage === 'landed' && !accumulator;
    const close = plain
      .filter(({ option, shared }) =>
        isCopy(option) ? shared < best.shared : shared <= bar + doubt,
      )
      .slice(0, MOST_OPTIONS);
    const loops = ranked.filter(isLoop).slice(0, MOST_LOOPS);
    // Two forms of a whole sum differ in all that they share, which only the extractor can weigh.
    const forms = [true, false].flatMap(
      (form) => plain.find(({ isFactored = false }) => isFactored === form) ?? [],
    );
    const chosen = new Set(
      [best, ...close, ...loops, ...(forms.length > 1 ? forms : [])].map(({ option }) => option),
    );
    if (chosen.size < ranked.length) scope.drop('forms');
    const options = quantity.options.filter((option) => chosen.has(option));
    kept.set(quantity, options);
    const lean = loops.reduce((a, b) => (b.alone < a.alone ? b : a), best);
    const { shared } = ranked[0];
    estimates.set(quantity, { ...lean, shared, discount: lean.shared + lean.discount - shared });
  }
  return reachable(kept);
}

/** Whether a tensor is the passes of a loop, or their sum. */
const isStacked = ({ stack, addends }: Tensor): boolean =>
  stack !== undefined || addends.some(({ factors }) => factors.some(({ tensor }) => tensor.stack));

/** The addends of the specification that may use each quantity. */
function sharersOf(quantities: readonly Quantity[]): Map<Quantity, Set<number>> {
  const sharers = new Map<Quantity, Set<number>>();
  for (const { increment, operands } of quantities.flatMap(({ options }) => options)) {
    const origins = increment?.addends.flatMap(({ factors, lineage }) =>
      factors.map(() => lineage.origin),
    );
    origins?.forEach((origin, at) => memo(sharers, operands[at], () => new Set()).add(origin));
  }
  return sharers;
}

/** The local extents if each side of the grid splits the longest index that is left. */
function spread({ extents }: Kernel, grid: Grid): number[] {
  const local = [...extents];
  for (const side of local.length > 0 ? grid : []) local[local.indexOf(Math.max(...local))] /= side;
  return local.map((extent) => Math.max(1, extent));
}

function reachable(kept: Map<Quantity, Option[]>): Map<Quantity, Option[]> {
  const needed = new Set<Quantity>();
  for (const [quantity, options] of [...kept].reverse()) {
    const { role } = quantity.sum;
    const isBoundary = !quantity.isPartial && (role === 'input' || role === 'output');
    if (isBoundary || needed.has(quantity))
      for (const source of options.flatMap(sourcesOf)) needed.add(source);
    else kept.delete(quantity);
  }
  return kept;
}
