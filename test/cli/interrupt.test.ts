// Ctrl-C in each phase, and the death of a program that uses the library. All processes are real.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasMpi, hasOcr, hasOpenmp, hasStarpu } from '../toolchains.js';
import { MAIN, shellWith } from './shell.js';

/** Set cover, which no solver ends soon: each element needs one of three sets. */
function hardEGraph(sets = 100, elements = 500): string {
  let state = 1;
  const pick = () => `set${(state = (state * 48271) % 2147483647) % sets}`;
  const nodes: Record<string, object> = {};
  for (let n = 0; n < sets; n++) nodes[`set${n}`] = { op: 'set', eclass: `s${n}`, cost: 1 };
  for (let n = 0; n < 3 * elements; n++)
    nodes[`by${n}`] = { op: 'by', eclass: `e${n % elements}`, children: [pick()], cost: 0 };
  const children = Array.from({ length: elements }, (_, n) => `by${n}`);
  nodes.all = { op: 'all', eclass: 'all', children };
  return JSON.stringify({ nodes, root_eclasses: ['all'] });
}

const squarings = Array.from({ length: 6 }, (_, n) => `A${n + 1}[i,j] = A${n}[i,k] * A${n}[k,j]`);

const { folder, at, read } = shellWith({
  'long.tensor': ['range n = 4000 : i j k', 'A0[i,j] = x', ...squarings].join('\n'),
  'ccsd.tensor': fs.readFileSync(new URL('../../examples/ccsd/ccsd.tensor', import.meta.url)),
  'hard.json': hardEGraph(),
  earlier: 'earlier',
  // Progress is shown only to a terminal, and nothing says that the solver's thread is at work.
  'announce.cjs': `process.stderr.isTTY = true;
    process.on('worker', (worker) => worker.once('message', () => console.error('solving')));`,
});

type Signal = 'SIGINT' | 'SIGTERM' | 'SIGHUP';

