// The options of a compile, their checks, and the machine that they describe.
import { inNode } from '../../emit/loops/host.js';
import { checkProfile, defaultProfile, type MachineProfile } from '../../emit/profile/index.js';
import { InputError } from '../../src/errors.js';
import type { InspectOption } from '../../src/options.js';
import type { TimeLimit } from '../../src/result/plain.js';
import { checkWhole } from '../../src/whole.js';
import type { Choices } from './components.js';
import type { Caches, Problem } from './cost.js';
import { MOST_DEPTH } from './rules.js';
import type { Structure } from './structure.js';
import { type SparseVariant, TILE_NAMES } from './variant.js';

const TARGETS = ['js', 'openmp', 'cilk'] as const;

export type SparseTarget = (typeof TARGETS)[number];

export interface SparseOptions extends InspectOption, TimeLimit {
  /** The default is `openmp`, or else `js` with a warning. One that is named never falls back. */
  readonly target?: SparseTarget;
  /** Times this many of the cheapest variants on the matrix, and takes the fastest. */
  readonly tune?: number;
  /** The products that the set-up should repay itself over, in all calls together. */
  readonly expectedProducts?: number;
  /** Choices to make in the extractor's place. It makes the rest. */
  readonly variant?: Partial<SparseVariant>;
  /** The default is `defaultProfile`, with the cores of this machine. */
  readonly profile?: MachineProfile;
  /** The default is those of this machine. */
  readonly caches?: Caches;
  readonly signal?: AbortSignal;
}

const MOST_TUNED = 16;
const MOST_THREADS = 4096;
const USUAL_CACHES = { own: 2 ** 19, shared: 2 ** 23 };

function checkAmong(name: string, value: unknown, allowed: readonly unknown[]): void {
  if (!allowed.includes(value))
    throw new InputError(`${name} must be one of ${allowed.join(', ')}, but is ${String(value)}`);
}

export function checkOptions({
  target,
  tune = 1,
  expectedProducts = 1,
  caches,
  signal,
}: SparseOptions): void {
  signal?.throwIfAborted();
  if (target !== undefined) checkAmong('target', target, TARGETS);
  checkWhole('tune', tune, 1, MOST_TUNED);
  checkWhole('expectedProducts', expectedProducts, 1);
  if (caches === undefined) return;
  for (const name of ['own', 'shared'] as const) checkWhole(`caches.${name}`, caches[name], 1);
}

const CHOICE_CHECKS: Record<keyof SparseVariant, (name: string, value: unknown) => void> = {
  order: (name, value) => checkAmong(name, value, ['given', 'breadth-first']),
  tile: (name, value) => checkAmong(name, value, TILE_NAMES),
  values: (name, value) => checkAmong(name, value, ['f64', 'f32']),
  blockRows: (name, value) => checkWhole(name, value, 0, 2 ** 30),
  depth: (name, value) => checkWhole(name, value, 1, MOST_DEPTH),
  threads: (name, value) => checkWhole(name, value, 1, MOST_THREADS),
};

export function pinnedChoices({ variant = {} }: SparseOptions, structure: Structure): Choices {
  const given = Object.entries(variant).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    checkAmong('a field of variant', name, Object.keys(CHOICE_CHECKS));
    CHOICE_CHECKS[name as keyof SparseVariant](`variant.${name}`, value);
  }
  if (variant.values === 'f32' && !structure.isNarrow())
    throw new InputError('variant.values is f32, which would round entries of this matrix');
  return Object.fromEntries(given);
}

/** @param hasLanes Whether native code will run it. */
export async function machineFor(
  { profile, caches }: SparseOptions,
  hasLanes: boolean,
): Promise<Pick<Problem, 'profile' | 'caches' | 'hasLanes'>> {
  const here = inNode() ? (await import('../../emit/native/machine.js')).hardware() : undefined;
  const [own = USUAL_CACHES.own, shared = own] = here?.cacheBytes.slice(1) ?? [];
  const times = profile ? checkProfile(profile) : { ...defaultProfile, cores: here?.cores ?? 1 };
  return {
    profile: hasLanes ? times : { ...times, cores: 1 },
    caches: caches ?? (here ? { own, shared } : USUAL_CACHES),
    hasLanes,
  };
}
