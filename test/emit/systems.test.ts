// Other systems, by stand-ins: a script in front of the compiler, and a module that changes `process`
// before the package loads. No Mac, Windows or Bun takes part.
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { hasMpi, hasOpenmp } from '../toolchains.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const DOMAINS = join(ROOT, 'test/emit/every-domain.mjs');
const MAIN = join(ROOT, 'dist/cli/main.js');
const COMPILER = process.env.CXX || 'g++';
const standsIn = hasOpenmp && process.platform === 'linux';

const platform = (name: string) =>
  `Object.defineProperty(process, 'platform', { value: '${name}' });`;
/** koffi must find the binary of the real platform first. */
const KOFFI = `(await import('node:module')).createRequire(${JSON.stringify(ROOT)})('koffi');`;
const MAC = KOFFI + platform('darwin');
const WINDOWS = `${KOFFI + platform('win32')} delete process.geteuid; delete process.getegid;`;
const BUN = `const children = (await import('node:child_process')).default;
  const { spawn } = children;
  children.spawn = (...parameters) => {
    const child = spawn(...parameters);
    child.stdin.unref();
    child.stdin.ref = child.stdin.unref = undefined;
    const { ref, unref } = child.stdout ?? {};
    let count = 1;
    Object.assign(child.stdout ?? {}, {
      ref() { if (++count === 1) ref.call(this); },
      unref() { if (--count === 0) unref.call(this); },
    });
    return child;
  };`;

let folder: string;
beforeEach(() => void (folder = fs.mkdtempSync(join(tmpdir(), 'eggwright-systems-'))));
afterEach(() => fs.rmSync(folder, { recursive: true }));

function write(name: string, text: string): string {
  fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
  fs.writeFileSync(join(folder, name), text, { mode: 0o755 });
  return join(folder, name);
}

/** A compiler that logs its runs, and passes each word through the branches of a `case`. */
const compilerWith = (branches: string): string =>
  write(
    'bin/c++',
    `#!/bin/sh
    echo "$*" >> "${folder}/runs"
    for word; do
      shift
      case "$before $word" in ${branches} *) set -- "$@" "$word";; esac
      before=$word
    done
    exec ${COMPILER} "$@"`,
  );
const runs = (): string[] => fs.readFileSync(join(folder, 'runs'), 'utf8').trim().split('\n');

const REFUSES_OPENMP = `*" -Xpreprocessor") ;; "-Xpreprocessor -fopenmp") set -- "$@" -fopenmp;;
  *" -fopenmp") echo "clang: error: unsupported option '-fopenmp'"; exit 1;;`;
const APPLE = `${REFUSES_OPENMP}
  *=native | *" -Wl,-z,"*) echo "unsupported: $word"; exit 1;;
  *" -Wl,-unexported_symbol,"* | *" -iwithsysroot" | "-iwithsysroot "* | *" -framework") ;;
  "-framework Accelerate") set -- "$@" ${process.env.BLAS_LIBS || '-lblas'};;`;

function node(parameters: string[], env: NodeJS.ProcessEnv = {}, preload = '') {
  const { status, stdout, stderr } = spawnSync(process.execPath, parameters, {
    cwd: ROOT,
    encoding: 'utf8',
    timeout: 150_000,
    env: {
      ...process.env,
      EGGWRIGHT_CACHE_DIR: join(folder, 'cache'),
      NODE_OPTIONS: `--import ${write('preload.mjs', preload)}`,
      ...env,
    },
  });
  expect(status, stderr).toBe(0);
  return { stdout: stdout.trim(), warnings: stderr.match(/(?<=Warning: ).*/g) ?? [] };
}

const THREADS = `import { compileKernel } from 'eggwright/emit';
  const kernel = await compileKernel({
    parameters: [{ name: 'y', type: 'f64', shape: [1], role: 'update' }],
    openmp: 'void kernel(double* y) { _Pragma("omp parallel num_threads(3)") eggwright::fetchAdd(*y, 1); }',
  });
  const y = { shape: [1], data: new Float64Array(1) };
  await kernel.run([y]);
  console.log(String(y.data[0]), kernel.runtime ?? '');`;
const threads = (env: NodeJS.ProcessEnv, preload?: string) =>
  node(['--input-type=module', '-e', THREADS], env, preload);

describe.skipIf(!standsIn)('a compiler that refuses -fopenmp (needs C++ on Linux)', () => {
  it('builds every loop nest clean for one thread, with one warning, and once', () => {
    const env = {
      CXX: compilerWith(`*" -lomp") exit 1;; ${REFUSES_OPENMP}`),
      // Clang's -Wall includes the last.
      CXXFLAGS: '-Wall -Wextra -Werror -Wunused-const-variable=1',
    };
    const jobs = ['tensor', 'image', 'gmm', 'graph', 'sparse'].map((name) => `${name}=openmp`);
    const warnings = [expect.stringMatching(/^kernels run on one thread.*apt install libomp-dev/)];
    expect(node([DOMAINS, ...jobs], env)).toEqual({
      stdout: 'openmp openmp openmp openmp openmp',
      warnings,
    });
    const before = runs();
    expect(before.filter((run) => / \.\/(?!probe\+).* -fopenmp\b(?!-)/.test(run))).toHaveLength(1);
    expect(node([DOMAINS, 'image'], env)).toEqual({ stdout: 'openmp', warnings });
    expect(node([DOMAINS, 'image=openmp'], env).stdout).toBe('openmp');
    expect(runs()).toEqual(before);
  });

  it('builds again once OpenMP has been installed', () => {
    const installed = join(folder, 'lib/libomp.so');
    const CXX = compilerWith(
      `*" -fopenmp") [ -e "${installed}" ] || exit 1; set -- "$@" -fopenmp;;`,
    );
    expect(threads({ CXX }).stdout).toBe('1 one thread');
    expect(node([MAIN, 'doctor', 'openmp'], { CXX }).stdout).toMatch(
      /works, on one thread.*libomp/,
    );
    write('lib/libomp.so', '');
    expect(threads({ CXX })).toEqual({ stdout: '3', warnings: [] });
  });
});

