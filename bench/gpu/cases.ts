// What the suite `gpu` times, each with its call of cuBLAS, if there is one, and a formula for its result.
import type { SourceFile } from 'eggwright/emit';
import { optimizeImage } from 'eggwright/image';
import { optimizeTensors } from 'eggwright/tensor';

/** As in harness.hpp. */
export const SAMPLES = 61;
const [x, y] = [0, 1].map(
  (input) => (at: number) => (((at * 7919 + input * 31) % 2003) - 901) / 1024,
);

export interface Case {
  readonly name: string;
  readonly type: 'f64' | 'f32';
  /** Of the inputs, and then the output. */
  readonly lengths: readonly number[];
  /** C++ with the arrays `a[0]`, `a[1]` and so on. */
  readonly cublas?: string;
  /** Whether that call only does as much work, on other values. */
  readonly peerDiffers?: boolean;
  /** Whether arithmetic bounds it, so that a copy says nothing. */
  readonly isProduct?: boolean;
  readonly hasWorkspace: boolean;
  /** Of a function `plan`. */
  emit(): Promise<SourceFile[]>;
  expected(at: number): number;
}

function sum(count: number, term: (at: number) => number): number {
  let total = 0;
  for (let at = 0; at < count; at++) total += term(at);
  return total;
}

const lengthOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

/** @param shapes Of `x`, of `y` if there is one, and of the result. */
function tensors(
  name: string,
  text: string,
  shapes: readonly number[][],
  rest: Pick<Case, 'expected' | 'cublas' | 'isProduct' | 'peerDiffers'> &
    Partial<Pick<Case, 'type'>>,
): Case {
  const { type = 'f64' } = rest;
  const inputs = Object.fromEntries(shapes.slice(0, -1).map((shape, n) => ['xy'[n], shape]));
  const emit = async (): Promise<SourceFile[]> =>
    (await optimizeTensors(text, { shapes: inputs, target: 'cuda' })).emit('cuda', { type });
  return { ...rest, name, type, lengths: shapes.map(lengthOf), hasWorkspace: true, emit };
}

/** Products of square matrices, of which the one at `twin(n)` in `y` belongs to the nth. */
const productsAt =
  (side: number, twin = (n: number) => n): Case['expected'] =>
  (at) => {
    const [n, row] = [Math.floor(at / side ** 2), at - (at % side)];
    return sum(side, (k) => x(row + k) * y(twin(n) * side ** 2 + k * side + (at % side)));
  };

const FACTORS = '&one<Real>, a[1]';
const strided = (routine: string, side: number, count: number): string => {
  const step = `${side}, ${side ** 2}`;
  return `${routine}StridedBatched(ew::cublas(), CUBLAS_OP_N, CUBLAS_OP_N, ${side}, ${side}, ${side}, ${FACTORS}, ${step}, a[0], ${step}, &zero<Real>, a[2], ${step}, ${count})`;
};

