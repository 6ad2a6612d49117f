// The mixtures that the suite trains, and their made-up events.
import type { Events, Mixture } from 'eggwright/gmm';

export const DIMENSIONS = 19;

export interface Case {
  readonly part: 'usual' | 'large';
  readonly name: string;
  readonly events: number;
  readonly components: number;
  readonly covariance: Mixture['covariance'];
  readonly type: 'f64' | 'f32';
  /** Few, since the peer takes seconds for one. */
  readonly iterations: number;
}

const caseOf = (
  part: Case['part'],
  covariance: Case['covariance'],
  components: number,
  iterations: number,
  type: Case['type'] = 'f64',
): Case => ({
  part,
  covariance,
  components,
  iterations,
  type,
  name: `${covariance}-${components}${type === 'f32' ? '-f32' : ''}`,
  events: part === 'usual' ? 1e5 : 1e6,
});

export const CASES: readonly Case[] = [
  caseOf('usual', 'full', 16, 1),
  caseOf('usual', 'full', 32, 1),
  caseOf('usual', 'full', 128, 1),
  caseOf('usual', 'full', 16, 1, 'f32'),
  caseOf('usual', 'diagonal', 16, 4),
  caseOf('usual', 'diagonal', 32, 4),
  caseOf('usual', 'diagonal', 128, 2),
  caseOf('usual', 'diagonal', 16, 4, 'f32'),
  caseOf('large', 'full', 16, 1),
  caseOf('large', 'diagonal', 16, 2),
  caseOf('large', 'diagonal', 128, 1),
];

/** Overlapping clusters, so that the responsibilities are neither 0 nor 1, and a start near them. */
export function dataOf({ events, components, covariance, type }: Case): {
  events: Events;
  start: Mixture;
} {
  let state = 1;
  const uniform = (): number => (state = (Math.imul(state, 1664525) + 1013904223) | 0) / 2 ** 31;
  const centres = Float64Array.from({ length: components * DIMENSIONS }, uniform);
  const data = new (type === 'f64' ? Float64Array : Float32Array)(events * DIMENSIONS);
  for (let event = 0; event < events; event++) {
    const own = Math.floor(((uniform() + 1) / 2) * components) * DIMENSIONS;
    const common = uniform() / 2;
    for (let j = 0; j < DIMENSIONS; j++)
      data[event * DIMENSIONS + j] = centres[own + j] + common + uniform() + uniform() + uniform();
  }
  const cells = covariance === 'full' ? DIMENSIONS ** 2 : DIMENSIONS;
  const isVariance = (n: number): boolean =>
    covariance === 'diagonal' || (n % cells) % (DIMENSIONS + 1) === 0;
  return {
    events: { shape: [events, DIMENSIONS], data },
    start: {
      covariance,
      weights: new Float64Array(components).fill(1 / components),
      means: centres.map((centre) => centre + uniform() / 4),
      covariances: new Float64Array(components * cells).map((_, n) => Number(isVariance(n))),
    },
  };
}
