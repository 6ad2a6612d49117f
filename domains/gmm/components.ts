// The components of EM. An implementation is `(steps densities moments)`, and each node's attribute
// holds the setting that it runs in, so that it can be priced alone.
import type { Component, Implementation, Labels } from '../../src/index.js';
import type { CostModel, Setting } from './cost.js';
import type { Densities, Moments, Variant } from './variant.js';

export interface Step<Way> {
  readonly setting: Setting;
  readonly way: Way;
}

export function componentsOf(costs: CostModel): Record<string, Component> {
  const densities: Component = {
    arity: 0,
    cost({ attribute }) {
      const { setting, way } = attribute as Step<Densities>;
      return costs.densities(setting, way);
    },
  };
  const moments: Component = {
    arity: 0,
    cost({ attribute }) {
      const { setting, way } = attribute as Step<Moments>;
      return costs.moments(setting, way);
    },
  };
  return {
    iteration: { interface: true, arity: 0 },
    densities: { interface: true, arity: 0 },
    moments: { interface: true, arity: 0 },
    /** The loops over tasks and blocks, and the normalization between its two operands. */
    steps: { arity: 2, cost: ({ attribute }) => costs.steps(attribute as Setting) },
    'densities-loops': densities,
    'densities-unrolled': densities,
    'densities-gemm': densities,
    'moments-cells': moments,
    'moments-tiles': moments,
    'moments-gemm': moments,
  };
}

function formatSetting({ block, fused, spread }: Setting): string {
  const parts = Object.entries(spread).flatMap(([axis, count]) =>
    count > 1 ? `${axis} in ${count} parts` : [],
  );
  return [`blocks of ${block}`, ...(fused ? ['fused'] : []), ...parts].join(', ');
}

export const labels: Labels = {
  unit: 'seconds',
  attribute(attribute) {
    const { setting, way } = attribute as Partial<Step<Densities | Moments>>;
    if (!setting || !way) return formatSetting(attribute as Setting);
    const sizes = Object.entries(way).flatMap(([name, size]) =>
      name === 'kind' ? [] : `${name} ${size}`,
    );
    return [...sizes, formatSetting(setting)].join(', ');
  },
};

export const variantOf = ({ attribute, children }: Implementation): Variant => ({
  ...(attribute as Setting),
  densities: (children[0].attribute as Step<Densities>).way,
  moments: (children[1].attribute as Step<Moments>).way,
});