/** At full size no array fits a GPU's cache, and a case holds about 2 GiB at most. */
export function casesFor(isSmall: boolean): Case[] {
  const [side, matrix, batch, few, o, v] = isSmall
    ? [160, 24, 4, 300, 6, 20]
    : [8192, 4096, 200, 2_000_000, 40, 200];
  const [square, area] = [[side, side], side ** 2];
  const [medium, tiny] = [isSmall ? 10 : 256, 3];
  const gemv = (form: string): string =>
    `cublasDgemv(ew::cublas(), CUBLAS_OP_${form}, ${side}, ${side}, &one<Real>, a[0], ${side}, a[1], 1, &zero<Real>, a[2], 1)`;
  const products = (name: string, own: number, count: number, type: Case['type']): Case =>
    tensors(name, 'z[b,i,j] = x[b,i,k] * y[b,k,j]', Array(3).fill([count, own, own]), {
      type,
      isProduct: own > tiny,
      cublas:
        count > 1
          ? strided(type === 'f64' ? 'cublasDgemm' : 'cublasSgemm', own, count)
          : `cublasSgemm(ew::cublas(), CUBLAS_OP_N, CUBLAS_OP_N, ${own}, ${own}, ${own}, ${FACTORS}, ${own}, a[0], ${own}, &zero<Real>, a[2], ${own})`,
      expected: productsAt(own),
    });
  const clamped = (at: number): number => Math.min(Math.max(at, 0), side - 1);

  return [
    products('product', matrix, 1, 'f32'),
    products('batch', medium, batch, 'f64'),
    products('tiny-products', tiny, few, 'f64'),
    // cuBLAS gets as many products at even distances, which is its best case.
    tensors(
      'permuted-batch',
      'z[a,b,i,j] = x[a,b,i,k] * y[b,a,k,j]',
      Array(3).fill([batch, batch, 24, 24]),
      {
        isProduct: true,
        peerDiffers: true,
        cublas: strided('cublasDgemm', 24, batch ** 2),
        expected: productsAt(24, (n) => (n % batch) * batch + Math.floor(n / batch)),
      },
    ),
    tensors('dot', 'z = x[i] * y[i]', [[area], [area], []], {
      cublas: `dot(${area}, a[0], a[1], a[2])`,
      expected: () => sum(area, (at) => x(at) * y(at)),
    }),
    tensors('rows-times-vector', 'z[i] = x[i,k] * y[k]', [square, [side], [side]], {
      cublas: gemv('T'),
      expected: (i) => sum(side, (k) => x(i * side + k) * y(k)),
    }),
    tensors('columns-times-vector', 'z[i] = x[k,i] * y[k]', [square, [side], [side]], {
      cublas: gemv('N'),
      expected: (i) => sum(side, (k) => x(k * side + i) * y(k)),
    }),
    tensors('transpose', 'z[i,j] = x[j,i]', [square, square], {
      cublas: `cublasDgeam(ew::cublas(), CUBLAS_OP_T, CUBLAS_OP_N, ${side}, ${side}, &one<Real>, a[0], ${side}, &zero<Real>, a[1], ${side}, a[1], ${side})`,
      expected: (at) => x((at % side) * side + Math.floor(at / side)),
    }),
    tensors(
      'permutation',
      'z[a,b,i,j] = 2 * x[a,b,i,j] - x[a,b,j,i]',
      Array(2).fill([v, v, o, o]),
      {
        expected: (at) =>
          2 * x(at) - x(at - (at % o ** 2) + (at % o) * o + (Math.floor(at / o) % o)),
      },
    ),
    tensors('element-wise', 'z[i] = x[i] * y[i] + 1', [[area], [area], [area]], {
      type: 'f32',
      expected: (at) => x(at) * y(at) + 1,
    }),
    tensors(
      'softmax',
      'p[i,j] = exp(x[i,j] - max(j: x[i,j]))\nz[i,j] = p[i,j] / sum(j: p[i,j])',
      [square, square],
      {
        type: 'f32',
        expected: (at) => Math.exp(x(at)) / sum(side, (j) => Math.exp(x(at - (at % side) + j))),
      },
    ),
    {
      name: 'stencil',
      type: 'f32',
      lengths: [area, area],
      hasWorkspace: false,
      async emit() {
        const text = `input x : f32[rows, columns]
          boundary clamp
          mask cross = [[0, 1, 0], [1, -4, 1], [0, 1, 0]]
          z = conv(x, cross)`;
        const plan = await optimizeImage(text, { shapes: { x: square }, target: 'cuda' });
        return plan.emit('cuda', { name: 'plan' });
      },
      expected(at) {
        const near = (down: number, right: number): number =>
          x(clamped(Math.floor(at / side) + down) * side + clamped((at % side) + right));
        return near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1) - 4 * x(at);
      },
    },
  ];
}
