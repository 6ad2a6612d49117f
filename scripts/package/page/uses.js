// One use of each entry point, in a browser. Each throws if its answer is wrong.
/* global DOMParser */

function expect(actual, expected) {
  const [one, other] = [actual, expected].map((value) => JSON.stringify(value));
  if (one !== other) throw new Error(`expected ${other}, but got ${one}`);
}

const array = (shape, ...values) => ({ shape, data: Float64Array.from(values) });
const rounded = (values) => Array.from(values, (value) => Number(value.toFixed(6)));

/** A bundler renames files, and inlines small ones, but each header must keep its name. */
async function expectHeaders(plan, targets) {
  for (const target of targets) {
    const files = await plan.emit(target);
    const included = files.flatMap(
      ({ text }) => text.match(/(?<=^#include ")eggwright_[^"]+/gm) ?? [],
    );
    const names = files.slice(1).map(({ name }) => name);
    expect(names.length > 0, true);
    expect(names.sort(), [...new Set(included)].sort());
  }
}

/** A set cover by random triples, too wide for all but the integer program. */
function setCover(elements, sets) {
  let state = 1;
  const random = (count) => (state = (state * 48271) % 2147483647) % count;
  const nodes = {};
  for (let set = 0; set < sets; set++)
    nodes[`s${set}`] = { op: 'set', children: [], eclass: `s${set}`, cost: 10 + random(10) };
  for (let element = 0; element < elements; element++)
    for (let way = 0; way < 3; way++) {
      const children = [`s${random(sets)}`];
      nodes[`e${element}.${way}`] = { op: 'in', children, eclass: `e${element}`, cost: 0 };
    }
  const roots = Array.from({ length: elements }, (_, element) => `e${element}`);
  return JSON.stringify({ nodes, root_eclasses: roots });
}

async function simplified() {
  const { optimize, parseRules } = await import('eggwright');
  return optimize(parseRules('(+ ?a 0) => ?a'), '(* (+ x 0) y)', { inspect: true });
}

export const USES = {
  async core() {
    const { formatTerm } = await import('eggwright');
    expect(formatTerm((await simplified()).implementation), '(* x y)');
  },

  async HiGHS() {
    const { extract, readEGraph } = await import('eggwright');
    const { optimal } = await extract(readEGraph(setCover(60, 25)), { timeLimit: 120 });
    expect(optimal, true);
  },

  async tensor() {
    const { optimizeTensors } = await import('eggwright/tensor');
    const text = 'range n = 2 : i j k\nC[i,j] = A[i,k] * A[k,j]';
    for (const [grid, targets] of [
      [[2], ['mpi', 'rote']],
      [[1], ['openmp', 'cilk', 'cuda']],
    ]) {
      const plan = await optimizeTensors(text, { grid });
      const { C } = await (await plan.compile('js')).run({ A: array([2, 2], 1, 2, 3, 4) });
      expect([...C.data], [7, 10, 15, 22]);
      await expectHeaders(plan, targets);
    }
  },

  async image() {
    const { optimizeImage } = await import('eggwright/image');
    const text = 'input a : f64[n]\nmask box = [1, 1, 1]\nb = conv(a, box)\noutput b';
    const plan = await optimizeImage(text, { shapes: { a: [4] } });
    const { b } = await (await plan.compile('js')).run({ a: array([4], 1, 2, 3, 4) });
    expect([...b.data], [4, 6, 9, 11]);
    await expectHeaders(plan, ['openmp', 'cilk', 'cuda']);
  },

  async tasks() {
    const { defineTasks, optimizeTasks, updates } = await import('eggwright/tasks');
    const squares = defineTasks({
      ranges: { n: {} },
      arrays: { x: { axes: ['n'], role: 'update' } },
      tasks: {
        square: {
          takes: { x: updates(1) },
          run({ x }) {
            for (let i = 0; i < x.length; i++) x[i] *= x[i];
          },
        },
      },
      main({ ranges: { n }, arrays: { x }, create }) {
        for (let t = 0; t < n.tiles; t++) create.square({ x: x.tile(t) });
      },
    });
    const plan = await optimizeTasks(squares, { ranges: { n: 3 } });
    const { outputs } = await (await plan.compile('js')).run({ x: array([3], 1, 2, 3) });
    expect([...outputs.x.data], [1, 4, 9]);
    await expectHeaders(plan, ['starpu', 'ocr']);
  },

  async gmm() {
    const { fitMixture } = await import('eggwright/gmm');
    const events = array([6, 1], 0, 1, 2, 100, 101, 102);
    const { labels } = await fitMixture(events, { components: 2, seed: 1 });
    expect(
      [...labels].map((label) => Number(label !== labels[0])),
      [0, 0, 0, 1, 1, 1],
    );
  },

  async graph() {
    const { breadthFirstSearch, Graph } = await import('eggwright/graph');
    const path = Graph.fromEdges({ vertices: 3, sources: [0, 1], targets: [1, 2] });
    expect([...(await breadthFirstSearch(path, 0)).levels], [0, 1, 2]);
  },

  async sparse() {
    const { readMatrixMarket } = await import('eggwright/emit');
    const { conjugateGradients } = await import('eggwright/sparse');
    const text = '%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n';
    const matrix = readMatrixMarket(new TextEncoder().encode(text));
    expect(rounded((await conjugateGradients(matrix, Float64Array.of(2, 8))).x), [1, 2]);
  },

  async emit() {
    const { readNpz, writeNpz } = await import('eggwright/emit');
    expect([...readNpz(writeNpz({ a: array([2], 1, 2) })).a.data], [1, 2]);
  },

  async driver() {
    const { code, compile, explore, kernels } = await import('eggwright/driver');
    const { term } = await import('eggwright');
    const space = { components: { one: { cost: () => 0 } }, rules: [], root: term('one') };
    const y = code.array('y', 'f64');
    const kernel = await compile({
      name: 'ones',
      form: kernels,
      search: (request) => explore({ ...space, decode: () => 1 }, request),
      lower: ({ variant }) => ({
        program: code.program([code.entry('fill', [y], () => y.at(0).set(variant))]),
        parameters: [{ name: 'y', type: 'f64', shape: [1], role: 'output' }],
      }),
      bind: (loaded) => loaded,
    });
    const result = array([1], 0);
    await kernel.run([result]);
    expect([kernel.target, ...result.data], ['wasm', 1]);
  },

  async report() {
    const { htmlReport } = await import('eggwright/report');
    const html = await htmlReport(await simplified(), { title: 'Bundled' });
    expect(new DOMParser().parseFromString(html, 'text/html').title.includes('Bundled'), true);
  },

  // It comes last, so that the check can see that nothing else has loaded its module.
  async egglog() {
    await fetch('?egglog-begins');
    const { runEgglog } = await import('eggwright/egglog');
    const endless = '(relation n (i64)) (n 0) (rule ((n x)) ((n (+ x 1)))) (run 1000000000)';
    const stop = (limit) => runEgglog(endless, limit).catch(({ stopReason }) => stopReason);
    expect(await stop({ timeLimit: 0.5 }), 'time-limit');
    expect(await stop({ searchMemory: 4 }), 'search-memory');
    const files = new Map([
      ['terms.egg', '(datatype E (A :cost 3) (S :cost 4) (F E) (Both E E)) (relation r (i64))'],
      ['rows', '7'],
    ]);
    const program = `(include "terms.egg") (input r "rows") (check (r 7))
      (union (A) (F (S))) (output "best" (Both (A) (S)))`;
    await runEgglog(program, { files, extractor: 'ilp' });
    expect(files.get('best'), '(Both (F (S)) (S))\n');
  },
};
