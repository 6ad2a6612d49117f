// A start for EM by greedy k-means++: each centre is the best of a few events, which are drawn with a
// chance in proportion to their squared distance from the centres so far.
import { randomSequence } from '../../src/tools/random.js';
import { overflow } from './input.js';
import { iterate } from './maximize.js';
import { type Factored, rowOf, spheres } from './mixture.js';
import { type Passes, sumOf } from './passes.js';

/** Gaussians this much narrower than the clusters give each event to its nearest centre alone. */
const SHARPNESS = 1e-6;

/** Each component has the mean and the covariance of the events that are nearest to its centre. */
export async function seededStart(
  passes: Passes,
  seed: number,
  regularization: number,
): Promise<Factored> {
  const { events, dimensions } = passes.problem;
  const { means, potential, first } = await drawCentres(passes, randomSequence(`gmm ${seed}`));
  // The floor keeps the distance between two clusters from overflowing where they have no spread.
  const variance = (SHARPNESS * Math.max(potential, 1e-12 * first)) / (events * dimensions) || 1;
  const sharp = spheres(passes.problem, means, variance);
  return (await iterate(passes, sharp, regularization, 0)).mixture;
}

/** A potential is the sum of squared distances: from all centres, and from the `first` alone. */
async function drawCentres(
  passes: Passes,
  random: () => number,
): Promise<{ means: Float64Array; potential: number; first: number }> {
  const { problem, blocks, variant } = passes;
  const { events, dimensions, components } = problem;
  const eventAt = (event: number): Float64Array | Float32Array =>
    passes.events.data.subarray(event * dimensions, (event + 1) * dimensions);
  const trials = 2 + Math.floor(Math.log(components));
  const means = new Float64Array(components * dimensions);
  const points = passes.reals((1 + trials) * dimensions);
  const nearest = passes.reals(events).fill(Infinity);

  let latest = eventAt(Math.floor(random() * events));
  means.set(latest);
  points.set(latest);
  let potentials = await passes.approach(points.subarray(0, dimensions), nearest);
  const first = sumOf(potentials);
  if (!Number.isFinite(first)) throw overflow(passes.events, 'the distance between two events');

  /** `nearest` does not know of the latest centre yet, but the potentials of the blocks do. */
  function draw(): number {
    const [share, total] = [random(), sumOf(potentials)];
    if (total === 0) return Math.floor(share * events);
    const [block, rest] = locate(potentials, share * total);
    const start = block * variant.block;
    const distances = Float64Array.from(
      nearest.subarray(start, start + variant.block),
      (known, n) => Math.min(known, squaredDistance(eventAt(start + n), latest)),
    );
    return start + locate(distances, rest)[0];
  }

  for (let k = 1; k < components; k++) {
    const candidates = Array.from({ length: trials }, () => eventAt(draw()));
    [latest, ...candidates].forEach((point, n) => points.set(point, n * dimensions));
    const all = await passes.approach(points, nearest);
    const sums = candidates.map((_, n) => sumOf(rowOf(all, 1 + n, blocks)));
    const best = sums.reduce((least, sum, n) => (sum < sums[least] ? n : least), 0);
    [latest, potentials] = [candidates[best], rowOf(all, 1 + best, blocks)];
    means.set(latest, k * dimensions);
  }
  return { means, potential: sumOf(potentials), first };
}

function squaredDistance(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += (a[j] - b[j]) ** 2;
  return sum;
}

/** The weight in which a running sum passes `amount`, and what is left of that at its start. */
function locate(weights: Float64Array, amount: number): [number, number] {
  let found: [number, number] = [0, amount];
  for (let n = 0, rest = amount; n < weights.length && rest >= 0; rest -= weights[n++])
    if (weights[n] > 0) found = [n, rest];
  return found;
}
