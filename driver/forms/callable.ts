// The checks, the workspaces and the turns around loaded code, whatever its target.
import { NEVER } from '../../emit/host.js';
import { zerosFor } from '../../emit/loops/arrays.js';
import type { LoadedLoops } from '../../emit/loops/load.js';
import { ARRAY_TYPES, checkArrays, lengthOf } from '../../emit/arrays/checks.js';
import type {
  CompiledKernel,
  KernelArray,
  KernelData,
  KernelParameter,
} from '../../emit/kernel.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { Turns } from '../turns.js';

export function callable(
  parameters: readonly KernelParameter[],
  target: LoopTarget,
  loaded: LoadedLoops,
): CompiledKernel {
  const visible = parameters.filter(({ role }) => role !== 'workspace');
  const hidden = parameters.filter(({ role }) => role === 'workspace');
  /** A call takes these away while it runs, so that one that comes between makes its own. */
  let idleWorkspaces: KernelData[] | undefined;
  /** One call fills the cores, so running more at once would only cost workspaces. */
  const turns = new Turns();

  const allocate = (
    { type, shape }: Pick<KernelParameter, 'type' | 'shape'>,
    inputs?: readonly unknown[],
  ): KernelArray => {
    const data = zerosFor<KernelData>(
      loaded,
      ARRAY_TYPES[type],
      lengthOf(shape),
      'Use smaller shapes',
      inputs,
    );
    return { shape: [...shape], data };
  };

  function takeWorkspaces(): KernelData[] {
    const taken = idleWorkspaces ?? hidden.map((parameter) => allocate(parameter).data);
    idleWorkspaces = undefined;
    return taken;
  }

  function inOrder(given: KernelData[], workspaces: KernelData[]): KernelData[] {
    let [nextGiven, nextWorkspace] = [0, 0];
    return parameters.map(({ role }) =>
      role === 'workspace' ? workspaces[nextWorkspace++] : given[nextGiven++],
    );
  }

  async function takeTurn(arrays: readonly KernelArray[], signal: AbortSignal): Promise<void> {
    // A buffer may have been transferred during the wait.
    const given = checkArrays(visible, arrays, true);
    const workspaces = takeWorkspaces();
    try {
      await loaded.call(0, inOrder(given, workspaces), signal, false);
    } finally {
      idleWorkspaces = workspaces;
    }
  }

  return {
    target,
    parameters: Object.freeze(visible.map((it) => Object.freeze({ ...it, shape: [...it.shape] }))),
    ...(loaded.runtime && { runtime: loaded.runtime }),
    ...(loaded.device && { device: loaded.device }),
    allocate: (parameter) => allocate(parameter),
    allocateResult: allocate,
    runSync(arrays) {
      const given = checkArrays(visible, arrays, false, loaded.device);
      const workspaces = takeWorkspaces();
      try {
        loaded.callSync(0, inOrder(given, workspaces));
      } finally {
        idleWorkspaces = workspaces;
      }
    },
    async run(arrays, { signal = NEVER } = {}) {
      signal.throwIfAborted();
      const held = checkArrays(visible, arrays, true, loaded.device).map((data, n) => ({
        ...visible[n],
        data,
      }));
      return turns.take(() => takeTurn(held, signal), signal);
    },
  };
}
