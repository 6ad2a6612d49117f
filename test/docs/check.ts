// What it takes for a sample of each kind to pass.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { match, P } from 'ts-pattern';
import ts from 'typescript';
import { expect } from 'vitest';
import { findStarpu } from '../../emit/native/starpu.js';
import { ROOT } from './markdown.js';
import { checkNoted } from './noted.js';
import type { Reader } from './reader.js';
import { agrees, codeOf, type Sample } from './samples.js';

/** Those of a new project, with strict types. */
const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  lib: ['lib.es2023.d.ts', 'lib.esnext.disposable.d.ts'],
  module: ts.ModuleKind.ES2022,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  strict: true,
  skipLibCheck: true,
  types: ['node'],
  typeRoots: [join(ROOT, 'node_modules/@types')],
};

const READERS = {
  tensor: `(await import('eggwright/tensor')).parseTensors`,
  image: `(await import('eggwright/image')).parseImage`,
  rules: `(await import('eggwright')).parseRules`,
  json: 'JSON.parse',
};

const END_OF_BLOCK = '--- end of block ---';

function expectOutput(printed: string, shown: string | undefined): void {
  if (shown !== undefined && !agrees(printed, shown)) expect(printed).toBe(shown);
}

/** The command that checks a source's syntax and types, and makes no code. */
function compilerFor(needs: string | undefined): string {
  const flags = '-std=c++17 -fsyntax-only -Wall -Wextra -Werror';
  return match(needs)
    .with('openmp', () => `\${CXX:-g++} ${flags} -fopenmp`)
    .with('starpu', () => `\${CXX:-g++} ${flags} -fopenmp-simd ${findStarpu().flags.join(' ')}`)
    .with('mpi', () => `\${MPICXX:-mpicxx} ${flags} -DOMPI_SKIP_MPICXX`)
    .with('nvcc', () => '${NVCC:-nvcc} -std=c++17 -Werror all-warnings -x cu -ptx')
    .otherwise(() => expect.fail('C++ needs one of openmp, starpu, mpi and nvcc'));
}

export async function checkSample(sample: Sample, reader: Reader, folder: string): Promise<void> {
  const { kind, needs, parts } = sample;
  const [{ block, output }] = parts;
  for (const { marks, code } of parts.map((part) => part.block))
    if (marks.file) writeFileSync(join(folder, marks.file), code);

  await match(kind)
    .with(P.union('js', 'ts'), async () => {
      const code = parts.map((part) => `${part.block.code};console.log('${END_OF_BLOCK}');\n`);
      const module = kind === 'js' ? code.join('') : ts.transpile(code.join(''), OPTIONS);
      const printed = (await reader.run(folder, module, !!needs)).split(`${END_OF_BLOCK}\n`);
      parts.forEach((part, n) => expectOutput(printed[n], part.output));
    })
    .with('sh', () => {
      // What follows a noted command may need what its check leaves, so each goes apart.
      const pieces = block.code.split(/(?<=^(?:npx )?eggwright calibrate.*\n)/m);
      let printed = '';
      for (const piece of pieces) {
        const { status, stdout, stderr, noted } = reader.shell(folder, piece, !!needs);
        expect(status, stderr).toBe(Number(block.marks.status ?? 0));
        for (const words of noted) checkNoted(words, reader, folder);
        printed += stdout || stderr;
      }
      expectOutput(printed, output);
    })
    .with('cpp', () => {
      writeFileSync(join(folder, 'sample.cpp'), block.code);
      const { status, stderr } = reader.shell(folder, `${compilerFor(needs)} sample.cpp`, true);
      expect(status, stderr).toBe(0);
    })
    .otherwise((format) =>
      reader.run(folder, `${READERS[format]}(${JSON.stringify(block.code)});`, false),
    );
}

/** Checks them as files at the root, where the package imports itself by name through `exports`. */
export function typeErrorsOf(samples: readonly Sample[]): string[] {
  const root = ROOT.replaceAll('\\', '/');
  const files = new Map(samples.map((sample, n) => [`${root}sample-${n}.ts`, sample]));
  const host = ts.createCompilerHost(OPTIONS);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseNone;
  host.readFile = (path) => (files.has(path) ? codeOf(files.get(path)!) : ts.sys.readFile(path));
  const program = ts.createProgram([...files.keys()], OPTIONS, host);
  return [...files].flatMap(([path, { place }]) => {
    const file = program.getSourceFile(path);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      ({ messageText }) => `${place}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`,
    );
  });
}
