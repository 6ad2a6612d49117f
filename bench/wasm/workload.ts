// What the sides of the suite compute, and who meets whom.

/** Both sides get as many. In Node, jax-js has one, as OpenCV.js and `js` have everywhere. */
export const THREADS = { 'onnxruntime-web': 2, 'jax-js': 1, 'opencv.js': 1, js: 1, openmp: 2 };

export type Peer = keyof typeof THREADS;

export const PARTS: Readonly<Partial<Record<string, readonly Peer[]>>> = {
  products: ['onnxruntime-web', 'jax-js'],
  tensors: ['onnxruntime-web', 'jax-js', 'js', 'openmp'],
  images: ['opencv.js', 'js', 'openmp'],
  mixtures: ['js', 'openmp'],
  sparse: ['js', 'openmp'],
  graphs: ['js', 'openmp'],
};

export interface Matrix<Data = Float32Array | Float64Array> {
  readonly shape: number[];
  readonly data: Data;
}

/** Computes once, and gives the result. */
export type Call = () => Promise<ArrayLike<number>>;

export interface Workload {
  readonly name: string;
  /** What a package is asked for, and on which inputs. */
  readonly task?: { readonly kind: string; readonly inputs: readonly Matrix[] };
  on(target: 'wasm' | 'js' | 'openmp'): Promise<Call>;
}

/** Gives each way in which a package can do a task. The fastest counts. */
export type Package = (task: NonNullable<Workload['task']>) => Promise<Call[]>;
