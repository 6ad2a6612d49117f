// Asks NVIDIA's driver which GPU there is, before any time goes into compiling for it.
import { type NativeLibrary, openLibrary, requireKoffi } from './foreign.js';
import { MissingToolchainError } from './toolchain.js';

export interface CudaDevice {
  readonly name: string;
  /** Such as `sm_90`. */
  readonly architecture: string;
}

/** From cuda.h. */
const [NO_DEVICE, CAPABILITY_MAJOR, CAPABILITY_MINOR] = [100, 75, 76];

const advice = 'Use the openmp target, or set EGGWRIGHT_CUDA=emulate to check results on the CPU';

function openDriver(path: string): NativeLibrary {
  requireKoffi();
  try {
    return openLibrary(path);
  } catch (cause) {
    const problem = `the cuda target needs NVIDIA's driver, but ${path} does not load`;
    throw new MissingToolchainError(problem, { advice, cause });
  }
}

/** A driver that was started may not be unloaded, which collecting its handle would do. */
const drivers = new Map<string, NativeLibrary>();

/** The first of those that CUDA_VISIBLE_DEVICES leaves, which is the one that kernels run on. */
export function findDevice(path = 'libcuda.so.1'): CudaDevice {
  const driver = drivers.get(path) ?? openDriver(path);
  drivers.set(path, driver);
  const ask = (name: string, types: string, ...parameters: unknown[]): void => {
    const status = driver.function(`int ${name}(${types})`)(...parameters);
    if (status === 0) return;
    const fault = status === NO_DEVICE ? 'finds none' : `gives error ${status} in ${name}`;
    const problem = `the cuda target needs a GPU, but NVIDIA's driver ${fault}`;
    throw new MissingToolchainError(problem, { advice });
  };
  const [device, value, text] = [new Int32Array(1), new Int32Array(1), new Uint8Array(256)];
  ask('cuInit', 'unsigned int', 0);
  ask('cuDeviceGet', 'int *, int', device, 0);
  ask('cuDeviceGetName', 'void *, int, int', text, text.length - 1, device[0]);
  const digits = [CAPABILITY_MAJOR, CAPABILITY_MINOR].map((attribute) => {
    ask('cuDeviceGetAttribute', 'int *, int, int', value, attribute, device[0]);
    return value[0];
  });
  return {
    name: new TextDecoder().decode(text.subarray(0, text.indexOf(0))),
    architecture: `sm_${digits.join('')}`,
  };
}
