// Every way to lower an iteration, on every target, against the textbook.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkEvents } from '../../domains/gmm/input.js';
import { slabOf } from '../../domains/gmm/layout.js';
import { lowerMixture, ROLES } from '../../domains/gmm/lower/index.js';
import { iterate } from '../../domains/gmm/maximize.js';
import { checkMixture } from '../../domains/gmm/mixture.js';
import { Passes } from '../../domains/gmm/passes.js';
import { seededStart } from '../../domains/gmm/seed.js';
import type { Densities, Moments, Problem, Variant } from '../../domains/gmm/variant.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { nvccMessages, onEmulationAndGpu, together } from '../emit/cuda-devices.js';
import { hasCilk, hasNvcc, hasOpenmp } from '../toolchains.js';
import {
  distance,
  expectation,
  mixtureDistance,
  plainIteration,
  range,
  sample,
} from './reference.js';
import { type CompiledLoops, compileLoops, printLoops, traitsOf } from '../forms.js';

interface Case {
  readonly problem: Problem;
  readonly variant: Variant;
}

const loops: Densities = { kind: 'loops' };
const cells: Moments = { kind: 'cells' };
const unrolled = (rows: number): Densities => ({ kind: 'unrolled', rows });
const gemm = (rows: number): Densities & Moments => ({ kind: 'gemm', rows });
const tiles = (side: number, lanes: number): Moments => ({ kind: 'tiles', side, lanes });

/** No size is a multiple of a block, a tile or a number of parts. */
function caseOf(
  [covariance, type, dimensions]: [Problem['covariance'], Problem['type'], number],
  densities: Densities,
  moments: Moments,
  [events, components = 1, parts = 1]: number[],
): Case {
  return {
    problem: { events: 171, components: 5, dimensions, covariance, type },
    variant: {
      ...{ block: 32, fused: components * parts === 1, densities, moments },
      spread: { events, components, cells: parts },
    },
  };
}

const ON_PROCESSORS = [
  caseOf(['full', 'f64', 7], unrolled(4), tiles(3, 8), [4]),
  caseOf(['diagonal', 'f32', 7], unrolled(3), tiles(4, 16), [2, 3, 2]),
  caseOf(['full', 'f32', 5], gemm(2), gemm(4), [2, 2, 2]),
  caseOf(['diagonal', 'f64', 3], loops, cells, [3]),
];

const ON_DEVICES = [
  caseOf(['full', 'f64', 8], unrolled(8), cells, [2, 2, 2]),
  caseOf(['diagonal', 'f32', 3], loops, cells, [4]),
  caseOf(['full', 'f64', 3], gemm(2), gemm(4), [1, 2]),
];

/** Scoring and seeding hardly differ among variants, so only the first few of a list have them. */
const WITH_QUERIES = 2;

async function check(
  { problem, variant }: Case,
  compiled: CompiledLoops,
  place: number,
): Promise<void> {
  const title = JSON.stringify({ problem, variant });
  const tolerance = problem.type === 'f64' ? 1e-11 : 1e-4;
  const near = (error: number): void => expect(error, title).toBeLessThan(tolerance);
  const { events, start } = sample(problem);
  const passes = new Passes(problem, { variant, loops: compiled }, checkEvents(events));
  const factored = checkMixture(start, problem.dimensions, 'start');
  const { scores, shares, logLikelihood } = expectation(start, events);

  // The second iteration finds the workspaces as the first left them.
  const first = await iterate(passes, factored, 1e-6, 1);
  const second = await iterate(passes, first.mixture, 1e-6, 2);
  near(Math.abs(first.logLikelihood - logLikelihood) / problem.events);
  near(mixtureDistance(second.mixture, plainIteration(plainIteration(start, events), events)));
  if (place >= WITH_QUERIES) return passes.dispose();

  const [plain, whole] = [await passes.score(factored), await passes.score(factored, true)];
  near(distance(plain.scores, scores));
  near(distance(whole.responsibilities!, shares.flat()));
  expect([...plain.labels], title).toEqual(shares.map((row) => row.indexOf(Math.max(...row))));

  const squared = (a: number, b: number): number =>
    range(problem.dimensions)
      .map((j) => events.data[a * problem.dimensions + j] - events.data[b * problem.dimensions + j])
      .reduce((sum, d) => sum + d * d, 0);
  const nearest = passes.reals(problem.events).fill(20);
  const potentials = await passes.approach(events.data.slice(0, 2 * problem.dimensions), nearest);
  const expected = range(problem.events).map((event) => Math.min(20, squared(event, 0)));
  const both = expected.reduce((sum, known, event) => sum + Math.min(known, squared(event, 1)), 0);
  near(distance(nearest, expected));
  near(Math.abs(potentials.slice(passes.blocks).reduce((a, b) => a + b) / both - 1));
  passes.dispose();

  // Nothing looks for a NaN unless the compiled code hands it on.
  events.data[problem.dimensions * 100] = NaN;
  const spoiled = new Passes(problem, { variant, loops: compiled }, checkEvents(events));
  await expect(iterate(spoiled, factored, 1e-6, 1), title).rejects.toThrow('event 100 has NaN');
  await expect(seededStart(spoiled, 0, 1e-6), title).rejects.toThrow('event 100 has NaN');
  spoiled.dispose();
}

