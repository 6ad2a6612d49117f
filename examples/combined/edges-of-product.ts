// One search over two domains: a matrix product makes a picture, and a convolution finds its edges.
import { combine, optimize, term, type SearchReport } from 'eggwright';
import type { DenseArray, KernelArray } from 'eggwright/emit';
import { imagePart } from 'eggwright/image';
import { tensorPart } from 'eggwright/tensor';

const PRODUCT = 'picture[i,j] = u[i,k] * v[k,j]';

const EDGES = `
input picture : f64[rows, columns]
mask across = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]
edges = abs(conv(picture, across))
output edges`;

export async function edgesOfProduct(
  u: DenseArray,
  v: DenseArray,
  target?: 'js' | 'openmp',
): Promise<{ edges: KernelArray; report: SearchReport; cost: number }> {
  const product = await tensorPart(PRODUCT, { shapes: { u: u.shape, v: v.shape } });
  const filter = await imagePart(EDGES, { shapes: { picture: [u.shape[0], v.shape[1]] } });

  // Both count seconds, and both keep arrays in C order, so handing one over is free.
  const both = combine(product.domain, filter.domain, {
    components: { 'hand-over': { cost: () => 0 } },
  });
  const whole = filter.term(term('hand-over', product.terms));
  const result = await optimize(both, [whole, ...product.terms], {
    schedule: filter.schedule,
    timeLimit: 60,
  });

  const multiply = await product.plan(result).compile(target);
  try {
    const convolve = await filter.plan(result).compile(target);
    const { edges } = await convolve.run(await multiply.run({ u, v }));
    return { edges, report: result.report, cost: result.cost };
  } finally {
    await multiply.dispose();
  }
}
