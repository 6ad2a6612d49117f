// A blur of a thin product as one specification, against the product alone and the two kernels in turn.
import type { DenseArray } from 'eggwright/emit';
import { optimizeImage } from 'eggwright/image';
import { optimizeTensors } from 'eggwright/tensor';
import { largestError, type Table } from '../suite.js';
import { awaited, inTurn } from '../turns.js';

const [SIDE, RANK] = [4000, 4];
const PRODUCT = 'X[i,j] = U[i,k] * V[k,j]';
const MASK = 'mask blur = [[1, 2, 1], [2, 4, 2], [1, 2, 1]] / 16';

const waves = (rows: number, columns: number): DenseArray => ({
  shape: [rows, columns],
  data: Float64Array.from({ length: rows * columns }, (_, at) => Math.sin(at * at)),
});

export async function blurredProduct(): Promise<Table> {
  const inputs = { U: waves(SIDE, RANK), V: waves(RANK, SIDE) };
  const options = {
    shapes: { U: inputs.U.shape, V: inputs.V.shape, X: [SIDE, SIDE] },
    target: 'openmp',
  } as const;
  const plans = {
    product: await optimizeTensors(PRODUCT, options),
    joint: await optimizeTensors(`${PRODUCT}\n${MASK}\nY[i,j] = conv(X, blur)[i,j]`, options),
    blur: await optimizeImage(`input X : f64[rows, columns]\n${MASK}\nY = conv(X, blur)`, {
      ...options,
      shapes: { X: options.shapes.X },
    }),
  };
  const product = await plans.product.compile('openmp');
  const joint = await plans.joint.compile('openmp');
  const blur = await plans.blur.compile('openmp');
  // Every call makes its result anew, on each side.
  const twoKernels = async (): Promise<Float64Array> =>
    (await blur.run(await product.run(inputs))).Y.data as Float64Array;
  const maxError = largestError((await joint.run(inputs)).Y.data, await twoKernels());
  const [ours, alone, both] = await inTurn([
    awaited(() => joint.run(inputs)),
    awaited(() => product.run(inputs)),
    awaited(twoKernels),
  ]);
  await Promise.all([product.dispose(), joint.dispose()]);
  const row = (name: string, seconds: number, cost: number): Table['rows'][number] => ({
    name,
    milliseconds: 1000 * seconds,
    overOurs: seconds / ours.seconds,
    predicted: 1000 * cost,
  });
  return {
    title: `A 3 x 3 blur of a product of rank ${RANK}, ${SIDE} x ${SIDE}, on openmp.`,
    rows: [
      { ...row('blur of a product', ours.seconds, plans.joint.cost), maxError },
      row('the product alone', alone.seconds, plans.product.cost),
      row('the two kernels in turn', both.seconds, plans.product.cost + plans.blur.cost),
    ],
  };
}
