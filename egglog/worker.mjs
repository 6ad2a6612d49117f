// The entry of the thread that runs egglog, in Node or in a browser. It only passes messages on.
// Vite makes a worker a plain script, which cannot `await` at its top level.

import { createBindings } from '../wasm/egglog/pkg/egglog.js';

function serve(port) {
  let bindings, memory;
  globalThis.tellHost = (json) => port.postMessage({ json, bytes: memory?.buffer.byteLength });
  port.addEventListener('message', ({ data }) => {
    try {
      if (typeof data === 'string') return bindings.deliver(data);
      bindings = createBindings();
      ({ memory } = bindings.initSync({ module: data.module }));
      bindings.open(data.proofs, data.megabytes);
    } catch (error) {
      // The module's own stack lies at the start of its memory, so an overflow is out of bounds.
      const isDeep = /call stack|recursion|out of bounds/.test(error.message);
      const text = isDeep ? 'its stack overflowed, as it does on very deep terms' : error.message;
      globalThis.tellHost(JSON.stringify({ kind: 'panic', text }));
    }
  });
}

if (globalThis.process?.versions?.node)
  void import('node:worker_threads').then(({ parentPort }) => serve(parentPort));
else serve(globalThis);
