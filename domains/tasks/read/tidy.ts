// Makes a body that was read into what a person would write: it drops what nothing uses, and puts
// temporaries back into the expressions that use them, wherever that keeps their value.
import { compare } from '../../../emit/loops/build.js';
import type { Assignment, Comparison, Expression, Variable } from '../../../emit/loops/program.js';
import {
  allExpressions,
  allStatements,
  assignedBy,
  blocksOf,
  declaredArrays,
  expressionsOf,
  isLiteral,
  mapBlocks,
  mapExpressions,
  mapOperands,
  type Named,
  namedIn,
  rewritten,
  storedBy,
  typeOf,
} from '../../../emit/tasks/inspect.js';
import type { Branch, TaskStatement } from '../../../emit/tasks/program.js';
import { negation } from './knowledge.js';

type Block = readonly TaskStatement[];

/** Passes over deeper expressions would need too deep a stack. */
const MOST_INLINED = 200;

export function tidy(body: Block, temporaries: ReadonlySet<Variable>): Block {
  const copied = withoutUnused(withCopiesReplaced(withoutUnused(body), temporaries, new Map()));
  const uses = new Map<Expression, number>();
  for (const part of allStatements(copied).flatMap(expressionsOf).flatMap(allExpressions))
    uses.set(part, (uses.get(part) ?? 0) + 1);
  const once = new Set([...temporaries].filter((it) => uses.get(it) === 1));
  return polished(withInlined(copied, once));
}

type Values = (variable: Variable) => Expression | undefined;

/** Writes `(a < b ? 1 : 0) != 0` as `a < b`, and likewise for `&&` and `!`. */
function flattened(comparison: Comparison): readonly Comparison[] {
  const { left, operator, right } = comparison;
  if (left.kind !== 'select' || !isLiteral(right, 0) || !'!= =='.split(' ').includes(operator))
    return [comparison];
  const passes = (side: Expression): boolean | undefined =>
    side.kind === 'literal' ? (side.value !== 0) === (operator === '!=') : undefined;
  const rest = (side: Expression): readonly Comparison[] =>
    passes(side) ? [] : flattened(compare(side, operator, right));
  if (passes(left.no) === false) return [...left.when, ...rest(left.yes)];
  const opposite = left.when.length === 1 && negation(left.when[0]);
  if (opposite && passes(left.yes) === false) return [...flattened(opposite), ...rest(left.no)];
  return [comparison];
}

/** A `select`, an `if` or a guard, with its comparisons flattened. */
const plain = <Holder extends Expression | TaskStatement>(it: Holder): Holder =>
  'when' in it ? { ...it, when: it.when.flatMap(flattened) } : it;

/** Replaces variables, and simplifies the conditions that this forms. */
export const substitute = (expression: Expression, valueOf: Values): Expression =>
  expression.kind === 'variable'
    ? (valueOf(expression) ?? expression)
    : plain(mapOperands(expression, (operand) => substitute(operand, valueOf)));

/** Changes the expressions of a statement, but not those of its blocks. */
const changed = (statement: TaskStatement, change: (it: Expression) => Expression): TaskStatement =>
  plain(mapExpressions(statement, change));

function withoutUnused(body: Block): Block {
  const locals = new Set(declaredArrays(body));
  /** What a statement is only needed for. */
  const purposeOf = (it: TaskStatement): Named | undefined => {
    if (it.kind === 'let') return it.variable;
    if (it.kind === 'scratch') return it.array;
    if (it.kind !== 'assign') return undefined;
    if (it.target.kind === 'variable') return it.target;
    return locals.has(it.target.array) ? it.target.array : undefined;
  };
  const sources = new Map<Named, Named[]>();
  const needed = new Set<Named>();
  for (const it of allStatements(body)) {
    const [purpose, used] = [purposeOf(it), namedIn(expressionsOf(it))];
    if (!purpose) for (const named of used) needed.add(named);
    else if (sources.has(purpose)) sources.get(purpose)?.push(...used);
    else sources.set(purpose, [...used]);
  }
  for (const named of needed) for (const source of sources.get(named) ?? []) needed.add(source);
  let emptied = false;
  const kept = rewritten(body, (it) => {
    const purpose = purposeOf(it);
    const isEmpty =
      (it.kind === 'if' || it.kind === 'for' || it.kind === 'labelled') &&
      blocksOf(it).every(({ length }) => length === 0);
    emptied ||= isEmpty;
    return isEmpty || (purpose && !needed.has(purpose)) ? [] : [it];
  });
  return emptied ? withoutUnused(kept) : kept;
}

