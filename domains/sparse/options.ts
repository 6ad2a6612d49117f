// The options of a compile, and their checks.
import type { DriverOptions } from '../../driver/options.js';
import type { CpuTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import type { Choices } from './components.js';
import { MOST_DEPTH } from './rules.js';
import type { PreconditionerOptions } from './preconditioner.js';
import type { Structure } from './structure.js';
import { type SparseVariant, TILES } from './variant.js';

export interface SparseOptions extends DriverOptions<CpuTarget> {
  /** The products that the set-up should repay itself over, in all calls together. */
  readonly expectedProducts?: number;
  /** Choices to make in the extractor's place. It makes the rest. */
  readonly variant?: Partial<SparseVariant>;
  /** The default is those of this machine. */
  readonly caches?: { readonly own: number; readonly shared: number };
}

export interface SolverOptions extends SparseOptions, PreconditionerOptions {}

const MOST_THREADS = 4096;

function checkAmong(name: string, value: unknown, allowed: readonly unknown[]): void {
  if (!allowed.includes(value))
    throw new InputError(`${name} must be one of ${allowed.join(', ')}, but is ${String(value)}`);
}

export function checkOptions({ expectedProducts = 1, caches }: SparseOptions): void {
  checkWhole('expectedProducts', expectedProducts, 1);
  if (caches === undefined) return;
  for (const name of ['own', 'shared'] as const) checkWhole(`caches.${name}`, caches[name], 1);
}

const CHOICE_CHECKS: Record<keyof SparseVariant, (name: string, value: unknown) => void> = {
  order: (name, value) => checkAmong(name, value, ['given', 'breadth-first']),
  tile: (name, value) => checkAmong(name, value, Object.keys(TILES)),
  values: (name, value) => checkAmong(name, value, ['f64', 'f32']),
  blockRows: (name, value) => checkWhole(name, value, 0, 2 ** 30),
  depth: (name, value) => checkWhole(name, value, 1, MOST_DEPTH),
  threads: (name, value) => checkWhole(name, value, 1, MOST_THREADS),
};

export function pinnedChoices(
  { variant = {}, preconditioner }: SolverOptions,
  structure: Structure,
): Choices {
  const given = Object.entries(variant).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    checkAmong('a field of variant', name, Object.keys(CHOICE_CHECKS));
    CHOICE_CHECKS[name as keyof SparseVariant](`variant.${name}`, value);
  }
  if (variant.values === 'f32' && !structure.isNarrow)
    throw new InputError('variant.values is f32, which would round entries of this matrix');
  const pinned: Choices = Object.fromEntries(given);
  /** Fixes choices for a reason, unless the caller has made others. */
  function demand(reason: string, choices: Choices): void {
    for (const [name, value] of Object.entries(choices))
      if ((Reflect.get(pinned, name) ?? value) !== value)
        throw new InputError(`${reason}, variant.${name} can only be ${value}`);
    Object.assign(pinned, choices);
  }
  if (pinned.tile === 'matrix-free') {
    if (structure.taps === undefined)
      throw new InputError('variant.tile is matrix-free, which only a stencil can be');
    demand('without a matrix', { order: 'given', values: 'f64', blockRows: 0 });
  }
  if (pinned.tile === 'symmetric') demand('in symmetric tiles', { order: 'given', blockRows: 0 });
  const isStored =
    pinned.order === 'breadth-first' || pinned.values === 'f32' || !!pinned.blockRows;
  if (structure.taps !== undefined && isStored && !pinned.tile)
    demand('for a stored stencil', { tile: 'diagonal' });
  if (preconditioner !== undefined) demand('with a preconditioner', { depth: 1, blockRows: 0 });
  return pinned;
}
