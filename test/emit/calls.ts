// What every target must do over a series of calls.
import { expect, vi } from 'vitest';
import type { DenseArray } from '../../emit/arrays/dense.js';
import type { CompiledProgram } from '../forms.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { expectPlainLoops } from './plain-loops.js';
import { randomInputs } from './random-programs.js';

type Arrays = Record<string, DenseArray>;

/** Constants are left out, replaced, and replaced by a call that fails. */
export async function expectConstantsKept(
  program: DistributedProgram,
  compiled: CompiledProgram,
): Promise<void> {
  const names = new Set(program.constants?.map(({ name }) => name));
  const drawn = (seed: number, constant: boolean): Arrays =>
    Object.fromEntries(
      Object.entries(randomInputs(program, seed)).filter(([name]) => names.has(name) === constant),
    );
  const check = async (given: Arrays, kept: Arrays = {}) =>
    expectPlainLoops(program, { ...kept, ...given }, await compiled.run(given));

  const first = drawn(1, true);
  await check({ ...first, ...drawn(1, false) });
  // Spoilt arrays would show if the constants were read again.
  for (const { data } of Object.values(first)) data.fill(NaN);
  await check(drawn(2, false), drawn(1, true));
  await check(randomInputs(program, 3));

  // On a racing clock, the simulator pauses after its first step.
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  const controller = new AbortController();
  setImmediate(() => controller.abort(new Error('enough')));
  const failing = compiled.run(randomInputs(program, 4), { signal: controller.signal });
  await expect(failing.finally(() => clock.mockRestore())).rejects.toThrow('enough');
  await check(drawn(5, false), drawn(4, true));
}
