// Kernels whose parameters are whatever their bodies use, under the names that the caller has for it.
import {
  assign,
  branch,
  compare,
  declare,
  element,
  index,
  type Index,
  loops,
  variable,
} from '../../../emit/loops/build.js';
import { declaredArrays, declaredVariables } from '../../../emit/loops/inspect.js';
import type {
  ArrayType,
  ArrayVariable,
  Assignment,
  Call,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';

export const array = (name: string, type: ArrayType, writable = true): ArrayVariable => ({
  kind: 'array',
  name,
  type,
  writable,
});

export const set = (target: Variable, value: Index): Assignment =>
  assign(target, '=', index(value));
export const add = (target: Variable, value: Index): Assignment =>
  assign(target, '+=', index(value));

/** Declares an index, and gives it to the statements that follow. */
export function named(
  name: string,
  value: Index,
  rest: (declared: Variable) => Statement[],
): Statement[] {
  const declared = variable(name);
  return [declare(declared, index(value)), ...rest(declared)];
}

/** A serial loop. */
export function each(
  name: string,
  start: Index,
  end: Index,
  body: (counter: Variable) => Statement[],
): Statement[] {
  const counter = variable(name);
  return loops([{ counter, start, end }], body(counter));
}

/** The arrays and then the variables that statements use but do not declare. */
export function freeIn(body: readonly Statement[]): (ArrayVariable | Variable)[] {
  const used = new Set<ArrayVariable | Variable>();
  const visit = (part: unknown): void => {
    if (typeof part !== 'object' || part === null) return;
    const { kind } = part as { kind?: string };
    if (kind === 'array' || kind === 'variable') used.add(part as ArrayVariable | Variable);
    else if (kind === 'call') visit((part as Call).arguments);
    else Object.values(part).forEach(visit);
  };
  visit(body);
  for (const declared of [...declaredArrays(body), ...declaredVariables(body)])
    used.delete(declared);
  return [...used].sort((a, b) => Number(b.kind === 'array') - Number(a.kind === 'array'));
}

export const kernel = (name: string, comment: string, body: readonly Statement[]): Procedure => ({
  name,
  comment: [comment],
  parameters: freeIn(body),
  body,
});

/** @param replaced Arguments in place of some of the parameters. */
export const call = (callee: Procedure, replaced?: ReadonlyMap<Variable, Index>): Call => ({
  kind: 'call',
  callee,
  arguments: callee.parameters.map((it) =>
    it.kind === 'array' ? element(it, 0) : index(replaced?.get(it) ?? it),
  ),
});

/** Work is cut into `parts`, and a kernel does one `part`. */
export const [part, parts] = [variable('part'), variable('parts')];

/** A single part starts no threads, which would cost more than a small step. */
export function overParts(callee: Procedure): Statement[] {
  const counter = variable('part');
  return branch(
    [compare(parts, '==', 1)],
    [call(callee, new Map([[part, 0]]))],
    loops(
      [{ counter, end: parts, schedule: 'parallel', balance: 'dynamic' }],
      [call(callee, new Map([[part, counter]]))],
    ),
  );
}
