// The cilk target, on whichever runtime is installed. Set CILK_DIR to run it on a real one.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { compileKernel as compileSource } from 'eggwright/emit';
import * as build from '../../emit/loops/build.js';
import type { ArrayVariable, Statement } from '../../emit/loops/program.js';
import { findCilkCompiler } from '../../emit/native/cilk.js';
import { MissingToolchainError } from '../../emit/native/toolchain.js';
import {
  compileDistributed,
  compileKernel,
  emitDistributed,
  emitKernel,
  type Kernel,
} from '../forms.js';
import { ToolchainError } from '../../src/errors.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';
import { withAwkwardNames } from './examples.js';
import { contractions, SHARED_CONTRACTIONS } from './loops-programs.js';
import { expectPlainLoops } from './plain-loops.js';
import { randomInputs, randomProgram } from './random-programs.js';

let folder: string;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), 'eggwright-cilk-'));
  vi.stubEnv('CILK_NWORKERS', '2').stubEnv('CXXFLAGS', '-Wall -Wextra -Werror');
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(folder, { recursive: true });
});

function install(path: string, text = '#!/bin/sh\n'): string {
  fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
  fs.writeFileSync(join(folder, path), text, { mode: 0o755 });
  return join(folder, path);
}

const writing = (length: number, cilk: string) =>
  ({ parameters: [{ name: 'x', type: 'f64', shape: [length], role: 'output' }], cilk }) as const;

async function resultOf(length: number, source: string): Promise<number[]> {
  const x = { shape: [length], data: new Float64Array(length) };
  await (await compileSource(writing(length, source), 'cilk')).run([x]);
  return [...x.data];
}

/** Each of 3 x 5 passes sums 0, 1, ... times its number, through 4 MB of scratch. */
function sumsThroughScratch(length: number): Kernel {
  const { assign, binary, convert, declare, element, literal, loops, plus, times, variable } =
    build;
  const [out, scratch] = ['cilk_for', 'cilk_sync'].map((name): ArrayVariable => ({
    kind: 'array',
    name,
    type: 'f64',
    writable: true,
  }));
  const [i, j, k, m] = ['i', 'j', 'k', 'm'].map((name) => variable(name));
  const [sum, pass] = [variable('sum', 'f64'), plus(times(i, 5), j)];
  const inPass: Statement[] = [
    { kind: 'scratch', array: scratch, length },
    ...loops(
      [{ counter: k, end: length, schedule: 'vector' }],
      [assign(element(scratch, k), '=', convert('f64', k))],
    ),
    declare(sum, literal('f64', 0)),
    ...loops(
      [{ counter: m, end: length, schedule: 'vector' }],
      [assign(sum, '+=', element(scratch, m))],
    ),
    assign(element(out, pass), '=', binary('*', sum, convert('f64', pass))),
  ];
  const body = loops(
    [
      { counter: i, end: 3, schedule: 'parallel' },
      { counter: j, end: 5, schedule: 'parallel' },
    ],
    inPass,
  );
  const entry = { name: 'sums', comment: [], parameters: [out], body };
  return {
    program: { comment: [], sizes: [], kernels: [], entries: [entry] },
    parameters: [{ name: 'out', type: 'f64', shape: [3, 5], role: 'output' }],
  };
}

describe('the cilk printer', () => {
  it('keeps to what OpenCilk and Cilk Plus share', async () => {
    const [{ text }, ...headers] = await emitDistributed(contractions(SHARED_CONTRACTIONS), 'cilk');
    expect(text).toContain('cilk_for (');
    expect(text).not.toMatch(/omp parallel|cilk_scope|reducer|grainsize|_Cilk/);
    expect(headers.map(({ name }) => name)).toEqual(
      ['cilk', 'openmp', 'math'].map((part) => `eggwright_${part}.hpp`),
    );
  });

  it('keeps large scratch arrays off the stack of a worker', async () => {
    const textOf = async (length: number) =>
      (await emitKernel(sumsThroughScratch(length), 'cilk'))[0].text;
    expect(await textOf(100)).toContain('double cilk_sync_2[100];');
    expect(await textOf(500_000)).toContain('EGGWRIGHT_HEAP_ARRAY(double, cilk_sync_2, 500000);');
  });
});