/** Runs Node as a shell runs a job, with a temporary folder that marks all its descendants. */
function start(parameters: readonly string[], env: NodeJS.ProcessEnv = {}) {
  const temporary = fs.mkdtempSync(at('tmp-'));
  const child = spawn(process.execPath, ['-r', './announce.cjs', ...parameters], {
    cwd: folder,
    env: { ...process.env, TERM: 'xterm', TMPDIR: temporary, ...env },
    detached: true,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const closed = once(child, 'close');
  let said = '';
  child.stderr.on('data', (text) => (said += text));

  const nameIfOurs = (id: string): string[] => {
    try {
      if (!fs.readFileSync(`/proc/${id}/environ`, 'latin1').includes(temporary.slice(-11)))
        return [];
      return [fs.readFileSync(`/proc/${id}/comm`, 'latin1').trim()];
    } catch {
      return [];
    }
  };
  const running = () => fs.readdirSync('/proc').filter(Number).flatMap(nameIfOurs);
  const until = (holds: () => boolean) => vi.waitUntil(holds, { timeout: 150_000, interval: 30 });
  const reach = async (holds: () => boolean) => {
    await until(() => holds() || child.exitCode !== null);
    expect(child.exitCode, said).toBeNull();
  };
  return {
    child,
    saying: (text: string) => reach(() => said.includes(text)),
    having: (name: string, count = 1) =>
      reach(() => running().filter((it) => it === name).length >= count),
    /** Until it has had no child for half a second. A first call may still have a helper to compile. */
    async alone() {
      let since = Date.now();
      await reach(() => Date.now() - (running().length > 1 ? (since = Date.now()) : since) > 500);
    },
    /** The command waits for its children. Only a watchdog, which has been killed, may lag. */
    async interrupt(signal: Signal, whom: 'process' | 'group') {
      process.kill(whom === 'group' ? -child.pid! : child.pid!, signal);
      expect(await closed, said).toEqual([null, signal]);
      expect(running().filter((name) => name !== 'sh')).toEqual([]);
      expect(said).not.toMatch(/error|\n\s+at /i);
      expect(fs.readdirSync(temporary)).toEqual([]);
      expect(fs.readdirSync(folder).filter((name) => name.startsWith('.'))).toEqual([]);
      expect(String(read('earlier'))).toBe('earlier');
      await until(() => running().length === 0);
    },
    async expectNothingLeft() {
      await closed;
      await vi.waitFor(() => expect([...running(), ...fs.readdirSync(temporary)]).toEqual([]), {
        timeout: 60_000,
      });
    },
  };
}

const command = (line: string, env?: NodeJS.ProcessEnv) => start([MAIN, ...line.split(' ')], env);
const RUN = 'run long.tensor --inputs x=0 --no-algebra --extractor greedy --out earlier --target';

/** The compiler waits for a header that is a pipe with no writer, and so never ends by itself. */
function stalling(): NodeJS.ProcessEnv {
  const pipe = join(fs.mkdtempSync(at('header-')), 'never.h');
  execFileSync('mkfifo', [pipe]);
  return { CPATH: dirname(pipe), CXXFLAGS: '-include never.h', CXX: 'g++' };
}

describe.skipIf(process.platform !== 'linux')('Ctrl-C', () => {
  test('ends a search', async () => {
    const job = command('optimize ccsd.tensor --grid 8x8x8x8 --target js -o earlier');
    await job.saying('searching');
    await job.interrupt('SIGINT', 'process');
  });

  test('ends an extraction by HiGHS', async () => {
    const job = command('extract hard.json --time-limit 1000 --report earlier');
    await job.saying('solving');
    await job.interrupt('SIGINT', 'group');
  });

  test.skipIf(!hasOpenmp).each([
    ['SIGINT', 'process'],
    ['SIGTERM', 'process'],
    ['SIGHUP', 'group'],
  ] as const)('ends a compile, as %s to the %s (needs C++)', async (signal, whom) => {
    const job = command(`${RUN} openmp`, stalling());
    await job.having('cc1plus');
    await job.interrupt(signal, whom);
  });

  test.skipIf(!hasOpenmp)('ends a native run (needs C++)', async () => {
    const job = command(`${RUN} openmp`, { CXXFLAGS: '-O0' });
    await job.saying('running on openmp');
    await job.alone();
    await job.interrupt('SIGINT', 'process');
  });

  test.skipIf(!hasMpi)('ends the ranks (needs MPI)', async () => {
    const job = command(`${RUN} mpi --grid 2`, { CXXFLAGS: '-O0' });
    await job.having('program', 2);
    await job.interrupt('SIGINT', 'group');
  });
});

describe.skipIf(process.platform !== 'linux')('a program that uses the library', () => {
  const moduleAt = (path: string) => JSON.stringify(new URL(`../${path}`, pathToFileURL(MAIN)));
  const program = (text: string, env?: NodeJS.ProcessEnv) =>
    start(
      ['--input-type=module', '-e', `process.stdin.on('data', () => process.exit());${text}`],
      env,
    );
  const endlessTask = (target: string, processes: number) =>
    program(`import { targetNamed } from ${moduleAt('emit/targets/index.js')};
      const main = { name: 'main', parameters: [], priority: 0, body: [{ kind: 'forever', body: [] }] };
      const none = { ranges: [], arrays: [], events: [], fusible: [] };
      const graph = { name: 'endless', order: 'creation', ...none, kinds: [main] };
      const runner = await targetNamed('${target}').tasks.load({ program: graph, processes: ${processes} }, {});
      const layout = { extents: [], tiles: [], blocks: [], fusion: [] };
      await runner.run({ layout, arrays: [], workers: 1 });`);

  test.skipIf(!hasOpenmp).each(['is killed', 'exits'])(
    'leaves no compiler if it %s (needs C++)',
    async (end) => {
      const job = program(
        `import { loadLibrary } from ${moduleAt('emit/native/library.js')};
      await loadLibrary([{ name: 'empty.cpp', text: '' }]);`,
        stalling(),
      );
      await job.having('cc1plus');
      if (end === 'exits') job.child.stdin.write('\n');
      else job.child.kill('SIGKILL');
      await job.expectNothingLeft();
    },
  );

  test('leaves no program if it is killed before the watchdog has heard of it', async () => {
    const job = program(`import { Watchdog } from ${moduleAt('emit/native/watchdog.js')};
      import { Workspace } from ${moduleAt('emit/native/workspace.js')};
      Watchdog.prototype.watch = () => process.kill(process.pid, 'SIGKILL');
      new Workspace().start('sleep', ['100'], { ending: 'KILL' });`);
    await job.expectNothingLeft();
    expect(job.child.signalCode).toBe('SIGKILL');
  });

  test.skipIf(!hasStarpu || !hasMpi)(
    'leaves no ranks if it is killed (needs StarPU and MPI)',
    async () => {
      const job = endlessTask('starpu', 2);
      await job.having('program', 2);
      job.child.kill('SIGKILL');
      await job.expectNothingLeft();
    },
  );

  test.skipIf(!hasOcr)('leaves no runtime after Ctrl-C (needs OCR)', async () => {
    const job = endlessTask('ocr', 1);
    await job.having('program');
    process.kill(-job.child.pid!, 'SIGINT');
    await job.expectNothingLeft();
  });
});
