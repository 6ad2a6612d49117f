// Finds the edges of a PNG. Run `npm run build`, then
// `node dist/examples/image/sobel.js [PICTURE.png]`, which writes out/edges.png.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { readPng, writePng } from 'eggwright/emit';
import { optimizeImage } from 'eggwright/image';

const bytes = await readFile(process.argv[2] ?? new URL('shapes.png', import.meta.url));
const picture = readPng(bytes, { grey: true });
const a = { shape: picture.shape, data: new Float32Array(picture.data) };

const sobel = await readFile(new URL('sobel.image', import.meta.url), 'utf8');
const plan = await optimizeImage(sobel, { shapes: { a: a.shape } });
console.log(
  `Passes over the image: ${plan.steps.length}, of ${plan.implementations} implementations`,
);

const kernel = await plan.compile();
const { b } = await kernel.run({ a });

await mkdir('out', { recursive: true });
await writeFile('out/edges.png', writePng(b));
console.log(`Ran on ${kernel.target}, and wrote out/edges.png`);
