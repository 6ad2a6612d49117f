// Lists the strongest corners of a PNG, by the pipeline of harris.image. Run `npm run build`, then
// `node dist/examples/image/harris.js [PICTURE.png]`.
import { readFile } from 'node:fs/promises';
import { readPng } from 'eggwright/emit';
import { compileImage, defineImage, optimizeImage } from 'eggwright/image';

const bytes = await readFile(process.argv[2] ?? new URL('shapes.png', import.meta.url));
const picture = readPng(bytes, { grey: true });
const { shape } = picture;

// 1. Score every point. For each stage, the search decides to store it, keep rows of it or recompute it.
const harris = await readFile(new URL('harris.image', import.meta.url), 'utf8');
const plan = await optimizeImage(harris, { shapes: { a: shape } });
for (const { outputs, rows } of plan.steps) {
  const names = outputs.map(({ name }) => name).join(', ');
  console.log(`A pass computes ${names}, and keeps rows of ${rows.join(', ') || 'nothing'}`);
}
const score = await plan.compile();
const { response } = await score.run({ a: { shape, data: new Float32Array(picture.data) } });

// 2. Keep the local maxima above a threshold. Shifts and selection are written in TypeScript.
const peaks = defineImage({ dimensions: shape, types: { isCorner: 'u8' } }, ({ input, scalar }) => {
  const here = input('response');
  const across = here.max(here.shift([0, -1])).max(here.shift([0, 1]));
  const highest = across.max(across.shift([-1, 0])).max(across.shift([1, 0]));
  return {
    isCorner: here
      .atLeast(highest.max(scalar('threshold')))
      .select(1, 0)
      .within(2, 0),
  };
});
const strongest = Float32Array.from(response.data).reduce((a, b) => Math.max(a, b));
const { isCorner } = await (await compileImage(peaks)).run({ response, threshold: strongest / 10 });

isCorner.data.forEach((flag, point) => {
  if (flag)
    console.log(`Corner at row ${Math.floor(point / shape[1])}, column ${point % shape[1]}`);
});
