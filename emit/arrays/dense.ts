/** An array of doubles in C order: the last mode varies fastest. A scalar has the shape `[]`. */
export interface DenseArray {
  readonly shape: readonly number[];
  readonly data: Float64Array;
}
