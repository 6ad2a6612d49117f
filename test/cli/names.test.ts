// A name stays text in all that we write: with hostile names, code has the tokens that it has with
// harmless ones.
import { parse, type Token, tokTypes } from 'acorn';
import { describe, expect, test } from 'vitest';
import { defineImage, optimizeImage } from '../../domains/image/index.js';
import { defineTasks, reads, updates } from '../../domains/tasks/index.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { emitDistributed, printTasks, type SourceFile } from '../forms.js';
import { toGraphviz } from '../../src/export/graphviz.js';
import { matrixProduct } from '../emit/examples.js';
import { evaluated } from '../tasks/read-oracle.js';

const HOSTILE = [
  '</script><img src=x onerror=alert(1)>',
  '"); \'); `); ${a()} \\"',
  'a\nb();\r\nc();\u2028d();\0',
  '*/ a(); /*',
  'last\\',
  'last\\ ',
  'last??/',
  '../\x1b[2J\x9b\u202e%s$&',
];

/** Translation phases 1 to 3, with every word and string alike. Whatever else there is stays. */
function cppTokens(text: string): string[] {
  const spliced = text.replaceAll('??/', '\\').replace(/\\[ \t]*\r?\n/g, '');
  const tokens = spliced.match(/\/\/[^\r\n]*|\/\*[^]*?\*\/|"(?:[^"\\\r\n]|\\.)*"|\w+|\S/g) ?? [];
  return tokens
    .filter((token) => !/^\/[/*]/.test(token))
    .map((token) => (/^[A-Za-z_]/.test(token) ? 'word' : /^"./.test(token) ? 'string' : token));
}

function jsTokens(text: string): string[] {
  const tokens: Token[] = [];
  parse(text, { ecmaVersion: 'latest', sourceType: 'module', onToken: tokens });
  return tokens.map(({ type }) => (type === tokTypes.name ? 'word' : type.label));
}

type Rename = (name: string) => string;
type Emit = (rename: Rename, name: string) => Promise<SourceFile[]>;

/** A copy in which every name and message is changed. What was shared still is. */
function renamed<Program extends object>(program: Program, rename: Rename): Program {
  const objects = new Set<object>([structuredClone(program)]);
  for (const object of objects)
    for (const [key, value] of Object.entries(object)) {
      if (typeof value === 'object') objects.add(value);
      if (key === 'name' || key === 'equation') Object.assign(object, { [key]: rename(value) });
      if (key === 'message' || key === 'fusible')
        if (Array.isArray(value))
          Object.assign(object, {
            [key]: value.map((it) => (typeof it === 'string' ? rename(it) : it)),
          });
    }
  return [...objects][0] as Program;
}

function onOneProcess(): DistributedProgram {
  const tensor = (name: string) => ({ name, shape: [3, 3], distribution: [[], []], order: [0, 1] });
  const [a, c] = [tensor('a'), tensor('c')];
  const [left, right] = [
    [0, 1],
    [1, 2],
  ].map((indices) => ({ tensor: a, indices }));
  const step = {
    left,
    right,
    target: { tensor: c, indices: [0, 2] },
    cost: 1,
    equation: 'c',
    frees: [],
  };
  const steps = [{ ...step, op: 'contract', coefficient: 1, accumulate: false }] as const;
  return { grid: [1], inputs: [a], outputs: [c], steps };
}

const image = (rename: Rename) =>
  defineImage({ dimensions: [8, 8] }, ({ input, scalar }) => ({
    [rename('b')]: input(rename('a')).times(scalar(rename('s'))),
  }));

const { program: tasks } = defineTasks({
  ranges: { n: 4 },
  arrays: { a: { axes: ['n'], role: 'input' }, b: { axes: ['n'], role: 'update' } },
  events: { done: ['n'] },
  tasks: {
    add: {
      takes: { from: reads(1), to: updates(1) },
      run: evaluated(
        '({ from, to }, { fail }) => { if (from[0] < 0) fail("low"); to[0] += from[0]; }',
      ),
    },
  },
  main: evaluated(`({ ranges: { n }, arrays: { a, b }, create }) => {
    for (let i = 0; i < n.tiles; i++) create.add({ from: a.tile(i), to: b.tile(i) });
  }`),
});
const layout = { extents: [4], tiles: [2], blocks: [[1], [1]], fusion: tasks.fusible.map(() => 0) };

const LOOP_TARGETS = ['js', 'openmp', 'cilk', 'cuda'] as const;
const FORMS: [string, Emit][] = [
  ...(['js', 'mpi', 'rote'] as const).map((target): [string, Emit] => [
    `tensors on a grid, for ${target}`,
    (rename, name) => emitDistributed(renamed(matrixProduct(2, 3, 4), rename), target, { name }),
  ]),
  ...LOOP_TARGETS.map((target): [string, Emit] => [
    `tensors on one process, for ${target}`,
    (rename, name) =>
      emitDistributed(renamed(onOneProcess(), rename), target, { name, type: 'f32' }),
  ]),
  ...LOOP_TARGETS.map((target): [string, Emit] => [
    `images, for ${target}`,
    async (rename, name) =>
      (await optimizeImage(image(rename), { extractor: 'greedy' })).emit(target, { name }),
  ]),
  ...(
    [
      ['js', 1],
      ['starpu', 1],
      ['starpu', 2],
      ['ocr', 1],
    ] as const
  ).map(([target, processes]): [string, Emit] => [
    `tasks, for ${target} on ${processes}`,
    (rename, name) => printTasks(renamed(tasks, rename), layout, target, { name, processes }),
  ]),
];

describe('a hostile name stays text', () => {
  test.each(FORMS)('in %s', async (_, emit) => {
    const sourceWith = async (suffix: string) =>
      (await emit((name) => name + suffix, `f${suffix}`))[0];
    const harmless = await sourceWith(' and more');
    const tokensOf = harmless.name.endsWith('.mjs') ? jsTokens : cppTokens;
    for (const suffix of HOSTILE) {
      const { name, text } = await sourceWith(suffix);
      expect(name).toMatch(/^[\w%-]+\.\w+$/);
      expect(tokensOf(text), JSON.stringify(suffix)).toEqual(tokensOf(harmless.text));
      expect(text.match(/[^\P{C}\n\t]/u)?.[0]).toBeUndefined();
      if (tokensOf === jsTokens) expect(text.includes('</script')).toBe(false);
    }
  });

  test('in Graphviz', () => {
    const names = [...HOSTILE, '\\N\\G&lt;\uffff', 'long '.repeat(5000)];
    const nodes = names.map((component) => ({ component, attribute: undefined, children: [] }));
    const text = toGraphviz([{ id: 0, data: undefined, nodes }]);
    const labels = [...text.matchAll(/^ {4}"0\.\d+" \[label="((?:[^"\\&]|\\["\\]|&amp;)*)"\];$/gm)];
    const shown = labels.map(([, label]) => label.replace(/\\(.)/g, '$1').replaceAll('&amp;', '&'));
    expect(shown.slice(0, -1)).toEqual(
      names.slice(0, -1).map((name) => name.replace(/[\p{Cc}\u2028\u202e\uffff]/gu, ' ')),
    );
    expect(shown.at(-1)).toMatch(/^.{1,500}…$/);
  });
});
