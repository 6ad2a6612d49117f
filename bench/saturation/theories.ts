// The rule sets of the workloads, as text that all three engines read. An operator must also be in
// egg/src/languages.rs, and a guard in domain.ts, egglog.ts and egg's analysis. Any other name is a leaf.

/**
 * Laws with guards come first in a theory. egglog tests a guard as it matches, and egg as it applies,
 * when the laws before it have already changed the e-graph.
 */
export type Law = readonly [name: string, left: string, right: string, ...guards: string[]];

export interface Theory {
  readonly name: string;
  readonly laws: readonly Law[];
  /** `numbers` folds constants, and `scopes` also finds free variables. Both finish in each iteration. */
  readonly analysis?: 'numbers' | 'scopes';
}

export const commutes = (operator: string): Law => [
  `commute-${operator}`,
  `(${operator} ?a ?b)`,
  `(${operator} ?b ?a)`,
];

const associates = (operator: string): Law => [
  `associate-${operator}`,
  `(${operator} ?a (${operator} ?b ?c))`,
  `(${operator} (${operator} ?a ?b) ?c)`,
];

const bothWays = ([name, left, right]: Law): Law[] => [
  [name, left, right],
  [`${name}-back`, right, left],
];

export const sums: Theory = { name: 'sums', laws: [commutes('+'), associates('+')] };

export const ring: Theory = {
  name: 'ring',
  laws: [
    ...sums.laws,
    commutes('*'),
    associates('*'),
    ...bothWays(['distribute', '(* ?a (+ ?b ?c))', '(+ (* ?a ?b) (* ?a ?c))']),
  ],
};

export const logic: Theory = {
  name: 'logic',
  laws: [
    ...['both', 'either'].flatMap((operator) => [commutes(operator), associates(operator)]),
    ...bothWays(['not-both', '(invert (both ?a ?b))', '(either (invert ?a) (invert ?b))']),
    ...bothWays(['not-either', '(invert (either ?a ?b))', '(both (invert ?a) (invert ?b))']),
    ['not-not', '(invert (invert ?a))', '?a'],
  ],
};

export const identities: Theory = {
  name: 'identities',
  laws: [
    commutes('+'),
    commutes('*'),
    ['add-zero', '(+ ?a zero)', '?a'],
    ['multiply-one', '(* ?a one)', '?a'],
    ['multiply-zero', '(* ?a zero)', 'zero'],
    ['subtract-self', '(- ?a ?a)', 'zero'],
    ['subtract', '(- ?a ?b)', '(+ ?a (negate ?b))'],
    ['negate-twice', '(negate (negate ?a))', '?a'],
    ['negate-zero', '(negate zero)', 'zero'],
  ],
};

export const matrices: Theory = {
  name: 'matrices',
  laws: [
    ...bothWays(associates('product')),
    ...bothWays([
      'transpose-product',
      '(transpose (product ?a ?b))',
      '(product (transpose ?b) (transpose ?a))',
    ]),
    ['transpose-twice', '(transpose (transpose ?a))', '?a'],
  ],
};

export const lists: Theory = {
  name: 'lists',
  laws: [
    ['append-nil', '(append nil ?ys)', '?ys'],
    ['append-cons', '(append (cons ?x ?xs) ?ys)', '(cons ?x (append ?xs ?ys))'],
    ['reverse-nil', '(reverse nil)', 'nil'],
    ['reverse-cons', '(reverse (cons ?x ?xs))', '(append (reverse ?xs) (cons ?x nil))'],
  ],
};

export const peano: Theory = {
  name: 'peano',
  laws: [
    ['plus-nought', '(plus nought ?b)', '?b'],
    ['plus-successor', '(plus (successor ?a) ?b)', '(successor (plus ?a ?b))'],
    ['times-nought', '(times nought ?b)', 'nought'],
    ['times-successor', '(times (successor ?a) ?b)', '(plus ?b (times ?a ?b))'],
  ],
};

/** The class of a vertex holds the arcs that leave it, so that egg finds them without a scan of all classes. */
export const triangles: Theory = {
  name: 'triangles',
  laws: [
    ['leave', '(arc ?a ?b)', '?a'],
    [
      'close',
      '?a = (arc ?a ?b), ?b = (arc ?b ?c), ?c = (arc ?c ?a)',
      '?a = (corner ?a (side ?b ?c))',
    ],
  ],
};
