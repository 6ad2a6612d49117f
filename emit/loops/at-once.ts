// Loads a loop program for a caller who cannot wait, and so can have no compiler and no threads.
import { printWasm } from '../webassembly/print/module.js';
import { loadWasmAlone } from '../webassembly/run/load.js';
import { printJavaScript } from './js.js';
import { type LoadedLoops, loadJavaScript } from './load.js';
import type { LoopProgram } from './program.js';

/** As JavaScript, or as WebAssembly in a page whose content security policy allows only that. */
export function loadAtOnce(program: LoopProgram): LoadedLoops {
  const plain = printJavaScript(program);
  try {
    return loadJavaScript(plain);
  } catch (error) {
    if (!(error instanceof EvalError)) throw error;
    return loadWasmAlone({ ...printWasm(program), plain });
  }
}
