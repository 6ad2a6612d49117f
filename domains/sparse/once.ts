// One call on a matrix. It starts with the plain plan, which takes no search and no set-up, and
// searches only when it expects enough products to repay both.
import { plan } from '../../driver/plan.js';
import { type Improver, type Solution, solve, type System } from './cg/solve.js';
import { productsFor } from './cg/steps.js';
import { Prices } from './cost.js';
import { keyOf, likenessOf, near } from './likeness.js';
import { type Powers, type PowersOptions, takePowers } from './powers.js';
import type { Space } from './space.js';
import {
  type Outlook,
  powersOf,
  problemOf,
  programOf,
  solverOf,
  spaceFor,
  type SparsePlan,
} from './specializer.js';
import type { Task } from './task.js';
import type { SparseVariant } from './variant.js';

/** What a search and the loading of its kernel take, in the machine's operations. */
const SEARCH = 3e7;
/** A solve searches again once it expects so many times the products that it last searched for. */
const GROWTH = 3;
/** The model is rough, so a new layout must promise at most this share of the time. */
const GAIN = 0.9;

/** Whether the caller has said how to choose. */
const isGuided = ({ options: { variant = {}, tune = 1, expectedProducts } }: Task): boolean =>
  Object.values(variant).some((it) => it !== undefined) ||
  tune > 1 ||
  expectedProducts !== undefined;

const pricesFor = (task: Task, outlook: Outlook): Prices =>
  new Prices(problemOf(task, outlook, task.machine));

/** @param since When the time limit began to count. */
async function search(task: Task, outlook: Outlook, since?: number): Promise<SparsePlan> {
  const options = { ...task.options, since };
  return task.powers === undefined
    ? plan(solverOf(task, outlook), options)
    : plan(powersOf(task, outlook), options);
}

/** Fewer products cannot repay a search and a layout, which seldom saves more than half. */
function leastProducts(task: Task): number {
  const prices = pricesFor(task, { products: 1 });
  return (prices.operationsTake(SEARCH) + prices.setUp('tile')) / (prices.plain().seconds / 2);
}

/** A variant that repays its set-up over so many products, if there is one. */
async function betterThan(
  current: SparseVariant,
  task: Task,
  expected: number,
): Promise<SparseVariant | undefined> {
  const { structure, powers, preconditioning, options } = task;
  await structure.loadKernels();
  const rounded = { products: near(expected, 1), facts: likenessOf(structure) };
  const prices = pricesFor(task, rounded);
  // What a time limit leaves out depends on the clock.
  const likeness = options.timeLimit === undefined && keyOf(rounded.facts, prices);
  const others = [rounded.products, powers, preconditioning.kind === 'none', options.caches];
  const { variant, cost } = await search(task, {
    ...rounded,
    key: likeness ? [likeness, others] : undefined,
  });
  return cost < GAIN * prices.running(current) ? variant : undefined;
}

/** The caller's choice, or else the plain plan. */
const firstVariant = async (task: Task, products: number): Promise<SparseVariant> =>
  (isGuided(task)
    ? await search(task, { products }, task.options.since)
    : pricesFor(task, { products }).plain()
  ).variant;

async function spaceOf(task: Task, variant: SparseVariant, earlier?: Space): Promise<Space> {
  const { setUp } = task.structure;
  const kernels = await setUp.load(programOf(task, variant, setUp.target.traits.native));
  return spaceFor(task, variant, kernels, task.options.signal, earlier);
}

export async function powersOnce(
  task: Task,
  x: Float64Array,
  options: PowersOptions,
): Promise<Powers> {
  const { powers: count = 1 } = task;
  const first = await firstVariant(task, count);
  const better =
    !isGuided(task) && count > leastProducts(task) && (await betterThan(first, task, count));
  return takePowers(await spaceOf(task, better || first), x, count, options);
}

export async function solveOnce(task: Task, system: System): Promise<Solution> {
  const { structure, preconditioning } = task;
  // About what a Laplacian in two dimensions takes.
  const limit = (system.iterationLimit ?? Infinity) * productsFor(preconditioning);
  const usual = 1 + Math.min(limit, 2 * Math.sqrt(structure.rows));
  const improver: Improver = {
    least: leastProducts(task),
    async improve(current, products) {
      improver.least = GROWTH * products;
      const variant = await betterThan(current.variant, task, products);
      return variant && spaceOf(task, variant, current);
    },
  };
  const first = await spaceOf(task, await firstVariant(task, usual));
  return solve(first, preconditioning, system, isGuided(task) ? undefined : improver);
}
