// The algebra's components. `tensor[t]` equals a chain of nodes `(plus[increment] rest factors...)`
// that starts at its own `zero[t]`, so the partial sums of one tensor belong to no other, and can be
// updated in place. Attributes must be plain data, so they are the ids of tensors and increments.
import { component, defineComponents } from '../../../src/components.js';

const numbered = component<undefined>().attribute<number>();

export const algebra = defineComponents({
  tensor: numbered.operands(0).interface(),
  zero: numbered.operands(0).interface(),
  plus: numbered.interface(),
  /** One block of its operand. */
  slice: numbered.operands(1).interface(),
});
