// Tasks on the Open Community Runtime, in a process of their own.
import { defineTarget, NATIVE } from './target.js';

export const ocr = defineTarget({
  name: 'ocr',
  traits: NATIVE,
  machine: { overheads: { task: 6e-6, block: 1.2e-6, part: 3e-7 } },
  install: () => ({ variable: 'OCR_DIR' }),
  tasks: {
    async print({ program, layout }, title) {
      const { printCppTasks } = await import('../tasks/cpp/print.js');
      const { OCR } = await import('../tasks/cpp/backends.js');
      return printCppTasks(program, layout, OCR, title);
    },
    load: async ({ program }, { signal }) =>
      (await import('../native/task-runtimes.js')).loadOcr(program, signal),
  },
});
