// An atomic change of an element: its bits are exchanged until no other thread has come between.
import { isReal, typeOf } from '../../loops/inspect.js';
import type { Atomic, Expression } from '../../loops/program.js';
import {
  access,
  branchIf,
  choose,
  type Code,
  get,
  loop,
  op,
  set,
  valueTypeOf,
} from './instructions.js';
import type { Scalars } from './scalars.js';

export function atomic(
  { operator, target, value, expected = value, old }: Atomic,
  scalars: Scalars,
): Code {
  const { frame } = scalars;
  const { type } = target.array;
  const [kind, word] = [valueTypeOf(type), type === 'f64' ? 'i64' : 'i32'] as const;
  const unit = type === 'u8' ? type : word;
  const [before, after] = [frame.local(word), frame.local(word)];
  const seen = isReal(type) ? op(`${type}.from_bits`, get(before)) : get(before);
  return frame.holding((hold) => {
    const held = (it: Expression): Code =>
      hold(kind, scalars.converted(typeOf(it), type === 'u8' ? 'i32' : type, scalars.value(it)));
    const { pointer, offset } = scalars.address(target);
    const [address, given] = [{ pointer: hold('i32', pointer), offset }, held(value)];
    const test = (): Code =>
      operator === 'min' ? op(`${kind}.lt`, given, seen) : op(`${kind}.eq`, seen, held(expected));
    const result =
      operator === 'add' || operator === 'or'
        ? op(`${kind}.${operator}`, seen, given)
        : op('select', given, seen, test());
    const found = access(`${unit}.cmpxchg`, address, [get(before), get(after)], type);
    return [
      loop(
        set(before, access(`${unit}.atomic_load`, address, [], type)),
        set(after, isReal(type) ? op(`${type}.bits`, result) : result),
        choose(
          op(`${word}.ne`, get(before), get(after)),
          branchIf(1, op(`${word}.ne`, found, get(before))),
        ),
      ),
      old ? set(frame.declare(old), scalars.converted(type, old.type, seen)) : [],
    ];
  });
}
