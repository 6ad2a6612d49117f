// The machine's pick among the variants that the cost model finds best.
import type { LoopTarget } from '../../emit/specializer/kernel.js';
import { tuneVariants } from '../../emit/specializer/variants.js';
import { compileVariant } from './compile.js';
import { iterate } from './maximize.js';
import { type Factored, spheres } from './mixture.js';
import { Passes } from './passes.js';
import type { Priced } from './search.js';
import type { Problem, Variant } from './variant.js';

/** Events beyond those that take this long change no ranking. */
const TRIAL_SECONDS = 0.02;
/** The plainest variant, which in JavaScript says what the others must give. */
const PLAIN: Variant = {
  ...{ block: 16, fused: true, spread: { events: 1, components: 1, cells: 1 } },
  ...{ densities: { kind: 'loops' }, moments: { kind: 'cells' } },
};
const CHECKED = { events: 300, components: 3 };
const TOLERANCE = { f64: 1e-10, f32: 1e-3 };

/** @param choices The cheapest first. */
export async function fastestOf(
  problem: Problem,
  choices: readonly Priced[],
  target: LoopTarget | undefined,
  signal?: AbortSignal,
): Promise<Priced> {
  const variants = choices.map(({ variant }) => variant);
  const enough = Math.max(
    2 ** Math.ceil(Math.log2((problem.events * TRIAL_SECONDS) / choices[0].cost)),
    ...variants.map(({ block, spread }) => 8 * block * spread.events),
  );
  const timed = { ...problem, events: Math.min(problem.events, enough) };
  const checked = { ...problem, ...CHECKED };
  let data: Float64Array | Float32Array | undefined;
  const opened: Passes[] = [];

  async function open(size: Problem, variant: Variant, on = target): Promise<Passes> {
    const { events, dimensions, type } = size;
    data ??= noise(Math.max(timed.events, checked.events) * dimensions, type);
    const loops = await compileVariant(size, variant, on, signal);
    const own = { events, dimensions, type, data: data.subarray(0, events * dimensions) };
    const passes = new Passes(size, variant, loops, own, signal);
    opened.push(passes);
    return passes;
  }
  async function resultOf(variant: Variant, on = target): Promise<number[]> {
    const passes = await open(checked, variant, on);
    const { mixture, logLikelihood } = await iterate(passes, startFor(checked), 1, 1);
    const mean = logLikelihood / checked.events / checked.dimensions;
    return [mean, ...mixture.weights, ...mixture.means, ...mixture.covariances];
  }

  let reference: Promise<number[]> | undefined;
  try {
    const { winner } = await tuneVariants(variants, {
      key: ['gmm', target, timed, variants],
      signal,
      async prepare(variant) {
        const [passes, start] = [await open(timed, variant), startFor(timed)];
        const centres = passes.reals(start.means.length);
        return {
          call: () => passes.iterate(start, centres),
          async check() {
            const expected = await (reference ??= resultOf(PLAIN, 'js'));
            const actual = await resultOf(variant);
            const isNear = (value: number, n: number): boolean =>
              Math.abs(value - expected[n]) <= TOLERANCE[problem.type];
            return actual.every(isNear) ? undefined : 'its iteration differs from the plain one';
          },
        };
      },
    });
    return choices[winner];
  } finally {
    for (const passes of opened) passes.dispose();
  }
}

/** From -1 to 1. */
function noise(length: number, type: Problem['type']): Float64Array | Float32Array {
  const data = type === 'f64' ? new Float64Array(length) : new Float32Array(length);
  for (let n = 0, state = 1; n < length; n++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    data[n] = state / 2 ** 31;
  }
  return data;
}

/** Wide components, all of which get a share of every event. */
const startFor = (problem: Problem): Factored =>
  spheres(
    problem,
    Float64Array.from(noise(problem.components * problem.dimensions, 'f64')),
    problem.dimensions,
  );
