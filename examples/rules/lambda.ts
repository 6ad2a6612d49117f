// The lambda calculus with explicit substitution, integers and conditionals. A binder keeps its
// variable as an attribute: `(app (lam[x] (+ var[x] 1)) 2)`. `(let[x] value body)` is the body with
// the value put in for x, and `(fix[f] body)` is the body with itself put in for f.

import {
  analyses,
  type Analysis,
  defineDomain,
  foldNumbers,
  type Match,
  type Rational,
  rewrite,
  type Rule,
  term,
  type Term,
} from 'eggwright';

type Facts = { readonly free: readonly string[]; readonly value: Rational | undefined };

/** The variables that a class may depend on, in order. */
const freeVariables: Analysis<readonly string[]> = {
  make({ component, attribute, inputs }) {
    if (component === 'var') return [String(attribute)];
    // A binder's scope is its last operand.
    const binds = ['lam', 'let', 'fix'].includes(component);
    const free = inputs.flatMap((names, position) =>
      binds && position === inputs.length - 1 ? names.filter((name) => name !== attribute) : names,
    );
    return [...new Set(free)].sort();
  },
  // If one of two equal terms does without a variable, then neither depends on it.
  merge: (one, other) => one.filter((name) => other.includes(name)),
};

interface UnderBinder {
  readonly x: string;
  readonly y: string;
  readonly value: Facts;
  readonly body: Facts;
}

/** Moves `let[x]` under `lam[y]`, which is first renamed if it would capture a variable of the value. */
function substituteUnder({ x, y, value, body }: UnderBinder, { classes }: Match<Facts>): Term {
  const under = (name: string, inner: Term): Term =>
    term('lam', [term('let', [classes.value, inner], x)], name);
  if (!value.free.includes(y)) return under(y, classes.body);
  const taken = new Set([x, ...value.free, ...body.free]);
  let fresh = y;
  while (taken.has(fresh)) fresh += "'";
  return under(fresh, term('let', [term('var', [], fresh), classes.body], y));
}

/** Where the variable is unused, `let-unused` says the same without growing the e-graph. */
function substituteInto(operator: string, operands: readonly string[]): Rule<Facts> {
  return rewrite<Facts, { x: string; body: Facts }>(
    `let-${operator}`,
    `(let[?x] ?value (?and ?body (${operator} ${operands.join(' ')})))`,
    `(${operator} ${operands.map((operand) => `(let[?x] ?value ${operand})`).join(' ')})`,
    { when: ({ x, body }) => body.free.includes(x) },
  );
}

const costsOne = (arity: number): { arity: number; cost: () => number } => ({
  arity,
  cost: () => 1,
});

export const lambda = defineDomain<Facts>({
  name: 'lambda',
  components: {
    number: costsOne(0),
    true: costsOne(0),
    false: costsOne(0),
    var: costsOne(0),
    lam: costsOne(1),
    fix: costsOne(1),
    app: costsOne(2),
    let: costsOne(2),
    '+': costsOne(2),
    '=': costsOne(2),
    if: costsOne(3),
  },
  analysis: analyses<Facts>({ free: freeVariables, value: foldNumbers() }),
  rules: [
    rewrite('beta', '(app (lam[?x] ?body) ?value)', '(let[?x] ?value ?body)'),
    rewrite('unroll', '(fix[?f] ?body)', '(let[?f] (fix[?f] ?body) ?body)'),

    rewrite('let-variable', '(let[?x] ?value var[?x])', '?value'),
    rewrite<Facts, { x: string; body: Facts }>('let-unused', '(let[?x] ?value ?body)', '?body', {
      when: ({ x, body }) => !body.free.includes(x),
    }),
    rewrite('let-lam', '(let[?x] ?value (lam[?y] ?body))', substituteUnder, {
      when: ({ x, y, body }) => x !== y && body.free.includes(x),
      produces: ['lam', 'let', 'var'],
    }),
    substituteInto('app', ['?function', '?argument']),
    substituteInto('+', ['?a', '?b']),
    substituteInto('=', ['?a', '?b']),
    substituteInto('if', ['?test', '?then', '?else']),

    rewrite('if-true', '(if true ?then ?else)', '?then'),
    rewrite('if-false', '(if false ?then ?else)', '?else'),
    // Where x = e has been tested, e may be put in for x. If that makes the two branches equal,
    // these two conditionals are congruent, and so the whole equals its second branch.
    rewrite(
      'if-equal',
      '?whole = (if (?and ?test (= var[?x] ?e)) ?then ?else)',
      '?whole = (if ?test (let[?x] ?e ?then) ?else), ?else = (if ?test (let[?x] ?e ?else) ?else)',
    ),

    rewrite<Facts>(
      'compare',
      '(= ?a ?b)',
      ({ a: { value: a }, b: { value: b } }) =>
        a && b && term(String(a.numerator * b.denominator === b.numerator * a.denominator)),
      { produces: ['true', 'false'] },
    ),
    rewrite('equal-commute', '(= ?a ?b)', '(= ?b ?a)'),
    rewrite('add-commute', '(+ ?a ?b)', '(+ ?b ?a)'),
    rewrite('add-associate', '(+ (+ ?a ?b) ?c)', '(+ ?a (+ ?b ?c))'),
  ],
});
