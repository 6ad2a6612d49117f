// Reads the algebra's e-graph as classes with the kernels that can define each, without cycles.
import { depthFirst } from '../../../src/depth-first.js';
import type { EClass, ENode } from '../../../src/index.js';
import { algebra } from './components.js';
import { isPass, type Tensor } from './forms.js';
import { kernelKind, type Increment } from './steps.js';
import type { Kernel } from '../values.js';
import type { Table } from './table.js';

/** A tensor, or one of its partial sums. */
export interface Quantity {
  readonly sum: Tensor;
  readonly isPartial: boolean;
  readonly options: Option[];
}

/** One way to compute a quantity. A slice has no increment. */
export interface Option {
  readonly kind: Kernel['kind'];
  readonly increment?: Increment;
  readonly accumulator?: Quantity;
  readonly operands: readonly Quantity[];
}

export const sourcesOf = ({ operands, accumulator }: Option): Quantity[] =>
  accumulator ? [accumulator, ...operands] : [...operands];

const idOf = (option?: Option): number => option?.increment?.id ?? -1;
const byIncrement = (a: Option, b: Option): number => idOf(a) - idOf(b);

/** Each quantity stands after the sources of its options, and has an option unless it is an input. */
export function readQuantities(
  classes: readonly EClass[],
  table: Table,
  increments: readonly Increment[],
): Quantity[] {
  const quantities = new Map<number, Quantity>();
  for (const { id, nodes } of classes) {
    const [first] = nodes;
    const named = nodes.find((node) => algebra.is(node, 'tensor'));
    if (named)
      quantities.set(id, { sum: table.tensors[named.attribute], isPartial: false, options: [] });
    else if (algebra.is(first, 'plus'))
      quantities.set(id, { sum: increments[first.attribute].sum, isPartial: true, options: [] });
  }

  function optionsOf(node: ENode): Option[] {
    // A zero has no quantity.
    const [first, ...others] = node.children.map((child) => quantities.get(child));
    if (node.component === 'slice' && first) return [{ kind: 'slice', operands: [first] }];
    if (!algebra.is(node, 'plus')) return [];
    const increment = increments[node.attribute];
    const kind = kernelKind(increment, first !== undefined, table.algebra);
    const { addends, sum, stage } = increment;
    const repeats = stage !== 'inserted' && addends.some((addend) => isPass(addend, sum));
    const clears =
      addends[0].coefficient === 0 && stage === 'landed' && addends[0].factors.length === 0;
    if (!kind || (first ? clears : repeats)) return [];
    return [
      { kind, increment, accumulator: first, operands: others.flatMap((each) => each ?? []) },
    ];
  }

  for (const { id, nodes } of classes)
    quantities.get(id)?.options.push(...nodes.flatMap(optionsOf).sort(byIncrement));
  // Ties among plans fall by the order of options, which must not be the e-graph's.
  const start = ({ accumulator }: Option): number => idOf(accumulator?.options[0]);
  for (const { options } of quantities.values())
    options.sort((a, b) => byIncrement(a, b) || start(a) - start(b));
  return inOrder([...quantities.values()].sort((a, b) => a.sum.id - b.sum.id));
}

/** Depth first. An option that closes a cycle, or needs what cannot be computed, is removed. */
function inOrder(quantities: readonly Quantity[]): Quantity[] {
  const done = new Set<Quantity>();
  const wholes = quantities.filter(({ isPartial }) => !isPartial);
  for (const quantity of depthFirst(wholes, ({ options }) => options.flatMap(sourcesOf))) {
    const { options, sum } = quantity;
    const possible = options.filter((option) => sourcesOf(option).every((each) => done.has(each)));
    options.splice(0, options.length, ...possible);
    if (options.length > 0 || sum.role === 'input') done.add(quantity);
  }
  return [...done];
}
