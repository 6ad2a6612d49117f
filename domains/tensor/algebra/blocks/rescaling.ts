// Extremes, and sums of exponentials below a maximum, a block of the reduced index at a time.
//
// With M[J] the maximum of block J alone, m = max M[J], and
//   Σ exp(S[j] - m) V[j] = Σ exp(M[J] - m) Σ exp(S[j] - M[J]) V[j],
// where the last sum is over the block. So no block of S is needed again once m is known.
import { type Formula, substituted } from '../../../../emit/distributed/formula.js';
import { product } from '../../../../emit/distributed/layout.js';
import { depthFirst } from '../../../../src/depth-first.js';
import { upTo } from '../../distribution.js';
import type { Index } from '../../equations.js';
import { memo } from '../../memo.js';
import { leaf } from '../../statements.js';
import {
  type Addend,
  distinct,
  dividendFirst,
  type Factor,
  framesOf,
  loopOf,
  type Mapping,
  neededIndices,
  reframe,
  renamed,
  shapeOf,
  sums,
  type Tensor,
  withFactors,
} from '../forms.js';
import { blockName, type Table } from '../table.js';
import { type Cones, loopOver } from './cones.js';
import { type Binding, cutAxes, Cutter, type Level } from './cutter.js';
import { asAddend, stacked } from './nests.js';
import { blockFor } from './proposals.js';

/** One loop over blocks of an index that an extreme is taken over. */
interface Split {
  readonly level: Level;
  /** In the frame of the extreme. */
  readonly index: Index;
  readonly cutter: Cutter;
  /** The extreme of one block, and those of all, with the block's number first. */
  readonly own: Tensor;
  readonly all: Tensor;
  /** For each exponential: its block, and what rescales each block. */
  readonly exponentials: Map<Tensor, { block: Tensor; scales: Tensor }>;
}

/** `exp(c (scale * scores - maximum))`, with both factors in the modes of the exponential. */
interface Shifted {
  readonly scores: Factor;
  readonly scale: number;
  readonly maximum: Factor;
}

/** A smaller block would not repay its own steps. */
const LEAST_BLOCK = 4;

const factor = (tensor: Tensor, indices: readonly Index[]): Factor => ({
  tensor,
  indices,
  divides: false,
});
const only = (index: Index, level: Level): Binding =>
  upTo(index + 1).map((at) => (at === index ? level : undefined));

export class Rescaling {
  private readonly splits = new Map<Tensor, Split[]>();

  constructor(
    private readonly table: Table,
    private readonly cones: Cones,
  ) {}

  /** An extreme as that of the extremes of its blocks. */
  extremes(tensor: Tensor): Mapping[] {
    return this.splitsOf(tensor).map(({ all, own: { mapping } }) => {
      const { frame, extreme } = mapping as Mapping;
      const axes = [...frame.axes.slice(0, frame.order), { name: 'block', extent: all.shape[0] }];
      const factors = [factor(all, [frame.order, ...upTo(frame.order)])];
      return { frame: { ...frame, axes, factors }, formula: leaf(0), extreme };
    });
  }

  /** The addend as a sum of rescaled blocks, for each of its factors that is such an exponential. */
  sums(addend: Addend, name: string): Addend[] {
    return addend.factors.flatMap((exponential) => {
      const shifted = exponential.divides ? undefined : shiftedOf(exponential.tensor);
      if (!shifted || loopOf(addend) !== shifted.maximum.tensor.loop) return [];
      const splits = this.splitsOf(shifted.maximum.tensor);
      return splits.flatMap(
        (split) => this.rescaled(addend, exponential, shifted, split, name) ?? [],
      );
    });
  }

  private splitsOf(tensor: Tensor): Split[] {
    const { table, cones } = this;
    const { mapping, shape, loop: parent, constant } = tensor;
    if (!mapping?.extreme || constant || !sums(mapping.frame)) return [];
    return memo(this.splits, tensor, () => {
      const extents = mapping.frame.axes.map(({ extent }) => extent);
      const index = extents.indexOf(Math.max(...extents.slice(shape.length)), shape.length);
      const extent = extents[index];
      const grains = cones.isHeavy({ shape: extents, loop: parent })
        ? cones.grainsFor(product(extents))
        : [];
      const blocks = new Map(
        grains.map(({ passes, lanes }) => [
          blockFor(extent, extent / passes, cones.blocking.unit, false),
          lanes,
        ]),
      );
      const useful = [...blocks].filter(
        ([block]) => block < extent && (block >= LEAST_BLOCK || shape.length === 0),
      );
      return useful.map(([block, lanes]): Split => {
        const loop = loopOver(extent / block, parent, lanes);
        const [level, cutter] = [{ loop, block, isPadded: false }, new Cutter(table, cones)];
        const definition = cutter.definition(tensor, only(index, level));
        const own = table.own({ name: blockName(tensor), shape, loop, ...definition });
        const all = stacked(table, asAddend(mapping.frame, own), loop, own.name);
        return { level, index, cutter, own, all, exponentials: new Map() };
      });
    });
  }

