// Compiling, caching and loading. What needs a fresh process runs a transpiled copy of the loader.
import { execFile, execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import ts from 'typescript';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { loadLibrary, MissingToolchainError } from '../../emit/native/library.js';
import { InputError, ToolchainError } from '../../src/errors.js';
import { hasOpenmp } from '../toolchains.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COMPILER = process.env.CXX || 'g++';

const constant = (value: number) => [
  { name: 'answer.cpp', text: `extern "C" int answer() { return ${value}; }\n` },
];
const answerOf = async (...parameters: Parameters<typeof loadLibrary>) =>
  (await loadLibrary(...parameters)).function('int answer()')();

const SQUARE = `#include <cblas.h>
#include <unistd.h>
extern "C" double square(const double* a, double* c, int n, int pause) {
  usleep(pause);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, a, n, 0, c, n);
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n * n; i++) sum += c[i];
  return sum;
}`;
const SQUARE_PROTOTYPE = 'double square(const double *a, double *c, int n, int pause)';
const squareFiles = [{ name: 'square.cpp', text: SQUARE }];

let copy: string;
let folder: string;

/** A loader with no node_modules beside it, and one with. */
beforeAll(() => {
  copy = fs.mkdtempSync(join(tmpdir(), 'eggwright-loader-'));
  const names = fs.readdirSync(join(ROOT, 'emit/native')).filter((name) => name.endsWith('.ts'));
  const compilerOptions = { module: ts.ModuleKind.ES2022, target: ts.ScriptTarget.ES2022 };
  for (const source of [
    'src/errors.ts',
    'emit/arrays/unshared.ts',
    'emit/host.ts',
    ...names.map((name) => `emit/native/${name}`),
  ]) {
    const text = ts.transpile(fs.readFileSync(join(ROOT, source), 'utf8'), compilerOptions);
    for (const kind of ['bare', 'whole']) {
      const path = join(copy, kind, source.replace(/ts$/, 'js'));
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, text);
    }
  }
  fs.writeFileSync(join(copy, 'package.json'), '{ "type": "module" }');
  fs.symlinkSync(join(ROOT, 'node_modules'), join(copy, 'whole/node_modules'));
});
afterAll(() => fs.rmSync(copy, { recursive: true }));

beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), "egg library $x'"));
  fs.mkdirSync(join(folder, 'tmp'));
  vi.stubEnv('TMPDIR', join(folder, 'tmp')).stubEnv('EGGWRIGHT_CACHE_DIR', join(folder, 'cache'));
  useCompiler();
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(folder, { recursive: true });
});

/** Puts a script in front of the compiler, which counts its runs and then does `prelude`. */
function useCompiler(prelude = ''): void {
  const script = `#!/bin/sh\nhere="$(dirname "$0")"\necho >> "$here/runs"\n${prelude}\nexec ${COMPILER} "$@"\n`;
  fs.writeFileSync(join(folder, 'c++'), script, { mode: 0o755 });
  fs.appendFileSync(join(folder, 'runs'), '');
  vi.stubEnv('CXX', join(folder, 'c++'));
}
const compiles = () => fs.statSync(join(folder, 'runs')).size;
const cacheFolder = () => join(folder, 'cache/libraries-v1');
const entries = () => fs.readdirSync(cacheFolder()).map((name) => join(cacheFolder(), name));

function inNewProcess(code: string, kind = 'whole') {
  const program = `const { loadLibrary } = await import('./emit/native/library.js');\n${code}`;
  return promisify(execFile)(
    process.execPath,
    ['--expose-gc', '--input-type=module', '-e', program],
    {
      cwd: join(copy, kind),
    },
  );
}
const askNewProcess = (value: number, kind?: string) =>
  inNewProcess(
    `const library = await loadLibrary(${JSON.stringify(constant(value))});
    process.stdout.write(String(library.function('int answer()')()));`,
    kind,
  );
