// Plans that are made for some extents and run at others. SAMPLES multiplies the seeds.
import { writeFileSync } from 'node:fs';
import type { DenseArray } from 'eggwright/emit';
import { optimizeTensors, paretoTensors, parseTensors, type TensorPlan } from 'eggwright/tensor';
import { describe, expect, test } from 'vitest';
import { lowerVariable } from '../../emit/distributed/loops/variable.js';
import { printJavaScript } from '../../emit/loops/js.js';
import { loadJavaScript } from '../../emit/loops/load.js';
import { shellWith } from '../cli/shell.js';
import { expectClose } from '../tensor/agreement.js';
import { Random, randomProblem } from '../tensor/random.js';
import { symmetricProblem } from '../tensor/symmetric-problems.js';
import { hasNumpy, hasOpenmp } from '../toolchains.js';
import { bash, BLAS, CXX, save } from './build.js';

const SQUARE = 'range m = 4 : i\nrange n = 4 : a\nrange idle = 3 : k\n';
const { folder, at, refuse } = shellWith({ 'sum.tensor': `${SQUARE}s[i] = A[i,a]\n` });

/** Runs the loops that would be printed as C++, in JavaScript and in a workspace of NaNs. */
function runAt(
  plan: TensorPlan,
  extents: Record<string, number>,
  inputs: Record<string, DenseArray>,
): Record<string, DenseArray> {
  const variable = plan.program.variable!;
  const { program, ranges } = variable;
  const loaded = loadJavaScript(printJavaScript(lowerVariable(variable, 'f64', 'plan').loops));
  const given = Int32Array.from(ranges, ({ name }) => extents[name]);
  const length = new Float64Array(1);
  loaded.callSync(2, [length, given]);
  const workspace = new Float64Array(length[0]).fill(NaN);
  const dataOf = ({ name }: { name: string }) => inputs[name].data;
  const constants = program.inputs.filter((input) => program.constants?.includes(input));
  loaded.callSync(1, [...constants.map(dataOf), workspace, given]);
  const outputs = program.outputs.map(({ shape: typical }) => {
    const shape = typical.map((own) => given[ranges.findIndex((it) => it.extent === own)] ?? own);
    return { shape, data: new Float64Array(shape.reduce((a, b) => a * b, 1)).fill(NaN) };
  });
  const arrays = [...program.inputs.map(dataOf), ...outputs.map(({ data }) => data)];
  // The second call finds what the set-up left.
  for (let call = 0; call < 2; call++) loaded.callSync(0, [...arrays, workspace, given]);
  return Object.fromEntries(program.outputs.map(({ name }, n) => [name, outputs[n]]));
}

test('random equations, planned for other extents', async () => {
  let planned = 0;
  const count = 60 * Number(process.env.SAMPLES ?? 1);
  for (let seed = 0; seed < count; seed++) {
    const { text, inputs, expected } = randomProblem(700_000 + seed);
    const random = new Random(seed);
    const { assignments, needed, ranges: all } = parseTensors(text);
    const used = JSON.stringify(assignments.filter(({ left }) => needed.has(left.tensor.text)));
    const variable = all
      .filter(({ indices }) => indices.some((it) => used.includes(`"text":"${it.text}"`)))
      .map(({ name }) => name.text)
      .filter(() => random.chance(0.8));
    if (variable.length === 0) continue;
    const ranges = Object.fromEntries(variable.map((it) => [it, random.pick([1, 2, 3, 12, 70])]));
    const plan = await optimizeTensors(text, {
      ranges,
      variable,
      cost: seed % 3 > 0 ? 'machine' : 'multiplications',
      expand: seed % 2 > 0,
      extractor: 'greedy',
      ...(seed % 10 === 9 && { timeLimit: 0 }),
    });
    const extents = Object.fromEntries(all.map(({ name, extent }) => [name.text, extent!]));
    expectClose(runAt(plan, extents, inputs), expected, 1e-9, `seed ${seed}:\n${text}`);
    planned++;
  }
  expect(planned).toBeGreaterThan(count / 2);
});

