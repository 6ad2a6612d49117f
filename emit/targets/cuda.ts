// CUDA kernels and cuBLAS, on one GPU.
import type { CudaSource } from '../loops/cuda/load.js';
import { fileStem } from '../text.js';
import { defineTarget, type LoopBackend, NATIVE, withHostCode } from './target.js';

const backend = (): Promise<typeof import('../loops/cuda/load.js')> =>
  import('../loops/cuda/load.js');

const loops: LoopBackend<CudaSource> = {
  async print(program, title, { host }) {
    const { files, entries } = await (await backend()).cudaFiles(program, `${fileStem(title)}.cu`);
    return withHostCode(files, entries, await host?.());
  },
  prepare: async (program, roles) => (await backend()).cudaSource(program, roles),
  load: async (source, signal) => (await backend()).loadCuda(source, signal),
  setting: () => globalThis.process?.env.EGGWRIGHT_CUDA,
};

/** Four on each of 128 multiprocessors. */
const BLOCKS = 512;

export const cuda = defineTarget({
  name: 'cuda',
  traits: { ...NATIVE, device: 'gpu' },
  // Round figures for a data-centre GPU, from data sheets and not from a measurement.
  machine: {
    cores: BLOCKS,
    vectorBytes: 128 * 8,
    operation: BLOCKS * 1e-13,
    flop: BLOCKS / 4e13,
    packing: BLOCKS * 2e-12,
    memory: BLOCKS * 4e-12,
    call: 5e-6,
    fork: 5e-6,
    caches: { near: 47 * 2 ** 10, own: 2 ** 16, shared: 2 ** 25 },
  },
  install: () => ({
    debian: ['nvidia-cuda-toolkit', 'nvidia-driver'],
    condaForge: ['cuda-nvcc', 'libcublas-dev'],
    variable: 'NVCC',
  }),
  loops,
});
