import { describe, expect, expectTypeOf, it, vi } from 'vitest';
import { InputError, ToolchainError } from 'eggwright';
import { einsum, einsumSpecification, optimizeTensors } from 'eggwright/tensor';
import { Pool } from '../../domains/tensor/einsum/pool.js';
import { loadLibrary } from '../../emit/native/library.js';
import { hasNumpy, hasOpenmp } from '../toolchains.js';
import {
  byNumpy,
  byPlainLoops,
  expectResult,
  filled,
  type Operand,
  randomEinsum,
  spelled,
} from './einsum-oracles.js';
import { Random } from './random.js';

vi.mock('../../emit/native/library.js', async (original) => {
  const library = await original<typeof import('../../emit/native/library.js')>();
  return { ...library, loadLibrary: vi.fn(library.loadLibrary) };
});

const random = new Random(1);
const array = (...shape: number[]): Operand => filled(shape, random);
const matrix = { shape: [2, 2], data: Float64Array.of(1, 2, 3, 4) };
const problems = Array.from({ length: 150 }, (_, seed) => randomEinsum(seed));

async function expectPlainLoops(subscripts: string, operands: Operand[], options = {}) {
  const problem = spelled({ subscripts, operands });
  expectResult(problem, await einsum(subscripts, ...operands, options), byPlainLoops(problem));
}

describe('random subscripts', () => {
  it('agree with plain loops on js, and leave their operands alone', async () => {
    for (const [seed, problem] of problems.entries()) {
      const actual = await einsum(problem.subscripts, ...problem.operands, { target: 'js' });
      expectResult(problem, actual, byPlainLoops(problem));
      expect(problem.operands).toEqual(randomEinsum(seed).operands);
    }
  });

  it.skipIf(!hasNumpy)('agree with NumPy', async () => {
    for (const [n, expected] of byNumpy(problems).entries()) {
      const { subscripts, operands } = problems[n];
      const actual = await einsum(subscripts, ...operands, { target: 'js' });
      expectResult(problems[n], actual, expected!);
    }
  });

  it.skipIf(!hasOpenmp).each([
    ['f64', Float64Array],
    ['f32', Float32Array],
  ])('agree with plain loops, and with NumPy if it is there, on openmp in %s', async (_, Type) => {
    const chosen = problems
      .filter(({ operands }) =>
        operands.every(({ data }) => data instanceof Type && data.length > 1),
      )
      .slice(0, 8);
    expect(chosen).toHaveLength(8);
    const answers = hasNumpy ? byNumpy(chosen) : [];
    const check = async (problem: (typeof problems)[number], n: number) => {
      const actual = await einsum(problem.subscripts, ...problem.operands, { target: 'openmp' });
      expectResult(problem, actual, byPlainLoops(problem));
      if (hasNumpy) expectResult(problem, actual, answers[n]!);
    };
    await Promise.all(chosen.map(check));
  });

  it.skipIf(!hasNumpy)('are refused, once damaged, exactly where NumPy refuses them', async () => {
    const damaged = problems.map(({ subscripts, operands }) => {
      const at = random.below(subscripts.length + 1);
      const piece = random.pick(['', '', ' ', '.', '...', ',', '->', '-', '>', '1', ...'aBcZijK']);
      const rest = subscripts.slice(at + random.below(2));
      return { subscripts: subscripts.slice(0, at) + piece + rest, operands };
    });
    const answers = byNumpy(damaged);
    expect(answers.filter(Boolean).length).toBeGreaterThan(20);
    for (const [n, problem] of damaged.entries()) {
      const call = einsum(problem.subscripts, ...problem.operands, { target: 'js' });
      if (answers[n]) expectResult(problem, await call, answers[n]);
      else await expect(call, problem.subscripts).rejects.toThrow(InputError);
    }
  });
});

