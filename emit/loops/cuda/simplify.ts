// Rewrites the constructs that have no counterpart on a GPU, before loops are given to its threads.
import { match } from 'ts-pattern';
import { declare, element, variable } from '../build.js';
import { pruned } from '../builder/prune.js';
import { declaredArrays, declaredVariables, rewritten } from '../inspect.js';
import type { Call, Expression, For, ScalarType, Statement } from '../program.js';
import { Substitution } from './substitute.js';

/** Without hints about caches, nor the declarations that only they used. */
export function simplified(body: readonly Statement[]): Statement[] {
  const plain = rewritten(body, (statement) => (statement.kind === 'prefetch' ? [] : [statement]));
  return pruned(plain, new Set());
}

/** For code within a kernel, which has no more blocks to give to a parallel loop. */
export const withCallsInlined = (body: readonly Statement[]): Statement[] =>
  rewritten(body, (statement) =>
    match(statement)
      .with({ kind: 'call' }, (call) => withCallsInlined(inlined(call)))
      .with({ kind: 'for', schedule: 'parallel' }, (loop): For[] => [
        { ...loop, schedule: 'serial', balance: undefined },
      ])
      .otherwise((other) => [other]),
  );

function inlined({ callee, arguments: given }: Call): Statement[] {
  const body = simplified(callee.body);
  const fresh = new Substitution(declaredVariables(body).map((own) => [own, { ...own }]));
  for (const own of declaredArrays(body)) fresh.arrays.set(own, element({ ...own }, 0));
  const bindings: Statement[] = [];
  const bound = (name: string, type: ScalarType, value: Expression): Expression => {
    if (value.kind === 'literal' || value.kind === 'variable') return value;
    const held = variable(name, type);
    bindings.push(declare(held, value));
    return held;
  };
  callee.parameters.forEach((parameter, n) => {
    const argument = given[n];
    if (parameter.kind === 'variable')
      fresh.variables.set(parameter, bound(parameter.name, parameter.type, argument));
    else if (argument.kind === 'element') {
      const offset = bound(`${parameter.name}_start`, 'index', argument.index);
      fresh.arrays.set(parameter, element(argument.array, offset));
    }
  });
  return [...bindings, ...fresh.block(body)];
}
