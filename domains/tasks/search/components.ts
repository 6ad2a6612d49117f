// The components of the task domain. A grain is the graph's arrays, wrapped in the steps that cut
// and join them. It costs nothing. Each phase is launched with a grain, and that has the price:
//
//   (phases (launch[0] G) (launch[1] (fused[{loop, passes}] G)))
//   where G = (split[spans] (tiled[tiles] arrays))
import { component, defineComponents, type NodeOf } from '../../../src/components.js';
import type { Analysis, Implementation } from '../../../src/index.js';
import type { Choices, Space } from './space.js';

export interface Fusion {
  readonly loop: number;
  readonly passes: number;
}

const node = component<Choices, Space>();
const unary = node.operands(1);

export const grains = defineComponents({
  /** All that the graph computes. */
  graph: unary.interface(),
  /** The tasks of one phase. */
  phase: unary.attribute<number>().interface(),

  arrays: node.operands(0).free(),
  tiled: unary.attribute<readonly number[]>().free(),
  split: unary.attribute<readonly number[]>().free(),
  fused: unary.attribute<Fusion>().free(),
  phases: node.free(),
  launch: unary
    .attribute<number>()
    .cost(({ attribute, inputs: [grain] }, space) => space.price(attribute, grain).seconds),
});

export const withFusion = (before: Choices, { loop, passes }: Fusion): Choices => ({
  ...before,
  fusion: before.fusion.with(loop, passes),
});

/** The choices of a node, given those of its operand. */
function choicesAfter(before: Choices, { component, attribute }: NodeOf<typeof grains>): Choices {
  if (component === 'tiled') return { ...before, tiles: attribute };
  if (component === 'split') return { ...before, spans: attribute };
  return component === 'fused' ? withFusion(before, attribute) : before;
}

/** Those of all nodes together. A grain's steps commute, and those of two phases never clash. */
export const choicesOf = (start: Choices, root: Implementation<Choices>): Choices =>
  choicesAfter(root.children.reduce(choicesOf, start), grains.read(root));

/** Only grains differ. A graph or a phase has the same results with any. */
export const choicesIn = ({ start }: Space): Analysis<Choices> =>
  grains.analysis({
    make: (it) =>
      grains.is(it, 'tiled', 'split', 'fused') ? choicesAfter(it.inputs[0], it) : start,
  });