describe('operands', () => {
  it('may be numbers, which take the type of the arrays', async () => {
    const single = await einsum(',i', 2, { shape: [2], data: Float32Array.of(1, 3) });
    expectTypeOf(single.data).toEqualTypeOf<Float32Array>();
    expect(single).toEqual({ shape: [2], data: Float32Array.of(2, 6) });
    expect(await einsum(',', 2, 0.1, undefined)).toEqual({ shape: [], data: Float64Array.of(0.2) });
  });

  it('are copied even where nothing is done to them', async () => {
    const [first, second] = [await einsum('ij', matrix), await einsum('ij', matrix)];
    expect(first).toEqual(matrix);
    expect(new Set([matrix, first, second].flatMap((each) => [each.shape, each.data])).size).toBe(
      6,
    );
  });

  it('may be empty, and then add nothing, not even NaN', async () => {
    const spoiled = { shape: [2], data: Float64Array.of(NaN, Infinity) };
    expect((await einsum('i,j->j', array(0), spoiled)).data).toEqual(Float64Array.of(0, 0));
    expect((await einsum('ij,ij->ji', array(0, 2), array(1, 2))).shape).toEqual([2, 0]);
  });

  it('may have many modes', async () => {
    const [ones, twos] = [Array<number>(50).fill(1), Array<number>(14).fill(2)];
    const wide = array(...ones, ...twos);
    const doubled = await einsum('...,->...', wide, 2);
    expect(doubled).toEqual({ shape: wide.shape, data: wide.data.map((value) => 2 * value) });
    await expectPlainLoops('abcdefghijklmn,az->nmlkjihgfedcbz', [array(...twos), matrix]);
  });

  it('may be many, with every letter', async () => {
    const letters = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
    const terms = Array.from({ length: 51 }, (_, n) => letters.slice(n, n + 2));
    const shear = { shape: [2, 2], data: Float64Array.of(1, 1, 0, 1) };
    const power = await einsum(`${terms.join()}->aZ`, ...terms.map(() => shear));
    expect([...power.data]).toEqual([1, 51, 0, 1]);
  });

  it('may be spread over a grid', () =>
    expectPlainLoops('ij,jk,kk->ki', [array(5, 3), array(3, 4), array(4, 4)], { grid: [2, 2] }));
});

describe('an error', () => {
  it('points at its subscript', () =>
    expect(einsum('ij,jk->ik', array(2, 3), array(4, 5))).rejects.toThrow(
      'einsum:1:4: subscript j has extent 4 at mode 0 of operand 1 (shape [4, 5]), but 3 at mode 1 ' +
        'of operand 0 (shape [2, 3]). They must be equal, or one must be 1\n  ij,jk->ik\n     ^',
    ));

  it.each<[unknown, unknown[], string]>([
    ['i1', [matrix], '1:2: "1" is not a subscript'],
    ['i..j', [matrix], '1:2: this "." is not part of an ellipsis'],
    ['ij-j', [matrix], '1:3: this "-" is not part of "->"'],
    ['...i...', [matrix], '1:5: an operand or the result may have only one "..."'],
    ['ij->i,j', [matrix], '1:6: there is one result'],
    ['ij->k', [matrix], '1:5: the result has subscript k, but no operand has'],
    ['ij->ii', [matrix], '1:6: subscript i occurs twice in the result'],
    ['ij,jk', [matrix], '1:4: the subscripts are for 2 operands, but the call has 1'],
    ['i', [], 'the subscripts are for 1 operand, but the call has 0'],
    ['i', [matrix], 'operand 0 has 1 subscript, but its shape [2, 2] has 2 modes. Add'],
    ['ijk...', [matrix], 'operand 0 has 3 subscripts, but its shape [2, 2] has 2 modes'],
    ['...i->i', [matrix], '"..." stands for 1 mode, so the result needs it too'],
    ['...,...', [matrix, array(3)], '1:5: "..." has extent 3 at mode 0 of operand 1'],
    ['ii', [array(1, 3)], 'A diagonal needs equal extents'],
    ['i', ['12'], 'operand 0 must be a number or { shape'],
    ['i', [{ shape: [1], data: [1] }], 'operand 0 must be a number or { shape'],
    ['ij', [Promise.resolve(matrix)], 'but is a promise. Await it'],
    ['ij', [{ ...matrix, shape: [-2, -2] }], 'whole numbers from 0, but is [-2, -2]'],
    ['ij', [{ ...matrix, shape: [2, 3] }], 'has 4 elements, but its shape [2, 3] needs 6'],
    ['ij,jk', [array(1e7, 0), array(0, 1e7)], 'shape [10000000, 10000000] is too large'],
    [','.repeat(1000), Array(1001).fill(1), 'has 1001 operands, and the limit is 1000'],
    [matrix, [matrix], 'the first argument must be subscripts'],
    ['ij', [matrix, { target: 'abacus' }], 'there is no target abacus'],
  ])('%# says what is wrong', async (subscripts, operands, message) => {
    const call = einsum(subscripts as string, ...(operands as Operand[]));
    await expect(call).rejects.toThrow(InputError);
    await expect(call).rejects.toThrow(message);
  });
});

