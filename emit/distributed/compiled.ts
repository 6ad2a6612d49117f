// What a target gives for a distributed program: its files, or a runner.
import type { DenseArray, FloatArray } from '../arrays/dense.js';
import type { Device } from '../arrays/device.js';
import type { DistributedTensor } from './program.js';

/** The type of a program's elements. */
export type FloatType = 'f64' | 'f32';
export type DataOf<Type extends FloatType> = { f64: Float64Array; f32: Float32Array }[Type];

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

/** A target's side of a compiled program. It gets one call at a time, with arrays by position. */
export interface Runner<Data extends FloatArray = Float64Array> {
  /**
   * @param setUp Whether the constants differ from those of the last call that succeeded.
   * @param device Its own, if the results are to stay there. Their elements are then stand-ins.
   */
  run(
    inputs: readonly DenseArray<Data>[],
    signal: AbortSignal,
    setUp: boolean,
    device?: Device,
  ): Promise<DenseArray<Data>[]>;
  /** The same on the calling thread, if it can. */
  runSync?(
    inputs: readonly DenseArray<Data>[],
    setUp: boolean,
    device?: Device,
  ): DenseArray<Data>[];
  /** The GPU that runs it. */
  readonly device?: Device;
  /** The constants of which it keeps a copy or a result. By default, all. */
  readonly keeps?: ReadonlySet<DistributedTensor>;
  peakMemory?(): number | undefined;
  dispose?(): Promise<void>;
}
