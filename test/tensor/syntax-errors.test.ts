import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkSpecification, parseTensors, type Sizes } from '../../domains/tensor/syntax/index.js';
import { InputError } from '../../src/errors.js';
import { Random, randomProblem } from './random.js';

const ccsd = readFileSync(new URL('../../examples/ccsd/ccsd.tensor', import.meta.url), 'utf8');

/** The message, or nothing if the text is accepted. Any other kind of error fails the test. */
function errorOf(text: string, sizes?: Sizes): string | undefined {
  try {
    checkSpecification(parseTensors(text, { file: 'f' }), sizes);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw new Error(`crashed on ${JSON.stringify(text)}`, { cause: error });
  }
}

test('an error shows its file, line, column and caret', () => {
  expect(errorOf(ccsd.replace('= u[m,n,i,e] +', '= u[m,n,e,i] +'))).toBe(
    [
      'f:15:20: index e has extent 500 here, but mode 2 of u has extent 50 (line 9)',
      '  U[m,n,i,e] = u[m,n,e,i] + v[f,e,m,n] * t[f,i]',
      '                     ^',
    ].join('\n'),
  );
});

test.each([
  ['', 'f:1:1: the specification has no equations'],
  ['# nothing\nrange n = 2 : i', 'f:1:1: the specification has no equations'],
  ['a = b +', 'f:1:8: expected a tensor, a number or "(", but the line ends'],
  ['a = b *\nc = d', 'f:1:8: expected a tensor, a number or "(", but the line ends'],
  ['a = b + * c', 'f:1:9: expected a tensor, a number or "(", but found "*"'],
  ['a = 2 b', 'f:1:7: expected an operator before "b". To multiply, write "*".'],
  ['a = (b + c\nd = e', 'f:1:5: this "(" is never closed'],
  ['a = b + c)', 'f:1:10: this ")" closes nothing'],
  ['a = b[i', 'f:1:8: expected "," or "]", but the line ends'],
  ['a = b[i j]', 'f:1:9: expected "," or "]", but found "j"'],
  ['a = b[0]', 'f:1:7: expected the name of an index, but found "0"'],
  ['a[] = b', 'f:1:2: a scalar has no brackets'],
  ['a(i) = b', 'f:1:2: indices go in square brackets'],
  ['a = b(i)', 'f:1:6: indices go in square brackets'],
  ['a += b', 'f:1:3: a name is assigned once, so there is no +='],
  ['a = b**2', 'f:1:7: a power is written with "^"'],
  ['a = b ^', 'f:1:8: expected a tensor, a number or "("'],
  ['a = sin(b)', 'There is no function sin'],
  ['a = exp(b, c)', 'f:1:5: exp takes one operand, but has 2'],
  ['a = max(b[i])', 'f:1:5: max takes two operands, but has 1. To reduce, name the indices'],
  ['a = sum(b[i])', 'f:1:8: sum needs indices'],
  ['a = sum(i j: b[i,j])', 'f:1:11: expected "," or ":"'],
  ['a = exp(b[i]', 'f:1:8: this "(" is never closed'],
  ['a = sum(j: b)', 'f:1:9: this sum is over j, but nothing in it has that index'],
  ['a = max(j, j: b[j])', 'f:1:12: this max names j twice'],
  ['a = exp(b[i])', 'f:1:11: nothing outside exp needs the index i'],
  ['a = (b[i] - c[i]) ^ 2', 'f:1:8: nothing outside the power needs the index i'],
  ['a = max(j: b[i,j])', 'f:1:14: nothing outside max needs the index i'],
  ['a = log(0) * b', 'do not fit in double precision'],
  ['a = b²', 'f:1:6: expected + - * / or the end of the line, but found "²" (U+00B2)'],
  ['a = b \x1b', 'but found U+001B'],
  ['a = 0,5 * b', 'f:1:6: a number has no comma'],
  ['a = b;', 'f:1:6: a statement ends with its line'],
  ['a = b\nc[i]', 'f:2:5: expected "=", but the line ends'],
  ['2 = b', 'f:1:1: expected a statement'],
  ['a = b\noutputs a', 'f:2:1: outputs is not a keyword'],
  ['a = b\noutput', 'f:2:7: expected a name after output'],
  ['range n = 0 : i', 'f:1:11: expected the extent of n, a whole number from 1 to'],
  ['range n = 2.5 : i', 'f:1:11: expected the extent of n'],
  ['range n = 3', 'f:1:12: expected ":" and the indices'],
  ['range n : i\nrange n : j\na = b', 'f:2:7: range n is already declared (line 1)'],
  ['range n : i\nrange m : i\na = b', 'f:2:11: index i is already in a range (line 1)'],
  ['a = b\na = c', 'f:2:1: a is already assigned (line 1)'],
  ['a[i,i] = b[i]', 'f:1:5: index i occurs twice on the left side of a'],
  ['a = b[i]\nc = b', 'f:2:5: b has no indices here, but 1 index elsewhere (line 1)'],
  ['a = a + 1', 'f:1:5: a depends on itself. Give the new value a name of its own'],
  ['a = b\nb = c\nc = a', 'f:3:5: a depends on itself through b, c.'],
  [
    'a = b\noutput A',
    'f:2:8: output A is never assigned. Names are case-sensitive: did you mean a?',
  ],
  ['a = b\noutput b', 'f:2:8: output b is an input'],
  ['a = b\nconstant a', 'f:2:10: a is assigned, and only an input can be marked constant'],
  ['a = b\nconstant c', 'f:2:10: constant c is never used. The inputs are b.'],
  ['a = b / (1 - 1)', 'f:1:5: this product divides by zero'],
  ['a = 1e999 * b', 'f:1:5: the numbers in this product do not fit'],
  ['a = b / 1e999', 'f:1:5: the numbers in this product do not fit'],
  ['a = b[i]', 'f:1:7: index i has no extent. Put it in a range'],
  ['range n : i\na = b[i]', 'f:2:7: index i has no extent. Give one to its range'],
])('%j', (text, message) => {
  expect(errorOf(text)).toContain(message);
});

