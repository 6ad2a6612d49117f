// Rewrites the constructs that have no counterpart on a GPU, before loops are given to its threads.
import { match } from 'ts-pattern';
import { assign, declare, element, least, loops, minus, plus, variable } from '../build.js';
import { pruned } from '../builder/prune.js';
import { declaredArrays, declaredVariables, namedIn, rewritten } from '../inspect.js';
import type { Call, Element, Expression, For, ScalarType, Statement } from '../program.js';
import { Substitution } from './substitute.js';

const SLIDE_CHUNK = 4096;

/** Without hints about caches, nor the declarations that only they used. */
export function simplified(body: readonly Statement[]): Statement[] {
  const plain = rewritten(body, (statement) =>
    match(statement)
      .with({ kind: 'prefetch' }, () => [])
      .with({ kind: 'for', schedule: 'serial' }, (loop) => inChunks(loop) ?? [loop])
      .otherwise((other) => [other]),
  );
  return pruned(plain, new Set());
}

/**
 * A move to a lower place in one array is serial only because the places may overlap. Through a
 * buffer, a whole block can do it.
 */
function inChunks({ counter, start, end, step, body }: For): Statement[] | undefined {
  const [move] = body;
  if (step !== 1 || body.length !== 1 || move.kind !== 'assign') return undefined;
  const { target, operator, value } = move;
  if (operator !== '=' || target.kind !== 'element' || value.kind !== 'element') return undefined;
  const [to, from] = [target, value].map(({ index }) => {
    if (index.kind !== 'binary') return index === counter ? 0 : NaN;
    const { left, operator, right } = index;
    return left.kind === 'literal' && operator === '+' && right === counter ? left.value : NaN;
  });
  if (target.array !== value.array || !(to < from) || namedIn([end]).has(target.array))
    return undefined;
  const [first, i] = [variable('first'), variable('i')];
  const chunk = { ...target.array, name: 'chunk' };
  const count = least(minus(end, first), SLIDE_CHUNK);
  const copy = (to: Element, from: Element): Statement[] =>
    loops([{ counter: i, end: count, schedule: 'vector' }], [assign(to, '=', from)]);
  const at = (offset: number): Element => element(target.array, plus(plus(offset, first), i));
  return loops(
    [{ counter: first, start, end, step: SLIDE_CHUNK }],
    [
      { kind: 'scratch', array: chunk, length: SLIDE_CHUNK },
      ...copy(element(chunk, i), at(from)),
      ...copy(at(to), element(chunk, i)),
    ],
  );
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
