// The laws of egg's `lambda` test, and the programs that they evaluate. `(let x value body)` is the
// body with the value put in for x. Three things differ from that test, for all engines alike:
//
// - A binder that would capture is renamed from y to `(prime y)`, if that name is unused. egg's test
//   makes a name from the id of a class, and ids differ between engines.
// - Laws compare numbers, where its analysis does.
// - Its condition that adds two terms and compares them is two laws, `test-branches` and `if-agree`.
import { commutes, type Law, type Theory } from './theories.js';

const substitutesInto = (operator: string, ...operands: string[]): Law => [
  `let-${operator}`,
  `(let ?x ?value (${operator} ${operands.join(' ')}))`,
  `(${operator} ${operands.map((operand) => `(let ?x ?value ${operand})`).join(' ')})`,
];

const CONDITIONAL = '(if (equal (var ?x) ?value) ?then ?else)';

/** A name counts as free in itself, so `(not-free ?x ?y)` says that two names differ. */
export const lambda: Theory = {
  name: 'lambda',
  analysis: 'scopes',
  laws: [
    [
      'let-lambda-renamed',
      '(let ?x ?value (lambda ?y ?body))',
      '(lambda (prime ?y) (let ?x ?value (let ?y (var (prime ?y)) ?body)))',
      '(not-free ?x ?y)',
      '(free ?y ?value)',
      ...['?x', '?value', '?body'].map((other) => `(prime-not-free ?y ${other})`),
    ],
    [
      'let-lambda',
      '(let ?x ?value (lambda ?y ?body))',
      '(lambda ?y (let ?x ?value ?body))',
      '(not-free ?x ?y)',
      '(not-free ?y ?value)',
    ],
    ['let-other', '(let ?x ?value (var ?y))', '(var ?y)', '(not-free ?x ?y)'],
    ['let-number', '(let ?x ?value ?n)', '?n', '(constant ?n)'],
    ['equal-numbers', '(equal ?n ?n)', 'true', '(constant ?n)'],
    ['unequal-numbers', '(equal ?m ?n)', 'false', '(distinct ?m ?n)'],

    ['let-true', '(let ?x ?value true)', 'true'],
    ['let-false', '(let ?x ?value false)', 'false'],
    ['let-same', '(let ?x ?value (var ?x))', '?value'],
    ['let-shadowed', '(let ?x ?value (lambda ?x ?body))', '(lambda ?x ?body)'],
    substitutesInto('apply', '?f', '?a'),
    substitutesInto('+', '?a', '?b'),
    substitutesInto('equal', '?a', '?b'),
    substitutesInto('if', '?test', '?then', '?else'),
    ['beta', '(apply (lambda ?x ?body) ?value)', '(let ?x ?value ?body)'],
    ['unroll', '(fix ?f ?body)', '(let ?f (fix ?f ?body) ?body)'],

    ['if-true', '(if true ?then ?else)', '?then'],
    ['if-false', '(if false ?then ?else)', '?else'],
    [
      'test-branches',
      CONDITIONAL,
      `(tested ${CONDITIONAL} ?else (agree (let ?x ?value ?then) (let ?x ?value ?else)))`,
    ],
    ['if-agree', '(tested ?whole ?else (agree ?branch ?branch))', '?else'],
    commutes('+'),
    commutes('equal'),
    ['associate-+', '(+ (+ ?a ?b) ?c)', '(+ ?a (+ ?b ?c))'],
  ],
};

const call = (name: string, ...operands: string[]): string =>
  operands.reduce((callee, operand) => `(apply ${callee} ${operand})`, `(var ${name})`);

/** Doubles the step from y to y + x + k so many times. The binder in `twice` must not capture that x. */
export function doubledStep(times: number, k: number): string {
  const twice = `(lambda f (lambda x ${call('f', call('f', '(var x)'))}))`;
  const step = `(lambda y (+ (var y) (+ (var x) ${k})))`;
  const doubled = `${'(apply (var twice) '.repeat(times)}${step}${')'.repeat(times)}`;
  return `(let twice ${twice} ${doubled})`;
}

/** The nth Fibonacci number, by its recurrence. */
export function fibonacci(n: number): string {
  const earlier = (steps: number): string => call('fib', `(+ (var n) ${-steps})`);
  const body = [1, 0].reduce(
    (rest, base) => `(if (equal (var n) ${base}) ${base} ${rest})`,
    `(+ ${earlier(1)} ${earlier(2)})`,
  );
  return `(apply (fix fib (lambda n ${body})) ${n})`;
}
