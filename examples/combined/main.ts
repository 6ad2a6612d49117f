// node dist/examples/combined/main.js
import type { DenseArray } from 'eggwright/emit';
import { edgesOfProduct } from './edges-of-product.js';

const waves = (rows: number, columns: number): DenseArray => ({
  shape: [rows, columns],
  data: Float64Array.from({ length: rows * columns }, (_, at) => Math.sin(at / 100)),
});

const { edges, steps, cost } = await edgesOfProduct(waves(600, 40), waves(40, 800));
console.log(
  `Edges of ${edges.shape.join(' x ')}, predicted to take ${(1000 * cost).toFixed(2)} ms.`,
);
for (const { op, equation } of steps) console.log(`  ${op.padEnd(12)} ${equation}`);
