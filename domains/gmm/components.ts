// The components of EM. An implementation is `(steps densities moments)`, and each node's attribute
// holds the setting that it runs in, so that it can be priced alone.
import { component, defineComponents } from '../../src/components.js';
import type { Implementation } from '../../src/index.js';
import type { CostModel, Setting } from './cost.js';
import type { Densities, Moments, Variant } from './variant.js';

interface Step<Way> {
  readonly setting: Setting;
  readonly way: Way;
}

const node = component<unknown, CostModel>();
const leaf = node.operands(0);
const densities = leaf
  .attribute<Step<Densities>>()
  .cost(({ attribute: { setting, way } }, costs) => costs.densities(setting, way));
const moments = leaf
  .attribute<Step<Moments>>()
  .cost(({ attribute: { setting, way } }, costs) => costs.moments(setting, way));

export const em = defineComponents({
  iteration: leaf.interface(),
  densities: leaf.attribute<Setting>().interface(),
  moments: leaf.attribute<Setting>().interface(),
  /** The loops over tasks and blocks, and the normalization between its two operands. */
  steps: node
    .attribute<Setting>()
    .operands(2)
    .cost(({ attribute }, costs) => costs.steps(attribute)),
  'densities-loops': densities,
  'densities-unrolled': densities,
  'densities-gemm': densities,
  'moments-cells': moments,
  'moments-tiles': moments,
  'moments-gemm': moments,
});

function formatSetting({ block, fused, spread }: Setting): string {
  const parts = Object.entries(spread).flatMap(([axis, count]) =>
    count > 1 ? `${axis} in ${count} parts` : [],
  );
  return [`blocks of ${block}`, ...(fused ? ['fused'] : []), ...parts].join(', ');
}

export const labels = em.labels({
  unit: 'seconds',
  attribute({ attribute }) {
    if (!attribute || !('way' in attribute)) return attribute && formatSetting(attribute);
    const sizes = Object.entries(attribute.way).flatMap(([name, size]) =>
      name === 'kind' ? [] : `${name} ${size}`,
    );
    return [...sizes, formatSetting(attribute.setting)].join(', ');
  },
});

export function variantOf(implementation: Implementation): Variant {
  const { attribute, children } = em.read(implementation, 'steps');
  const first = em.read(children[0], 'densities-loops', 'densities-unrolled', 'densities-gemm');
  const second = em.read(children[1], 'moments-cells', 'moments-tiles', 'moments-gemm');
  return { ...attribute, densities: first.attribute.way, moments: second.attribute.way };
}
