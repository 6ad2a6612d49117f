// The command as a newcomer meets it: help, mistakes, the doctor and the report.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import type { Command } from 'commander';
import { describe, expect, test, vi } from 'vitest';
import { probeTargets, writeNpy } from 'eggwright/emit';
import { programFor, withoutFutileHelp } from '../../cli/program.js';
import { contentsOf } from '../report/contents.js';
import { hasMpi, hasOpenmp, hasStarpu } from '../toolchains.js';
import { MAIN, shellWith } from './shell.js';

// The built command reads the manifest from one folder further down than its sources lie.
vi.mock('../../cli/manifest.js', () => ({
  readManifest: () => ({ description: '', version: '0' }),
}));

const STEERING = '\x1b]0;title\x07\x9b2J\u202e\n';

const { folder, at, read, eggwright, succeed, refuse, json } = shellWith({
  'product.tensor': 'range n = 4 : i j\ny[i] = x / (x + 1)\nz = y[i] * y[i]\n',
  'blur.image': 'input a : f32[8, 8]\nb = a * a\noutput b\n',
  'a.npy': writeNpy({ shape: [8, 8], data: new Float32Array(64) }),
  'sum.txt': '(+ x 0)',
  'zero.rules': 'drop-zero: (+ ?a 0) => ?a\n',
  'steering.json': JSON.stringify({
    nodes: { [STEERING]: { op: STEERING, eclass: STEERING } },
    root_eclasses: [STEERING],
  }),
  'crash.h': '#include <signal.h>\nstatic int crashed = raise(SIGKILL);\n',
});

/** Reads a command line as the command does, but runs nothing. Gives what it printed. */
async function parse(words: readonly string[]): Promise<{ said: string; ran?: string }> {
  const parameters = withoutFutileHelp(words);
  const program = await programFor(parameters);
  const outcome: { said: string; ran?: string } = { said: '' };
  const write = (text: string) => void (outcome.said += text);
  const familyOf = (command: Command): Command[] => [
    command,
    ...command.commands.flatMap(familyOf),
  ];
  for (const command of familyOf(program))
    command.configureOutput({ writeOut: write, writeErr: write });
  for (const command of program.commands)
    for (const member of familyOf(command))
      member.action(() => void (outcome.ran = command.name()));
  await program.parseAsync(parameters, { from: 'user' }).catch(() => undefined);
  return outcome;
}

const linesUnder = (heading: string, help: string): string[] =>
  help.split(`\n${heading}:\n`)[1].split('\n\n')[0].trim().split(/\n */);

describe('help', async () => {
  const names = (await programFor([])).commands.map((command) => command.name());

  test.each(['', ...names])('every example of eggwright %s parses', async (name) => {
    const { said } = await parse([...(name ? [name] : []), '--help']);
    const examples = [...said.matchAll(/^ {2}(?:.*\| )?eggwright (.*)$/gm)].map(([, line]) =>
      [...line.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word),
    );
    expect(examples.filter(([first]) => first === name || !name)).not.toEqual([]);
    for (const words of examples.filter((words) => !words.includes('--help')))
      expect(await parse(words)).toEqual({ said: '', ran: words[0] });
  });

  // Those of the doctor and of calibration need no file, and take seconds.
  test
    .skipIf(process.platform === 'win32')
    .each(['optimize', 'run', 'extract', 'simplify', 'prove', 'egglog'])(
    'the first examples of %s work in an empty folder',
    async (name) => {
      const lines = linesUnder('Examples', (await parse(['help', name])).said);
      const script = ['eggwright() { "$NODE" "$MAIN" "$@"; }', ...lines].join('\n');
      const { status, stderr } = spawnSync('sh', ['-ec', script], {
        cwd: fs.mkdtempSync(at('empty-')),
        env: { ...process.env, NODE: process.execPath, MAIN },
      });
      expect(status, String(stderr)).toBe(0);
    },
  );

  test('the version is that of the package', () => {
    const manifest = fs.readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
    expect(succeed('--version')).toBe(`${JSON.parse(manifest).version}\n`);
  });

  test.each([
    ['docter', 'Did you mean doctor?'],
    ['help optimise', 'Did you mean optimize?'],
    ['simplfy --help', 'Did you mean simplify?'],
    ['--verison', 'Did you mean --version?'],
    ['a.tensor --grid 2', 'Put optimize or run before the file.'],
    ['run a.tensor --input a.npz', 'Did you mean --inputs?'],
    ['simplify a.rules -x --reprot a.html', 'Did you mean --report?'],
    ['optimize a.tensor --out a.npz', 'Code goes to -o.'],
    ['simplify a.rules + x 0', 'Put a term in quotes'],
    ['optimize', 'See eggwright optimize --help.'],
    ['extract a.json --report --json', 'Give a file name. If that is one, write ./--json.'],
    ['run a.tensor -o y.npz', 'Arrays and pictures go to --out'],
  ])('%s is answered with advice', async (line, advice) => {
    expect(await parse(line.split(' '))).toEqual({ said: expect.stringContaining(advice) });
  });
});

