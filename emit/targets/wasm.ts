// WebAssembly with vectors of 128 bits, printed straight to bytes. It needs no tool, and runs in a page.
import type { WasmSource } from '../webassembly/run/load.js';
import { defineTarget, type LoopBackend } from './target.js';

const loops: LoopBackend<WasmSource> = {
  print: async (program, title, wrapping) =>
    (await import('../webassembly/print/standalone.js')).printStandalone(program, title, wrapping),
  async prepare(program, roles) {
    const [{ printWasm }, { printJavaScript }] = await Promise.all([
      import('../webassembly/print/module.js'),
      import('../loops/js.js'),
    ]);
    return { ...printWasm(program, roles), plain: printJavaScript(program) };
  },
  load: async (source) => (await import('../webassembly/run/load.js')).loadWasm(source),
};

export const wasm = defineTarget({
  name: 'wasm',
  traits: { device: 'cpu', native: false, ranks: false, threads: true },
  machine: {
    vectorBytes: 16,
    operation: 1.6e-10,
    scalar: 3.5e-10,
    flop: 5e-11,
    packing: 5e-10,
    call: 1e-8,
    fork: 2e-6,
  },
  loops,
});
