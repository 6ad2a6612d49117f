// A whole target in one file: JavaScript that notes each entry that it runs, priced for three cores.
import { printJavaScript } from '../../emit/loops/js.js';
import { type Source, loadJavaScript } from '../../emit/loops/load.js';
import { defineTarget } from '../../emit/targets/target.js';

export const calls: string[] = [];

export const toy = defineTarget({
  name: 'toy',
  traits: { device: 'cpu', native: false, ranks: false },
  machine: { cores: 3, vectorBytes: 0 },
  loops: {
    async print(program, title, { footer }) {
      const { text, entries } = printJavaScript(program);
      return [{ name: `${title}.toy`, text: `// toy\n${text}\n${footer(entries)}` }];
    },
    prepare: async (program) => printJavaScript(program),
    async load(source: Source) {
      const loaded = loadJavaScript(source);
      return {
        ...loaded,
        call: (entry, ...rest) => (calls.push(source.entries[entry]), loaded.call(entry, ...rest)),
      };
    },
  },
});
