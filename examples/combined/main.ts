// node dist/examples/combined/main.js
import type { DenseArray } from 'eggwright/emit';
import { edgesOfProduct } from './edges-of-product.js';

const waves = (rows: number, columns: number): DenseArray => ({
  shape: [rows, columns],
  data: Float64Array.from({ length: rows * columns }, (_, at) => Math.sin(at / 100)),
});

const { edges, report, cost } = await edgesOfProduct(waves(600, 40), waves(40, 800));
console.log(
  `Edges of ${edges.shape.join(' x ')}, predicted to take ${(1000 * cost).toFixed(2)} ms.`,
);
for (const [at, { components, rules }] of report.partitions.entries()) {
  console.log(`\nPartition ${at + 1}`);
  console.log(`  components:  ${components.join(' ')}`);
  console.log(`  rules tried: ${rules.join(' ')}`);
}