describe('--report', () => {
  test.each([
    [
      'optimize product.tensor --grid 2 --pareto --target mpi',
      ['eggwright_mpi.hpp', '"pareto":[{'],
    ],
    ['run blur.image --inputs a=a.npy --target js', ['blur.mjs']],
    ['simplify zero.rules @sum.txt', ['drop-zero']],
    ['prove zero.rules @sum.txt x', ['drop-zero']],
    ['extract steering.json', ['searched elsewhere']],
  ])('%s', (line, parts) => {
    fs.rmSync(at('why.html'), { force: true });
    expect(json(`${line} --report why.html`).files).toEqual(['why.html']);
    const contents = contentsOf(String(read('why.html')));
    for (const part of [...parts, '"firstNode"']) expect(contents).toContain(part);
  });

  test.each([
    ['extract steering.json --report steering.json', 'this command reads it'],
    ['simplify zero.rules x --egraph a --report ./a', '--egraph and --report both name ./a'],
    // A search that began would fail in another way.
    ['optimize product.tensor --node-limit 1 --report absent/a.html', 'there is no folder absent'],
  ])('%s is refused', refuse);
});

test.each([
  ['simplify product.tensor x', 'Use eggwright optimize or run.'],
  ['simplify (f) zero.rules', 'the .rules file comes first'],
  ['run product.tensor --out z.csv', 'the formats are .png, .npz and .npy'],
])('%s is refused', refuse);

test.skipIf(process.platform === 'win32')('a file that goes to a pipe has it to itself', () => {
  const script = '"$0" "$1" simplify zero.rules sum.txt --egraph /dev/stdout | cat';
  const { stdout, stderr } = spawnSync('sh', ['-c', script, process.execPath, MAIN], {
    cwd: folder,
  });
  expect(JSON.parse(String(stdout))).toHaveProperty('nodes');
  expect(String(stderr)).toContain('write @sum.txt');
});

test('control characters in names reach no terminal, and JSON keeps them', () => {
  const results = ['', ' --json', ' --root \x1b[2J'].map((more) =>
    eggwright(`extract steering.json${more}`),
  );
  for (const { stdout, stderr } of results)
    expect(stdout + stderr).toMatch(/^[\n -~]*\\u001b[\n -~]*$/);
  expect(results[0].stdout.split('\n')).toHaveLength(3);
  expect(JSON.parse(results[1].stdout).choices).toEqual({ [STEERING]: STEERING });
});

describe('doctor', () => {
  test('names the cause and the cure where there is only Node', () => {
    const variables = [
      'CXX',
      'CILK_CXX',
      'NVCC',
      'EGGWRIGHT_CUDA',
      'MPICXX',
      'ROTE_DIR',
      'OCR_DIR',
    ];
    const env = Object.fromEntries(variables.map((name) => [name, '']));
    const { status, stdout } = eggwright('doctor', {
      env: { ...env, PATH: folder, STARPU_DIR: folder, EGGWRIGHT_CACHE_DIR: at('zero.rules') },
    });
    expect(status).toBe(0);
    expect(stdout).toMatch(/^core +works\ncache .*not used\)\n[^]*^js +works$/m);
    expect(stdout.match(/^.*(?= does not work$)/gm)?.map((label) => label.trim())).toEqual([
      ...['openmp', 'cilk', 'cuda', 'mpi', 'rote', 'starpu', 'starpu over MPI', 'ocr'],
    ]);
    expect(stdout).toMatch(
      /no C\+\+ compiler[^]*apt install g\+\+[^]*brew install[^]*ROTE_DIR[^]*OCR_DIR/,
    );
  });

  test.skipIf(!hasOpenmp)('outlives a library that ends its process (needs C++)', () => {
    const env = { CPATH: folder, CXXFLAGS: '-O0 -include crash.h' };
    const { status, stdout } = eggwright('doctor js openmp --json', { env });
    expect([status, ...JSON.parse(stdout).targets]).toMatchObject([
      0,
      { target: 'js', works: true },
      { target: 'openmp', works: false, reason: expect.stringContaining('SIGKILL') },
    ]);
  });

  test.skipIf(!hasOpenmp)('says what works without a BLAS (needs C++)', async () => {
    vi.stubEnv('BLAS_LIBS', '-lno-such-blas');
    const [status] = await probeTargets({ targets: ['openmp'] }).finally(() => vi.unstubAllEnvs());
    expect(status).toMatchObject({ works: true, reason: expect.stringContaining('no CBLAS') });
    expect(Object.keys(status.tools!)).toEqual(['compiler']);
  });

  test.skipIf(!hasStarpu || !hasMpi)(
    'runs tasks on one process and on two (needs StarPU)',
    async () => {
      expect(await probeTargets({ targets: ['starpu'] })).toMatchObject([
        { processes: 1, works: true, tools: { library: expect.stringContaining('StarPU') } },
        { processes: 2, works: true, tools: { launcher: expect.any(String) } },
      ]);
    },
  );

  test.skipIf(!hasMpi)('gives up on a target at the time limit (needs MPI)', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    const probing = probeTargets({ targets: ['mpi'], timeLimit: 7 });
    vi.advanceTimersByTime(7000).useRealTimers();
    expect(await probing).toMatchObject([{ works: false, reason: expect.stringContaining('7 s') }]);
  });
});