/** Uses a variable in place of its snapshot, for as long as it has not been assigned to. */
function withCopiesReplaced(
  body: Block,
  temporaries: ReadonlySet<Variable>,
  outer: ReadonlyMap<Variable, Variable>,
): Block {
  const copies = new Map(outer);
  return body.map((statement) => {
    const drop = (): void => {
      if (copies.size === 0) return;
      const assigned = assignedBy([statement]);
      for (const [copy, source] of copies) if (assigned.has(source)) copies.delete(copy);
    };
    if (statement.kind === 'for' || statement.kind === 'forever') drop();
    const own = changed(statement, (it) => substitute(it, (name) => copies.get(name)));
    const result = mapBlocks(own, (inner) => withCopiesReplaced(inner, temporaries, copies));
    drop();
    if (own.kind === 'let' && own.value.kind === 'variable' && temporaries.has(own.variable))
      copies.set(own.variable, own.value);
    return result;
  });
}

function withInlined(body: Block, once: ReadonlySet<Variable>): Block {
  const result: (TaskStatement | undefined)[] = [];
  const pending = new Map<Variable, { place: number; value: Expression; named: Named[] }>();
  for (const statement of body) {
    const drop = (): void => {
      if (pending.size === 0) return;
      const [assigned, stores] = [assignedBy([statement]), storedBy([statement]).length > 0];
      for (const [temporary, { named }] of pending)
        if (named.some((it) => (it.kind === 'array' ? stores : assigned.has(it))))
          pending.delete(temporary);
    };
    if (statement.kind === 'for') drop();
    const own = changed(statement, (it) =>
      substitute(it, (name) => {
        const found = pending.get(name);
        if (found) result[found.place] = undefined;
        pending.delete(name);
        return found?.value;
      }),
    );
    drop();
    const isOnce = own.kind === 'let' && once.has(own.variable);
    if (isOnce && allExpressions(own.value).length < MOST_INLINED) {
      const { variable, value } = own;
      pending.set(variable, { place: result.length, value, named: [...namedIn([value])] });
    }
    result.push(mapBlocks(own, (inner) => withInlined(inner, once)));
  }
  return result.filter((statement) => statement !== undefined);
}

function isSame(a: Expression, b: Expression): boolean {
  if (a.kind === 'literal' && b.kind === 'literal') return a.type === b.type && a.value === b.value;
  if (a.kind === 'element' && b.kind === 'element')
    return a.array === b.array && isSame(a.index, b.index);
  if (a.kind !== 'binary' || b.kind !== 'binary') return a === b;
  return a.operator === b.operator && isSame(a.left, b.left) && isSame(a.right, b.right);
}

const isSameCondition = (a: readonly Comparison[], b: readonly Comparison[]): boolean =>
  a.length === b.length &&
  a.every(
    ({ left, operator, right }, at) =>
      operator === b[at].operator && isSame(left, b[at].left) && isSame(right, b[at].right),
  );

/** Whether C++ would compute an index on 32 bits, as it is made of literals. */
function isNarrow(it: Expression): boolean {
  if (it.kind === 'select') return isNarrow(it.yes) && isNarrow(it.no);
  if (it.kind !== 'binary') return it.kind === 'literal' && Math.abs(it.value) < 2 ** 31;
  if (it.operator === '>>') return isNarrow(it.left);
  return !['min', 'max', '<<'].includes(it.operator) && isNarrow(it.left) && isNarrow(it.right);
}

function widened(given: Expression): Expression {
  const it = mapOperands(given, widened);
  const mayOverflow = it.kind === 'binary' && '+-*'.includes(it.operator);
  if (!mayOverflow || typeOf(it) !== 'index' || !isNarrow(it)) return it;
  return { ...it, left: { kind: 'convert', type: 'index', value: it.left } };
}

/** Prefers a plain condition, and an `if` whose first block is not empty. */
function turned(it: Branch): Branch {
  if (it.when.length > 1) return it;
  const [{ left, operator, right }] = it.when;
  const swapped = { ...it, body: it.otherwise, otherwise: it.body };
  const isNegation = left.kind === 'select' && isLiteral(left.yes, 0) && isLiteral(left.no, 1);
  if (isNegation && operator === '!=' && isLiteral(right, 0))
    return { ...swapped, when: left.when };
  const opposite = it.body.length === 0 && negation(it.when[0]);
  return opposite ? { ...swapped, when: [opposite] } : it;
}

/** Writes `a = a + b` as `a += b`. */
function adding(it: Assignment): Assignment {
  const { target, value } = it;
  const adds = value.kind === 'binary' && value.operator === '+' && isSame(target, value.left);
  return adds ? { ...it, operator: '+=', value: value.right } : it;
}

const isGuard = (it?: TaskStatement): it is Branch =>
  it?.kind === 'if' && it.otherwise.length === 0 && it.body.every(({ kind }) => kind === 'require');

function polished(body: Block): Block {
  const result: TaskStatement[] = [];
  for (const statement of body) {
    const it = mapBlocks(changed(statement, widened), polished);
    const last = result.at(-1);
    if (isGuard(last) && isGuard(it) && isSameCondition(last.when, it.when))
      result[result.length - 1] = { ...last, body: [...last.body, ...it.body] };
    else result.push(it.kind === 'if' ? turned(it) : it.kind === 'assign' ? adding(it) : it);
  }
  return result;
}
