// The checks, the workspaces and the turns around loaded code, whatever its target.
import { InputError } from '../../src/errors.js';
import type { LoadedLoops } from '../loops/load.js';
import { ARRAY_TYPES, checkArrays, lengthOf } from './checks.js';
import type {
  CompiledKernel,
  KernelArray,
  KernelData,
  KernelParameter,
  LoopTarget,
} from './kernel.js';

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
  let queue: Promise<unknown> = Promise.resolve();

  function allocate({ type, shape }: Pick<KernelParameter, 'type' | 'shape'>): KernelArray {
    const data = zeros(type, lengthOf(shape));
    loaded.prepare(data);
    return { shape: [...shape], data };
  }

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
    ...(loaded.runtime && { runtime: loaded.runtime }),
    allocate,
    runSync(arrays) {
      const given = checkArrays(visible, arrays, false);
      const workspaces = takeWorkspaces();
      try {
        loaded.callSync(0, inOrder(given, workspaces));
      } finally {
        idleWorkspaces = workspaces;
      }
    },
    async run(arrays, { signal = new AbortController().signal } = {}) {
      signal.throwIfAborted();
      const held = checkArrays(visible, arrays, true).map((data, n) => ({ ...visible[n], data }));
      const earlier = queue;
      const result = untilAborted(earlier, signal).then(() => takeTurn(held, signal));
      queue = Promise.allSettled([earlier, result]).then(() => undefined);
      return result;
    },
  };
}

async function untilAborted(wait: Promise<unknown>, signal: AbortSignal): Promise<void> {
  await new Promise<void>((resume) => {
    const wake = (): void => {
      signal.removeEventListener('abort', wake);
      resume();
    };
    signal.addEventListener('abort', wake);
    wait.then(wake, wake);
  });
  signal.throwIfAborted();
}

function zeros(type: KernelParameter['type'], length: number): KernelData {
  try {
    return new ARRAY_TYPES[type](length);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InputError(
      `cannot allocate an array of ${length} elements (${error.message}). Use smaller shapes`,
    );
  }
}
