// eggwright/image: whole-image algebra and stencil functions, as fused kernels.
export { compileImage, imagePart, optimizeImage } from './entries.js';
export type { CompiledImage, ImageInputs } from './bind.js';
export type { CompileImageOptions } from './compile.js';
export type { ImageOptions } from './optimize.js';
export type { ImagePart } from './part.js';
export type { ImagePlan, ImageStep } from './plan.js';
export { Grid, type GridOptions, type Neighborhood } from './specialize/grid.js';
export { specialize, type Specialized, type SpecializeOptions } from './specialize/index.js';
export { defineImage, parseImage } from './syntax/index.js';
export type {
  ImageCondition,
  ImageDefinition,
  ImageExpression,
  ImageNeighborhood,
  ImageOperand,
  ImageSizes,
  ImageSources,
  ImageSpecification,
} from './syntax/index.js';
