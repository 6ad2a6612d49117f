// Run in a fresh process: prints the milliseconds of each step up to a first result.
import { readFileSync } from 'node:fs';

const [file, ...extents] = process.argv.slice(2);
const shape = extents.map(Number);
const text = readFileSync(file, 'utf8');

const start = performance.now();
const { compileImage } = await import('eggwright/image');
const imported = performance.now();
await compileImage(text, { shapes: { a: shape }, target: 'openmp' });
console.log(JSON.stringify({ importMs: imported - start, ms: performance.now() - imported }));