describe.skipIf(!standsIn)('a Mac (needs C++ on Linux)', () => {
  it("takes Homebrew's OpenMP once it is there, and Accelerate, and ends without a crash", () => {
    const missing = `*" -lomp") [ -e "${folder}/opt/libomp" ] || exit 1; set -- "$@" -lomp;;`;
    const env = { CXX: compilerWith(missing + APPLE), HOMEBREW_PREFIX: folder, BLAS_LIBS: '' };
    expect(threads(env, MAC)).toEqual({
      stdout: '1 one thread',
      warnings: [expect.stringMatching(/has no OpenMP.*brew install libomp/)],
    });

    const libgomp = execFileSync('sh', ['-c', `${COMPILER} -print-file-name=libgomp.so`]);
    fs.mkdirSync(join(folder, 'opt/libomp/lib'), { recursive: true });
    fs.symlinkSync(String(libgomp).trim(), join(folder, 'opt/libomp/lib/libomp.so'));
    expect(threads(env, MAC)).toEqual({ stdout: '3', warnings: [] });
    expect(node([DOMAINS, 'tensor=openmp'], env, MAC)).toEqual({ stdout: 'openmp', warnings: [] });
    expect(runs().at(-1)).toMatch(/unexported_symbol.*-Xpreprocessor.*-framework Accelerate$/);
  });
});

it.skipIf(!standsIn)('says what the emulation of CUDA needs (needs C++ on Linux)', () => {
  write('include/ucontext.h', '#error The deprecated ucontext routines');
  const env = { CPATH: join(folder, 'include'), EGGWRIGHT_CUDA: 'emulate' };
  const { stdout } = node([MAIN, 'doctor', 'cuda'], env);
  expect(stdout).toMatch(/cannot build the emulation of CUDA\.\s+It needs Linux/);
});

describe('with no compiler', () => {
  const bare = () => ({ PATH: folder, CXX: '', MPICXX: '', NVCC: '', STARPU_DIR: folder });

  it.each([
    ['macOS', MAC, /xcode-select --install/, /apt |Debian|WSL/],
    ['Windows', WINDOWS, /run Node in WSL/, /apt |Debian|brew |conda |set CXX|another user/],
  ])('%s gets an answer, a cache and advice of its own', (_, preload, advice, untrue) => {
    const { stdout, warnings } = node([DOMAINS, 'image'], bare(), preload);
    expect([stdout, ...warnings]).toEqual(['wasm', expect.stringMatching(advice)]);
    const findings = node([MAIN, 'doctor'], bare(), preload).stdout;
    expect(findings).toMatch(/^cache .*MB\)$/m);
    expect(findings).toMatch(advice);
    expect(findings + warnings[0]).not.toMatch(untrue);
  });
});

it.skipIf(!standsIn)('Windows keeps what it has made (needs C++ on Linux)', () => {
  const env = { CXX: compilerWith('') };
  expect(threads(env, WINDOWS)).toEqual({ stdout: '3', warnings: [] });
  const before = runs();
  fs.chmodSync(join(folder, 'cache/libraries-v1'), 0o777);
  expect([threads(env, WINDOWS).warnings, runs()]).toEqual([[], before]);
});

describe.skipIf(!standsIn)(
  'pipes that lack unref or count it, as in Bun (needs C++ on Linux)',
  () => {
    it('do not stop a compiler', () => expect(threads({}, BUN).stdout).toBe('3'));

    it.skipIf(!hasMpi)('neither stop ranks nor wait for idle ones (needs MPI)', () =>
      expect(node([DOMAINS, 'tensor=mpi'], {}, BUN).stdout).toBe('mpi'),
    );
  },
);

describe.skipIf(!standsIn)('a TMPDIR (needs C++ on Linux)', () => {
  const full = (pattern: string) =>
    compilerWith(
      `*" -o") case "$PWD" in ${pattern}) echo No space left on device; exit 1;; esac; set -- "$@" -o;;`,
    );
  const inWebAssembly = (warnings: unknown[]) => ({
    stdout: 'wasm',
    warnings: [...warnings, expect.stringMatching(/run as WebAssembly.*no room.*Set TMPDIR/)],
  });

  it('that is missing gives way to the cache folder', () => {
    const TMPDIR = join(folder, 'gone');
    expect(node([DOMAINS, 'image'], { TMPDIR })).toEqual({ stdout: 'openmp', warnings: [] });
    expect(fs.readdirSync(join(folder, 'cache/work'))).toEqual([]);
  });

  it('that is missing gives wasm where there is no cache either', () => {
    const env = { TMPDIR: join(folder, 'gone'), EGGWRIGHT_CACHE_DIR: write('file', '') };
    expect(node([DOMAINS, 'image'], env)).toEqual(
      inWebAssembly([expect.stringContaining('not cached')]),
    );
  });

  it('that is full gives way too, or wasm if all is full', () => {
    expect(node([DOMAINS, 'image'], { CXX: full('*') })).toEqual(inWebAssembly([]));
    const env = { CXX: full('*/full/*'), TMPDIR: dirname(write('full/file', '')) };
    expect(node([DOMAINS, 'image'], env)).toEqual({ stdout: 'openmp', warnings: [] });
  });
});
