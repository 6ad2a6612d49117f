// What a user can learn before any event is read: the chosen variant, its price and its source.
import type { Explored } from '../../driver/explore.js';
import { plan } from '../../driver/plan.js';
import type { Actions, Tuning } from '../../driver/specializer.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { type FitOptions, fitMixture, type MixtureFit, scoreMixture } from './fit.js';
import { checkProblem, type Events } from './input.js';
import { checkDevice, frozen, genuine, type MixtureOptions, type Ran } from './run.js';
import { mixtures } from './specializer.js';
import type { Covariance, Variant } from './variant.js';

export interface MixtureSize {
  readonly events: number;
  readonly dimensions: number;
  readonly components: number;
  /** The default is `full`. */
  readonly covariance?: Covariance;
  /** The default is `f64`. */
  readonly type?: 'f64' | 'f32';
}

/** Its `cost` is the estimated seconds of one iteration. */
export interface MixturePlan
  extends Explored<Variant>, Tuning, Actions<CompiledMixture, LoopTarget> {
  readonly size: Required<MixtureSize>;
  /** The one that was named, which is also the default of a call with this plan. */
  readonly target?: LoopTarget;
}

/** Its calls are `fitMixture` and `scoreMixture`, with no search and no compile. */
export interface CompiledMixture extends Ran {
  fit(events: Events, options?: FitOptions): Promise<MixtureFit>;
  readonly score: typeof scoreMixture;
}

/** Chooses how EM runs on events of this size. */
export async function optimizeMixture(
  given: MixtureSize,
  options: MixtureOptions = {},
): Promise<MixturePlan> {
  const { events, dimensions, components, covariance = 'full', type = 'f64' } = given ?? {};
  const size = Object.freeze({ events, dimensions, components, covariance, type });
  checkProblem(size);
  const found = await plan(mixtures(size), options);
  function planOf({ variant, target }: Pick<MixturePlan, 'variant' | 'target'>): MixturePlan {
    const own: MixturePlan = Object.freeze({
      ...found,
      size,
      target,
      variant: frozen(variant),
      async emit(name: LoopTarget, { name: title = 'gmm' } = {}) {
        checkDevice(target, name);
        return found.emit(name, { name: title });
      },
      async compile(name = target, abortable = {}): Promise<CompiledMixture> {
        checkDevice(target, name);
        const compiled = await found.compile(name, abortable);
        const ran = { variant: compiled.variant, target: compiled.loops.target };
        const pinned = { plan: planOf(ran) };
        return {
          ...ran,
          fit: (data, more) =>
            fitMixture(data, {
              ...(!more?.start && { components }),
              covariance,
              ...more,
              ...pinned,
            }),
          score: (mixture, data, more) => scoreMixture(mixture, data, { ...more, ...pinned }),
        };
      },
    });
    genuine.add(own);
    return own;
  }
  return planOf({ variant: found.variant, target: options.target });
}
