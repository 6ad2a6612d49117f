// An index as a sum of multiples, from which an address is formed so that neighbours share a pointer.
import { namedIn } from '../../loops/inspect.js';
import { BYTES, type Element, type Expression } from '../../loops/program.js';
import { LOW_BYTES } from '../layout.js';
import type { Frame } from './frame.js';
import { type Address, type Code, i32, op } from './instructions.js';

/**
 * Terms are added from the outermost in, so the runtime's compiler can lift a partial sum out of a loop.
 * All is modulo 2^32.
 */
export function addressOf(
  { array, index }: Element,
  frame: Frame,
  valueOf: (term: Expression) => Code,
): Address {
  const factors = new Map<Expression, number>();
  let bytes = 0;
  function add(it: Expression, factor: number): void {
    if (it.kind === 'literal') return void (bytes = (bytes + Math.imul(it.value, factor)) | 0);
    if (it.kind === 'binary') {
      const { operator, left, right } = it;
      if (operator === '+' || operator === '-') {
        add(left, factor);
        return add(right, operator === '+' ? factor : -factor);
      }
      if (operator === '*' && right.kind === 'literal')
        return add(left, Math.imul(factor, right.value));
      if (operator === '*' && left.kind === 'literal')
        return add(right, Math.imul(factor, left.value));
    }
    factors.set(it, (factors.get(it) ?? 0) + factor);
  }
  add(index, BYTES[array.type]);

  const offset = bytes & (LOW_BYTES - 1);
  const terms = [...factors].map(([term, factor]) => ({
    depth: Math.max(0, ...[...namedIn([term])].map((named) => frame.slotOf(named))),
    code: op('i32.mul', op('i32.from_i64', valueOf(term)), i32(factor)),
  }));
  const parts = [
    ...(bytes === offset ? [] : [i32(bytes - offset)]),
    ...terms.sort((a, b) => a.depth - b.depth).map(({ code }) => code),
  ];
  const pointer = parts.reduce((sum, part) => op('i32.add', sum, part), frame.read(array));
  return { pointer, offset };
}
