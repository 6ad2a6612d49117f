// The lambda calculus with explicit substitution, integers and conditionals. A binder keeps its
// variable as an attribute: `(app (lam[x] (+ var[x] 1)) 2)`. `(let[x] value body)` is the body with
// the value put in for x, and `(fix[f] body)` is the body with itself put in for f.

import {
  analyses,
  type Analysis,
  component,
  defineComponents,
  defineDomain,
  foldNumbers,
  type Rational,
} from 'eggwright';

type Facts = { readonly free: readonly string[]; readonly value: Rational | undefined };

const node = component<Facts>();
const named = node.attribute<string>();
const one = (): number => 1;

const calculus = defineComponents({
  number: node.attribute<number | string>().operands(0).cost(one),
  true: node.operands(0).cost(one),
  false: node.operands(0).cost(one),
  var: named.operands(0).cost(one),
  lam: named.operands(1).cost(one),
  fix: named.operands(1).cost(one),
  app: node.operands(2).cost(one),
  let: named.operands(2).cost(one),
  '+': node.operands(2).cost(one),
  '=': node.operands(2).cost(one),
  if: node.operands(3).cost(one),
});
const { rewrite, terms } = calculus;

/** The variables that a class may depend on, in order. */
const freeVariables: Analysis<readonly string[]> = {
  make(it) {
    if (calculus.is(it, 'var')) return [it.attribute];
    // A binder's scope is its last operand.
    const bound = calculus.is(it, 'lam', 'let', 'fix') ? it.attribute : undefined;
    const free = it.inputs.flatMap((names, position) =>
      position === it.inputs.length - 1 ? names.filter((name) => name !== bound) : names,
    );
    return [...new Set(free)].sort();
  },
  // If one of two equal terms does without a variable, then neither depends on it.
  merge: (a, b) => a.filter((name) => b.includes(name)),
};

/** Where the variable is unused, `let-unused` says the same without growing the e-graph. */
const isUsed = ({ x, body }: { x: string; body: Facts }): boolean => body.free.includes(x);

export const lambda = defineDomain<Facts>({
  name: 'lambda',
  components: calculus.priced(),
  analysis: analyses<Facts>({ free: freeVariables, value: foldNumbers() }),
  rules: [
    rewrite('beta', '(app (lam[?x] ?body) ?value)', '(let[?x] ?value ?body)'),
    rewrite('unroll', '(fix[?f] ?body)', '(let[?f] (fix[?f] ?body) ?body)'),

    rewrite('let-variable', '(let[?x] ?value var[?x])', '?value'),
    rewrite('let-unused', '(let[?x] ?value ?body)', '?body', { when: (it) => !isUsed(it) }),
    // The binder is first renamed if it would capture a variable of the value.
    rewrite(
      'let-lam',
      '(let[?x] ?value (lam[?y] ?body))',
      ({ x, y, value, body }, { classes }) => {
        if (!value.free.includes(y)) return terms.lam(y, terms.let(x, classes.value, classes.body));
        const taken = new Set([x, ...value.free, ...body.free]);
        let fresh = y;
        while (taken.has(fresh)) fresh += "'";
        const renamed = terms.let(y, terms.var(fresh), classes.body);
        return terms.lam(fresh, terms.let(x, classes.value, renamed));
      },
      { when: (it) => it.x !== it.y && isUsed(it), produces: ['lam', 'let', 'var'] },
    ),
    rewrite(
      'let-app',
      '(let[?x] ?value (?and ?body (app ?f ?a)))',
      '(app (let[?x] ?value ?f) (let[?x] ?value ?a))',
      { when: isUsed },
    ),
    rewrite(
      'let-+',
      '(let[?x] ?value (?and ?body (+ ?a ?b)))',
      '(+ (let[?x] ?value ?a) (let[?x] ?value ?b))',
      { when: isUsed },
    ),
    rewrite(
      'let-=',
      '(let[?x] ?value (?and ?body (= ?a ?b)))',
      '(= (let[?x] ?value ?a) (let[?x] ?value ?b))',
      { when: isUsed },
    ),
    rewrite(
      'let-if',
      '(let[?x] ?value (?and ?body (if ?test ?then ?else)))',
      '(if (let[?x] ?value ?test) (let[?x] ?value ?then) (let[?x] ?value ?else))',
      { when: isUsed },
    ),

    rewrite('if-true', '(if true ?then ?else)', '?then'),
    rewrite('if-false', '(if false ?then ?else)', '?else'),
    // Where x = e has been tested, e may be put in for x. If that makes the two branches equal,
    // these two conditionals are congruent, and so the whole equals its second branch.
    rewrite(
      'if-equal',
      '?whole = (if (?and ?test (= var[?x] ?e)) ?then ?else)',
      '?whole = (if ?test (let[?x] ?e ?then) ?else), ?else = (if ?test (let[?x] ?e ?else) ?else)',
    ),

    rewrite(
      'compare',
      '(= ?a ?b)',
      ({ a: { value: a }, b: { value: b } }) =>
        a && b && terms[`${a.numerator * b.denominator === b.numerator * a.denominator}`](),
      { produces: ['true', 'false'] },
    ),
    rewrite('equal-commute', '(= ?a ?b)', '(= ?b ?a)'),
    rewrite('add-commute', '(+ ?a ?b)', '(+ ?b ?a)'),
    rewrite('add-associate', '(+ (+ ?a ?b) ?c)', '(+ ?a (+ ?b ?c))'),
  ],
});
