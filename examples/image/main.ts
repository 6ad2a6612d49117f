// node dist/examples/image/main.js: the functions of stencils.ts, as they are and specialized.
import { Grid, specialize } from 'eggwright/image';
import { bilateral, divergence, gaussianTable, heat, laplacian } from './stencils.js';

const blank = (shape: number[]): Grid => new Grid(shape, { ghost: 1 });

function waves(shape: number[]): Grid {
  const grid = blank(shape);
  for (const x of grid.points()) grid.data[x] = 128 + 100 * Math.sin(x / 7);
  return grid;
}

/** @param given Makes the arguments, with `out` for the grid that gets the result. */
async function compare<Arguments extends unknown[]>(
  stencil: (...parameters: Arguments) => unknown,
  shape: number[],
  given: (out: Grid) => Arguments,
): Promise<void> {
  const [plain, fast] = [blank(shape), blank(shape)];
  const specialized = specialize(stencil);
  stencil(...given(plain));
  await specialized(...given(fast));
  let most = 0;
  for (const x of plain.points()) most = Math.max(most, Math.abs(plain.data[x] - fast.data[x]));
  console.log(`${stencil.name} on ${specialized.target} differs by ${most.toExponential(1)}`);
}

const cube = [24, 24, 24];
const square = [128, 128];
const field = waves(cube);
await compare(laplacian, cube, (out) => [field, out, -6, 1] as const);
await compare(divergence, cube, (out) => [field, field, field, out, 0.5] as const);
await compare(bilateral, square, (out) => [waves(square), out, 1, 2, gaussianTable(30)] as const);
await compare(heat, square, (out) => [waves(square), out, 0.2, 3] as const);
