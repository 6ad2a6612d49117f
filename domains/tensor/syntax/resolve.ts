// Checks all that does not depend on extents: who assigns and uses each name, and with how many indices.
import type { Place } from '../../../src/errors.js';
import {
  type Checked,
  lineOf,
  type Problem,
  PROBLEMS_SHOWN,
  refuse,
  suggest,
  unless,
} from '../../../src/statements/problems.js';
import { memo } from '../memo.js';
import { LIMITS, TOO_MANY } from './limits.js';
import { declaredIn } from './symmetries.js';
import {
  type Access,
  type Assignment,
  type Name,
  type Range,
  readsOf,
  type Statement,
  type TensorSpecification,
} from './tree.js';

/** `start` is that of the text, if there is one. */
export function resolve(
  statements: readonly Statement[],
  start?: Place,
): Checked<TensorSpecification> {
  const assignments = statements.filter((statement) => statement.kind === 'assignment');
  const ranges = statements.filter((statement) => statement.kind === 'range');
  const lines = statements.filter((statement) => statement.kind === 'symmetry');
  const symmetric = lines.map(({ first }) => first);
  const marked = (kind: 'output' | 'constant'): Name[] =>
    statements.flatMap((statement) => (statement.kind === kind ? statement.names : []));
  if (assignments.length === 0) {
    return refuse(
      'the specification has no equations. Write one such as C[i,j] = A[i,k] * B[k,j].',
      start,
    );
  }
  if (assignments.length > LIMITS.assignments) return refuse(TOO_MANY.assignments);

  const assigned = new Set(assignments.map(nameOf));
  const used = new Set(assignments.flatMap(namesUsedBy));
  const inputs = new Set([...used].filter((name) => !assigned.has(name)));
  const problems = [
    ...repeatProblems(ranges, assignments),
    ...orderProblems(assignments, symmetric),
    ...strangers(marked('output'), assigned, (name) =>
      used.has(name)
        ? `output ${name} is an input. To get a copy, assign it to a new name.`
        : `output ${name} is never assigned. ${suggest(name, assigned, 'assigned names')}`,
    ),
    ...strangers(marked('constant'), inputs, (name) =>
      assigned.has(name)
        ? `${name} is assigned, and only an input can be marked constant`
        : `constant ${name} is never used. ${suggest(name, inputs, 'inputs')}`,
    ),
    ...strangers(
      symmetric.map(({ tensor }) => tensor),
      inputs,
      (name) =>
        assigned.has(name)
          ? `${name} is assigned, so its symmetries are derived. Only an input can be declared to have one.`
          : `${name} has a symmetry, but is never used. ${suggest(name, inputs, 'inputs')}`,
    ),
  ];
  const symmetries = declaredIn(problems.length > 0 ? [] : lines, problems);
  const sorted = problems.length > 0 ? [] : sortByUse(assignments, problems);
  return unless(problems, () => {
    const named = new Set(marked('output').map(({ text }) => text));
    const outputs = named.size > 0 ? [...named] : [...assigned].filter((name) => !used.has(name));
    const needed = new Set(outputs);
    for (const assignment of sorted.toReversed())
      if (needed.has(nameOf(assignment))) namesUsedBy(assignment).forEach((it) => needed.add(it));
    return {
      inputs: [...inputs].filter((name) => needed.has(name)),
      outputs,
      assignments: sorted,
      needed,
      ranges,
      symmetries,
      expands: statements.some(({ kind }) => kind === 'expand'),
      filterLines: statements.flatMap((it) => (it.kind === 'filter' ? it.tokens : [])),
      constants: new Set(marked('constant').map(({ text }) => text)),
    };
  });
}

const nameOf = ({ left }: Assignment): string => left.tensor.text;

const namesUsedBy = (assignment: Assignment): string[] =>
  readsOf(assignment).map(({ tensor }) => tensor.text);

