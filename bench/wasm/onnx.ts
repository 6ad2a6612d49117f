// onnxruntime-web on its WebAssembly back end, with fixed shapes and all graph optimizations.
import { requireFrom } from '../peer-process.js';
import { modelOf, type Operation } from './onnx-model.js';
import { type Call, type Matrix, type Package, THREADS } from './workload.js';

interface Runtime {
  readonly env: { readonly wasm: { numThreads: number } };
  readonly Tensor: new (data: Matrix['data'], shape: number[]) => object;
  readonly InferenceSession: {
    create(
      model: Uint8Array,
      options: object,
    ): Promise<{ run(feeds: object): Promise<Record<string, Pick<Matrix, 'data'>>> }>;
  };
}

const PRODUCT: Operation[] = [{ op: 'MatMul', from: ['x0', 'x1'], to: 'y' }];
const ATTENTION: Operation[] = [
  { op: 'Gemm', from: ['x0', 'x1'], to: 's', integers: { transB: 1 }, floats: { alpha: 1 / 8 } },
  { op: 'Softmax', from: ['s'], to: 'p' },
  { op: 'MatMul', from: ['p', 'x2'], to: 'y' },
];
const FUSED_ATTENTION: Operation[] = [
  {
    op: 'MultiHeadAttention',
    domain: 'com.microsoft',
    from: ['x0', 'x1', 'x2'],
    to: 'y',
    integers: { num_heads: 1 },
  },
];

export async function onnxRuntime(): Promise<Package> {
  const runtime = requireFrom('onnxruntime-web', 'onnxruntime-web') as Runtime;
  runtime.env.wasm.numThreads = THREADS['onnxruntime-web'];
  async function form(operations: Operation[], inputs: readonly Matrix[]): Promise<Call> {
    const session = await runtime.InferenceSession.create(modelOf(operations, inputs), {
      executionProviders: ['wasm'],
      graphOptimizationLevel: 'all',
    });
    const feeds = Object.fromEntries(
      inputs.map(({ shape, data }, n) => [`x${n}`, new runtime.Tensor(data, shape)]),
    );
    return async () => (await session.run(feeds)).y.data;
  }
  return async ({ kind, inputs }) => {
    if (kind === 'product') return [await form(PRODUCT, inputs)];
    const batches = inputs.map(({ shape, data }) => ({ shape: [1, ...shape], data }));
    return [await form(ATTENTION, inputs), await form(FUSED_ATTENTION, batches)];
  };
}
