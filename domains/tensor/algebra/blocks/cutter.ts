// "This tensor, a block at a time" as a tensor of its own. It equals a slice of the whole, and its
// definition applied to blocks of its operands, so the extractor weighs storing against computing anew.
import { innermost, nestOf } from '../../../../emit/distributed/passes.js';
import type { Loop } from '../../../../emit/distributed/program.js';
import { memo } from '../../memo.js';
import type { Addend, Definition, Factor, Tensor } from '../forms.js';
import { compare, variantsOf } from '../spelling.js';
import { blockName, type Table } from '../table.js';
import type { Cones } from './cones.js';

/** One loop of a nest. */
export interface Level {
  readonly loop: Loop;
  /** The extent of a block. */
  readonly block: number;
  /** Whether the last block reaches past the end of an index that is summed. */
  readonly isPadded: boolean;
}

/** The level that cuts each index of an addend, or each mode of a tensor. */
export type Binding = readonly (Level | undefined)[];

export const keyOf = (binding: Binding): string =>
  binding.map((level) => nestOf(level?.loop).length).join();

export const loopFor = (binding: Binding): Loop | undefined =>
  innermost(binding.map((level) => level?.loop));

export const modesWhere = (binding: Binding, test: (level: Level) => boolean): number[] =>
  binding.flatMap((level, mode) => (level && test(level) ? mode : []));

export const cutAxes = ({ axes }: Addend, binding: Binding): Addend['axes'] =>
  axes.map((axis, index) => ({ ...axis, extent: binding[index]?.block ?? axis.extent }));

/** Of the blocks that a symmetry makes equal, all factors ask for the same one. */
export function asked(
  factor: Factor,
  binding: Binding,
): { indices: readonly number[]; own: Binding } {
  return variantsOf({ ...factor, divides: true })
    .map(({ indices }) => ({ indices, own: indices.map((index) => binding[index]) }))
    .reduce((a, b) => (compare(keyOf(b.own), keyOf(a.own)) > 0 ? b : a));
}

export function definitionOf(
  cones: Cones,
  tensor: Tensor,
  binding: Binding,
  depth: number,
): Definition | undefined {
  const padded = modesWhere(binding, ({ isPadded }) => isPadded);
  return cones.definition(
    tensor,
    modesWhere(binding, () => true),
    padded,
    depth,
  );
}

/** It serves one nest. */
export class Cutter {
  private readonly blocks = new Map<string, Tensor>();

  constructor(
    private readonly table: Table,
    private readonly cones: Cones,
  ) {}

  definition({ addends, mapping }: Definition, binding: Binding, depth = 0): Definition {
    return {
      addends: addends.map((addend) => this.addend(addend, binding, depth)),
      mapping: mapping && { ...mapping, frame: this.addend(mapping.frame, binding, depth) },
    };
  }

  addend(addend: Addend, binding: Binding, depth = 0): Addend {
    const factors = addend.factors.map((factor) => this.factor(factor, binding, depth));
    return { ...addend, factors, axes: cutAxes(addend, binding) };
  }

  factor(factor: Factor, binding: Binding, depth = 0): Factor {
    if (factor.indices.every((index) => !binding[index])) return factor;
    const { indices, own } = asked(factor, binding);
    const definition = definitionOf(this.cones, factor.tensor, own, depth);
    return { ...factor, indices, tensor: this.blockOf(factor.tensor, own, definition, depth) };
  }

  private blockOf(tensor: Tensor, binding: Binding, definition?: Definition, depth = 0): Tensor {
    const loop = loopFor(binding);
    if (!loop) return tensor;
    return memo(this.blocks, `${tensor.id} ${keyOf(binding)} ${!definition}`, () => {
      const mode = binding.findLastIndex((level) => level?.loop === loop);
      const block = this.table.own(
        {
          name: blockName(tensor),
          shape: tensor.shape.map((extent, at) => binding[at]?.block ?? extent),
          loop,
          slice: { of: this.blockOf(tensor, binding.with(mode, undefined)), mode },
          ...(definition && this.definition(definition, binding, depth + 1)),
        },
        tensor.symmetries.filter(({ permutation }) =>
          permutation.every((from, to) => binding[from] === binding[to]),
        ),
      );
      this.table.mentions.set(block, this.table.mentions.get(tensor) ?? 1);
      return block;
    });
  }
}
