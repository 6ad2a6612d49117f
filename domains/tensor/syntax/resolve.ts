// Checks all that does not depend on extents: who assigns and uses each name, and with how many indices.
import * as Either from 'fp-ts/lib/Either.js';
import { pipe } from 'fp-ts/lib/function.js';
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
import { LIMITS, TOO_MANY } from './limits.js';
import {
  type Access,
  readsOf,
  type Assignment,
  type Name,
  type Range,
  type TensorSpecification,
  type Statement,
} from './tree.js';

/** `start` is that of the text, if there is one. */
export function resolve(
  statements: readonly Statement[],
  start?: Place,
): Checked<TensorSpecification> {
  const assignments = statements.filter((statement) => statement.kind === 'assignment');
  const ranges = statements.filter((statement) => statement.kind === 'range');
  const marked = (kind: 'output' | 'constant'): Name[] =>
    statements.flatMap((statement) => (statement.kind === kind ? statement.names : []));
  if (assignments.length === 0) {
    return refuse(
      'the specification has no equations. Write one such as C[i,j] = A[i,k] * B[k,j].',
      start,
    );
  }
  if (assignments.length > LIMITS.assignments) {
    return refuse(TOO_MANY.assignments);
  }

  const assigned = new Set(assignments.map(nameOf));
  const used = new Set(assignments.flatMap(namesUsedBy));
  const problems = [
    ...rangeProblems(ranges),
    ...leftSideProblems(assignments),
    ...orderProblems(assignments),
    ...outputProblems(marked('output'), assigned, used),
    ...constantProblems(marked('constant'), assigned, used),
  ];
  return pipe(
    unless(problems, () => assignments),
    Either.flatMap(sortByUse),
    Either.map((sorted) => {
      const named = new Set(marked('output').map(({ text }) => text));
      const outputs = named.size > 0 ? [...named] : [...assigned].filter((name) => !used.has(name));
      const needed = dependencies(sorted, outputs);
      return {
        inputs: [...used].filter((name) => needed.has(name) && !assigned.has(name)),
        outputs,
        assignments: sorted,
        needed,
        ranges,
        expands: statements.some(({ kind }) => kind === 'expand'),
        constants: new Set(marked('constant').map(({ text }) => text)),
      };
    }),
  );
}

function nameOf({ left }: Assignment): string {
  return left.tensor.text;
}

function namesUsedBy(assignment: Assignment): string[] {
  return readsOf(assignment).map(({ tensor }) => tensor.text);
}

/** A problem for each name that has occurred before. */
function repeats(
  names: readonly Name[],
  explain: (name: string, first: Name) => string,
): Problem[] {
  const seen = new Map<string, Name>();
  return names.flatMap((name) => {
    const first = seen.get(name.text);
    if (first) return [{ message: explain(name.text, first), place: name.place }];
    seen.set(name.text, name);
    return [];
  });
}

function rangeProblems(ranges: readonly Range[]): Problem[] {
  return [
    ...repeats(
      ranges.map(({ name }) => name),
      (name, first) =>
        `range ${name} is already declared${lineOf(first)}. List all its indices in one place.`,
    ),
    ...repeats(
      ranges.flatMap(({ indices }) => indices),
      (name, first) => `index ${name} is already in a range${lineOf(first)}. List it only once.`,
    ),
  ];
}

function leftSideProblems(assignments: readonly Assignment[]): Problem[] {
  return [
    ...repeats(
      assignments.map(({ left }) => left.tensor),
      (name, first) =>
        `${name} is already assigned${lineOf(first)}. A name is assigned once, so give this value a new one.`,
    ),
    ...assignments.flatMap(({ left }) =>
      repeats(
        left.indices,
        (name) =>
          `index ${name} occurs twice on the left side of ${left.tensor.text}. Give each mode its own index.`,
      ),
    ),
  ];
}

function orderProblems(assignments: readonly Assignment[]): Problem[] {
  const accesses = [...assignments.map(({ left }) => left), ...assignments.flatMap(readsOf)];
  const firstAccesses = new Map<string, Access>();
  return accesses.flatMap((access) => {
    const { text, place } = access.tensor;
    const first = firstAccesses.get(text) ?? access;
    firstAccesses.set(text, first);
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

function outputProblems(
  outputs: readonly Name[],
  assigned: ReadonlySet<string>,
  used: ReadonlySet<string>,
): Problem[] {
  return outputs
    .filter(({ text }) => !assigned.has(text))
    .slice(0, PROBLEMS_SHOWN + 1)
    .map(({ text, place }) => ({
      message: used.has(text)
        ? `output ${text} is an input. To get a copy, assign it to a new name.`
        : `output ${text} is never assigned. ${suggest(text, assigned, 'assigned names')}`,
      place,
    }));
}

function constantProblems(
  constants: readonly Name[],
  assigned: ReadonlySet<string>,
  used: ReadonlySet<string>,
): Problem[] {
  const inputs = new Set([...used].filter((name) => !assigned.has(name)));
  return constants
    .filter(({ text }) => !inputs.has(text))
    .slice(0, PROBLEMS_SHOWN + 1)
    .map(({ text, place }) => ({
      message: assigned.has(text)
        ? `${text} is assigned, and only an input can be marked constant`
        : `constant ${text} is never used. ${suggest(text, inputs, 'inputs')}`,
      place,
    }));
}

/** Keeps the written order, except that an assignment moves ahead of its first use. */
function sortByUse(assignments: readonly Assignment[]): Checked<Assignment[]> {
  const byName = new Map(assignments.map((assignment) => [nameOf(assignment), assignment]));
  const sorted = new Set<Assignment>();
  const path = new Set<Assignment>();
  const problems: Problem[] = [];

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
  return unless(problems, () => [...sorted]);
}

function cycleProblem(path: readonly string[], { text, place }: Name): Problem {
  const others = path.slice(path.indexOf(text) + 1);
  const through = others.length > 0 ? ` through ${others.slice(0, 20).join(', ')}` : '';
  return {
    message: `${text} depends on itself${through}. Give the new value a name of its own, such as ${text}_next.`,
    place,
  };
}

function dependencies(sorted: readonly Assignment[], outputs: readonly string[]): Set<string> {
  const needed = new Set(outputs);
  for (const assignment of sorted.toReversed()) {
    if (!needed.has(nameOf(assignment))) continue;
    for (const name of namesUsedBy(assignment)) needed.add(name);
  }
  return needed;
}