describe('the search for a Cilk compiler', () => {
  beforeEach(() => void vi.stubEnv('CILK_CXX', undefined).stubEnv('CILK_DIR', undefined));

  it('passes over a plain Clang and a later GCC, and prefers OpenCilk', () => {
    const gcc = 'bin/x86_64-conda-linux-gnu-g++';
    const prefixes = ['llvm', 'new', 'old', 'opencilk'];
    vi.stubEnv('PATH', prefixes.map((prefix) => join(folder, prefix, 'bin')).join(delimiter));
    for (const path of ['llvm/bin/clang++', 'llvm/lib/clang/16/include/omp.h']) install(path);
    for (const path of [`new/${gcc}`, 'new/lib/gcc/x86_64/17.1.0/libgcc.a']) install(path);
    expect(findCilkCompiler).toThrow(MissingToolchainError);

    install('old/lib/gcc/x86_64/7.5.0/libgcc.a');
    const old = install(`old/${gcc}`);
    expect(findCilkCompiler()).toEqual([old]);

    install('opencilk/lib/clang/16/include/cilk/cilk.h');
    const clang = install('opencilk/bin/clang++');
    expect(findCilkCompiler()).toEqual([clang]);
  });

  it('names a wrong setting', async () => {
    vi.stubEnv('CILK_CXX', 'absent++');
    await expect(resultOf(1, '')).rejects.toThrow(/no Cilk compiler.*CILK_CXX=absent\+\+/);
    vi.stubEnv('CILK_CXX', install('g++')).stubEnv('CILK_DIR', folder);
    await expect(resultOf(1, '')).rejects.toThrow(/CILK_DIR is wrong.*libcilkrts/);
  });

  it.skipIf(!hasOpenmp)('says so if the compiler knows no Cilk (needs C++)', async () => {
    vi.stubEnv('CILK_CXX', install('g++', '#!/bin/sh\necho unknown option; exit 1'));
    await expect(resultOf(1, '')).rejects.toThrow(/does not compile Cilk[^]*unknown option/);
  });

  // No OpenCilk takes part: a script checks the flags, and compiles the serial elision.
  it.skipIf(!hasOpenmp)(
    'gives a Clang the flag of OpenCilk, and no runtime (needs C++)',
    async () => {
      install('cilk/cilk.h', '#define cilk_for for\n');
      install('cilk/cilk_api.h', 'inline unsigned __cilkrts_get_nworkers() { return 1; }\n');
      const script = `#!/bin/sh
      case "$*" in *cilkrts*|*-fcilkplus*) exit 1;; esac
      [ "$1" = -fopencilk ] && shift && exec ${process.env.CXX || 'g++'} -I"$(dirname "$0")" "$@"`;
      vi.stubEnv('CILK_CXX', install('clang++', script));
      expect((await compileKernel(sumsThroughScratch(9), 'cilk')).runtime).toBe('OpenCilk');
    },
  );
});

describe.skipIf(!hasCilk)('the cilk target (needs OpenCilk or GCC 7)', () => {
  it('runs nested loops with scratch, and names its runtime', async () => {
    const length = 500_000;
    const kernel = await compileKernel(sumsThroughScratch(length), 'cilk');
    const out = kernel.allocate({ type: 'f64', shape: [3, 5] });
    kernel.runSync([out]);
    expect([...out.data]).toEqual(
      [...Array(15).keys()].map((n) => (n * length * (length - 1)) / 2),
    );
    expect(process.env.CILK_DIR ? ['Cilk Plus'] : ['OpenCilk', 'Cilk Plus', 'stand-in']).toContain(
      kernel.runtime,
    );
  });

  it('spawns, visits each pass once, and has two workers at once', async () => {
    const source = `#include <unistd.h>
      static int fibonacci(int n) {
        if (n < 2) return n;
        int first = cilk_spawn fibonacci(n - 1);
        const int second = fibonacci(n - 2);
        cilk_sync;
        return first + second;
      }
      static int arrived;
      static bool meet() {
        __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
        for (int n = 0; n < 60000 && __atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < 2; n++) usleep(1000);
        return __atomic_load_n(&arrived, __ATOMIC_SEQ_CST) == 2;
      }
      void kernel(double* x) {
        cilk_for (int i = 0; i < 2; i++) x[i] = meet();
        cilk_for (long i = 2; i < 103; i++) x[i] += fibonacci(i % 2 ? 20 : 10);
      }`;
    const rest = Array.from({ length: 101 }, (_, n) => (n % 2 ? 6765 : 55));
    expect(await resultOf(103, source)).toEqual([1, 1, ...rest]);
  });

  it('tells a fault in the source from a missing part', async () => {
    const error = await resultOf(1, '\nvoid kernel(double* x) { *x = absent; }').catch((e) => e);
    expect(error.constructor).toBe(ToolchainError);
    expect(error.message).toMatch(/kernel\.cpp:2:\d+: error.*absent/);
  });

  it.each([
    ['every kind of step, under any names', withAwkwardNames(randomProgram([1], 1, 2))],
    ['work that workers share', contractions(SHARED_CONTRACTIONS.filter((_, n) => n % 2 === 0))],
  ])('agrees with plain loops on a tensor plan with %s', async (_, program) => {
    const compiled = await compileDistributed(program, 'cilk');
    const inputs = randomInputs(program);
    expect(compiled.target).toBe('cilk');
    expectPlainLoops(program, inputs, await compiled.run(inputs));
  });
});
