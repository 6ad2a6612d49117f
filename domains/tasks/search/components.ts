// The components of the task domain. A grain is the graph's arrays, wrapped in the steps that cut
// and join them. It costs nothing. Each phase is launched with a grain, and that has the price:
//
//   (phases (launch[0] G) (launch[1] (fused[{loop, passes}] G)))
//   where G = (split[spans] (tiled[tiles] arrays))
import type { Analysis, Component } from '../../../src/index.js';
import type { Choices, Space } from './space.js';

export interface Fusion {
  readonly loop: number;
  readonly passes: number;
}

/** The choices of a node, given those of its operand. */
export function choicesAfter(before: Choices, component: string, attribute: unknown): Choices {
  if (component === 'tiled') return { ...before, tiles: attribute as number[] };
  if (component === 'split') return { ...before, spans: attribute as number[] };
  if (component !== 'fused') return before;
  const { loop, passes } = attribute as Fusion;
  return { ...before, fusion: before.fusion.map((old, n) => (n === loop ? passes : old)) };
}

const STEPS = ['tiled', 'split', 'fused'];

/** Only grains differ. A graph or a phase has the same results with any. */
export const choicesIn = ({ start }: Space): Analysis<Choices> => ({
  make: ({ component, attribute, inputs: [before] }) =>
    STEPS.includes(component) ? choicesAfter(before, component, attribute) : start,
});

export function componentsFor(space: Space): Record<string, Component<Choices>> {
  const free = { cost: (): number => 0 };
  return {
    /** All that the graph computes. */
    graph: { interface: true },
    /** The tasks of one phase. */
    phase: { interface: true },

    arrays: free,
    tiled: free,
    split: free,
    fused: free,
    phases: free,
    launch: {
      cost: ({ attribute, inputs: [grain] }) => space.price(attribute as number, grain).seconds,
    },
  };
}
