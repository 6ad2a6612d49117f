// How the tuner runs and checks a variant: one iteration on made-up events.
import type { Explored } from '../../driver/explore.js';
import type { CompiledLoops, Loops } from '../../driver/forms/loops.js';
import { planOf } from '../../driver/plan.js';
import type { Builder, Referee } from '../../driver/specializer.js';
import { PLAIN as REFERENCE } from '../../emit/targets/index.js';
import { iterate } from './maximize.js';
import { type Factored, spheres } from './mixture.js';
import { type Compiled, Passes } from './passes.js';
import type { Problem, Variant } from './variant.js';

/** Events beyond those that take this long change no ranking. */
const TRIAL_SECONDS = 0.02;
/** The plainest variant, which in JavaScript says what the others must give. */
const PLAIN: Variant = {
  block: 16,
  fused: true,
  spread: { events: 1, components: 1, cells: 1 },
  densities: { kind: 'loops' },
  moments: { kind: 'cells' },
};
const CHECKED = { events: 300, components: 3 };
const TOLERANCE = { f64: 1e-10, f32: 1e-3 };

/** @param choices The cheapest first. */
export function refereeFor(
  problem: Problem,
  choices: readonly Explored<Variant>[],
  builder: Builder<Pick<Compiled, 'variant'>, Loops, CompiledLoops, Compiled>,
  signal?: AbortSignal,
): Referee<Compiled, CompiledLoops> {
  const enough = Math.max(
    2 ** Math.ceil(Math.log2((problem.events * TRIAL_SECONDS) / choices[0].cost)),
    ...choices.map(({ variant: { block, spread } }) => 8 * block * spread.events),
  );
  const timed = { ...problem, events: Math.min(problem.events, enough) };
  const checked = { ...problem, ...CHECKED };
  let data: Float64Array | Float32Array | undefined;

  function open(size: Problem, compiled: Compiled): Passes {
    const { events, dimensions, type } = size;
    data ??= noise(Math.max(timed.events, checked.events) * dimensions, type);
    const own = { events, dimensions, type, data: data.subarray(0, events * dimensions) };
    return new Passes(size, compiled, own, signal);
  }
  async function resultOf(compiled: Compiled): Promise<number[]> {
    const passes = open(checked, compiled);
    const { mixture, logLikelihood } = await iterate(passes, startFor(checked), 1, 1).finally(() =>
      passes.dispose(),
    );
    const mean = logLikelihood / checked.events / checked.dimensions;
    return [mean, ...mixture.weights, ...mixture.means, ...mixture.covariances];
  }

  let reference: Promise<number[]> | undefined;
  return {
    key: [timed, choices.map(({ variant }) => variant)],
    enter(compiled) {
      const [passes, start] = [open(timed, compiled), startFor(timed)];
      const centres = passes.reals(start.means.length);
      return {
        call: () => passes.iterate(start, centres),
        async check() {
          reference ??= planOf(builder, { variant: PLAIN }).compile(REFERENCE.name).then(resultOf);
          const [expected, actual] = [await reference, await resultOf(compiled)];
          const isNear = (value: number, n: number): boolean =>
            Math.abs(value - expected[n]) <= TOLERANCE[problem.type];
          return actual.every(isNear) ? undefined : 'its iteration differs from the plain one';
        },
        dispose: () => passes.dispose(),
      };
    },
  };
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
