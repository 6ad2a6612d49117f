// The page itself is the program: its `ts` blocks run in order, and a `text` block is what the
// block before it prints.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const SEPARATOR = '--- end of block ---';

const page = readFileSync(`${ROOT}docs/tutorial.md`, 'utf8').replaceAll('\r\n', '\n');
const blocks = [...page.matchAll(/^```(\w+)\n([^]*?)^```$/gm)];
const examples = blocks.flatMap(([, language, code], position) => {
  const next = blocks[position + 1];
  return language === 'ts' ? [{ code, output: next?.[1] === 'text' ? next[2] : '' }] : [];
});
const program = examples.map(({ code }) => `${code}console.log('${SEPARATOR}');\n`).join('');
const options = {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.ES2022,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  strict: true,
  skipLibCheck: true,
  types: [],
};

test('each block prints what the page shows', () => {
  expect(examples.filter(({ output }) => output !== '').length).toBeGreaterThanOrEqual(5);
  const { outputText: input } = ts.transpileModule(program, { compilerOptions: options });
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--input-type=module'], {
    input,
    cwd: ROOT,
    encoding: 'utf8',
  });
  expect(status, stderr).toBe(0);
  expect(stdout.split(`${SEPARATOR}\n`).slice(0, -1)).toEqual(examples.map(({ output }) => output));
});

test('the blocks pass strict type checking against the built package', () => {
  const name = `${ROOT.replaceAll('\\', '/')}tutorial.ts`;
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (path) => (path === name ? program : readFile(path));
  const problems = ts.getPreEmitDiagnostics(ts.createProgram([name], options, host));
  expect(ts.formatDiagnostics(problems, host)).toBe('');
});
