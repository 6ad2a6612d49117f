// eggwright/gmm: Gaussian mixtures, trained by a variant of EM that suits their size and the machine.
export { fitMixture, scoreMixture } from './fit.js';
export type { FitOptions, MixtureFit, MixtureScores, ScoreOptions } from './fit.js';
export type { Events } from './input.js';
export type { Mixture } from './mixture.js';
export { optimizeMixture } from './plan.js';
export type { CompiledMixture, MixturePlan, MixtureSize } from './plan.js';
export type { MixtureOptions } from './run.js';
export type { Variant as MixtureVariant } from './variant.js';
