// Several steps of conjugate gradients from one Gram matrix, without touching a long vector.
//
// With p(j) = r(j) + beta(j) p(j-1) and r(j+1) = r(j) - alpha(j) A p(j), the residuals obey a
// recurrence of three terms. So A times an old residual is a combination of old residuals, and the
// next d steps stay in the span of
//   v(0), v(1), h(1), ..., v(d), h(d)
// where v(j) is a Chebyshev polynomial of A times the residual, and h(j) is the residual of j steps
// ago. That takes d products, where a basis from both p and r would take 2d - 1. Below, a vector is
// its coordinates in this basis, of which step j uses the first 2j + 1.
import type { Recurrence } from '../space.js';

/** A step that has been taken, from a residual r. */
export interface Step {
  /** The slot of r. */
  readonly slot: number;
  /** r . r */
  readonly rho: number;
  readonly alpha: number;
  readonly beta: number;
  /**
   * How far A r is from what the recurrence says, in roundings of one product. It is a random
   * sketch of that vector, which combines as the vector would.
   */
  readonly error: readonly number[];
}

export interface Round {
  /** Those that could be trusted. Their slots are those of v(0), v(1), ... */
  readonly steps: readonly Omit<Step, 'slot'>[];
  /** The residual after each step. */
  readonly residuals: readonly (readonly number[])[];
  /** The last direction, and the change of the solution. After the basis comes the old direction. */
  readonly direction: readonly number[];
  readonly advance: readonly number[];
  /** The most by which any step's coordinates magnify rounding errors. */
  readonly cancellation: number;
}

/** Past this magnification in a dot product, a step is thrown away. */
const MOST_CANCELLATION = 1e6;

export const dot = (a: readonly number[], b: readonly number[]): number =>
  a.reduce((sum, value, at) => sum + value * b[at], 0);

/** a + weight b */
export const add = (a: readonly number[], weight: number, b: readonly number[]): number[] =>
  a.map((value, at) => value + weight * b[at]);

/** The end of the Lanczos matrix that the latest steps imply. */
export interface Spectrum {
  /** Gershgorin's bounds for it. */
  readonly low: number;
  readonly high: number;
  /** Its entries beside the diagonal. */
  readonly couplings: readonly number[];
}

/** @param history At least two steps, the latest first. */
export function spectrumOf(history: readonly Step[]): Spectrum {
  const couplings = history.slice(1).map(({ alpha }, at) => Math.sqrt(history[at].beta) / alpha);
  let [low, high] = [Infinity, 0];
  for (const [at, coupling] of couplings.entries()) {
    const diagonal = 1 / history[at].alpha + history[at].beta / history[at + 1].alpha;
    const radius = coupling + couplings[Math.max(0, at - 1)];
    [low, high] = [Math.min(low, diagonal - radius), Math.max(high, diagonal + radius)];
  }
  return { low: Math.max(low, 0), high, couplings };
}

export function chebyshevFor({ low, high }: Spectrum, depth: number): Recurrence {
  const levels = Array.from({ length: depth }, (_, level) => (level === 0 ? 0 : 1));
  return {
    center: (low + high) / 2,
    scales: levels.map((later) => (2 + 2 * later) / (high - low)),
    dampings: levels,
  };
}

/** The coordinates of A times each vector of the basis but the last two. */
function productsOfBasis(
  history: readonly Step[],
  chebyshev: Recurrence,
  size: number,
): number[][] {
  const v = (j: number): number => Math.max(0, 2 * j - 1);
  const h = (j: number): number => 2 * j;
  const images = Array.from({ length: size - 2 }, () => new Array<number>(size).fill(0));
  chebyshev.scales.forEach((scale, j) => {
    images[v(j)][v(j)] += chebyshev.center;
    images[v(j)][v(j + 1)] += 1 / scale;
    images[v(j)][v(j - 1)] += chebyshev.dampings[j] / scale;
    if (j === 0) return;
    const [{ alpha, beta }, before] = [history[j - 1], history[j]];
    images[h(j)][h(j - 1)] -= 1 / alpha;
    images[h(j)][h(j)] += 1 / alpha + beta / before.alpha;
    images[h(j)][h(j + 1)] -= beta / before.alpha;
  });
  return images;
}

/**
 * @param history The latest step first.
 * @param goal It stops once r . r is no more than this.
 * @param noise Gives the sketch of a new rounding error of so large a norm.
 */
export function stepsWithin(
  gram: readonly (readonly number[])[],
  history: readonly Step[],
  chebyshev: Recurrence,
  goal: number,
  noise: (norm: number) => number[],
): Round {
  const size = gram.length;
  const images = productsOfBasis(history, chebyshev, size);
  const unit = (at: number, length = size): number[] =>
    Array.from({ length }, (_, n) => (n === at ? 1 : 0));
  const inner = (a: readonly number[], b: readonly number[]): number =>
    gram.reduce((sum, row, at) => sum + a[at] * dot(row, b), 0);
  /** The norm that it would have if nothing cancelled. */
  const bulk = (a: readonly number[]): number =>
    Math.sqrt(a.reduce((sum, value, at) => sum + value * value * gram[at][at], 0));

  const steps: Omit<Step, 'slot'>[] = [];
  const residuals: number[][] = [];
  let [r, rho, lastRho, cancellation] = [unit(0), gram[0][0], history[0].rho, 1];
  let image = add(unit(2), -1, r).map((value) => value / history[0].alpha);
  let [direction, advance] = [unit(size, size + 1), unit(-1, size + 1)];
  while (2 * steps.length + 1 < size && rho > goal) {
    const beta = rho / lastRho;
    const product = images.reduce((sum, one, at) => add(sum, r[at], one), unit(-1));
    image = add(product, beta, image);
    const alpha = rho / inner(r, image);
    const next = add(r, -alpha, image);
    const nextRho = inner(next, next);
    const magnified = bulk(next) ** 2 / nextRho;
    if (!(alpha > 0 && magnified > 0 && magnified < MOST_CANCELLATION)) break;

    let error = noise(bulk(r));
    for (let j = 1; j <= steps.length; j++) error = add(error, r[2 * j], history[j - 1].error);
    steps.push({ rho, alpha, beta, error });
    residuals.push(next);
    direction = add([...r, 0], beta, direction);
    advance = add(advance, alpha, direction);
    [r, rho, lastRho, cancellation] = [next, nextRho, rho, Math.max(cancellation, magnified)];
  }
  return { steps, residuals, direction, advance, cancellation };
}