describe('a specification', () => {
  it('takes the shapes as they are given, broadcast modes included', async () => {
    const problem = spelled({ subscripts: 'bij,bj->ib', operands: [array(1, 3, 4), array(5, 4)] });
    const [operand0, operand1] = problem.operands as (typeof matrix)[];
    const specification = einsumSpecification('...ij,...j->i...', [operand0.shape, operand1.shape]);
    const program = await (await optimizeTensors(specification, { grid: [2] })).compile('js');
    const { result } = await program.run({ operand0, operand1 });
    expectResult(problem, result, byPlainLoops(problem));
  });

  it('has no extent of 0', () =>
    expect(() => einsumSpecification('ij', [[2, 0]])).toThrow('operand 0 has shape [2, 0]'));
});

describe('between calls', () => {
  it('a plan is kept for its subscripts, shapes, type and options', async () => {
    const planned = async (operand: Operand, options = {}) => {
      const onProgress = vi.fn();
      await expectPlainLoops('pq,pq->q', [operand, operand], { ...options, onProgress });
      return onProgress.mock.calls.length > 0;
    };
    expect([await planned(array(2, 3)), await planned(array(2, 3))]).toEqual([true, false]);
    expect(await planned(array(2, 3), { signal: new AbortController().signal })).toBe(false);
    expect(await planned(array(3, 2))).toBe(true);
    expect(await planned(filled([2, 3], random, true))).toBe(true);
    expect(await planned(array(2, 3), { grid: [2] })).toBe(true);
  });

  it('an abort reaches only its own call', async () => {
    const controller = new AbortController();
    const aborted = einsum('xy,yz', matrix, matrix, { signal: controller.signal });
    const patient = einsum('xy,yz', matrix, matrix);
    controller.abort(new Error('enough'));
    await expect(aborted).rejects.toThrow('enough');
    expect([...(await patient).data]).toEqual([7, 10, 15, 22]);
  });

  it('the pool drops the oldest, and never what is in use', async () => {
    const [pool, disposed] = [new Pool(2), [] as string[]];
    const use = (key: string, share = 0, action = async () => {}) =>
      pool.use(key, async () => ({ share, dispose: async () => void disposed.push(key) }), action);
    for (const key of 'abac') await use(key);
    await vi.waitFor(() => expect(disposed).toEqual(['b']));
    await use('a', 0, () => use('huge', 5));
    await use('huge');
    expect(disposed).toEqual(['b', 'c']);
    await use('d');
    await vi.waitFor(() => expect(disposed).toEqual(['b', 'c', 'huge']));
  });

  it('the pool stops work that nobody waits for, and forgets it', async () => {
    const [pool, controller] = [new Pool(2), new AbortController()];
    const never = vi.fn<(signal: AbortSignal) => Promise<never>>(() => new Promise(() => {}));
    const abandoned = pool.use('a', never, async () => 1, controller.signal);
    controller.abort();
    await expect(abandoned).rejects.toThrow();
    expect(never.mock.calls[0][0].aborted).toBe(true);
    const item = { share: 0, dispose: async () => {} };
    expect(
      await pool.use(
        'a',
        async () => item,
        async () => 2,
      ),
    ).toBe(2);
  });
});

describe('with no target named', () => {
  const compilesIn = async (action: () => Promise<unknown>): Promise<number> => {
    vi.mocked(loadLibrary).mockClear();
    await action();
    return vi.mocked(loadLibrary).mock.calls.length;
  };
  /** Calls on a clock that jumps by a second whenever it is read. */
  async function slowCalls(subscripts: string): Promise<void> {
    let now = performance.now();
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
    try {
      for (let call = 0; call < 4; call++) await expectPlainLoops(subscripts, [matrix, matrix]);
    } finally {
      clock.mockRestore();
    }
  }

  it.skipIf(!hasOpenmp)('a small problem is compiled only once it has been slow', async () => {
    expect(await compilesIn(() => expectPlainLoops('uv,vw->uw', [matrix, matrix]))).toBe(0);
    expect(await compilesIn(() => slowCalls('uv,vw->uw'))).toBe(1);
  });

  it('it stays on js where there is no compiler', async () => {
    await expectPlainLoops('uv,wv->uw', [matrix, matrix]);
    vi.stubEnv('CXX', 'absent++');
    try {
      expect(await compilesIn(() => slowCalls('uv,wv->uw'))).toBe(1);
      await expect(einsum('uv', matrix, { target: 'openmp' })).rejects.toThrow(ToolchainError);
    } finally {
      vi.unstubAllEnvs();
    }
  });

  it.skipIf(!hasOpenmp)('a large problem is compiled at once', async () => {
    const ones = { shape: [1000, 1000], data: new Float32Array(1e6).fill(1) };
    const square = async () =>
      expect(new Set((await einsum('ij,jk', ones, ones)).data)).toEqual(new Set([1000]));
    expect(await compilesIn(square)).toBe(1);
  });
});