  private rescaled(
    addend: Addend,
    exponential: Factor,
    shifted: Shifted,
    split: Split,
    name: string,
  ): Addend | undefined {
    const { level, cutter } = split;
    const { scores, maximum } = shifted;
    const [reduced] = (maximum.tensor.mapping as Mapping).frame.factors;
    const mode = scores.indices[reduced.indices.indexOf(split.index)];
    const index = exponential.indices[mode];
    const rows = maximum.indices.map((own) => exponential.indices[own]);
    const others = addend.factors.filter((it) => it !== exponential);
    const inside = others.filter(({ indices }) => indices.includes(index));
    // The loop gives the maximum, so nothing that it reads may wait for that.
    const waits = depthFirst(
      inside.map(({ tensor }) => tensor),
      sourcesOf,
    ).includes(maximum.tensor);
    const isDiagonal = distinct(exponential.indices).length < exponential.indices.length;
    if (index < addend.order || waits || isDiagonal) return undefined;

    const { block, scales } = memo(split.exponentials, exponential.tensor, () =>
      this.exponentialOf(exponential.tensor, shifted, split, mode),
    );
    const binding = only(index, level);
    const kept = distinct([...rows, ...neededIndices(addend, [exponential, ...inside])]);
    const factors = [
      factor(block, exponential.indices),
      ...inside.map((it) => cutter.factor(it, binding)),
    ];
    const part = reframe({ ...addend, axes: cutAxes(addend, binding) }, kept, factors);
    const own = this.table.own({ name, shape: shapeOf(part), loop: level.loop, addends: [part] });
    const axes = addend.axes.with(index, { name: 'block', extent: level.loop.count });
    return withFactors(
      { ...addend, axes },
      dividendFirst([
        factor(stacked(this.table, asAddend(part, own), level.loop, name), [index, ...kept]),
        factor(scales, [index, ...rows]),
        ...others.filter((it) => !inside.includes(it)),
      ]),
    );
  }

  private exponentialOf(
    tensor: Tensor,
    { scores, scale, maximum }: Shifted,
    split: Split,
    mode: number,
  ): { block: Tensor; scales: Tensor } {
    const { level, cutter, own, all } = split;
    const { frame, formula } = tensor.mapping as Mapping;
    const mapped = (name: string, mapping: Mapping): Tensor =>
      this.table.own({ name, shape: shapeOf(mapping.frame), loop: loopOf(mapping.frame), mapping });
    const below = (left: Formula): Formula =>
      substituted(formula, (): Formula => ({ operator: '-', left, right: leaf(1) }));
    const rows = reframe(frame, maximum.indices, [maximum]);

    // A block of nothing but -∞ adds nothing, where -∞ + ∞ would be NaN.
    const shift = mapped(own.name, {
      frame: asAddend(rows, own),
      formula: { apply: 'finite', to: [leaf(0)] },
    });
    const binding = only(mode, level);
    const factors = [cutter.factor(scores, binding), factor(shift, maximum.indices)];
    const block = mapped(blockName(tensor), {
      frame: { ...frame, axes: cutAxes(frame, binding), factors },
      formula: below(
        scale === 1 ? leaf(0) : { operator: '*', left: { constant: scale }, right: leaf(0) },
      ),
    });
    const modes = upTo(all.shape.length);
    const scales = mapped(`${tensor.name}_scales`, {
      frame: {
        ...rows,
        order: modes.length,
        axes: [{ name: 'block', extent: all.shape[0] }, ...rows.axes],
        factors: [factor(all, modes), factor(maximum.tensor, modes.slice(1))],
      },
      formula: below(leaf(0)),
    });
    return { block, scales };
  }
}

const sourcesOf = (tensor: Tensor): Tensor[] => [
  ...[...framesOf(tensor), tensor.stack?.block ?? []]
    .flat()
    .flatMap(({ factors }) => factors.map((it) => it.tensor)),
  ...(tensor.slice ? [tensor.slice.of] : []),
];

/** The positive or negative constant of `c * x`, where x is the one operand. */
function scaleOf(formula: Formula): number | undefined {
  if ('operand' in formula) return 1;
  const isScaled = 'operator' in formula && formula.operator === '*' && 'operand' in formula.right;
  return isScaled && 'constant' in formula.left ? formula.left.constant : undefined;
}

function shiftedOf({ mapping }: Tensor): Shifted | undefined {
  if (!mapping || !('apply' in mapping.formula) || mapping.formula.apply !== 'exp')
    return undefined;
  const [{ tensor: difference, indices }] = mapping.frame.factors;
  const parts = difference.addends.flatMap((addend) => {
    const [first, ...others] = addend.factors;
    if (!first || first.divides || others.length > 0 || sums(addend)) return [];
    return { ...renamed(first, (index) => indices[index]), scale: addend.coefficient };
  });
  const maximum = parts.find(
    ({ tensor, scale }) => tensor.mapping?.extreme === 'max' && scale === -1,
  );
  const scores = parts.find((it) => it !== maximum);
  const isDifference = difference.addends.length === 2 && (scaleOf(mapping.formula.to[0]) ?? 0) > 0;
  if (!isDifference || !maximum?.tensor.mapping || !scores) return undefined;

  const { frame, formula } = maximum.tensor.mapping;
  const [reduced] = frame.factors;
  const isPlain = [reduced, scores].every(
    (it) => distinct(it.indices).length === it.indices.length,
  );
  const agrees = reduced.indices.every(
    (index, mode) => index >= frame.order || scores.indices[mode] === maximum.indices[index],
  );
  const isOwn = reduced.tensor === scores.tensor && scaleOf(formula) === scores.scale;
  return isOwn && isPlain && agrees ? { scores, scale: scores.scale, maximum } : undefined;
}
