// Solves A x = b for a symmetric positive definite Matrix Market file, with b = A (1, ..., 1).
// Run `npm run build`, then `node dist/examples/sparse/solve.js [MATRIX.mtx]`.
import { readFile } from 'node:fs/promises';
import { EggwrightError } from 'eggwright';
import { readMatrixMarket } from 'eggwright/emit';
import { conjugateGradients, matrixPowers } from 'eggwright/sparse';

const file = process.argv[2] ?? new URL('membrane.mtx', import.meta.url);
try {
  const matrix = readMatrixMarket(await readFile(file), { file: String(file) });
  const ones = new Float64Array(matrix.rows).fill(1);
  const [b] = (await matrixPowers(matrix, ones, 1)).vectors;

  const { x, residual, stopReason, products, variant, target } = await conjugateGradients(
    matrix,
    b,
    {
      tolerance: 1e-10,
    },
  );

  const error = x.reduce((most, value) => Math.max(most, Math.abs(value - 1)), 0);
  console.log(`${matrix.rows} rows and ${matrix.columnIndices.length} entries`);
  console.log(`Ran on ${target} as ${JSON.stringify(variant)}`);
  console.log(`Stopped after ${products} products: ${stopReason}`);
  console.log(
    `True residual ${residual.toExponential(1)}, largest error ${error.toExponential(1)}`,
  );
} catch (error) {
  if (!(error instanceof EggwrightError || (error instanceof Error && 'syscall' in error)))
    throw error;
  console.error(error.message);
  process.exitCode = 2;
}
