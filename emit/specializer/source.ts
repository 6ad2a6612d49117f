// Loads a kernel that comes as source of its author's own.
import { InputError } from '../../src/errors.js';
import { loadCpp, type LoadedLoops } from '../loops/load.js';
import { headersFor, requireNode } from '../loops/targets.js';
import type { KernelData, LoopTarget, SourceKernel } from './kernel.js';

export async function loadSource(
  kernel: SourceKernel,
  target: LoopTarget,
  signal?: AbortSignal,
): Promise<LoadedLoops> {
  const source = target === 'cuda' ? undefined : kernel[target];
  if (target === 'js' && typeof source === 'function') {
    const callSync = (_: number, arrays: readonly KernelData[]): void => source(...arrays);
    return {
      call: async (entry, arrays: readonly KernelData[]) => callSync(entry, arrays),
      callSync,
      prepare: () => undefined,
    };
  }
  if (target === 'js' || typeof source !== 'string')
    throw new InputError(`the kernel has no source for the ${target} target`);
  requireNode(target);
  const headers = await headersFor(target);
  // The compiler's messages then count the lines of the source as it was given.
  const text = `#include "${headers[0].name}"\n#line 1\n${source}\n`;
  const parameters = kernel.parameters.map(({ type, role }) => ({
    type,
    writable: role !== 'input',
  }));
  return loadCpp([{ name: 'kernel.cpp', text }, ...headers], [{ name: '::kernel', parameters }], {
    [target]: true,
    blas: kernel.blas,
    signal,
  });
}
