// Programs on machines that share no folder and no memory.
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import {
  breadthFirstSearch,
  DistributedGraph,
  Graph,
  kroneckerEdges,
  multiply,
} from 'eggwright/graph';
import { optimizeImage } from 'eggwright/image';
import { compileTasks, TaskError } from 'eggwright/tasks';
import { einsum, optimizeTensors } from 'eggwright/tensor';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { hostList } from '../../emit/placement.js';
import { cholesky, choleskyProblem } from '../../examples/tasks/cholesky.js';
import { hasMpi, hasStarpu } from '../toolchains.js';
import { hasNamespaces, LOOPBACK, machines } from './machines.js';
import { marked } from './processes.js';

const filled = (...shape: number[]) => ({
  shape,
  data: Float64Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => (at * 7919) % 101),
});

test('processes are shared out evenly and in order', () => {
  expect(hostList(['a', 'b'], 5)).toBe('a:3,b:2');
  expect(hostList(['a', 'b', 'a'], 6)).toBe('a:4,b:2');
  expect(hostList(['a', 'b', 'c', 'd'], 2)).toBe('a:1,b:1');
});

test.each([
  [{ hosts: 'a,b' }, 'hosts must be a list'],
  [{ hosts: [] }, 'hosts must be a list'],
  [{ hosts: ['--help'] }, '"--help" is not the name of one host'],
  [{ hosts: ['a:4'] }, 'no count of processes'],
  [{ launcher: 'srun' }, 'launcher must be a list'],
  [
    { hosts: ['a'], target: 'js' },
    'the js target runs in this process, and takes no hosts; use mpi',
  ],
])('%j is refused', async (options, message) => {
  await expect(einsum('i,i->', filled(2), filled(2), options as never)).rejects.toThrow(message);
});

test('a domain with no ranks refuses hosts', async () => {
  const options = { shapes: { a: [4, 4] }, hosts: ['a'] };
  await expect(optimizeImage('input a : f32[m, n]\nb = a * 2\noutput b', options)).rejects.toThrow(
    'take no hosts',
  );
});

