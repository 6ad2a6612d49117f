// What a domain hands to the specializer, and the callable that it gets back.
import type { Device, DeviceArray } from './arrays/device.js';
import type { ArrayOperand } from './arrays/operands.js';
import type { LoopProgram } from './loops/program.js';
import type { LoopTarget } from './targets/index.js';

export type KernelData = Float64Array | Float32Array | Uint8Array | Uint8ClampedArray;

export interface KernelArray {
  readonly shape: readonly number[];
  readonly data: KernelData;
}

export interface KernelParameter {
  /** Any text. */
  readonly name: string;
  readonly type: 'f64' | 'f32' | 'u8';
  readonly shape: readonly number[];
  /**
   * An `output` is written whole, and an `update` is read or written in part. A `workspace` belongs
   * to the compiled kernel, and callers leave it out.
   */
  readonly role: 'input' | 'output' | 'update' | 'workspace';
}

/** A loop program with one entry, and what each array of that entry must be. */
export interface Kernel {
  readonly program: LoopProgram;
  readonly parameters: readonly KernelParameter[];
}

/** A kernel as source of one's own, for any of the targets. All take the arrays in order. */
export interface SourceKernel {
  readonly parameters: readonly KernelParameter[];
  /** C++17 that defines `void kernel(...)`, with a pointer for each parameter. */
  readonly openmp?: string;
  readonly cilk?: string;
  /** Whether the C++ calls the functions of `<cblas.h>`. */
  readonly blas?: boolean;
  js?(...arrays: KernelData[]): void;
}

/**
 * Both calls take an array for each parameter but the workspaces, in order. They refuse a wrong type
 * or shape, and an array that is written and overlaps another, before any code runs.
 */
export interface CompiledKernel {
  readonly target: LoopTarget;
  /** Those that a call takes. */
  readonly parameters: readonly KernelParameter[];
  /** For `cilk`, what runs it: `OpenCilk`, `Cilk Plus` or `stand-in`. */
  readonly runtime?: string;
  /** @internal */
  readonly device?: Device;
  /** Calls take turns. Leave the arrays alone until the call has settled. */
  run(
    arrays: readonly (ArrayOperand<KernelData> | DeviceArray)[],
    options?: { readonly signal?: AbortSignal },
  ): Promise<void>;
  runSync(arrays: readonly (ArrayOperand<KernelData> | DeviceArray)[]): void;
  /** Zeros where the kernel uses them fastest: on huge pages if there are many, and for `wasm` in its memory. */
  allocate(parameter: Pick<KernelParameter, 'type' | 'shape'>): KernelArray;
  /** @internal The same, but an ordinary array unless one of the inputs is in that memory. */
  allocateResult(
    parameter: Pick<KernelParameter, 'type' | 'shape'>,
    inputs: readonly unknown[],
  ): KernelArray;
}
