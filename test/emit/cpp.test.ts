// The emitted C++ as its users meet it: built by hand, called from their code, run on .npy files.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readNpy, writeNpy } from '../../emit/arrays/npy.js';
import { identifier, identifiers } from '../../emit/text.js';
import { compileDistributed, emitDistributed } from '../forms.js';
import { launchEnvironment } from '../../emit/native/launch.js';
import { hasMpi, hasRote } from '../toolchains.js';
import { matrixProduct } from './examples.js';
import { expectPlainLoops } from './plain-loops.js';
import { randomInputs } from './random-programs.js';

const { MPICXX, MPIRUN, ROTE_DIR, BLAS_LIBS } = process.env;
const folder = mkdtempSync(join(tmpdir(), 'eggwright-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const execute = (command: string, parameters: string[], variables = {}) =>
  spawnSync(command, parameters, {
    cwd: folder,
    env: { ...launchEnvironment(folder), ...variables },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: 2 ** 26,
  });
const mpirun = (ranks: number, parameters: string[], variables = {}) =>
  execute(MPIRUN || 'mpirun', ['-n', String(ranks), ...parameters], variables);

const program = matrixProduct(3, 5, 3);

/** Fills its own blocks with A = 1 and B[k,j] = k + j, so that C[i,j] = 10 + 5 j. Then B = 200, 300. */
const caller = (start: string, declarations: string, block: string, stop: string) => `
#define EGGWRIGHT_NO_MAIN
#include "product.cpp"
#include "fixed.cpp"
#include <cstdio>
template <class Visit> void each(const eggwright::Block& block, Visit visit) {
  const eggwright::Mode &row = block.modes[0], &column = block.modes[1];
  for (long j = 0; j < column.extent; ++j)
    for (long i = 0; i < row.extent; ++i)
      visit(row.shift + i * row.period, column.shift + j * column.period,
            block.data[i * row.stride + j * column.stride]);
}
int main(int argc, char** argv) {
  ${start};
  {
    ${declarations};
    const auto block = [](const auto& tensor) { return ${block}; };
    each(block(A), [](long, long, double& a) { a = 1; });
    each(block(B), [](long k, long j, double& b) { b = k + j; });
    plans::product(grid, A, B, C);
    const auto print = [](long i, long j, double& c) { if (i == 2) std::printf("%ld:%g\\n", j, c); };
    each(block(C), print);
    plans::prepared_fixed plan(grid, A);
    for (double value : {2, 3}) {
      each(block(B), [value](long, long, double& b) { b = 100 * value; });
      plan(B, C);
      each(block(C), [print](long i, long j, double& c) { if (j == 1) print(i, j, c); });
    }
    try {
      plans::product(grid, B, A, C);
    } catch (const std::invalid_argument& error) {
      std::printf("%s\\n", error.what());
    }
  }
  ${stop};
}`;

const TARGETS = [
  {
    target: 'mpi',
    installed: hasMpi,
    flags: [],
    caller: caller(
      'MPI_Init(&argc, &argv)',
      `eggwright::Grid grid(MPI_COMM_WORLD, {2});
       eggwright::Tensor A(grid, {3, 5}, {{}, {0}}), B(grid, {5, 3}, {{0}, {}}),
                         C(grid, {3, 3}, {{}, {0}})`,
      'tensor.block()',
      'MPI_Finalize()',
    ),
  },
  {
    target: 'rote',
    installed: hasRote,
    flags: ['-isystem', `${ROTE_DIR}/include`, `-L${ROTE_DIR}/lib`, '-lrote'],
    caller: caller(
      'rote::Initialize(argc, argv)',
      `rote::Grid grid(MPI_COMM_WORLD, rote::ObjShape{2});
       rote::DistTensor<double> A(rote::ObjShape{3, 5}, "[(),(0)]", grid),
           B(rote::ObjShape{5, 3}, "[(0),()]", grid), C(rote::ObjShape{3, 3}, "[(),(0)]", grid)`,
      'eggwright::blockOf(tensor)',
      'rote::Finalize()',
    ),
  },
] as const;

function compiler(flags: readonly string[], ...parameters: string[]): string {
  const libraries = [...flags, ...(BLAS_LIBS || '-lopenblas').split(' ')];
  const warnings = ['-std=c++17', '-Wall', '-Wextra'];
  const result = execute(MPICXX || 'mpicxx', [...warnings, ...parameters, ...libraries]);
  expect(result).toMatchObject({ status: 0, stderr: '' });
  return result.stdout;
}

async function writeSources(target: 'mpi' | 'rote'): Promise<void> {
  const fixed = { ...program, constants: [program.inputs[0]] };
  for (const [title, plan] of Object.entries({ product: program, fixed }))
    for (const { name, text } of await emitDistributed(plan, target, { name: title }))
      writeFileSync(join(folder, name), text);
}

for (const { target, installed, flags, caller } of TARGETS) {
  describe.skipIf(!installed)(`the function for ${target}`, () => {
    beforeAll(() => writeSources(target));

    it("runs in a user's program, and checks its arguments", () => {
      writeFileSync(join(folder, 'caller.cpp'), caller);
      compiler(flags, 'caller.cpp', '-o', 'caller');
      const { status, stdout } = mpirun(2, ['./caller']);
      expect(status).toBe(0);
      expect([...new Set(stdout.trim().split(/\r?\n/))].sort()).toEqual([
        '0:10',
        '1:1000',
        '1:15',
        '1:1500',
        '2:20',
        'the tensor A must have the shape that the plan was made for',
      ]);
    });

    it('never has a macro of its headers for a name', () => {
      const definitions = compiler(flags, '-O2', '-dM', '-E', 'product.cpp');
      const macros = new Set(definitions.match(/(?<=^#define )\w+/gm));
      expect(macros).toContain('errno');
      expect([...macros].filter((macro) => macros.has(identifier(macro)))).toEqual([]);
    });
  });
}

describe.skipIf(!hasMpi)('the driver for mpi', () => {
  const inputs = randomInputs(program);
  const save = (name: string, bytes: Uint8Array) => writeFileSync(join(folder, name), bytes);
  const load = (name: string) => readNpy(readFileSync(join(folder, name)), { file: name });

  beforeAll(async () => {
    await writeSources('mpi');
    compiler([], 'product.cpp', '-o', 'product');
    for (const name of ['A', 'B']) save(`${name}.npy`, writeNpy(inputs[name]));
  });

  it('reads and writes the .npy files of two folders', () => {
    expect(mpirun(2, ['./product', '.', '.']).status).toBe(0);
    expectPlainLoops(program, inputs, { C: load('C.npy') });
  });

  it('reads Fortran order, takes files by name, and writes through MPI-IO', () => {
    const data = inputs.A.data.map((_, at, all) => all[(at % 3) * 5 + Math.floor(at / 3)]);
    const bytes = Buffer.from(writeNpy({ shape: [3, 5], data }));
    bytes.write('True ', bytes.indexOf('False'));
    save('fortran.npy', bytes);
    const parameters = ['./product', '.', '.', 'A=fortran.npy', 'C=other name.npy'];
    expect(mpirun(2, parameters, { EGGWRIGHT_MPI_IO: '1' }).status).toBe(0);
    expectPlainLoops(program, inputs, { C: load('other name.npy') });
  });

  it.each([
    [2, 'A=B.npy', 'B.npy: the shape must be (3,5)'],
    [2, 'A=absent.npy', 'absent.npy: No such file'],
    [2, 'A=short.npy', 'short.npy: the file is cut short'],
    [1, 'A=A.npy', 'the grid has 2 processes, but 1 were started'],
  ])('fails on %i ranks with %s', (ranks, binding, message) => {
    save('short.npy', writeNpy(inputs.A).slice(0, -8));
    const { status, stderr } = mpirun(ranks, ['./product', '.', '.', binding]);
    expect(stderr).toContain(message);
    expect(status).toBe(1);
  });
});

describe('the printer of C++', () => {
  it("keeps the user's names where it can", () => {
    const names = ['T', 't', 'τ', 'tau', 'Δ', 'int', 'main', 'W_1', "t'", 'τ'];
    expect(Object.fromEntries(identifiers(names))).toEqual({
      ...{ T: 'T', t: 't', tau: 'tau', main: 'main', W_1: 'W_1' },
      ...{ τ: 'tau_2', Δ: 'Delta', int: 'int_', "t'": 't_prime' },
    });
  });

  it.each(['mpi', 'rote'] as const)('gives %s every header that it includes', async (target) => {
    const files = await emitDistributed(program, target, { name: '../my plan' });
    const included = files.flatMap(({ text }) => text.match(/(?<=#include ")[^"]+/g) ?? []);
    expect(files[0].name).toBe('%2E%2E%2Fmy%20plan.cpp');
    expect(new Set(files.slice(1).map(({ name }) => name))).toEqual(new Set(included));
    expect(files[0].text).toContain('// write C  (cost 9)');
  });

  it("stops before ROTE's sizes wrap round", async () => {
    const large = matrixProduct(1e5, 2, 1e5);
    const cause = 'partial needs 10000000000 elements on one process, but ROTE counts in 32 bits';
    expect((await emitDistributed(large, 'rote'))[0].text).toContain(`overflow_error("${cause}`);
    await expect(compileDistributed(large, 'rote')).rejects.toThrow(cause);
  });
});