/** Makes a message from a name, and from a reference to the line where it first stands. */
type Explain = (name: string, line: string) => string;

/** A problem for each name that has occurred before. */
function repeats(names: readonly Name[], explain: Explain): Problem[] {
  const seen = new Map<string, Name>();
  return names.flatMap((name) => {
    const first = seen.get(name.text);
    if (first) return [{ message: explain(name.text, lineOf(first)), place: name.place }];
    seen.set(name.text, name);
    return [];
  });
}

/** A problem for each name that is not known, as far as problems are shown. */
const strangers = (
  names: Name[],
  known: Set<string>,
  explain: (name: string) => string,
): Problem[] =>
  names
    .filter(({ text }) => !known.has(text))
    .slice(0, PROBLEMS_SHOWN + 1)
    .map(({ text, place }) => ({ message: explain(text), place }));

const repeatProblems = (
  ranges: readonly Range[],
  assignments: readonly Assignment[],
): Problem[] => [
  ...repeats(
    ranges.map(({ name }) => name),
    (name, line) => `range ${name} is already declared${line}. List all its indices in one place.`,
  ),
  ...repeats(
    ranges.flatMap(({ indices }) => indices),
    (name, line) => `index ${name} is already in a range${line}. List it only once.`,
  ),
  ...repeats(
    assignments.map(({ left }) => left.tensor),
    (name, line) =>
      `${name} is already assigned${line}. A name is assigned once, so give this value a new one.`,
  ),
  ...assignments.flatMap(({ left }) =>
    repeats(
      left.indices,
      (name) =>
        `index ${name} occurs twice on the left side of ${left.tensor.text}. Give each mode its own index.`,
    ),
  ),
];

function orderProblems(assignments: readonly Assignment[], others: readonly Access[]): Problem[] {
  const accesses = [
    ...assignments.map(({ left }) => left),
    ...assignments.flatMap(readsOf),
    ...others,
  ];
  const firstAccesses = new Map<string, Access>();
  return accesses.flatMap((access) => {
    const { text, place } = access.tensor;
    const first = memo(firstAccesses, text, () => access);
    if (first === access && access.indices.length > LIMITS.order) {
      const message = `${text} has ${countIndices(access)}, and the limit is ${LIMITS.order}. Merge some of its modes.`;
      return [{ message, place }];
    }
    if (first.indices.length === access.indices.length) return [];
    const message = `${text} has ${countIndices(access)} here, but ${countIndices(first)} elsewhere${lineOf(first.tensor)}`;
    return [{ message, place }];
  });
}

function countIndices({ indices: { length } }: Access): string {
  return length === 1 ? '1 index' : `${length === 0 ? 'no' : length} indices`;
}

/** Keeps the written order, except that an assignment moves ahead of its first use. A cycle is a problem. */
function sortByUse(assignments: readonly Assignment[], problems: Problem[]): Assignment[] {
  const byName = new Map(assignments.map((assignment) => [nameOf(assignment), assignment]));
  const sorted = new Set<Assignment>();
  const path = new Set<Assignment>();

  function visit(assignment: Assignment): void {
    path.add(assignment);
    for (const { tensor } of readsOf(assignment)) {
      const source = byName.get(tensor.text);
      if (!source || sorted.has(source) || problems.length > 0) continue;
      if (path.has(source)) problems.push(cycleProblem([...path].map(nameOf), tensor));
      else visit(source);
    }
    path.delete(assignment);
    sorted.add(assignment);
  }

  for (const assignment of assignments) if (!sorted.has(assignment)) visit(assignment);
  return [...sorted];
}

function cycleProblem(path: readonly string[], { text, place }: Name): Problem {
  const others = path.slice(path.indexOf(text) + 1);
  const through = others.length > 0 ? ` through ${others.slice(0, 20).join(', ')}` : '';
  return {
    message: `${text} depends on itself${through}. Give the new value a name of its own, such as ${text}_next.`,
    place,
  };
}
