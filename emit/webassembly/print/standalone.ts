// A module in JavaScript that holds the bytes, and runs them on one thread without Eggwright.
import type { SourceFile } from '../../distributed/compiled.js';
import type { LoopProgram } from '../../loops/program.js';
import type { Wrapping } from '../../targets/target.js';
import { comment, fileStem } from '../../text.js';
import { JOB, LINE_BYTES, LOW_BYTES, MOST_PAGES, PAGE_BYTES } from '../layout.js';
import { printWasm } from './module.js';

const RUNTIME = `
const $decode = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const $lines = (bytes) => Math.ceil(bytes / ${LINE_BYTES}) * ${LINE_BYTES};
const $memory = new WebAssembly.Memory({ initial: 1, maximum: ${MOST_PAGES}, shared: true });
const $constants = $decode($module.constants);
const $plain = $decode($module.bytes);
const $relaxed = $plain.slice();
for (let n = 0; n < $module.relaxed.length; n += 2) $relaxed[$module.relaxed[n]] = $module.relaxed[n + 1];
const { instance: $instance } = await WebAssembly.instantiate(WebAssembly.validate($relaxed) ? $relaxed : $plain, {
  Math,
  host: {
    memory: $memory,
    remainder: (a, b) => a % b,
    // In pieces, so that the runtime can optimize a task while its loop runs.
    fork(job, stack, frame, task, passes) {
      const step = Math.ceil(passes / 8);
      for (let first = 0; first < passes; first += step)
        $instance.exports[\`task\${task}\`](job, stack, frame, first, Math.min(first + step, passes));
    },
  },
});

// Copies the arrays in, and back. A workspace keeps its place, and stays in the memory.
function $call(entry, arrays) {
  const [job, uses] = [${LOW_BYTES}, $module.entries[entry]];
  const stack = job + $module.constantsAt + $lines($constants.length);
  let end = stack + $module.stackBytes;
  const starts = [];
  for (const isWorkspace of [true, false])
    for (const [n, { byteLength }] of arrays.entries())
      if ((uses[n].role === 'workspace') === isWorkspace) [starts[n], end] = [end, end + $lines(byteLength)];
  const pages = Math.ceil((end + ${LINE_BYTES} - $memory.buffer.byteLength) / ${PAGE_BYTES});
  if (pages > 0) $memory.grow(pages);
  const { buffer } = $memory;
  const words = new Uint32Array(buffer, job, ${JOB.arrays} + arrays.length);
  words[${JOB.threads}] = 1;
  words.set(starts, ${JOB.arrays});
  new Uint8Array(buffer).set($constants, job + $module.constantsAt);
  const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  const copies = arrays.map((array, n) => new Uint8Array(buffer, starts[n], array.byteLength));
  uses.forEach(({ role }, n) => (role === 'input' || role === 'update') && copies[n].set(bytesOf(arrays[n])));
  $instance.exports[\`entry\${entry}\`](job, stack);
  uses.forEach(({ role }, n) => (role === 'output' || role === 'update') && bytesOf(arrays[n]).set(copies[n]));
}
`;

export function printStandalone(
  program: LoopProgram,
  title: string,
  { footer, roles, types }: Wrapping,
): SourceFile[] {
  const entries = program.entries.map((_, n) => `entry${n}`);
  const text = [
    '// Written by Eggwright.',
    ...program.comment.map(comment),
    '',
    `const $module = ${JSON.stringify(printWasm(program, roles))};`,
    RUNTIME,
    ...entries.map((name, n) => `function* ${name}(...arrays) { $call(${n}, arrays); }`),
    '',
    footer(entries),
  ].join('\n');
  const stem = fileStem(title);
  return [
    { name: `${stem}.mjs`, text },
    ...(types ? [{ name: `${stem}.d.mts`, text: `// Written by Eggwright.\n${types}` }] : []),
  ];
}
