// `node every-domain.mjs DOMAIN[=TARGET]...` runs a job of each domain on the built package, fails
// on a wrong answer, and prints the targets that ran. Most are large enough for parallel loops.
import assert from 'node:assert/strict';

const array = (shape, element) => ({
  shape,
  data: Float64Array.from({ length: shape.reduce((a, b) => a * b) }, (_, n) => element(n)),
});

const JOBS = {
  async tensor(target) {
    const { optimizeTensors } = await import('eggwright/tensor');
    const plan = await optimizeTensors('range n = 200 : i j k\nC[i,j] = A[i,k] * A[k,j]');
    const compiled = await plan.compile(target);
    const { C } = await compiled.run({ A: array([200, 200], (n) => n % 200) });
    assert.deepEqual(C.data, array([200, 200], (n) => 19900 * (n % 200)).data);
    return compiled;
  },

  async image(target) {
    const { compileImage } = await import('eggwright/image');
    const shape = [500, 500];
    const compiled = await compileImage('input a : f64[r, c]\nb = a * 6', {
      shapes: { a: shape },
      target,
    });
    const { b } = await compiled.run({ a: array(shape, (n) => n) });
    assert.deepEqual(b.data, array(shape, (n) => 6 * n).data);
    return compiled;
  },

  async gmm(target) {
    const { fitMixture } = await import('eggwright/gmm');
    const events = array([20000, 1], (n) => 100 * (n % 2) + (n % 7));
    const fit = await fitMixture(events, { components: 2, seed: 1, target });
    assert.ok(fit.labels.every((label, n) => (label === fit.labels[0]) === (n % 2 === 0)));
    return fit;
  },

  async graph(target) {
    const { breadthFirstSearch, Graph } = await import('eggwright/graph');
    const targets = Array.from({ length: 2 ** 16 - 2 }, (_, n) => n + 1);
    const sources = targets.map((child) => (child - 1) >> 1);
    const tree = Graph.fromEdges({ vertices: targets.length + 1, sources, targets });
    const search = await breadthFirstSearch(tree, 0, { target });
    assert.ok(search.levels.every((level, n) => level === 31 - Math.clz32(n + 1)));
    return search;
  },

  async sparse(target) {
    const { readMatrixMarket } = await import('eggwright/emit');
    const { conjugateGradients } = await import('eggwright/sparse');
    const { data: diagonal } = array([20000], (n) => 1 + (n % 3));
    const entries = Array.from(diagonal, (value, n) => `${n + 1} ${n + 1} ${value}\n`).join('');
    const text = `%%MatrixMarket matrix coordinate real general\n20000 20000 20000\n${entries}`;
    const matrix = readMatrixMarket(new TextEncoder().encode(text));
    const solution = await conjugateGradients(matrix, diagonal, { target });
    assert.ok(solution.x.every((value) => Math.abs(value - 1) < 1e-6));
    return solution;
  },

  async tasks(target) {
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
    const compiled = await (await optimizeTasks(squares, { ranges: { n: 1000 } })).compile(target);
    const { outputs } = await compiled.run({ x: array([1000], (n) => n) });
    assert.deepEqual(outputs.x.data, array([1000], (n) => n * n).data);
    return compiled;
  },
};

const ran = [];
for (const [domain, target] of process.argv.slice(2).map((word) => word.split('=')))
  ran.push((await JOBS[domain](target)).target);
console.log(ran.join(' '));
