// Training and scoring, as a user calls them.
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import type { ArrayOperand } from '../../emit/arrays/operands.js';
import { checkAmount, checkEvents, type Events } from './input.js';
import { collapsedOf, iterate } from './maximize.js';
import { bicOf, checkMixture, type Mixture } from './mixture.js';
import { type Ran, type RunOptions, withPasses } from './run.js';
import { seededStart } from './seed.js';
import type { Covariance } from './variant.js';

export interface FitOptions extends RunOptions {
  /** Needed unless there is a `start`. */
  readonly components?: number;
  /** The default is that of `start`, or else `full`. */
  readonly covariance?: Covariance;
  /** The mixture before the first iteration. Without it, k-means++ makes one. */
  readonly start?: Mixture<ArrayLike<number>>;
  /** For k-means++. The default is 0. */
  readonly seed?: number;
  /** Added to every variance. The default is 1e-6. */
  readonly regularization?: number;
  /** Ends once the mean log-likelihood of an event changes by less. The default is 1e-3. */
  readonly tolerance?: number;
  /** The default is 100. */
  readonly iterationLimit?: number;
}

export interface MixtureScores extends Ran {
  /** The sum of `scores`. */
  readonly logLikelihood: number;
  /** The Bayesian information criterion, of which less is better. */
  readonly bic: number;
  /** The log of the mixture's density at each event. */
  readonly scores: Float64Array;
  /** The likeliest component of each event, or the first of several. */
  readonly labels: Int32Array;
  /** If asked for, a row for each event with each component's share of it, in the events' type. */
  readonly responsibilities?: Float64Array | Float32Array;
}

/** The scores are those of the mixture that it holds. */
export interface MixtureFit extends Omit<MixtureScores, 'responsibilities'> {
  readonly mixture: Mixture;
  readonly iterations: number;
  /** False if it ended at the limit. */
  readonly converged: boolean;
  /** The log-likelihood at the start of each iteration. */
  readonly history: readonly number[];
  /** The components that have no events, or in some direction less spread than `regularization`. */
  readonly collapsed: readonly number[];
}

export interface ScoreOptions extends RunOptions {
  readonly responsibilities?: boolean;
}

/** Trains a Gaussian mixture by expectation maximization. Leave the events alone until it has settled. */
export async function fitMixture(
  given: Events | ArrayOperand,
  options: FitOptions,
): Promise<MixtureFit> {
  const { seed = 0, regularization = 1e-6, tolerance = 1e-3, iterationLimit = 100 } = options ?? {};
  checkWhole('seed', seed, 0);
  checkWhole('iterationLimit', iterationLimit, 0);
  checkAmount('regularization', regularization);
  checkAmount('tolerance', tolerance);
  const events = checkEvents(given);
  const start =
    options?.start === undefined
      ? undefined
      : checkMixture(options.start, events.dimensions, 'start');
  const { components = start?.weights.length, covariance = start?.covariance ?? 'full' } =
    options ?? {};
  if (components === undefined) throw new InputError('give the number of components, or a start');
  if (start && (start.weights.length !== components || start.covariance !== covariance)) {
    throw new InputError(
      `start has ${start.weights.length} components with ${start.covariance} covariance, but the ` +
        `options ask for ${components} with ${covariance}`,
    );
  }
  if (events.events < components) {
    throw new InputError(
      `${components} components need at least as many events, but there are ${events.events}`,
    );
  }

  return withPasses(events, { components, covariance }, options, async (passes) => {
    let mixture = start ?? (await seededStart(passes, seed, regularization));
    const history: number[] = [];
    let converged = false;
    while (!converged && history.length < iterationLimit) {
      const next = await iterate(passes, mixture, regularization, history.length + 1);
      const gain = next.logLikelihood - (history.at(-1) ?? -Infinity);
      converged = Math.abs(gain) / events.events < tolerance;
      history.push(next.logLikelihood);
      mixture = next.mixture;
    }
    const scored = await passes.score(mixture);
    const { weights, means, covariances } = mixture;
    return {
      mixture: { covariance, weights, means, covariances },
      ...scored,
      bic: bicOf(mixture, scored.logLikelihood, events.events),
      iterations: history.length,
      converged,
      history,
      collapsed: collapsedOf(mixture, events.events, regularization),
    };
  });
}

/** The log-likelihood and the likeliest component of each event. */
export async function scoreMixture(
  mixture: Mixture<ArrayLike<number>>,
  given: Events | ArrayOperand,
  options: ScoreOptions = {},
): Promise<MixtureScores> {
  const events = checkEvents(given);
  const checked = checkMixture(mixture, events.dimensions, 'the mixture');
  const size = { components: checked.weights.length, covariance: checked.covariance };
  return withPasses(events, size, options, async (passes) => {
    const scored = await passes.score(checked, options.responsibilities);
    return { ...scored, bic: bicOf(checked, scored.logLikelihood, events.events) };
  });
}
