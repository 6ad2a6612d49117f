// The C header: its names, its checks, and what it does not depend on.
import { writeFileSync } from 'node:fs';
import { optimizeTensors } from 'eggwright/tensor';
import { describe, expect, test } from 'vitest';
import { shellWith } from '../cli/shell.js';
import { hasNumpy, hasOpenmp } from '../toolchains.js';
import { bash, BLAS, CXX, save, STRICT } from './build.js';

const RANGES = 'range rows = 2 : i\nrange virtual = 3 : j\n';
const STEP = `${RANGES}y[i] = A[i,j] * A[i,j] * x[j] - z[i]\nconstant A\n`;

const { folder, at, read, succeed, refuse, json } = shellWith({
  'step.tensor': STEP,
  'mine.h': 'int mine(void);\n',
});

describe('--name', () => {
  test('names the function and the header, for optimize and run', () => {
    const { files } = json('optimize step.tensor --target openmp --name advance -o out.cpp');
    expect(files).toContain('advance.h');
    expect(String(read('out.cpp'))).toContain('void advance(');
    const timed = json('optimize step.tensor --target cilk --name time -o out.cpp');
    expect(timed.files).toContain('time_plan.h');
    writeFileSync(at('twice.tensor'), 'y = 2 * x\n');
    succeed('run twice.tensor --inputs x=2 --target js --name twice -o twice.mjs');
    expect(succeed('optimize step.tensor --target mpi --name advance')).toContain('plans::advance');
  });

  test('refuses what is no name, and keeps a header that the user wrote', () => {
    refuse('optimize step.tensor --name a/b', 'It must be a letter');
    refuse('optimize step.tensor --target openmp --name mine -o mine.cpp', 'would replace mine.h');
    expect(String(read('mine.h'))).toBe('int mine(void);\n');
  });
});

const CALLER = String.raw`
#include <stdio.h>
#include "step.h"
#include "other.h"

static void show(const char* error) { puts(error ? error : "done"); }
#define TRY(change, call) { step_arguments given = fit; change; show(call); }
#define PREPARE(change) TRY(change, step_prepare(&spare, &given))
#define RUN(change) TRY(change, step_run(plan, &given))

int main(void) {
  double A[] = {1, 2, 3, 4, 5, 6}, copy[6] = {0}, x[] = {1, 0, 1}, z[] = {1, 2}, y[2] = {0};
  const step_arguments fit = {
    .extents = {.rows = 2, .virtual_ = 3},
    .y = {y, {2}}, .z = {z, {2}}, .x = {x, {3}}, .A = {A, {2, 3}},
  };
  step_plan *plan, *spare;
  show(step_prepare(&plan, &fit));
  PREPARE(given.A.data = NULL)
  PREPARE(given.extents.virtual_ = 0)
  PREPARE(given.extents.rows = 4294967298)
  PREPARE(given.extents.rows = 3; given.extents.virtual_ = 2)
  PREPARE(given.extents.rows = given.extents.virtual_ = 2147483647)
  show(step_prepare_as("0", &spare, &fit));
  show(step_run(spare, &fit));
  show(step_run(plan, NULL));
  RUN(given.x.data = NULL)
  RUN(given.x.shape[1] = 1)
  RUN(given.x = fit.z)
  RUN(given.y.data = x + 1)
  RUN(given.y.data = A + 4)
  RUN(given.A.data = copy)
  RUN(given.extents.rows = 1)
  printf("%g %g\n", y[0], y[1]);
  RUN(given.A.data = NULL; given.extents.rows = 0)
  printf("%g %g\n", y[0], y[1]);
  step_release(plan);
  step_release(NULL);

  float in[] = {2, 3, 5, 7, 11, 13, 17, 19, 23}, out;
  other_arguments given = {
    .lambda_.data = in, .from_.data = in + 1, .restrict_.data = in + 2, .ERI_.data = in + 3,
    .tau.data = in + 4, .tau_2.data = in + 5, .extents_.data = in + 6, .int64_t_.data = in + 7,
    .other_input_.data = in + 8, .u632fu5e45.data = &out,
  };
  other_plan* second;
  show(other_prepare(&second, &given));
  show(other_run(second, &given));
  printf("%g\n", out);
  other_release(second);
}
`;

