// Loads a kernel that comes as source of its author's own.
import { InputError } from '../../src/errors.js';
import { loadCpp, type LoadedLoops } from '../loops/load.js';
import { headersFor, requireNode } from '../loops/targets.js';
import type { LoopTarget, SourceKernel } from './kernel.js';

export async function loadSource(
  kernel: SourceKernel,
  target: LoopTarget,
  signal?: AbortSignal,
): Promise<LoadedLoops> {
  const source = target === 'cuda' ? undefined : kernel[target];
  if (target === 'js' && typeof source === 'function') {
    return {
      call: async (_, arrays) => source(...arrays),
      callSync: (_, arrays) => source(...arrays),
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
