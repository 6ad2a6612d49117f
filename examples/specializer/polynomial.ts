// A specializer for polynomials: the coefficients become code, and the tuner picks the loop.
import { type SourceKernel, tune } from 'eggwright/emit';

/** @param coefficients Finite numbers, from the constant term on. */
export async function polynomial(
  coefficients: readonly number[],
  length: number,
): Promise<(x: Float64Array) => Float64Array> {
  const shape = [length];
  const horner = coefficients.reduceRight(
    (rest, next) => `${next.toExponential()} + x[i] * (${rest})`,
    '0.0',
  );
  const plainly = (x: number): number => coefficients.reduceRight((sum, c) => c + x * sum, 0);

  const candidates = ['simd', 'parallel for simd'].map((schedule): SourceKernel => ({
    parameters: [
      { name: 'x', type: 'f64', shape, role: 'input' },
      { name: 'y', type: 'f64', shape, role: 'output' },
    ],
    openmp: `void kernel(const double* x, double* y) {
      #pragma omp ${schedule}
      for (int64_t i = 0; i < ${length}; i++) y[i] = ${horner};
    }`,
    js: (x, y) => y.set(x.map(plainly)),
  }));

  const { kernel } = await tune(candidates, {
    sample: () => [
      { shape, data: Float64Array.from({ length }, (_, i) => Math.sin(i)) },
      { shape, data: new Float64Array(length) },
    ],
    reference: ([x, y]) => y.data.set(x.data.map(plainly)),
    seconds: 0.1,
  });

  return (x) => {
    const y = new Float64Array(length);
    kernel.runSync([x, y].map((data) => ({ shape, data })));
    return y;
  };
}
