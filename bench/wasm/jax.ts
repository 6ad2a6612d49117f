// jax-js on its WebAssembly back end, under `jit`. An operation consumes its operands.
import { requireFrom } from '../peer-process.js';
import type { Call, Matrix, Package } from './workload.js';

interface Tensor {
  mul(factor: number): Tensor;
  transpose(): Tensor;
  reshape(shape: number[]): Tensor;
  data(): Promise<Matrix['data']>;
}

type Operation = (...operands: Tensor[]) => Tensor;

interface Jax {
  init(device: 'wasm'): Promise<unknown>;
  defaultDevice(device: 'wasm'): void;
  jit(operation: Operation): Operation;
  readonly nn: Record<'softmax' | 'dotProductAttention', Operation>;
  readonly numpy: {
    readonly matmul: Operation;
    array(data: Matrix['data'], options: { shape: number[]; dtype: string }): Tensor;
  };
}

/** What it takes from later versions of Node than 20. Neither is part of a kernel. */
function fillIn(): void {
  if (!('Float16Array' in globalThis))
    Object.assign(globalThis, { Float16Array: class extends Uint16Array {} });
  const iterator = Object.getPrototypeOf(Object.getPrototypeOf([].values())) as object;
  function map(this: Iterable<unknown>, change: (value: unknown) => unknown): unknown[] {
    return Array.from(this, change);
  }
  if (!('map' in iterator)) Object.assign(iterator, { map });
}

export async function jaxJs(): Promise<Package> {
  fillIn();
  const jax = requireFrom('jax-js', '@jax-js/jax') as Jax;
  const { nn, numpy } = jax;
  await jax.init('wasm');
  jax.defaultDevice('wasm');
  const upload = ({ shape, data }: Matrix): Tensor =>
    numpy.array(data, { shape, dtype: `float${8 * data.BYTES_PER_ELEMENT}` });
  return async ({ kind, inputs }) => {
    function form(operation: Operation): Call {
      const compiled = jax.jit(operation);
      return () => compiled(...inputs.map(upload)).data();
    }
    if (kind === 'product') return [form((a, b) => numpy.matmul(a, b))];
    const oneHead = inputs[0].shape.toSpliced(1, 0, 1);
    return [
      form((q, k, v) => numpy.matmul(nn.softmax(numpy.matmul(q, k.transpose()).mul(1 / 8)), v)),
      form((...all) => nn.dotProductAttention(...all.map((it) => it.reshape(oneHead)))),
    ];
  };
}
