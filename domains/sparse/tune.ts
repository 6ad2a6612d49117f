// The machine's pick among the plans that the cost model finds best, timed on the matrix itself.
import { tuneVariants, type PreparedVariant } from '../../emit/specializer/variants.js';
import { solve } from './cg/solve.js';
import type { Problem } from './cost.js';
import { type Matrix, multiply } from './matrix.js';
import type { SparseTarget } from './options.js';
import { takePowers } from './powers.js';
import type { SparsePlan } from './search.js';
import type { Space } from './space.js';

/** Enough for the plain steps at the start to count for little. */
const ITERATIONS = 48;
const TOLERANCE = 1e-9;

/** Of the pattern. The values decide only whether they are narrow, and the variants say that. */
function fingerprint({ rowStarts, columnIndices }: Matrix): number[] {
  return [rowStarts, columnIndices].flatMap((list) => {
    let hash = 0x811c9dc5;
    for (let at = 0; at < list.length; at++) hash = Math.imul(hash ^ list[at], 0x01000193);
    return [list.length, hash];
  });
}

const norm = (vector: Float64Array): number => {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return largest * Math.sqrt(vector.reduce((sum, value) => sum + (value / largest) ** 2, 0));
};

function trialOf(space: Space, { structure: { matrix }, powers }: Problem): PreparedVariant {
  const sample = Float64Array.from({ length: matrix.rows }, (_, row) => Math.sin(row * row + 1));
  /** Says so unless A x lies this far from y, but for rounding. */
  const compare = (x: Float64Array, y: Float64Array, distance: number): string | undefined => {
    const found = norm(multiply(matrix, x).map((value, row) => value - y[row]));
    const magnitudes = { ...matrix, values: matrix.values.map(Math.abs) };
    const allowed = TOLERANCE * norm(multiply(magnitudes, x.map(Math.abs)));
    return Math.abs(found - distance) <= allowed ? undefined : 'it differs from the plain product';
  };
  if (powers === undefined) {
    const call = (): ReturnType<typeof solve> =>
      solve(space, sample, { tolerance: 0, iterationLimit: ITERATIONS });
    return {
      call,
      check: () => call().then(({ x, residual }) => compare(x, sample, residual * norm(sample))),
    };
  }
  const into = Array.from({ length: powers }, () => new Float64Array(matrix.rows));
  return {
    call: () => takePowers(space, sample, powers, { into }),
    check: () => compare(into.at(-2) ?? sample, into[powers - 1], 0),
  };
}

export async function fastestPlan(
  problem: Problem,
  plans: readonly SparsePlan[],
  build: (plan: SparsePlan) => Promise<Space>,
  { target, signal }: { readonly target: SparseTarget; readonly signal?: AbortSignal },
): Promise<{ plan: SparsePlan; space: Space }> {
  const built = new Map<SparsePlan, Space>();
  const variants = plans.map(({ variant }) => variant);
  const { variant: plan } = await tuneVariants(plans, {
    key: ['sparse', target, problem.powers, fingerprint(problem.structure.matrix), variants],
    signal,
    async prepare(candidate) {
      const space = await build(candidate);
      built.set(candidate, space);
      return trialOf(space, problem);
    },
  });
  return { plan, space: built.get(plan) ?? (await build(plan)) };
}
