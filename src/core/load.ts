// Lends instances of the WebAssembly core. Each e-graph has one to itself, so a trap, which leaves
// an instance unusable, cannot reach another call.

import { type Core, createBindings } from '../../wasm/pkg/core.js';

export type { Core };

export interface Lease {
  readonly core: Core;
  /** Frees the e-graph. An instance that has `trapped` is never lent again. */
  release(trapped: boolean): void;
}

interface Instance {
  readonly bindings: ReturnType<typeof createBindings>;
  readonly memory: WebAssembly.Memory;
}

/** WebAssembly memory never shrinks, so an instance that has grown past this is not kept. */
const LARGEST_SPARE_BYTES = 32 * 2 ** 20;

let compiled: Promise<WebAssembly.Module> | undefined;
let spare: Instance | undefined;

export async function leaseCore(keepsOriginals: boolean): Promise<Lease> {
  const reused = spare;
  spare = undefined;
  const instance = reused ?? (await instantiate());
  const core = new instance.bindings.Core(keepsOriginals);
  return {
    core,
    release(trapped) {
      try {
        core.free();
      } catch {
        // After a trap the e-graph is still borrowed. It goes with its instance.
        return;
      }
      if (!trapped && instance.memory.buffer.byteLength <= LARGEST_SPARE_BYTES) spare = instance;
    },
  };
}

async function instantiate(): Promise<Instance> {
  compiled ??= compile().catch((error: unknown) => {
    compiled = undefined;
    throw error;
  });
  const bindings = createBindings();
  // The asynchronous start reads `Request` and `Response`, for which Node loads its HTTP client.
  const { memory } = bindings.initSync({ module: await compiled });
  return { bindings, memory };
}

async function compile(): Promise<WebAssembly.Module> {
  const url = new URL('../../wasm/pkg/core_bg.wasm', import.meta.url);
  if (url.protocol !== 'file:') return WebAssembly.compile(await (await fetch(url)).arrayBuffer());
  const { readFile } = await import('node:fs/promises');
  return WebAssembly.compile(await readFile(url));
}