test('packed plans, made for other extents', async () => {
  let packed = 0;
  const count = 30 * Number(process.env.SAMPLES ?? 1);
  for (let seed = 0; seed < count; seed++) {
    const { text, inputs, expected } = symmetricProblem(seed, { sides: [1, 2, 3], packs: false });
    const random = new Random(seed);
    const all = parseTensors(text).ranges.map(({ name, extent }) => [name.text, extent!] as const);
    const variable = all.map(([name]) => name).filter((_, n) => n === 0 || random.chance(0.7));
    const ranges = Object.fromEntries(variable.map((it) => [it, random.pick([2, 3, 4, 30])]));
    const plan = await optimizeTensors(text, { ranges, variable, cost: 'multiplications' });
    expectClose(runAt(plan, Object.fromEntries(all), inputs), expected, 1e-9, text);
    packed += Number(plan.steps.some(({ op }) => op === 'repack'));
  }
  expect(packed).toBeGreaterThan(count / 3);
});

test('a packed plan keeps its typical extents in compile', async () => {
  for (let seed = 0; seed < 8; seed++) {
    const { text, inputs, expected } = symmetricProblem(seed, { sides: [1, 2, 3], packs: false });
    const variable = parseTensors(text).ranges.map(({ name }) => name.text);
    const plan = await optimizeTensors(text, { variable, cost: 'multiplications' });
    expectClose(await (await plan.compile('js')).run(inputs), expected, 1e-9, text);
  }
});

test.skipIf(!hasOpenmp || !hasNumpy)('a split ladder and SYRK agree with NumPy', async () => {
  const text = `range m = 12 : i j
    range n = 60 : a b e f
    symmetry t[i,j,a,b] = t[j,i,b,a]
    symmetry W[a,b,e,f] = W[b,a,f,e]
    R[i,j,a,b] = t[i,j,e,f] * W[a,b,e,f]
    G[i,a,j,b] = B[i,a,e] * B[j,b,e]
    H[i,j] = D[i,a,b,e] * D[j,a,b,e]`;
  const plan = await optimizeTensors(text, { variable: ['m', 'n'], cost: 'multiplications' });
  const files = await plan.emit('openmp', { name: 'ladder' });
  for (const mark of ['ew::syrk', 'unpacked in']) expect(files[0].text).toContain(mark);
  save(folder, files);
  writeFileSync(
    at('ladder_caller.py'),
    `import numpy as np
from plan import Plan
random = np.random.default_rng(1).random
for m, n in [(1, 1), (1, 7), (9, 1), (2, 2), (5, 23)]:
    t, W, B, D = random((m, m, n, n)), random((n,) * 4), random((m, n, n)), random((m, n, n, n))
    t, W = t + t.transpose(1, 0, 3, 2), W + W.transpose(1, 0, 3, 2)
    found = Plan("ladder.so", "ladder", {}, dict(m=m, n=n)).run(dict(t=t, W=W, B=B, D=D))
    np.testing.assert_allclose(found["R"], np.einsum("ijef,abef", t, W).transpose(2, 3, 0, 1))
    np.testing.assert_allclose(found["G"], np.einsum("iae,jbe->iajb", B, B))
    np.testing.assert_allclose(found["H"], np.einsum("iabe,jabe->ij", D, D))`,
  );
  bash(folder, `${CXX} -shared -fPIC ladder.cpp ${BLAS} -o ladder.so; python3 ladder_caller.py`);
});

test('a ring of 80 matrices, planned for another size', async () => {
  const indices = Array.from({ length: 80 }, (_, n) => `i${n}`);
  const factors = indices.map((index, n) => `A[${index},${indices[(n + 1) % 80]}]`);
  const text = `range n = 64 : ${indices.join(' ')}\ntrace = ${factors.join(' * ')}`;
  const plan = await optimizeTensors(text, { variable: ['n'], extractor: 'greedy' });
  // The eigenvalues of a triangular matrix are its diagonal.
  const A = { shape: [3, 3], data: Float64Array.of(1, 2, 3, 0, 1.01, 4, 0, 0, -0.99) };
  expect(runAt(plan, { n: 3 }, { A }).trace.data[0]).toBeCloseTo(1 + 1.01 ** 80 + 0.99 ** 80, 10);
});

test('equal typical extents share nothing, and a count of terms is no coefficient', async () => {
  const text = `${SQUARE}p[i] = c\nq[a] = c\nrows = p[i]\ncolumns = c * q[a]\n`;
  const plan = await optimizeTensors(text, { variable: ['m', 'n'], expand: true });
  const c = { shape: [], data: Float64Array.of(10) };
  const { rows, columns } = runAt(plan, { m: 7, n: 3 }, { c });
  expect([rows.data[0], columns.data[0], plan.optimal]).toEqual([70, 300, false]);

  const program = await plan.compile('js');
  const typical = await program.run({ c });
  expect([typical.rows.data[0], typical.columns.data[0]]).toEqual([40, 400]);
});

