// The rule sets of the workloads, as text that all three engines read. An operator must also be in
// the language of egg/src/main.rs. Any other name is a leaf.

export type Law = readonly [name: string, left: string, right: string];

export interface Theory {
  readonly name: string;
  readonly laws: readonly Law[];
}

const commutes = (operator: string): Law => [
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

export const sums: Theory = { name: 'sums', laws: [commutes('add'), associates('add')] };

export const ring: Theory = {
  name: 'ring',
  laws: [
    ...sums.laws,
    commutes('multiply'),
    associates('multiply'),
    ...bothWays([
      'distribute',
      '(multiply ?a (add ?b ?c))',
      '(add (multiply ?a ?b) (multiply ?a ?c))',
    ]),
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
    commutes('add'),
    commutes('multiply'),
    ['add-zero', '(add ?a zero)', '?a'],
    ['multiply-one', '(multiply ?a one)', '?a'],
    ['multiply-zero', '(multiply ?a zero)', 'zero'],
    ['subtract-self', '(subtract ?a ?a)', 'zero'],
    ['subtract', '(subtract ?a ?b)', '(add ?a (negate ?b))'],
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
