// Rules that compute: `... where ?c = (+ ?a ?b) if (< ?c 256)`. A class that arithmetic reads must hold
// a numeral, so `?a` becomes `number[?a]`. Matching and proofs then need nothing of their own.

import { type Rational, spellRational } from '../analysis/rational.js';
import type { Domain } from '../domain.js';
import { InputError } from '../errors.js';
import { CONJUNCTIONS, readGuards } from '../knowledge/guards.js';
import type { Match, Rule } from '../rule.js';
import type { Arithmetic, Expression } from '../syntax/arithmetic.js';
import { checkLeft, checkRight } from '../syntax/binding.js';
import type { Line, Piece } from '../syntax/line.js';
import { readNumeral } from '../syntax/numerals.js';
import {
  componentsOf,
  NUMBER,
  type Pattern,
  type PatternNode,
  placeIn,
} from '../syntax/pattern.js';
import { type Attribute, term, type Term } from '../term.js';
import {
  evaluate,
  holds,
  isComparison,
  numberIn,
  readComparison,
  readExpression,
  type Values,
} from './expression.js';

interface Clauses {
  readonly line: Line;
  /** From the word `where` on. */
  readonly where: readonly Piece[];
  /** From the word `if` on. */
  readonly guards: readonly Piece[];
}

type Bindings = Readonly<Record<string, Attribute | undefined>>;
type Computing = Pick<Rule, 'left' | 'right' | 'produces' | 'guards' | 'when' | 'arithmetic'>;

/** No text can spell this variable, which keeps the class of a numeral for the built-in guards. */
const classOf = (variable: string): string => `${variable}#`;

export function withArithmetic(
  domain: Domain,
  { line, where, guards: written }: Clauses,
  sides: readonly [left: Pattern, right: Pattern],
  context: string,
): Computing {
  const bound = checkLeft(sides[0], context);
  const numerals = new Set<string>();
  const definitions = new Map<string, Expression>();
  const use = (variable: string, offset: number): void => {
    const kind = bound.get(variable);
    if (kind === 'a class') numerals.add(variable);
    else if (kind !== 'an attribute' && !definitions.has(variable))
      throw line.error(
        `?${variable} is not a number that the left-hand side binds, or that is defined before`,
        offset,
      );
  };
  for (let at = 0; at < where.length; at += 4) {
    const [joint, name, sign, value] = where.slice(at, at + 4);
    if (
      (at > 0 && !['and', ','].includes(joint.text)) ||
      !value ||
      sign.text !== '=' ||
      !/^\?[^[]+$/.test(name.text)
    )
      throw line.error(
        'expected "where ?name = VALUE", with "and" before each further one',
        joint.start,
      );
    const variable = name.text.slice(1);
    if (bound.has(variable) || definitions.has(variable))
      throw line.error(
        `${name.text} is already bound. To compare, write if (= ${name.text} ...)`,
        name.start,
      );
    definitions.set(variable, readExpression(line, value, use));
  }
  const comparisons = written
    .filter((piece) => isComparison(line, piece))
    .map((piece) => readComparison(line, piece, use));
  const others = written.filter((piece) => !isComparison(line, piece));
  // The joints of the comparisons go with them, but one that ends the line is still a mistake.
  if (others.at(-1) !== written.at(-1))
    while (CONJUNCTIONS.includes(others.at(-1)?.text ?? '')) others.pop();
  const guards = others.length > 0 ? readGuards(line, others, bound) : [];

  const guarded = new Set(guards.flatMap(({ variables }) => variables));
  const left = asNumerals(sides[0], numerals, guarded);
  const right = asNumerals(sides[1], new Set([...numerals, ...definitions.keys()]));
  const kinds = new Map(checkLeft(left, context));
  for (const name of definitions.keys()) kinds.set(name, 'an attribute');
  checkRight(right, kinds, context);

  const valuesOf = (bindings: Bindings): Values => {
    const defined = new Map<string, Rational | undefined>();
    const values: Values = (name) =>
      defined.has(name) ? defined.get(name) : numberIn(bindings[name]);
    for (const [name, expression] of definitions) defined.set(name, evaluate(expression, values));
    return values;
  };
  const computed = definitions.size > 0 ? builder(domain, right, definitions, context) : undefined;
  return {
    left,
    right: computed ? (bindings, match) => computed(bindings, match, valuesOf(bindings)) : right,
    produces: componentsOf(right),
    when(bindings) {
      const values = valuesOf(bindings);
      return [...definitions.keys()].every(values) && comparisons.every((it) => holds(it, values));
    },
    ...(guards.length > 0 && {
      guards: guards.map((guard) => ({
        ...guard,
        variables: guard.variables.map((name) => (numerals.has(name) ? classOf(name) : name)),
      })),
    }),
    arithmetic: { definitions, comparisons, right },
  };
}

function asNumerals(
  pattern: Pattern,
  names: ReadonlySet<string>,
  guarded?: ReadonlySet<string>,
): Pattern {
  const nodes: PatternNode[] = [];
  const moved: number[] = [];
  for (const node of pattern.nodes) {
    const { offset } = node;
    if ('children' in node) nodes.push({ ...node, children: node.children.map((at) => moved[at]) });
    else if (node.rest || !names.has(node.variable)) nodes.push(node);
    else {
      const next = nodes.push({ component: NUMBER, attribute: node, children: [], offset });
      if (guarded?.has(node.variable))
        nodes.push(
          { variable: classOf(node.variable), offset },
          { connective: 'and', children: [next - 1, next], offset },
        );
    }
    moved.push(nodes.length - 1);
  }
  return { ...pattern, nodes, roots: pattern.roots.map((at) => moved[at]) };
}

function builder(
  domain: Domain,
  right: Pattern,
  definitions: Arithmetic['definitions'],
  context: string,
): (bindings: Bindings, match: Match, values: Values) => Term {
  const nodes = domain.resolve(right, context).nodes.map((node) => {
    const isOpen = 'component' in node && node.component === NUMBER && !node.attribute;
    if (!('connective' in node) && !isOpen) return node;
    const cause =
      'with "where", the right-hand side is one term, with no clauses, ?and or bare number';
    throw new InputError(`${context}: ${cause}`, placeIn(right.source, node.offset));
  });
  return (bindings, match, values) => {
    const attributeOf = (component: string, name: string): Attribute | undefined => {
      const value = definitions.has(name) && values(name);
      if (!value) return bindings[name];
      const text = String(spellRational(value));
      return component === NUMBER ? domain.language.numeral?.(text) : readNumeral(text);
    };
    const built: (readonly Term[])[] = [];
    for (const node of nodes) {
      if ('variable' in node) {
        built.push(node.rest ? match.lists[node.variable] : [match.classes[node.variable]]);
        continue;
      }
      const { component, attribute, children } = node;
      const value =
        attribute && 'variable' in attribute
          ? attributeOf(component, attribute.variable)
          : attribute?.value;
      built.push([
        term(
          component,
          children.flatMap((at) => built[at]),
          value,
        ),
      ]);
    }
    return built[right.roots[0]][0];
  };
}
