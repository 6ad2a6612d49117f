// Builds the emitted code of some cases and the harness into one program, and runs it.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { EggwrightError } from 'eggwright';
import type { Case } from './cases.js';

export interface Race {
  /** Of the inputs and the output. */
  readonly bytes: number;
  /** Samples of our result, and then of that of cuBLAS. They are text, which can hold a NaN. */
  readonly results: readonly (readonly string[])[];
  /** In the same order, and last those of the copy. */
  readonly seconds: readonly number[];
}

/** By the names under which they are included. */
const HEADERS = {
  'harness.hpp': './harness.hpp',
  'eggwright_cublas.hpp': '../../emit/loops/cuda/eggwright_cublas.hpp',
};
const EMULATION = {
  'cuda_runtime.h': '../../emit/loops/cuda/emulation/cuda_runtime.hpp',
  'cublas_v2.h': '../../emit/loops/cuda/emulation/cublas_v2.hpp',
  'threads.hpp': '../../emit/loops/cuda/emulation/threads.hpp',
};

const wordsOf = (variable: string, usual = ''): string[] =>
  (process.env[variable] || usual).split(/\s+/).filter(Boolean);

function raceOf({ type, lengths, cublas, hasWorkspace }: Case, n: number, rounds: number): string {
  const arrays = [...lengths, ...(hasWorkspace ? [0] : [])].map((_, at) => `a[${at}]`);
  const calls = [
    `plans${n}::plan(${arrays.join(', ')})`,
    ...(cublas ? [`ew::check(${cublas}, "cuBLAS")`] : []),
  ];
  const workspace = hasWorkspace ? `plans${n}::plan_workspace_length` : 0;
  return `
#define plans plans${n}
#include "case${n}.cu"
#undef plans

static void race${n}() {
  using Real = ${type === 'f64' ? 'double' : 'float'};
  const std::vector<Side<Real>> sides = {${calls.map((call) => `[](Real* const* a) { ${call}; }`).join(', ')}};
  race<Real>({${[...lengths, workspace].join(', ')}}, sides, ${rounds});
}
`;
}

function nvccCommand(): string[] {
  const [nvcc, ...flags] = wordsOf('NVCC', 'nvcc');
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = folders.map((folder) => resolve(folder, nvcc)).find(existsSync);
  // A toolkit's libraries are seldom where the system looks for them.
  const places = found
    ? ['lib64', 'lib'].map((name) => join(realpathSync(found), '../..', name))
    : [];
  const paths = places.filter(existsSync).map((place) => `-Xlinker=-rpath,${place}`);
  return [
    nvcc,
    ...flags,
    '-O3',
    '-arch=native',
    'main.cu',
    ...paths,
    '-lcublas',
    ...wordsOf('NVCCFLAGS'),
  ];
}

export async function runRaces(cases: readonly Case[], isEmulated: boolean): Promise<Race[]> {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-gpu-'));
  function run([command, ...words]: readonly string[], problem: string): string {
    const { status, stdout, stderr, error } = spawnSync(command, words, {
      cwd: folder,
      encoding: 'utf8',
    });
    if (status !== 0) throw new EggwrightError(`${problem}: ${error?.message ?? stderr.trim()}`);
    return stdout;
  }
  try {
    for (const [name, path] of Object.entries({ ...HEADERS, ...(isEmulated && EMULATION) }))
      cpSync(new URL(path, import.meta.url), join(folder, name));
    for (const [n, own] of cases.entries())
      for (const [at, { name, text }] of (await own.emit()).entries())
        writeFileSync(join(folder, at === 0 ? `case${n}.cu` : name), text);
    const main = `#include "harness.hpp"
using namespace harness;
${cases.map((own, n) => raceOf(own, n, isEmulated ? 1 : 9)).join('')}
int main() { return run([] { ${cases.map((_, n) => `race${n}();`).join(' ')} }); }
`;
    writeFileSync(join(folder, 'main.cu'), main);
    const build = isEmulated
      ? [...wordsOf('CXX', 'g++'), '-pthread', '-x', 'c++', 'main.cu']
      : nvccCommand();
    run([...build, '-std=c++17', '-o', 'races'], `${build[0]} did not build the benchmark`);
    const lines = run([join(folder, 'races')], 'the benchmark did not run')
      .trim()
      .split('\n');
    return lines.map((line) => JSON.parse(line) as Race);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
