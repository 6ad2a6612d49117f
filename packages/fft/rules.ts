// Cooley and Tukey's identity. Every factorization of the length, in every order, follows from it.
import type { Rule } from 'eggwright';
import { fft, type FftSize, type Pass } from './components.js';

const { rewrite, terms } = fft;

/** Straight code for a larger radix would only spill. */
const MOST_UNROLLED = 16;

const passesTo = (length: number): Pass[] =>
  Array.from({ length: length - 1 }, (_, n) => n + 2)
    .filter((radix) => length % radix === 0)
    .flatMap((radix) =>
      (['sequences', 'frequencies'] as const).map((across) => ({
        radix,
        span: length / radix,
        across,
      })),
    );

export const rulesFor = ({ length, signals }: FftSize, cores: number): Rule<number>[] => [
  rewrite(
    'share-signals',
    'spectra',
    () => [1, Math.min(cores, signals)].map((threads) => terms.dft(length, terms.signals(threads))),
    { produces: ['dft', 'signals'] },
  ),
  rewrite('one-point', '(dft[1] ?x)', '?x'),
  // X[j + span q] = Σ_p ω^(p (j + span q)) X_p[j], where X_p transforms every radix-th number from p on.
  rewrite(
    'cooley-tukey',
    '(dft[?k] ?x)',
    ({ k }, { classes: { x } }) =>
      passesTo(k).map((pass) => terms.sums(pass, terms.dft(pass.span, x))),
    { produces: ['sums', 'dft'] },
  ),
  rewrite('unroll', '(sums[?pass] ?x)', '(butterflies[?pass] ?x)', {
    when: ({ pass }) => pass.radix <= MOST_UNROLLED,
  }),
];
