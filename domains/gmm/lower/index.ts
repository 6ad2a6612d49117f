// From a variant to a program of loop nests, which serves any number of events and components.
import { code, type LoopProgram } from '../../../emit/loops/index.js';
import type { KernelParameter } from '../../../emit/kernel.js';
import type { Traits } from '../../../emit/targets/target.js';
import { momentLayout, parameterLayout, SIZES } from '../layout.js';
import type { Code, Model } from '../variant.js';
import { loadBlock, normalize } from './blocks.js';
import type { Context } from './context.js';
import { logDensities } from './densities.js';
import { iterate } from './iterate.js';
import { addMoments } from './moments.js';
import { approach, score, upload } from './queries.js';

export const ENTRIES = { iterate: 0, score: 1, scoreComponents: 2, approach: 3, upload: 4 };

/** For a GPU, where the events are a workspace that `upload` fills once. */
export const ROLES: readonly (readonly KernelParameter['role'][])[] = [
  ['input', 'workspace', 'input', 'input', 'workspace', 'workspace', 'output', 'output'],
  ['input', 'workspace', 'input', 'workspace', 'output', 'output'],
  ['input', 'workspace', 'input', 'workspace', 'output', 'output', 'output'],
  ['input', 'workspace', 'input', 'update', 'output'],
  ['input', 'input', 'workspace'],
];

export function lowerMixture(model: Model, variant: Code, { device }: Traits): LoopProgram {
  const { dimensions, covariance, type } = model;
  const { block, fused, densities, moments } = variant;
  const context: Context = {
    ...model,
    ...variant,
    // Lanes that read one event of different rows then meet different banks of shared memory.
    stride: moments.kind === 'cells' ? block + 1 : block,
    // Left to itself a compiler may take half of the widest vectors. It splits those that are too wide.
    lanes: moments.kind === 'tiles' && moments.lanes > 1 ? moments.lanes : type === 'f64' ? 8 : 16,
    onDevice: device === 'gpu',
  };
  const steps = {
    load: loadBlock(context),
    densities: logDensities(context),
    normalize: normalize(context),
    moments: addMoments(context),
  };
  const entries = [
    iterate(context, steps),
    score(context, steps, false),
    score(context, steps, true),
    approach(context, steps),
    ...(context.onDevice ? [upload(context)] : []),
  ];
  return code.program(entries, {
    comment: [
      `EM for Gaussian mixtures with ${covariance} covariance in ${dimensions} dimensions.`,
      `Densities: ${densities.kind}. Moments: ${moments.kind}. Steps: ${fused ? 'fused' : 'apart'}.`,
      `sizes = {${SIZES.join(', ')}}`,
    ],
    relaxed: true,
    sizes: [
      { name: 'block_length', value: block },
      { name: 'parameters_length', value: parameterLayout(model).length },
      { name: 'moments_length', value: momentLayout(model, moments).length },
    ],
  });
}
