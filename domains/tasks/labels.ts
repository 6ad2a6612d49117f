// How an inspection names grains and phases: by the graph's own ranges, loops and phases.
import type { Labels } from '../../src/index.js';
import { type Fusion, grains } from './search/components.js';
import type { Choices, Space } from './search/space.js';

export function taskLabels({ program, phases }: Space): Labels<Choices> {
  const byRange = (counts: readonly number[]): string =>
    counts.map((count, range) => `${program.ranges[range].name} = ${count}`).join(', ');
  const fused = ({ loop, passes }: Fusion): string =>
    `${passes} passes of ${program.fusible[loop]} in a task`;
  const grain = ({ tiles, spans, fusion }: Choices): string =>
    [
      tiles.length > 0 ? `tiles of ${byRange(tiles)}` : 'whole arrays',
      ...(spans?.length ? [`tiles in a block: ${byRange(spans)}`] : []),
      ...fusion.flatMap((passes, loop) => (passes > 0 ? fused({ loop, passes }) : [])),
    ].join('; ');
  return grains.labels({
    unit: 'seconds',
    attribute({ component, attribute }) {
      if (component === 'fused') return fused(attribute);
      if (component === 'tiled' || component === 'split') return byRange(attribute);
      return attribute === undefined ? undefined : phases[attribute].name;
    },
    node({ component, attribute, inputs: [operand] }) {
      if (component === 'graph') return `${program.name} with ${grain(operand)}`;
      if (component !== 'phase' && component !== 'launch') return undefined;
      return `${component} ${phases[attribute].name} with ${grain(operand)}`;
    },
    class({ component, attribute, inputs: [operand], output }) {
      if (component === 'graph') return program.name;
      if (component === 'phase') return `${phases[attribute].name} with ${grain(operand)}`;
      return component === 'arrays' ? 'the arrays' : grain(output);
    },
  });
}
