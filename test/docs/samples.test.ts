// Runs every sample of the manual against the built package, each page in a folder of its own.
import { afterAll, describe, expect, it } from 'vitest';
import { hasGpu, hasMpi, hasNvcc, hasOpenmp, hasStarpu } from '../toolchains.js';
import { checkSample, typeErrorsOf } from './check.js';
import { isGenerated, parsePage, readManual } from './markdown.js';
import { Reader } from './reader.js';
import { type Sample, samplesOf } from './samples.js';

const INSTALLED: Readonly<Record<string, boolean>> = {
  openmp: hasOpenmp,
  mpi: hasMpi,
  starpu: hasStarpu,
  nvcc: hasNvcc,
  gpu: hasGpu,
};

const reader = new Reader();
afterAll(() => reader.close());

const typed: Sample[] = [];

for (const page of readManual().filter((page) => !isGenerated(page))) {
  let samples: Sample[] = [];
  try {
    samples = samplesOf(page);
  } catch (error) {
    it(`${page.path} has only blocks that can be checked`, () => Promise.reject(error));
  }
  for (const sample of samples) {
    const { place, kind, needs } = sample;
    if (kind === 'ts') typed.push(sample);
    it.skipIf(needs && INSTALLED[needs] === false)(
      `${place} (${kind}${needs ? `, with ${needs}` : ''})`,
      () => checkSample(sample, reader, reader.folderOf(page.path)),
    );
  }
}

/** A page whose fences are written as `'''`. */
const madeUp = (text: string): Sample[] =>
  samplesOf(parsePage('page', text.replaceAll("'''", '```')));

it('the TypeScript samples pass strict type checking, and a wrong one does not', () => {
  const wrong = madeUp("'''ts\nimport { term } from 'eggwright';\nterm(1);\n'''");
  expect(typeErrorsOf([...typed, ...wrong])).toEqual([
    "page:1: Argument of type 'number' is not assignable to parameter of type 'string'.",
  ]);
});

describe('a page fails for', () => {
  it.each([
    ['a block of an unknown kind', "'''python\nprint(1)\n'''", 'kind "python"'],
    ['a block of no kind', "'''\nx\n'''", 'kind ""'],
    ['an indented block', 'Run:\n\n    npm test\n', 'indented'],
    ['an unknown mark', "'''js skip\n'''", 'no mark skip'],
    ['output without a sample', "'''text\n1\n'''", 'no sample prints'],
    ['other output', "'''js\nconsole.log(12)\n'''\n'''text\n1\n'''", "'12"],
    ['other output of a command', "'''sh\necho a b\n'''\n'''text\nb ...\n'''", "'a b"],
    ['a fragment', "'''js\nplan.emit()\n'''", 'plan is not defined'],
    ['a failed command before the last', "'''sh\ncat missing\necho\n'''", 'missing'],
    ['an unknown script', "'''sh\nnpm run missing\n'''", 'script'],
    ['an unknown suite', "'''sh\nnpm run bench -- missing\n'''", 'suite'],
    ['a missing example', "'''sh\nnode dist/examples/missing.js\n'''", 'missing.js'],
    ['a bad specification', "'''rules\n(f ?x) => ?y\n'''", '?y'],
  ])('%s', async (_, text, message) => {
    const check = async (): Promise<void> =>
      checkSample(madeUp(text)[0], reader, reader.folderOf('page'));
    await expect(check()).rejects.toThrow(message);
  });
});