describe.skipIf(!hasMpi)(
  `over TCP ${hasNamespaces ? 'between namespaces' : 'on the loopback'}`,
  () => {
    let mark: string;
    const ranks = () =>
      marked(mark).filter(([, command]) => /^\S*\/eggwright-\w+\0--relay/.test(command));
    beforeEach(() => void vi.stubEnv('MACHINE', (mark = randomUUID())));
    afterEach(async () => {
      vi.unstubAllEnvs();
      await vi.waitUntil(() => marked(mark).length === 0, { timeout: 60_000 });
    });

    test('a tensor program keeps its constants, and outlives the death of a process', async () => {
      // A and C each take several windows, which end within rows.
      const [m, k, n] = [701, 303, 211];
      const text = 'constant B\nC[j,i] = A[i,k] * B[k,j]\ntotal = C[j,i] * C[j,i]\noutput C, total';
      const shapes = { A: [m, k], B: [k, n] };
      const plan = await optimizeTensors(text, { shapes, grid: [2, 2], ...machines });
      const program = await plan.compile();
      expect(program.target).toBe('mpi');
      const [A, B] = [filled(m, k), filled(k, n)];
      async function check() {
        const expected = new Float64Array(n * m).map((_, at) => {
          let sum = 0;
          for (let l = 0; l < k; l++)
            sum += A.data[(at % m) * k + l] * B.data[l * n + Math.floor(at / m)];
          return sum;
        });
        const { C, total } = await program.run({ A, B });
        expect(C.data.findIndex((value, at) => value !== expected[at])).toBe(-1);
        expect(total.data[0] / expected.reduce((sum, it) => sum + it * it, 0)).toBeCloseTo(1, 10);
      }
      await check();
      A.data.reverse();
      await check();

      expect(ranks()).toHaveLength(4);
      const [victim] = ranks()[3];
      process.kill(victim, 'SIGSTOP');
      const doomed = program.run({ A, B });
      setTimeout(() => process.kill(victim, 'SIGKILL'), 200);
      await expect(doomed).rejects.toThrow(/^a process has died.*signal 9/s);
      await vi.waitUntil(() => ranks().length === 0, { timeout: 60_000 });
      await check();
      await program.dispose();
    });

    test.skipIf(!hasStarpu)('a task program runs, and reports a failure', async () => {
      const n = 401;
      const { inputs } = choleskyProblem(n);
      const options = {
        inputs,
        processes: 3,
        workers: 1,
        grain: { tiles: { n: 64 } },
        ...machines,
      };
      const compiled = await compileTasks(cholesky, options);
      const { outputs, spans = [] } = await compiled.run(inputs, { trace: true });
      expect(new Set(spans.map(({ process }) => process)).size).toBe(3);
      const factor = outputs.a.data;
      let worst = 0;
      for (let i = 0; i < n; i++)
        for (let j = 0; j <= i; j++) {
          let sum = 0;
          for (let l = 0; l <= j; l++) sum += factor[i * n + l] * factor[j * n + l];
          worst = Math.max(worst, Math.abs(sum - inputs.a.data[i * n + j]));
        }
      expect(worst).toBeLessThan(1e-10);

      inputs.a.data[300 * (n + 1)] = -1;
      await expect(compiled.run(inputs)).rejects.toThrow(TaskError);
    });

    test('a graph is generated or dealt out, and outlives the death of a process', async () => {
      // The rows and the vector each take several windows.
      const recipe = { edgeFactor: 1, weighted: true };
      const whole = Graph.fromEdges(kroneckerEdges(18, recipe));
      const generated = await DistributedGraph.kronecker(18, {
        ...recipe,
        grid: [2, 2],
        ...machines,
      });
      const dealt = await DistributedGraph.from(whole, { processes: 4, ...machines });
      const x = filled(whole.vertices).data;
      const [product, search] = [
        await multiply(whole, x, 'min-plus', { target: 'js' }),
        await breadthFirstSearch(whole, [0, 1, 2, 3, 4, 5, 6, 7], { target: 'js' }),
      ];
      const differ = (found: ArrayLike<number>, right: Float64Array | Int32Array) =>
        right.findIndex((value, at) => value !== found[at]);
      expect(differ((await multiply(dealt, x, 'min-plus')).values, product.values)).toBe(-1);

      const [victim] = ranks()[3];
      process.kill(victim, 'SIGSTOP');
      const doomed = multiply(generated, x, 'min-plus');
      setTimeout(() => process.kill(victim, 'SIGKILL'), 200);
      await expect(doomed).rejects.toThrow(/^a process has died/);
      const { levels, variants } = await breadthFirstSearch(generated, [0, 1, 2, 3, 4, 5, 6, 7]);
      expect([differ(levels, search.levels), variants.length > 1]).toEqual([-1, true]);
      await Promise.all([generated.dispose(), dealt.dispose()]);
    });

    test("a first process that sees Node's folder uses it", async () => {
      const [A, B] = [filled(500, 301), filled(301)];
      const plan = await optimizeTensors('y[i] = A[i,k] * B[k]', {
        shapes: { A: A.shape, B: B.shape },
        grid: [3],
        ...LOOPBACK,
      });
      const program = await plan.compile();
      const { y } = await program.run({ A, B });
      const folder = ranks()[0][1].split('\0')[3];
      expect(readdirSync(folder)).toContain('0.out');
      await program.dispose();
      const row = (i: number) => B.data.reduce((sum, b, k) => sum + b * A.data[301 * i + k], 0);
      expect(y.data).toEqual(y.data.map((_, i) => row(i)));
    });

    test('a launcher that is missing is named', async () => {
      const running = einsum('i,i->', filled(2), filled(2), { launcher: ['no-such-launcher'] });
      await expect(running).rejects.toThrow('the launcher no-such-launcher was not found');
    });
  },
);