test.each<[Sizes, string]>([
  [{ ranges: { virtul: 3 } }, 'there is no range virtul. The ranges are virtual, occupied.'],
  [{ ranges: { virtual: 0 } }, 'the extent of range virtual must be a whole number'],
  [{ shapes: { t: [8] } }, 'f:5:29: t has order 2 here, but its array has shape (8)'],
  [{ shapes: { t: [8, 0] } }, 'each extent of t must be a whole number from 1'],
  [
    { shapes: { T: [8, 8, 5, 5], t: [5, 8] } },
    'f:5:31: index e has extent 8 here, but mode 0 of t has extent 5. The array t has shape (5, 8), and e takes its extent from mode 0 of the array T.',
  ],
])('%j', (sizes, message) => {
  expect(errorOf(ccsd, sizes)).toContain(message);
});

test('a shape does not hide an index from the wrong range', () => {
  const text = 'range v = 9 : a\nrange o = 4 : i\nm[a] = x[a]\ns = m[i]';
  expect(errorOf(text, { shapes: { x: [6] } })).toContain('f:4:7: index i has extent 4 here');
});

test('several errors come together, in the order of the text, and at most ten', () => {
  const places = (text: string) => errorOf(text)!.match(/^f:\d+/gm);
  expect(places('a = b +\nc = (d\n  + e f\n  + g\nh = i\nj = ]')).toEqual(['f:1', 'f:3', 'f:6']);
  expect(places('output q\na = b\na = c')).toEqual(['f:1', 'f:3']);
  expect(places('a = ]\n'.repeat(50))).toHaveLength(10);
  expect(errorOf('a = ]\n'.repeat(50))).toMatch(/There are more errors.$/);
});

const list = (length: number, item: (n: number) => string, separator: string) =>
  Array.from({ length }, (_, n) => item(n)).join(separator);
const WIDE = `range n = 1 : ${list(70, (n) => `i${n}`, ' ')}\n`;

test.each<[string, number, (size: number) => string]>([
  ['longer than 1000000 characters', 1_000_000, (size) => 'a = b #'.padEnd(size, '.')],
  ['more than 2000 equations', 2000, (size) => list(size, (n) => `a${n} = b`, '\n')],
  ['nest more than 32 deep', 32, (size) => `a = ${'('.repeat(size)}b${')'.repeat(size)}`],
  ['limit is 32', 32, (size) => `${WIDE}a = b[${list(size, (n) => `i${n}`, ',')}]`],
  ['more than 1000 factors', 1000, (size) => `a = ${list(size, () => 'b', '*')}`],
  ['more than 1000 addends', 1000, (size) => `a = ${list(size, () => 'b', '+')}`],
])('the limit "%s" is exact', (message, limit, write) => {
  expect(errorOf(write(limit))).toBeUndefined();
  expect(errorOf(write(limit + 1))).toContain(message);
});

test.each(['(', '-', 'b+', 'b*', 'b\n', 'b[i,', '\n'])('a flood of %j is refused', (piece) => {
  expect(errorOf(`a = ${piece.repeat(200_000)}`)).toMatch(/^f:\d+:\d+: /);
});

test('damaged specifications give an answer or a located error', () => {
  const pieces = [...'()[],=+-*/:#.\n 0e\u0301\ud800', 'range ', 'output ', 'constant ', '1e400'];
  const random = new Random(1);
  const outcomes = { accepted: 0, refused: 0 };
  for (let seed = 0; seed < 100; seed++) {
    const original = randomProblem(seed).text;
    for (let trial = 0; trial < 40; trial++) {
      let text = original;
      for (let edits = 1 + random.below(3); edits > 0; edits--) {
        const [at, from] = [random.below(text.length), random.below(text.length)];
        const inserted = random.pick(['', random.pick(pieces), text.slice(from, from + 12)]);
        text = text.slice(0, at) + inserted + text.slice(at + random.pick([0, 1, 1, 5, 999]));
      }
      const message = errorOf(text);
      if (message) expect(message, text).toMatch(/^f:\d+:\d+: /);
      outcomes[message ? 'refused' : 'accepted']++;
    }
  }
  expect(Math.min(outcomes.accepted, outcomes.refused)).toBeGreaterThan(100);
});
