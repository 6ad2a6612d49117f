// One einsum for fixed shapes, planned and compiled: subscripts -> network -> plan -> program.
import type { CompiledProgram } from '../../../driver/forms/program.js';
import type { DenseArray, FloatArray } from '../../../emit/arrays/dense.js';
import { product } from '../../../emit/distributed/layout.js';
import { targetNamed } from '../../../emit/targets/index.js';
import { InputError, ToolchainError } from '../../../src/errors.js';
import { optimizeTensors } from '../optimize.js';
import { bindNetwork, printShape, type Shape, shapeOf } from './network.js';
import { ARRAY_TYPES, type Call } from './parameters.js';
import type { Pooled } from './pool.js';
import { withFewestModes } from './reshape.js';
import { operandName, RESULT, specificationOf } from './specification.js';

export interface Contraction extends Pooled {
  run(operands: Call['operands'], signal?: AbortSignal): Promise<DenseArray<FloatArray>>;
}

type Program = CompiledProgram<FloatArray>;
type Arrays = Record<string, DenseArray<FloatArray>>;

interface HostProgram extends Pick<Program, 'dispose'> {
  run(inputs: Arrays, options?: { readonly signal?: AbortSignal }): Promise<Arrays>;
}

/** Once `wasm` has taken about as long as a compile does, compiling costs at most as much again. */
const COMPILE_MILLISECONDS = 1000;
/** A call this short is mostly overhead, which compiled code has too. */
const SHORT_CALL_MILLISECONDS = 0.1;

/** A program may keep its work space, so one with this many elements takes up the whole pool. */
const POOLED_ELEMENTS = 2 ** 27;
/** Ranks stay alive between calls, so few programs may have them. */
const SHARE_OF_RANKS = 1 / 4;

export async function prepareContraction(
  { subscripts, operands, type, options }: Call,
  signal: AbortSignal,
): Promise<Contraction> {
  const shapes = operands.map(({ shape }) => shape);
  const written = bindNetwork(subscripts, shapes);
  const resultShape = shapeOf(written, written.result);
  if ([...written.extents.values()].includes(0)) return emptySum(resultShape, type);

  const network = withFewestModes(written);
  const { target } = options;
  // Only these two are kept, since the rest of a plan holds its whole e-graph.
  const { compile, peakMemory } = await optimizeTensors(specificationOf(network), {
    ...options,
    signal,
  });
  signal.throwIfAborted();
  const first: Program = await compile(target, { type, signal });
  const { native, ranks } = targetNamed(first.target).traits;
  const program: HostProgram =
    target === undefined && !native && product(options.grid ?? []) === 1
      ? compiledOnceHot(first, (signal) => compile(undefined, { type, signal, isHot: true }))
      : first;

  const views = network.operands.map((indices) => shapeOf(network, indices));
  return {
    share: Math.max(peakMemory / POOLED_ELEMENTS, ranks ? SHARE_OF_RANKS : 0),
    async run(arrays, signal) {
      const inputs: Arrays = {};
      arrays.forEach(({ data }, n) => (inputs[operandName(n)] = { shape: views[n], data }));
      const outputs = await program.run(inputs, { signal });
      return { shape: [...resultShape], data: outputs[RESULT].data };
    },
    dispose: () => program.dispose(),
  };
}

/** With an extent of 0 the result has no elements, or each is a sum of nothing. */
function emptySum(shape: Shape, type: Call['type']): Contraction {
  return {
    share: 0,
    async run() {
      try {
        return { shape: [...shape], data: new ARRAY_TYPES[type](product(shape)) };
      } catch {
        throw new InputError(`einsum: a result of shape ${printShape(shape)} is too large`);
      }
    },
    dispose: async () => undefined,
  };
}

/** Runs on `wasm` until the calls together have taken long enough to repay a compile. */
function compiledOnceHot(
  interpreted: Program,
  compile: (signal?: AbortSignal) => Promise<Program>,
): HostProgram {
  let native: Program | undefined;
  let savable = 0;
  let compiling = false;
  let lastEnd = 0;

  async function promote(signal?: AbortSignal): Promise<void> {
    compiling = true;
    try {
      native = await compile(signal);
    } catch (error) {
      if (!(error instanceof ToolchainError)) throw error;
      // Nobody asked for compiled code, so a compiler that fails leaves it as it is.
      savable = -Infinity;
    } finally {
      compiling = false;
    }
  }

  return {
    async run(inputs, options) {
      if (!native && !compiling && savable > COMPILE_MILLISECONDS) await promote(options?.signal);
      if (native) return native.run(inputs, options);
      const start = performance.now();
      const outputs = await interpreted.run(inputs, options);
      const end = performance.now();
      // Calls take turns, and the wait for one's turn has been counted already.
      savable += end - Math.max(start, lastEnd) - SHORT_CALL_MILLISECONDS;
      lastEnd = end;
      return outputs;
    },
    async dispose() {
      await Promise.all([interpreted.dispose(), native?.dispose()]);
    },
  };
}
