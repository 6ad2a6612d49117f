// A goal with variables. It is matched in one class only, and between iterations, when the
// e-graph's own search is not to be had.
import { type Domain, type EGraph, InputError, type Term } from '../../src/index.js';
import { checkLeft } from '../../src/syntax/binding.js';
import { formatHead } from '../../src/syntax/format.js';
import { NUMBER, type Pattern, placeIn, type Source } from '../../src/syntax/pattern.js';
import { term } from '../../src/term.js';

type Classes = ReadonlyMap<number, ReturnType<EGraph['classes']>[number]['nodes']>;
/** A class for each variable, or the text of an attribute. */
type Bindings = ReadonlyMap<string, number | string>;
/** The term is built only for the match that is kept. */
type Found<Built> = readonly [Bindings, (termOf: (id: number) => Term) => Built];

export const hasVariables = ({ nodes }: Pattern): boolean =>
  nodes.some((node) => !('component' in node) || (node.attribute && 'variable' in node.attribute));

export function readGoal(domain: Domain, source: Source, context: string): Pattern {
  const goal = domain.readPattern(source, context);
  if (hasVariables(goal)) checkLeft(goal, context);
  const list = goal.nodes.find((node) => 'rest' in node);
  if (!list && !goal.clauses) return goal;
  const cause = 'a goal is one pattern, with no clauses and no variable like ?rest...';
  throw new InputError(`${context}: ${cause}`, placeIn(source, list?.offset ?? 0));
}

/** A term of the root's class that has the goal's form, if there is one. */
export function instanceOf(egraph: EGraph, root: Term, goal: Pattern): Term | undefined {
  const classes: Classes = new Map(egraph.classes().map(({ id, nodes }) => [id, nodes]));

  function* match(position: number, id: number, bound: Bindings): Generator<Found<Term>> {
    const wanted = goal.nodes[position];
    if ('variable' in wanted) {
      const extended = bind(bound, wanted.variable, id);
      if (extended) yield [extended, (termOf) => termOf(id)];
    } else if ('component' in wanted) {
      for (const { component, attribute, children } of classes.get(id) ?? []) {
        if (component !== wanted.component || children.length !== wanted.children.length) continue;
        const head = formatHead(term(component, [], attribute));
        const asked = wanted.attribute;
        let extended: Bindings | undefined = bound;
        if (asked && 'variable' in asked)
          extended =
            attribute === undefined
              ? undefined
              : bind(bound, asked.variable, formatHead(term('_', [], attribute)));
        else if (
          (asked || component !== NUMBER) &&
          head !== formatHead(term(component, [], asked?.value))
        )
          continue;
        if (!extended) continue;
        for (const [all, build] of matchAll(wanted.children, children, extended))
          yield [all, (termOf) => term(component, build(termOf), attribute)];
      }
    } else if (wanted.connective === 'or') {
      for (const child of wanted.children) yield* match(child, id, bound);
    } else {
      for (const [all, build] of matchAll(
        wanted.children,
        wanted.children.map(() => id),
        bound,
      ))
        yield [all, (termOf) => build(termOf)[0]];
    }
  }

  function* matchAll(
    [first, ...rest]: readonly number[],
    ids: readonly number[],
    bound: Bindings,
  ): Generator<Found<Term[]>> {
    if (ids.length === 0) return yield [bound, () => []];
    for (const [some, one] of match(first, ids[0], bound))
      for (const [all, others] of matchAll(rest, ids.slice(1), some))
        yield [all, (termOf) => [one(termOf), ...others(termOf)]];
  }

  const [found] = match(goal.roots[0], egraph.lookup(root) ?? -1, new Map());
  const terms = found && shallowest(classes);
  return found?.[1]((id) => terms.get(id) ?? egraph.leaf(id));
}

function bind(bound: Bindings, name: string, value: number | string): Bindings | undefined {
  return (bound.get(name) ?? value) === value ? new Map(bound).set(name, value) : undefined;
}

/** A term of least depth for each class. */
function shallowest(classes: Classes): Map<number, Term> {
  const users = new Map([...classes.keys()].map((id) => [id, new Set<number>()]));
  for (const [id, nodes] of classes)
    for (const { children } of nodes) for (const child of children) users.get(child)?.add(id);
  const terms = new Map<number, Term>();
  for (let open = [...classes.keys()]; open.length > 0;) {
    const ready = open.flatMap((id) => {
      const node = classes.get(id)?.find(({ children }) => children.every((it) => terms.has(it)));
      return node ? [{ id, ...node }] : [];
    });
    for (const { id, component, children, attribute } of ready)
      terms.set(
        id,
        term(
          component,
          children.flatMap((child) => terms.get(child) ?? []),
          attribute,
        ),
      );
    open = [...new Set(ready.flatMap(({ id }) => [...(users.get(id) ?? [])]))].filter(
      (id) => !terms.has(id),
    );
  }
  return terms;
}
