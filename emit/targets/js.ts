// JavaScript on one thread, which runs every form anywhere. It simulates the ranks of a grid.
import { loadJavaScript, type Source } from '../loops/load.js';
import type { KernelData } from '../kernel.js';
import { fileStem } from '../text.js';
import { defineTarget, type LoopBackend } from './target.js';

const loops: LoopBackend<Source> = {
  async print(program, title, { footer }) {
    const { text, entries } = await loops.prepare(program);
    return [{ name: `${fileStem(title)}.mjs`, text: `${text}\n${footer(entries)}` }];
  },
  prepare: async (program) => (await import('../loops/js.js')).printJavaScript(program),
  load: async (printed) => loadJavaScript(printed),
  async loadSource({ js: source }) {
    const callSync = (_: number, arrays: readonly KernelData[]): void => source?.(...arrays);
    return {
      call: async (entry, arrays: readonly KernelData[]) => callSync(entry, arrays),
      callSync,
      prepare: () => undefined,
    };
  },
};

export const js = defineTarget({
  name: 'js',
  traits: { device: 'cpu', native: false, ranks: false },
  // Its matrix product is scalar code too.
  machine: {
    cores: 1,
    vectorBytes: 0,
    scalar: 8e-10,
    flop: 1e-9,
    packing: 1e-9,
    call: 2e-7,
    fork: 0,
    overheads: { task: 2e-6, block: 4e-7, part: 1e-6 },
  },
  loops,
  distributed: {
    async print(program, title) {
      const { printModule } = await import('../distributed/js/print.js');
      return [{ name: `${fileStem(title)}.mjs`, text: printModule(program) }];
    },
    load: async (program) => (await import('../distributed/js/simulate.js')).simulator(program),
  },
  tasks: {
    print: async ({ program, layout }, title) =>
      (await import('../tasks/js/index.js')).printJavaScriptTasks(program, layout, title),
    load: async ({ program }) =>
      (await import('../tasks/js/index.js')).loadJavaScriptTasks(program),
  },
});