const expectAnswer = async (value: number) =>
  expect(await askNewProcess(value)).toEqual({ stdout: String(value), stderr: '' });

it('package.json keeps every way into emit/native/ out of browser bundles', () => {
  const read = (path: string) => fs.readFileSync(join(ROOT, path), 'utf8');
  const imported = ['emit', 'driver', 'domains']
    .flatMap((top) =>
      fs.readdirSync(join(ROOT, top), { recursive: true }).map((path) => join(top, String(path))),
    )
    .filter((path) => path.endsWith('.ts'))
    .flatMap((path) => [
      ...read(path).matchAll(/import(?:\(| \* as \w+ from )'[^']*\/(native\/[^']+)'/g),
    ])
    .map(([, module]) => [`./dist/emit/${module}`, false]);
  const listed = Object.entries(JSON.parse(read('package.json')).browser);
  const native = listed.filter(([path]) => path.includes('/native/'));
  expect(Object.fromEntries(native)).toEqual(Object.fromEntries(imported));
});

describe('with no toolchain', () => {
  it('says that the compiler is missing', async () => {
    vi.stubEnv('CXX', undefined).stubEnv('PATH', join(folder, 'tmp'));
    await expect(loadLibrary(constant(1))).rejects.toThrow(MissingToolchainError);
    vi.stubEnv('CXX', 'absent++');
    await expect(loadLibrary(constant(1))).rejects.toThrow(/CXX=absent\+\+.*apt install g\+\+/);
  });

  it('states the lack apart from the target that does without it', async () => {
    vi.stubEnv('CXX', 'absent++');
    const { lack, message } = await loadLibrary(constant(1)).catch((error) => error);
    expect(lack).toMatch(/^no C\+\+ compiler.*set CXX to its path$/);
    expect(message).toBe(`${lack}, or use the js target`);
  });

  it('says that koffi is missing', async () => {
    vi.stubEnv('NODE_PATH', undefined);
    await expect(askNewProcess(1, 'bare')).rejects.toThrow(/MissingToolchainError.*koffi/);
  });

  it.each([[[]], [['../a.cpp']], [['a.cpp', '..']], [['a.cpp', 'a.cpp']]])(
    'refuses the files %j',
    (names: string[]) =>
      expect(loadLibrary(names.map((name) => ({ name, text: '' })))).rejects.toThrow(InputError),
  );
});

describe.skipIf(!hasOpenmp)('a library (needs C++, OpenMP and CBLAS)', () => {
  it('writes into typed arrays, on this thread and on others', async () => {
    const library = await loadLibrary(squareFiles, { openmp: true, blas: true });
    const square = library.function(SQUARE_PROTOTYPE);
    const memory = new Float64Array(6);
    expect(square(Float64Array.of(1, 2, 3, 4), memory.subarray(1, 5), 2, 0)).toBe(54);
    expect([...memory]).toEqual([0, 7, 10, 15, 22, 0]);

    // More calls than koffi will queue.
    const sums = Array.from(
      { length: 300 },
      (_, n) =>
        new Promise((settle) =>
          square.async(Float64Array.of(n), new Float64Array(1), 1, 0, (error, sum) =>
            settle(error ?? sum),
          ),
        ),
    );
    expect(await Promise.all(sums)).toEqual(sums.map((_, n) => n * n));
    expect(fs.readdirSync(join(folder, 'tmp'))).toEqual([]);
  });

  it.each([
    ['keeps the arrays of an asynchronous call alive, and lets the process end', ''],
    ['does so too where koffi was in use already', `(await import('koffi')).load(null);`],
  ])('%s', async (_, before) => {
    const { stdout } = await inNewProcess(`${before}
      const library = await loadLibrary(${JSON.stringify(squareFiles)}, { openmp: true, blas: true });
      const ones = () => new Float64Array(400 * 400).fill(1);
      library.function('${SQUARE_PROTOTYPE}').async(ones(), ones(), 400, 1e5, (_, sum) => console.log(String(sum)));
      setTimeout(gc);`);
    expect(Number(stdout)).toBe(400 ** 3);
  });

  it('has static variables of its own, and headers that count as source', async () => {
    const files = (step: number) => [
      { name: '-ω 1.cpp', text: '#include "a.hpp"\nextern "C" int answer() { return next(); }' },
      { name: 'a.hpp', text: `inline int next() { static int n = 0; return n += ${step}; }` },
    ];
    expect([await answerOf(files(1)), await answerOf(files(10))]).toEqual([1, 10]);
  });

  it('tells a fault in the source from a missing part', async () => {
    const options = { openmp: true, blas: true };
    const text = 'extern "C" int absent();\nextern "C" int answer() { return absent(); }';
    const fault = await loadLibrary([{ name: 'a.cpp', text }], options).catch((error) => error);
    expect(fault.constructor).toBe(ToolchainError);
    expect(fault.message).toMatch(/failed on a\.cpp:[^]*absent/);

    const expectMissing = async (message: RegExp, files = squareFiles) => {
      const error = await loadLibrary(files, options).catch((error) => error);
      expect(error).toBeInstanceOf(MissingToolchainError);
      expect(error.message).toMatch(message);
    };
    vi.stubEnv('BLAS_LIBS', '-lm');
    await expectMissing(/no CBLAS.*-lm.*libopenblas-dev/);
    useCompiler('case " $* " in *" -fopenmp "*) exit 1;; esac');
    const calling = '#include <omp.h>\nint threads() { return omp_get_max_threads(); }';
    await expectMissing(/has no OpenMP/, [{ name: 'a.cpp', text: calling }]);
    useCompiler('echo broken; exit 1');
    await expectMissing(/cannot build an empty library[^]*broken/);
  });

  it('names a function that it lacks', async () => {
    const library = await loadLibrary(constant(1));
    expect(() => library.function('int question()')).toThrow(/cannot bind int question\(\)/);
  });

  it('takes a command with arguments as CXX', async () => {
    vi.stubEnv('CXX', `${COMPILER} -DVALUE=7`);
    const text = 'extern "C" int answer() { return VALUE; }';
    expect(await answerOf([{ name: 'a.cpp', text }])).toBe(7);
  });

  it('compiles once for callers that come together', async () => {
    expect(await Promise.all([2, 2, 2].map((n) => answerOf(constant(n))))).toEqual([2, 2, 2]);
    expect(compiles()).toBe(1);
  });

  it('stops the compiler on an abort, and still serves another caller', async () => {
    useCompiler('mkdir "$here/once" 2> /dev/null && sleep 1000');
    const controller = new AbortController();
    const aborted = loadLibrary(constant(3), { signal: controller.signal });
    const patient = answerOf(constant(3));
    await vi.waitUntil(() => fs.existsSync(join(folder, 'once')), 60_000);
    controller.abort(new Error('enough'));
    await expect(aborted).rejects.toThrow('enough');
    expect(await patient).toBe(3);
    expect(fs.readdirSync(join(folder, 'tmp'))).toEqual([]);
  });
});

describe.skipIf(!hasOpenmp)('the cache (needs C++, OpenMP and CBLAS)', () => {
  it('is private, and serves a later process without the compiler', async () => {
    await expectAnswer(1);
    await expectAnswer(1);
    expect(compiles()).toBe(1);
    expect(fs.statSync(cacheFolder()).mode & 0o777).toBe(0o700);
  });

  it('misses when the flags or the compiler change', async () => {
    await loadLibrary(constant(1));
    await loadLibrary(constant(1), { openmp: true });
    vi.stubEnv('CXXFLAGS', '-O1');
    await loadLibrary(constant(1));
    useCompiler('# the next release');
    await loadLibrary(constant(1));
    expect([compiles(), entries().length]).toEqual([4, 4]);
  });

  it('serves processes that compile at once', async () => {
    useCompiler('until [ $(wc -c < "$here/runs") -ge 3 ]; do sleep 0.02; done');
    await Promise.all([1, 1, 1].map(expectAnswer));
    await expectAnswer(1);
    expect(compiles()).toBe(3);
  });

  it('survives a kill in the middle of a compile', async () => {
    useCompiler(
      'mkdir "$here/once" 2> /dev/null && { echo half > library+.so; kill -9 $PPID; exit; }',
    );
    await expect(askNewProcess(1)).rejects.toMatchObject({ signal: 'SIGKILL' });
    await expectAnswer(1);
  });

  it('replaces a damaged entry', async () => {
    await expectAnswer(0x12345678);
    const damages = [
      (bytes: Buffer) => bytes.subarray(0, bytes.length / 2),
      // This one would still load, and give another answer.
      (bytes: Buffer) => Buffer.from(bytes.toString('hex').replace('78563412', '79563412'), 'hex'),
    ];
    for (const damage of damages) {
      fs.writeFileSync(entries()[0], damage(fs.readFileSync(entries()[0])));
      await expectAnswer(0x12345678);
    }
    expect(entries()).toHaveLength(1);
  });

  it('compiles again when a library that an entry needs has gone', async () => {
    const provide = (name: string) => {
      const flags = ['-shared', '-fPIC', `-Wl,-soname,${name}`, '-x', 'c++', '-', '-o', name];
      const [program, ...words] = COMPILER.split(/\s+/);
      execFileSync(program, [...words, ...flags], { input: 'int part;', cwd: folder });
      fs.copyFileSync(join(folder, name), join(folder, 'libpart.so'));
    };
    useCompiler('set -- "$@" -L"$here" -Wl,--no-as-needed -lpart -Xlinker -rpath -Xlinker "$here"');
    provide('libpart.so.1');
    await expectAnswer(1);
    fs.rmSync(join(folder, 'libpart.so.1'));
    provide('libpart.so.2');
    await expectAnswer(1);
    expect(compiles()).toBe(2);
  });

  it('drops what was used longest ago, and abandoned files', async () => {
    vi.stubEnv('EGGWRIGHT_CACHE_MB', '0.15');
    for (const value of [1, 2, 1]) await expectAnswer(value);
    const abandoned = join(cacheFolder(), 'old.partial');
    fs.writeFileSync(abandoned, 'half');
    fs.utimesSync(abandoned, 0, 0);
    for (const value of [3, 1]) await expectAnswer(value);
    expect([compiles(), entries().length]).toEqual([3, 2]);
  });

  it('may have no room at all', async () => {
    vi.stubEnv('EGGWRIGHT_CACHE_MB', '0');
    expect([await answerOf(constant(4)), entries()]).toEqual([4, []]);
  });

  const spoilers: [string, () => void][] = [
    ['is open to other users', () => fs.chmodSync(cacheFolder(), 0o777)],
    ['other users may write to', () => fs.chmodSync(join(folder, 'cache'), 0o777)],
    ['ENOTDIR', () => vi.stubEnv('EGGWRIGHT_CACHE_DIR', join(folder, 'runs'))],
  ];
  if (process.geteuid?.() === 0)
    spoilers.push(['belongs to another user', () => fs.chownSync(cacheFolder(), 12345, 12345)]);

  it.each(spoilers)('is passed over with one warning: %s', async (reason, spoil) => {
    await expectAnswer(1);
    spoil();
    const { stdout, stderr } = await askNewProcess(1);
    expect([stdout, compiles()]).toEqual(['1', 2]);
    expect(stderr.match(/.*not cached.*/g)).toEqual([expect.stringContaining(reason)]);
    expect(fs.readdirSync(join(folder, 'tmp'))).toEqual([]);
  });
});
