export type FloatArray = Float64Array | Float32Array;

/** An array in C order: the last mode varies fastest. A scalar has the shape `[]`. */
export interface DenseArray<Data extends FloatArray = Float64Array> {
  readonly shape: readonly number[];
  readonly data: Data;
}
