// The laws of egg's `math` test and of egglog's `math-microbenchmark`, and what they are run on.
import { type Law, ring, type Theory } from './theories.js';

const algebra: readonly Law[] = [
  ...ring.laws,
  ['subtract', '(- ?a ?b)', '(+ ?a (* -1 ?b))'],
  ['subtract-self', '(- ?a ?a)', '0'],
  ['add-zero', '(+ ?a 0)', '?a'],
  ['multiply-zero', '(* ?a 0)', '0'],
  ['multiply-one', '(* ?a 1)', '?a'],
  ['add-exponents', '(* (power ?a ?m) (power ?a ?n))', '(power ?a (+ ?m ?n))'],
  ['first-power', '(power ?a 1)', '?a'],
  ['square', '(power ?a 2)', '(* ?a ?a)'],
];

const derivatives: readonly Law[] = [
  ['sum-rule', '(derivative ?x (+ ?f ?g))', '(+ (derivative ?x ?f) (derivative ?x ?g))'],
  [
    'product-rule',
    '(derivative ?x (* ?f ?g))',
    '(+ (* ?f (derivative ?x ?g)) (* ?g (derivative ?x ?f)))',
  ],
  ['derive-sin', '(derivative ?x (sin ?x))', '(cos ?x)'],
  ['derive-cos', '(derivative ?x (cos ?x))', '(* -1 (sin ?x))'],
];

const integrals: readonly Law[] = [
  ['integrate-one', '(integral 1 ?x)', '?x'],
  ['integrate-cos', '(integral (cos ?x) ?x)', '(sin ?x)'],
  ['integrate-sin', '(integral (sin ?x) ?x)', '(* -1 (cos ?x))'],
  ['integrate-sum', '(integral (+ ?f ?g) ?x)', '(+ (integral ?f ?x) (integral ?g ?x))'],
  ['integrate-difference', '(integral (- ?f ?g) ?x)', '(- (integral ?f ?x) (integral ?g ?x))'],
  [
    'by-parts',
    '(integral (* ?f ?g) ?x)',
    '(- (* ?f (integral ?g ?x)) (integral (* (derivative ?x ?f) (integral ?g ?x)) ?x))',
  ],
];

/** As in `math-microbenchmark`: no guards, and numerals are mere leaves. */
export const microbenchmark: Theory = {
  name: 'microbenchmark',
  laws: [...algebra, ...derivatives, ...integrals],
};

/** `maybe-nonzero` holds unless the class is known to be zero, as egg's test has it. */
const guarded: readonly Law[] = [
  ['divide', '(/ ?a ?b)', '(* ?a (power ?b -1))', '(maybe-nonzero ?b)'],
  ['divide-self', '(/ ?a ?a)', '1', '(maybe-nonzero ?a)'],
  ['zeroth-power', '(power ?a 0)', '1', '(maybe-nonzero ?a)'],
  ['reciprocal', '(power ?a -1)', '(/ 1 ?a)', '(maybe-nonzero ?a)'],
  ['cancel-reciprocal', '(* ?a (/ 1 ?a))', '1', '(maybe-nonzero ?a)'],
  ['derive-variable', '(derivative ?x ?x)', '1', '(symbol ?x)'],
  ['derive-number', '(derivative ?x ?n)', '0', '(symbol ?x)', '(constant ?n)'],
  ['derive-other', '(derivative ?x ?y)', '0', '(different-symbols ?x ?y)'],
  ['derive-log', '(derivative ?x (log ?x))', '(/ 1 ?x)', '(maybe-nonzero ?x)'],
  [
    'derive-power',
    '(derivative ?x (power ?f ?g))',
    '(* (power ?f ?g) (+ (* (derivative ?x ?f) (/ ?g ?f)) (* (derivative ?x ?g) (log ?f))))',
    '(maybe-nonzero ?f)',
    '(maybe-nonzero ?g)',
  ],
  [
    'integrate-power',
    '(integral (power ?x ?n) ?x)',
    '(/ (power ?x (+ ?n 1)) (+ ?n 1))',
    '(constant ?n)',
  ],
];

/**
 * Every law of egg's `math`, but no engine prunes constant classes, since each means another thing
 * by that. The peers fold doubles and we fold fractions, so the terms must keep to values that both hold.
 */
export const math: Theory = {
  name: 'math',
  analysis: 'numbers',
  laws: [
    ...guarded,
    ...microbenchmark.laws,
    ['pad-with-zero', '?a', '(+ ?a 0)'],
    ['pad-with-one', '?a', '(* ?a 1)'],
  ],
};

const goldenRatio = (sign: string): string => `(/ (${sign} 1 (root five)) 2)`;

/** In 11 iterations of `microbenchmark` these give egglog's own figure, 1,047,896 nodes. */
export const exercises: readonly string[] = [
  '(integral (log x) x)',
  '(integral (+ x (cos x)) x)',
  '(integral (* (cos x) x) x)',
  '(derivative x (+ 1 (* 2 x)))',
  '(derivative x (- (power x 3) (* 7 (power x 2))))',
  '(+ (* y (+ x y)) (- (+ x 2) (+ x x)))',
  `(/ 1 (- ${goldenRatio('+')} ${goldenRatio('-')}))`,
];
