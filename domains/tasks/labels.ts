// How an inspection names grains and phases: by the graph's own ranges, loops and phases.
import type { Attribute, Labels } from '../../src/index.js';
import type { Fusion } from './search/components.js';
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
  const stated = (attribute: Attribute, component: string): string => {
    if (component === 'fused') return fused(attribute as Fusion);
    return typeof attribute === 'number' ? phases[attribute].name : byRange(attribute as number[]);
  };
  return {
    unit: 'seconds',
    attribute: stated,
    node({ component, attribute, inputs: [operand] }) {
      if (component === 'graph') return `${program.name} with ${grain(operand)}`;
      if (component !== 'phase' && component !== 'launch') return undefined;
      return `${component} ${phases[Number(attribute)].name} with ${grain(operand)}`;
    },
    class({ component, attribute, inputs: [operand], output }) {
      if (component === 'graph') return program.name;
      if (component === 'phase') return `${phases[Number(attribute)].name} with ${grain(operand)}`;
      return component === 'arrays' ? 'the arrays' : grain(output);
    },
  };
}
