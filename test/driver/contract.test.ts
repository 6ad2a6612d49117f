// What the driver gives every domain, on every target.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { EGraph, InputError } from 'eggwright';
import { htmlReport } from 'eggwright/report';
import { einsum } from 'eggwright/tensor';
import { hasCilk, hasGpu, hasMpi, hasOcr, hasOpenmp, hasRote, hasStarpu } from '../toolchains.js';
import { DOMAINS, errorOf, type Options } from './domains.js';

/** Whether it is here, and what only its source says. */
const TARGETS: Record<string, [boolean, RegExp]> = {
  js: [true, /^export /m],
  wasm: [true, /WebAssembly.instantiate/],
  openmp: [hasOpenmp, /#include "eggwright_openmp.hpp"/],
  cilk: [hasCilk, /#include "eggwright_cilk.hpp"/],
  cuda: [hasOpenmp, /#include "eggwright_cu(da|blas).hpp"/],
  mpi: [hasMpi, /#include "eggwright_mpi.hpp"/],
  rote: [hasRote, /#include "eggwright_rote.hpp"/],
  starpu: [hasStarpu, /#include "eggwright_starpu.hpp"/],
  ocr: [hasOcr, /#include "eggwright_ocr.hpp"/],
};

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** The warnings and the e-graphs from now on, in order, with an empty cache. */
function watch(): string[] {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-contract-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  vi.stubEnv('EGGWRIGHT_CACHE_DIR', folder);
  const events: string[] = [];
  const create = EGraph.create.bind(EGraph);
  vi.spyOn(process, 'emitWarning').mockImplementation((text) => void events.push(String(text)));
  vi.spyOn(EGraph, 'create').mockImplementation(
    (...given) => (events.push('search'), create(...given)),
  );
  return events;
}

const warningsIn = (events: string[]) => events.filter((event) => event !== 'search');

describe.each(DOMAINS)('%s', (name, solve, targets) => {
  // It comes first, since this process keeps the code that it has loaded.
  test('fall back with one warning and a new search, unless a target is named', async () => {
    const absent = `absent-${name.replace(/\W/g, '')}`;
    vi.stubEnv('CXX', absent).stubEnv('MPICXX', absent);
    const events = watch();
    const [portable, language] = targets.includes('wasm')
      ? ['wasm', 'WebAssembly']
      : ['js', 'JavaScript'];
    for (let call = 0; call < 2; call++) {
      const solved = await solve({});
      expect([solved.target, errorOf(solved) < 1e-9]).toEqual([portable, true]);
      expect(warningsIn(events)).toEqual([expect.stringMatching(`^kernels run as ${language}`)]);
      // A grid is priced for its cluster, whatever runs it.
      if (call === 0 && !name.includes('grid')) expect(events.at(-1)).toBe('search');
    }
    await expect(solve({ target: targets[1] } as Options)).rejects.toMatchObject({
      name: 'ToolchainError',
    });
  });

  test.each([{ target: 'fortran' }, { tune: 0 }, { tune: 65 }, { profile: {} }])(
    'refuse %j',
    (options) => expect(solve({ target: 'js', ...options } as Options)).rejects.toThrow(InputError),
  );

  test('can be inspected', async () => {
    const { plan } = await solve({ target: 'js', inspect: true } as Options);
    expect(plan.inspection?.graphs.length).toBeGreaterThan(0);
    expect(await htmlReport(plan)).toContain('<html');
  });

  for (const target of targets) {
    const [isPresent, mark] = TARGETS[target];
    const on = async (options: Options = {}) => {
      if (!hasGpu) vi.stubEnv('EGGWRIGHT_CUDA', 'emulate');
      return solve({ target: target as never, ...options });
    };

    describe.skipIf(!isPresent)(`on ${target}`, () => {
      test('stop at an abort', async () => {
        const [controller, reason] = [new AbortController(), new Error('enough')];
        const started = on({ signal: controller.signal });
        controller.abort(reason);
        await expect(started).rejects.toBe(reason);
        await expect(on({ signal: controller.signal })).rejects.toBe(reason);
      });

      test('give the result, and its source', async () => {
        const solved = await on();
        expect(solved.target).toBe(target);
        expect(errorOf(solved)).toBeLessThan(1e-9);
        const files = await solved.plan.emit(target as never);
        expect(files[0].text).toMatch(mark);
        const included = files.flatMap(({ text }) => [
          ...text.matchAll(/^#include "(eggwright.*)"/gm),
        ]);
        expect(files.map((file) => file.name)).toEqual(
          expect.arrayContaining(included.map(([, it]) => it)),
        );
      });

      test('are tuned', async () => {
        const solved = await on({ tune: 2 });
        expect(errorOf(solved)).toBeLessThan(1e-9);
        // A run on a graph has many steps, and so no one rank.
        if (name !== 'graphs') expect(solved.plan.tuned?.candidates).toBe(2);
      });
    });
  }

  if (!/grid|graphs/.test(name))
    test.skipIf(!TARGETS[targets[1]][0])('cost more on js', async () => {
      const [plain, native] = [
        await solve({ target: 'js' } as Options),
        await solve({ target: targets[1] } as Options),
      ];
      expect(plain.plan.cost).toBeGreaterThan(native.plan.cost!);
    });
});

test.each([
  ['CXX', 'absent-for-einsum', 510, true],
  ['BLAS_LIBS', '-lmissing', 520, hasOpenmp],
])('a large einsum warns once with %s=%s', async (variable, value, n, isPresent) => {
  vi.stubEnv(variable, value);
  const events = watch();
  const ones = { shape: [n, n], data: new Float64Array(n * n).fill(1) };
  for (let call = 0; call < 2; call++) expect((await einsum('ij,jk', ones, ones)).data[7]).toBe(n);
  expect(warningsIn(events)).toEqual([expect.stringContaining(isPresent ? value : '')]);
});
