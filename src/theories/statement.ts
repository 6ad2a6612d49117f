// What a rule says of values: under these premises, these terms are equal.

import type { Assumption } from '../knowledge/assumptions.js';
import type { Guard } from '../knowledge/guards.js';
import { rewrite, type Rule } from '../rule.js';
import { hasLists, specialize, variantsOf } from '../saturate/variants.js';
import { NUMBER, type Pattern } from '../syntax/pattern.js';
import { foldTerm, term, type Term } from '../term.js';
import { type Instance, instantiate } from '../tools/instantiate.js';
import type { Numerals } from './numerals.js';
import { constantOf, type Theory } from './theory.js';

export type Pair = readonly [Term, Term];

/** A leaf that is no constant stands for any value. A rule's variable keeps its `?`. */
export interface Statement {
  readonly equal: readonly Pair[];
  readonly different: readonly Pair[];
  readonly goal: Pair;
  readonly numerals?: Numerals;
}

/** A guard has no name, but each use of one has the same test. */
const is = ({ show }: Guard, text: string): boolean =>
  rewrite('guard', '(f ?a ?b)', '?a', { when: text }).guards?.[0].show === show;

/** A numeral's class has a variable of its own, with a `#`, but the same value. */
const leafOf = (variable: string): Term => term(`?${variable.replace(/#$/, '')}`);

const numeralVariable = (node: Pattern['nodes'][number]): string | undefined =>
  'component' in node && node.component === NUMBER && node.attribute && 'variable' in node.attribute
    ? node.attribute.variable
    : undefined;

/** `number[?a]` becomes `?a`. */
const withValues = (pattern: Pattern): Pattern => ({
  ...pattern,
  nodes: pattern.nodes.map((node) => {
    const variable = numeralVariable(node);
    return variable === undefined ? node : { variable, offset: node.offset };
  }),
});

/** The terms that a guard shows to differ. Any value can be that of a numeral or of a symbol. */
function differences(guard: Guard, zero: Term): Pair[] | undefined {
  const [a, b] = guard.variables.map(leafOf);
  if (is(guard, '(nonzero ?a)')) return [[a, zero]];
  if (is(guard, '(distinct ?a ?b)')) return [[a, b]];
  const onForm = ['(constant ?a)', '(symbol ?a)', '(different-symbols ?a ?b)'];
  return onForm.some((text) => is(guard, text)) ? [] : undefined;
}

const pairsOf = (terms: readonly Term[]): Pair[] =>
  terms.flatMap((one, at) => terms.slice(at + 1).map((other): Pair => [one, other]));

const equalitiesOf = ({ equalities }: Instance): Pair[] =>
  equalities.flatMap(({ terms }) => pairsOf(terms));

/** The rule is sound if all its statements hold. A text says why it has none. */
export function statementsOf(
  rule: Rule,
  assumptions: readonly Assumption[],
  theory: Theory,
): Statement[] | string {
  const { when, arithmetic, guards = [] } = rule;
  const written = arithmetic?.right ?? rule.right;
  const [zero] = theory.constants;
  const guarded = guards.map((guard) => differences(guard, zero));
  if (typeof written === 'function') return 'its right-hand side is computed';
  if ((when && !arithmetic) || guarded.includes(undefined))
    return 'its condition is not one of the plain guards';
  if (arithmetic && !theory.operators.has('+')) return `${theory.name} has no arithmetic`;
  const [left, right] = [rule.left, written].map(withValues);
  const matched = [...new Set(rule.left.nodes.flatMap((node) => numeralVariable(node) ?? []))];
  const numerals = arithmetic && { ...arithmetic, matched };
  if (hasLists(left)) return 'it takes any number of operands';
  if (
    [left, right].some(({ nodes }) =>
      nodes.some((it) => 'attribute' in it && it.attribute && 'variable' in it.attribute),
    )
  )
    return 'it has a variable for an attribute';

  const leaves = { term: leafOf, attribute: () => undefined };
  const wanted = instantiate(right, leaves);
  const statements: Statement[] = [];
  for (const variant of variantsOf(left, () => [], 'a rule')) {
    const given = instantiate(specialize(left, variant), leaves);
    const goals: Pair[] = equalitiesOf(wanted);
    if (!right.clauses) goals.push([given.roots[0], wanted.roots[0]]);
    const different = guarded.flatMap((pairs) => pairs ?? []);
    const equal = equalitiesOf(given);
    statements.push(...goals.map((goal) => ({ equal, different, goal, numerals })));
  }
  const all = statements.map((statement) =>
    unknownsOf(statement, theory).every((name) => name.startsWith('?'))
      ? statement
      : assuming(statement, assumptions, zero),
  );
  const foreign = all.flatMap(nodesOf).find((node) => !belongs(node, theory));
  if (!foreign) return all;
  const { component, attribute, children } = foreign;
  if (component === NUMBER) return `${theory.name} has no value ${String(attribute)}`;
  const form = attribute === undefined ? ` of arity ${children.length}` : ' with an attribute';
  return `${theory.name} has no "${component}"${theory.operators.has(component) ? form : ''}`;
}

function assuming(statement: Statement, assumptions: readonly Assumption[], zero: Term): Statement {
  const [equal, different] = [[...statement.equal], [...statement.different]];
  for (const { claim, terms } of assumptions)
    (claim === 'equal' ? equal : different).push(
      ...pairsOf(claim === 'nonzero' ? [...terms, zero] : terms),
    );
  return { ...statement, equal, different };
}

function belongs(node: Term, theory: Theory): boolean {
  const { component, attribute, children } = node;
  if (component === NUMBER) return constantOf(theory, node) !== undefined;
  if (attribute !== undefined) return false;
  return children.length === 0 || theory.operators.get(component)?.arity === children.length;
}

/** Children come before their parents. */
export function nodesOf({ equal, different, goal }: Statement): Term[] {
  const seen = new Map<Term, undefined>();
  for (const root of [goal, ...equal, ...different].flat()) foldTerm(root, () => undefined, seen);
  return [...seen.keys()];
}

/** Those that may have any value: not the numerals that arithmetic reads or defines. */
export function unknownsOf(statement: Statement, theory: Theory): string[] {
  const { matched = [], definitions } = statement.numerals ?? {};
  const numerals = [...matched, ...(definitions?.keys() ?? [])].map((name) => `?${name}`);
  const isUnknown = (node: Term): boolean =>
    node.children.length === 0 &&
    constantOf(theory, node) === undefined &&
    !numerals.includes(node.component);
  return [
    ...new Set(
      nodesOf(statement)
        .filter(isUnknown)
        .map(({ component }) => component),
    ),
  ];
}