const programsOf = (cases: readonly Case[], target: LoopTarget) =>
  cases.map(({ problem, variant }, place) => {
    const program = lowerMixture(problem, variant, traitsOf(target));
    const isRun = (name: string): boolean =>
      place < WITH_QUERIES || ['iterate', 'upload'].includes(name);
    return {
      ...program,
      entries: program.entries.map((it) => (isRun(it.name) ? it : { ...it, body: [] })),
    };
  });

/** With one compile for all. */
async function checkAll(cases: readonly Case[], target: LoopTarget): Promise<void> {
  const programs = programsOf(cases, target);
  const count = programs[0].entries.length;
  const roles = programs.flatMap(() => ROLES.slice(0, count));
  const all = await compileLoops(together(programs), target, roles);
  for (const [n, one] of cases.entries())
    await check(one, { ...all, call: (entry, ...rest) => all.call(n * count + entry, ...rest) }, n);
}

describe('the variants of EM', () => {
  it('send the events to a GPU once, and afterwards only parameters', async () => {
    const { problem, variant } = ON_DEVICES[0];
    const { events, start } = sample(problem);
    const standIn = await compileLoops(lowerMixture(problem, variant, traitsOf('cuda')), 'js');
    const sent: unknown[] = [];
    const call: CompiledLoops['call'] = (entry, arrays, ...rest) => {
      sent.push(
        ...arrays.filter(
          (it, n) => it.length === events.data.length && ROLES[entry][n] !== 'workspace',
        ),
      );
      return standIn.call(entry, arrays, ...rest);
    };
    const passes = new Passes(
      problem,
      { variant, loops: { ...standIn, target: 'cuda', call } },
      checkEvents(events),
    );
    await iterate(passes, await seededStart(passes, 0, 1e-6), 1e-6, 1);
    const { scores } = await passes.score(checkMixture(start, problem.dimensions, 'start'));
    expect(distance(scores, expectation(start, events).scores)).toBeLessThan(1e-11);
    expect(sent).toEqual([events.data]);
  });

  it('agree with the textbook in JavaScript, in all pairs of steps and with any spread', async () => {
    const spreads = [[1], [4], [9], [1, 3], [2, 1, 3], [3, 7, 2]];
    const cases = (['full', 'diagonal'] as const).flatMap((covariance) => {
      const products = covariance === 'full' ? [gemm(3)] : [];
      return [loops, unrolled(3), ...products].flatMap((densities, a) =>
        [cells, tiles(2, 1), tiles(5, 4), ...products].map((moments, b) => {
          const n = 4 * a + b;
          const dimensions = [1, 9, 4, 6, 2][n % 5];
          const type = n % 3 === 1 ? 'f32' : 'f64';
          return caseOf([covariance, type, dimensions], densities, moments, spreads[(n + a) % 6]);
        }),
      );
    });
    await checkAll(cases, 'js');
  });

  it('go through stored responsibilities in several rounds', async () => {
    // The store holds two blocks of these, and there are three.
    const problem = { ...ON_PROCESSORS[3].problem, dimensions: 1, components: 700, events: 520 };
    const variant = { ...ON_PROCESSORS[3].variant, block: 256, moments: tiles(2, 1) };
    const spread = { events: 2, components: 2, cells: 1 };
    const { events, start } = sample(problem);
    expect(slabOf(problem, { ...variant, fused: false, spread })).toBe(2);
    const results = [];
    for (const own of [variant, { ...variant, fused: false, spread }]) {
      const compiled = await compileLoops(lowerMixture(problem, own, traitsOf('js')), 'js');
      const passes = new Passes(problem, { variant: own, loops: compiled }, checkEvents(events));
      results.push(await passes.iterate(checkMixture(start, 1, 'start'), start.means));
    }
    expect(results[1].logLikelihood).toBe(results[0].logLikelihood);
    expect(distance(results[1].moments, results[0].moments)).toBeLessThan(1e-13);
  });

  it('agree with it on wasm', () => checkAll(ON_PROCESSORS, 'wasm'));

  it.skipIf(!hasOpenmp)('agree with it on OpenMP', () => checkAll(ON_PROCESSORS, 'openmp'));

  it.skipIf(!hasCilk)('agree with it on Cilk', () => checkAll(ON_PROCESSORS.slice(0, 1), 'cilk'));

  it.skipIf(!hasOpenmp)('are C++ without a warning', async () => {
    const files = await printLoops(together(programsOf(ON_PROCESSORS, 'openmp')), 'openmp', 'em');
    const folder = mkdtempSync(join(tmpdir(), 'eggwright-test-'));
    try {
      for (const { name, text } of files) writeFileSync(join(folder, name), text);
      const flags = ['-std=c++17', '-fopenmp', '-Wall', '-Wextra', '-fsyntax-only', 'em.cpp'];
      const { status, stderr } = spawnSync('g++', flags, { cwd: folder, encoding: 'utf8' });
      expect([status, stderr]).toEqual([0, '']);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });

  it.skipIf(!hasNvcc)('are CUDA that nvcc compiles without a warning', async () => {
    const files = await printLoops(together(programsOf(ON_DEVICES, 'cuda')), 'cuda', 'em');
    expect(nvccMessages(files)).toBe('');
  });
});

onEmulationAndGpu('the variants of EM', () => {
  it('agree with the textbook', () => checkAll(ON_DEVICES, 'cuda'));
});