test.skipIf(!hasOpenmp)(
  'two plans in one C program, with awkward names and bad calls',
  async () => {
    const awkward =
      '振幅 = λ - from + restrict * ERI + tau - 2 * τ + extents * int64_t - other_input';
    const step = await optimizeTensors(STEP, { variable: ['virtual', 'rows'] });
    save(folder, await step.emit('openmp', { name: 'step' }));
    const other = await optimizeTensors(awkward);
    save(folder, await other.emit('openmp', { name: 'other', type: 'f32' }));
    writeFileSync(at('caller.c'), CALLER);
    const printed = bash(
      folder,
      `gcc -std=c99 -pedantic ${STRICT} -c caller.c
     ${CXX} step.cpp other.cpp caller.o ${BLAS} -o caller
     ./caller`,
    );
    expect(printed.trimEnd().split('\n')).toEqual([
      'done',
      'the array A, of shape [2, 3], is missing',
      'the extent of virtual_ is 0, but must be from 1 to 2147483647',
      'the extent of rows is 4294967298, but must be from 1 to 2147483647',
      'the array A has shape [2, 3], but must have [3, 2]',
      'the extents are too large: they need an array of [2147483647, 2147483647]',
      'the caller and the library were built with different headers. Build both again',
      'the plan is NULL. Prepare one first',
      'the arguments are NULL',
      'the array x, of shape [3], is missing',
      'the array x has shape [3, 1], but must have [3]',
      'the array x has shape [2], but must have [3]',
      'the output y overlaps x. Give it storage of its own',
      'the output y overlaps A. Give it storage of its own',
      'the constant A is not the array that the plan was prepared with. Prepare another plan',
      'the extent of rows is 1, but the plan was prepared for 2. Prepare another plan',
      '0 0',
      'done',
      '9 50',
      'done',
      'done',
      String(2 - 3 + 5 * 7 + 11 - 2 * 13 + 17 * 19 - 23),
    ]);
  },
);

test('the header changes with a name, a role, a shape or the type', async () => {
  const signature = async (text: string, type: 'f32' | 'f64' = 'f64') => {
    const files = await (await optimizeTensors(text)).emit('cilk', { name: 'plan', type });
    return /prepare_as\("(\w+)"/.exec(files.find(({ name }) => name === 'plan.h')!.text)![1];
  };
  const changed = [STEP.replace('z[', 'w['), STEP.replace('t A', 't z'), STEP.replace('3', '4')];
  const all = [signature(STEP, 'f32'), ...[STEP, ...changed].map((text) => signature(text))];
  expect(new Set(await Promise.all(all)).size).toBe(5);
});

test.skipIf(!hasOpenmp || !hasNumpy)('an array that breaks its symmetry is refused', async () => {
  const text = `range n = 4 : i j k
symmetry S[i,j] = -S[j,i]
symmetry C[i,j,k] = C[j,k,i]
constant S
y[k] = S[i,j] * C[i,j,k]`;
  const plan = await optimizeTensors(text, { variable: ['n'] });
  save(folder, await plan.emit('openmp', { name: 'cyclic' }));
  const script = `from plan import Plan
import numpy as np
S, C = np.random.default_rng(1).random((3, 3)), np.random.default_rng(2).random((3, 3, 3))
S, C = S - S.T, C + C.transpose(1, 2, 0) + C.transpose(2, 0, 1)
def attempt(S, C):
    try:
        y = Plan("cyclic.so", "cyclic", {"S": S}, {"n": 3}).run({"C": C})["y"]
        print(np.allclose(y, np.einsum("ij,ijk", S, C)))
    except ValueError as error:
        print(error)
attempt(S, C)
attempt(S + np.diag([0, 1e-6, 0]), C)
C[0, 1, 2] += 1e-6
attempt(S, C)`;
  writeFileSync(at('cyclic_caller.py'), script);
  const build = `${CXX} -shared -fPIC cyclic.cpp ${BLAS} -o cyclic.so`;
  expect(bash(folder, `${build}; python3 cyclic_caller.py`).trimEnd().split('\n')).toEqual([
    'True',
    'the array S breaks its symmetry: S[1, 1] must equal zero',
    'the array C breaks its symmetry: C[0, 1, 2] must equal C[1, 2, 0]',
  ]);
});

test.skipIf(!hasOpenmp || !hasNumpy)('Python calls a plan with fixed extents', () => {
  succeed('optimize step.tensor --target openmp --name fixed -o fixed.cpp');
  const script = `from plan import Plan
import numpy as np
plan = Plan("fixed.so", "fixed", {"A": np.array([[1, 4], [2, 5], [3, 6]]).T}, {})
print(plan.run({"x": [1, 0, 1], "z": [1, 2]})["y"].tolist())`;
  writeFileSync(at('fixed_caller.py'), script);
  const build = `${CXX} -shared -fPIC fixed.cpp ${BLAS} -o fixed.so`;
  expect(bash(folder, `${build}; python3 fixed_caller.py`)).toBe('[9.0, 50.0]\n');
});
