// One search over two domains: a matrix product makes a picture, and a convolution finds its edges.
import type { DenseArray } from 'eggwright/emit';
import { optimizeTensors, type TensorPlan } from 'eggwright/tensor';

const EDGES = `
mask across = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]
picture[i,j] = u[i,k] * v[k,j]
edges[i,j] = abs(conv(picture, across)[i,j])`;

export async function edgesOfProduct(
  u: DenseArray,
  v: DenseArray,
  target?: 'js' | 'openmp',
): Promise<TensorPlan & { edges: DenseArray }> {
  const plan = await optimizeTensors(EDGES, { shapes: { u: u.shape, v: v.shape }, target });
  const program = await plan.compile(target);
  try {
    const { edges } = await program.run({ u, v });
    return { ...plan, edges };
  } finally {
    await program.dispose();
  }
}
