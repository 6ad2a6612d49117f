// The machine's pick among plans. The model is least sure where two variants cost nearly the same, so
// each rival plan takes another variant in one of the bands that matter to this input.
import type { CompiledLoops } from '../../driver/forms/loops.js';
import { againstFirst, fastest } from '../../driver/tune.js';
import type { Steps } from './compile.js';
import { execute } from './execute.js';
import type { GraphOptions, Job } from './job.js';
import type { Plan, Variant } from './plan.js';

/** A band with a smaller share of the estimated time is left as it is. */
const LEAST_SHARE = 0.03;
const VARIANTS_PER_BAND = 6;
const TOLERANCE = 1e-9;

const tuned = new WeakMap<Plan, Map<string, Plan>>();

async function rivalsOf(
  plan: Plan,
  bands: ReadonlyMap<number, number>,
): Promise<{ band: number; variant: Variant }[]> {
  const secondsIn = (band: number): number =>
    (bands.get(band) ?? 0) * (plan.chosen.get(band)?.seconds ?? 0);
  const total = [...bands.keys()].reduce((sum, band) => sum + secondsIn(band), 0);
  const rivals = [];
  for (const band of bands.keys()) {
    if (secondsIn(band) < LEAST_SHARE * total) continue;
    const [best, ...others] = await plan.variants(band, VARIANTS_PER_BAND);
    rivals.push(
      ...others.map((variant) => ({ band, variant, ratio: variant.seconds / best.seconds })),
    );
  }
  return rivals.sort((a, b) => a.ratio - b.ratio);
}

/** Trials run on copies of the state. */
export async function tunePlan(
  steps: Steps,
  loops: CompiledLoops,
  plan: Plan,
  job: Job,
  { tune = 1, signal }: GraphOptions,
): Promise<Plan> {
  const key = ['graph', steps.key, loops.target, tune].join();
  const winners = tuned.get(plan) ?? new Map<string, Plan>();
  tuned.set(plan, winners);
  const known = winners.get(key);
  if (known) return known;

  const attempt = async (
    candidate: Plan,
  ): Promise<{ state: Job['state']; bands: ReadonlyMap<number, number> }> => {
    const state = job.state.map((values) => values.slice());
    return { state, bands: (await execute(loops, candidate, { ...job, state }, signal)).bands };
  };
  const rivals = (await rivalsOf(plan, (await attempt(plan)).bands)).slice(0, tune - 1);
  if (rivals.length === 0) return plan;
  const plans = [plan, ...rivals.map(({ band, variant }) => plan.with(band, variant))];
  // Where any message will do, plans rightly differ in their results.
  const enter = againstFirst<Pick<Job, 'state'>>((found, right) =>
    steps.reading.traits.takesAny ? undefined : difference(job, found.state, right.state),
  );
  const identity = [key, plan.setting, rivals.map(({ band, variant }) => [band, variant.name])];
  const winner =
    plans[await fastest(identity, async () => plans.map((it) => enter(() => attempt(it))), signal)];
  winners.set(key, winner);
  return winner;
}

function difference(
  { program }: Job,
  state: Job['state'],
  expected: Job['state'],
): string | undefined {
  for (const [field, values] of state.entries()) {
    const right = expected[field];
    const at = values.findIndex(
      (value, vertex) =>
        !Object.is(value, right[vertex]) &&
        !(Math.abs(value - right[vertex]) <= TOLERANCE * Math.abs(value)),
    );
    if (at >= 0)
      return `${program.fields[field][0]} of vertex ${at} is ${values[at]}, and not ${right[at]}`;
  }
  return undefined;
}