/** Each takes another way to share out its work. Indices i, j are of one range and a, b of the other. */
const CONTRACTIONS = [
  'ia,ab->ib',
  'iab,jab->ij',
  'iab,iaj->ibj',
  'ijab,ijab->',
  'ijab,ab->ji',
  'aibj,bj->ai',
  'iaa,ia->i',
  'ijab,ja->baji',
  'ia,ib,ja->jb',
];

test.skipIf(!hasOpenmp || !hasNumpy)('threads and the BLAS agree with NumPy', async () => {
  const access = (name: string, indices: string) =>
    indices ? `${name}[${[...indices].join()}]` : name;
  const equations = CONTRACTIONS.map((subscripts, n) => {
    const [operands, result] = subscripts.split('->');
    const factors = operands.split(',').map((own, at) => access(`x${n}_${at}`, own));
    return `${access(`y${n}`, result)} = ${factors.join(' * ')}`;
  });
  const text = ['range m = 12 : i j', 'range n = 90 : a b', ...equations].join('\n');
  const plan = await optimizeTensors(text, { variable: ['m', 'n'], extractor: 'greedy' });
  const files = await plan.emit('openmp', { name: 'all' });
  for (const mark of ['ew::gemm', 'omp parallel', 'partial['])
    expect(files[0].text).toContain(mark);
  save(folder, files);
  writeFileSync(
    at('against_numpy.py'),
    `import numpy as np
from plan import Plan
random = np.random.default_rng(1)
for m, n in [(12, 90), (1, 1), (1, 7), (9, 1), (3, 2), (17, 131), (70, 5)]:
    extents = dict(i=m, j=m, a=n, b=n)
    given, expected = {}, {}
    for k, subscripts in enumerate(${JSON.stringify(CONTRACTIONS)}):
        operands = subscripts.split("->")[0].split(",")
        arrays = [random.random([extents[index] for index in own]) for own in operands]
        given.update({f"x{k}_{at}": array for at, array in enumerate(arrays)})
        expected[f"y{k}"] = np.einsum(subscripts, *arrays)
    found = Plan("all.so", "all", {}, dict(m=m, n=n)).run(given)
    for name, array in expected.items():
        np.testing.assert_allclose(found[name], array, rtol=1e-10, err_msg=f"{name} at {m}, {n}")
print("agreed")`,
  );
  const build = `${CXX} -shared -fPIC all.cpp ${BLAS} -o all.so`;
  expect(bash(folder, `${build}; python3 against_numpy.py`)).toBe('agreed\n');
});

describe('what cannot vary is refused', () => {
  test.each([
    [{ variable: ['mm'] }, 'there is no range mm'],
    [{ variable: ['idle'] }, 'no output depends on it'],
    [{ variable: 'm' as never }, 'must be a list'],
    [{ variable: ['m'], grid: [2] }, 'need one process'],
    [{ variable: ['m'], memoryLimit: 1000 }, 'no memory limit can hold'],
  ])('%j', (options, message) =>
    expect(optimizeTensors(`${SQUARE}s[i] = A[i,a]`, options)).rejects.toThrow(message),
  );

  test('a range that another one is tied to', () =>
    expect(optimizeTensors(`${SQUARE}s = x[i] * x[a]`, { variable: ['m'] })).rejects.toThrow(
      'the range m cannot be variable, as mode 0 of x also has an index of the range n',
    ));

  test('code that takes no extents, and a Pareto front', async () => {
    const [text, options] = [`${SQUARE}s[i] = A[i,a]`, { variable: ['m'], calls: 1 }];
    const plan = await optimizeTensors(text, options);
    for (const target of ['js', 'cuda', 'mpi'] as const)
      await expect(plan.emit(target)).rejects.toThrow('has fixed extents');
    await expect(paretoTensors(text, options)).rejects.toThrow('cannot have variable ranges');
    refuse('optimize sum.tensor --variable m --target cuda', 'use openmp or cilk');
    refuse('optimize sum.tensor --variable m,', 'Give the names of ranges');
  });
});
