// Who spoke when, by agglomerative clustering. There are too many clusters at first, each with a
// Gaussian mixture. Every second of the meeting goes to the cluster that explains it best, and two
// clusters merge for as long as that improves the Bayesian information criterion.
import {
  type Events,
  fitMixture,
  type Mixture,
  type MixtureFit,
  optimizeMixture,
  type MixtureOptions,
  scoreMixture,
} from 'eggwright/gmm';

export interface DiarizeOptions extends MixtureOptions {
  /** More than there can be speakers. */
  readonly clusters: number;
  /** The frames of the shortest turn. */
  readonly segment: number;
}

interface Cluster {
  readonly segments: readonly number[];
  readonly fit: MixtureFit;
}

const COMPONENTS = 5;
const ITERATIONS = 8;
/** Only so many of the most alike pairs are worth the training of a merged mixture. */
const CANDIDATES = 3;

const range = (count: number): number[] => Array.from({ length: count }, (_, n) => n);

/** @returns The speaker of each frame. */
export async function diarize(frames: Events, options: DiarizeOptions): Promise<Int32Array> {
  const [count, dimensions] = frames.shape;
  const { segment: length, target, signal } = options;
  const all = range(Math.ceil(count / length));
  const part = <Data extends Events['data']>(data: Data, segment: number, width = 1): Data =>
    data.subarray(segment * length * width, (segment + 1) * length * width) as Data;

  // One plan, and so one compile, serves the hundreds of mixtures of different sizes.
  const events = Math.ceil(count / options.clusters);
  const size = { events, dimensions, components: 2 * COMPONENTS, covariance: 'diagonal' } as const;
  const run = { plan: await optimizeMixture({ ...size, type: 'f32' }, options), target, signal };

  async function train(segments: readonly number[], start?: Mixture): Promise<Cluster> {
    const parts = segments.map((segment) => part(frames.data, segment, dimensions));
    const data = new Float32Array(parts.reduce((sum, it) => sum + it.length, 0));
    parts.reduce((offset, it) => (data.set(it, offset), offset + it.length), 0);
    const fit = await fitMixture(
      { shape: [data.length / dimensions, dimensions], data },
      {
        ...run,
        ...(start ? { start } : { components: COMPONENTS, covariance: 'diagonal' }),
        // A floor under the variances keeps a small cluster from learning its frames by heart.
        regularization: 0.01,
        iterationLimit: ITERATIONS,
      },
    );
    return { segments, fit };
  }

  /** For each cluster, the log-likelihood of every segment. */
  async function likelihoods(clusters: readonly Cluster[]): Promise<number[][]> {
    const table: number[][] = [];
    for (const { fit } of clusters) {
      const { scores } = await scoreMixture(fit.mixture, frames, run);
      table.push(all.map((segment) => part(scores, segment).reduce((a, b) => a + b)));
    }
    return table;
  }

  async function resegment(clusters: readonly Cluster[]): Promise<Cluster[]> {
    const table = await likelihoods(clusters);
    const owners = all.map((s) => table.reduce((a, row, b) => (row[s] > table[a][s] ? b : a), 0));
    const next: Cluster[] = [];
    for (const [n, { fit }] of clusters.entries()) {
      const segments = all.filter((segment) => owners[segment] === n);
      if (segments.length > 0) next.push(await train(segments, fit.mixture));
    }
    return next;
  }

  async function merge(clusters: readonly Cluster[]): Promise<Cluster[] | undefined> {
    const table = await likelihoods(clusters);
    /** What a frame of one cluster loses under the other's mixture: a Kullback-Leibler divergence. */
    const loss = (a: number, b: number): number =>
      clusters[a].segments.reduce((sum, s) => sum + table[a][s] - table[b][s], 0) /
      clusters[a].fit.scores.length;
    const pairs = range(clusters.length)
      .flatMap((a) => range(a).map((b) => ({ a, b, distance: loss(a, b) + loss(b, a) })))
      .sort((one, other) => one.distance - other.distance);
    let [best, bestGain]: [Cluster[] | undefined, number] = [undefined, 0];
    for (const pair of pairs.slice(0, CANDIDATES)) {
      const [a, b] = [clusters[pair.a], clusters[pair.b]];
      const merged = await train([...a.segments, ...b.segments], union(a.fit, b.fit));
      // The merged mixture has the components of both, so the criterion's penalties cancel.
      const gain = merged.fit.logLikelihood - a.fit.logLikelihood - b.fit.logLikelihood;
      if (gain > bestGain)
        [best, bestGain] = [[merged, ...clusters.filter((it) => it !== a && it !== b)], gain];
    }
    return best;
  }

  let clusters: Cluster[] = [];
  for (const n of range(options.clusters)) {
    const own = all.filter(
      (segment) => Math.floor((segment * options.clusters) / all.length) === n,
    );
    clusters.push(await train(own));
  }
  clusters = await resegment(await resegment(clusters));
  for (let fewer: Cluster[] | undefined = clusters; fewer; fewer = await merge(clusters))
    clusters = await resegment(fewer);

  const speakers = new Int32Array(count);
  for (const [speaker, { segments }] of clusters.entries())
    for (const segment of segments)
      speakers.fill(speaker, segment * length, (segment + 1) * length);
  return speakers;
}

/** The components of both, weighted by their frames. */
function union(...fits: MixtureFit[]): Mixture {
  const total = fits.reduce((sum, { scores }) => sum + scores.length, 0);
  const joined = (of: (fit: MixtureFit) => Float64Array): Float64Array =>
    Float64Array.from(fits.flatMap((fit) => [...of(fit)]));
  return {
    covariance: 'diagonal',
    weights: joined(({ mixture, scores }) =>
      mixture.weights.map((it) => (it * scores.length) / total),
    ),
    means: joined(({ mixture }) => mixture.means),
    covariances: joined(({ mixture }) => mixture.covariances),
  };
}
