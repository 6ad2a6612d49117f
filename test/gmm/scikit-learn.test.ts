// From the same start, training gives what scikit-learn's GaussianMixture does.
import { execFileSync } from 'node:child_process';
import { fitMixture, type Mixture, scoreMixture } from 'eggwright/gmm';
import { describe, expect, it } from 'vitest';
import { hasOpenmp, hasScikitLearn } from '../toolchains.js';
import { distance, mixtureDistance, sample } from './reference.js';

const SCRIPT = `
import json, sys
import numpy as np
from sklearn.mixture import GaussianMixture

answers = []
for case in json.load(sys.stdin):
    x = np.reshape(case["events"]["data"], case["events"]["shape"])
    start, d = case["start"], x.shape[1]
    full = start["covariance"] == "full"
    covariances = np.reshape(start["covariances"], (-1, d, d) if full else (-1, d))
    model = GaussianMixture(
        len(start["weights"]),
        covariance_type="full" if full else "diag",
        tol=2e-3,
        weights_init=start["weights"],
        means_init=np.reshape(start["means"], (-1, d)),
        precisions_init=np.linalg.inv(covariances) if full else 1 / covariances,
    ).fit(x)
    arrays = {
        "weights": model.weights_, "means": model.means_, "covariances": model.covariances_,
        "scores": model.score_samples(x), "labels": model.predict(x), "shares": model.predict_proba(x),
    }
    answers.append({
        **{name: array.ravel().tolist() for name, array in arrays.items()},
        "iterations": model.n_iter_, "bound": model.lower_bound_, "bic": model.bic(x), "mean": model.score(x),
    })
json.dump(answers, sys.stdout)
`;

type Answer = Mixture<number[]> &
  Record<'scores' | 'labels' | 'shares', number[]> &
  Record<'iterations' | 'bound' | 'bic' | 'mean', number>;

describe.skipIf(!hasScikitLearn)('beside scikit-learn', () => {
  it('has the same parameters, log-likelihood, labels and BIC within 1e-8', async () => {
    const size = { events: 1001, dimensions: 19, components: 5, apart: 0.6, offset: 3 };
    const cases = (['full', 'diagonal'] as const).map((covariance) =>
      sample({ ...size, covariance }),
    );
    const input = JSON.stringify(cases, (_, it) => (it instanceof Float64Array ? [...it] : it));
    const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
    const output = execFileSync('python3', ['-c', SCRIPT], { input, env, maxBuffer: 2 ** 26 });
    const answers = JSON.parse(output.toString()) as Answer[];

    for (const [n, { events, start }] of cases.entries()) {
      for (const target of hasOpenmp ? (['js', 'openmp'] as const) : (['js'] as const)) {
        const theirs = answers[n];
        const fit = await fitMixture(events, { start, tolerance: 2e-3, target });
        expect(theirs.iterations).toBeGreaterThan(5);
        expect(fit.iterations).toBe(theirs.iterations);
        expect(mixtureDistance(theirs, fit.mixture)).toBeLessThan(1e-8);
        expect(Math.abs(fit.logLikelihood - theirs.mean * size.events)).toBeLessThan(1e-8);
        expect(Math.abs(fit.history.at(-1)! / size.events - theirs.bound)).toBeLessThan(1e-8);
        expect(Math.abs(fit.bic - theirs.bic)).toBeLessThan(1e-8);
        expect([...fit.labels]).toEqual(theirs.labels);

        const scored = await scoreMixture(fit.mixture, events, { target, responsibilities: true });
        expect(distance(scored.scores, theirs.scores)).toBeLessThan(1e-8);
        expect(distance(scored.responsibilities!, theirs.shares)).toBeLessThan(1e-8);
      }
    }
  });
});
