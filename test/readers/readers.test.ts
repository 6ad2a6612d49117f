// What holds of all readers alike. EGGWRIGHT_FUZZ_ROUNDS=100000 fuzzes for longer.
import { describe, expect, test } from 'vitest';
import {
  defineDomain,
  formatTerm,
  InputError,
  optimize,
  parseRules,
  readEGraph,
  rewrite,
  term,
} from 'eggwright';
import { defaultProfile, readProfile, writeProfile } from 'eggwright/emit';
import { compileImage, parseImage } from 'eggwright/image';
import { optimizeTensors, parseTensors } from 'eggwright/tensor';
import { REFUSED } from '../../bench/limit-cases.js';
import { cleanText } from '../../src/text.js';
import { FORMATS, type FormatName } from './damage.js';
import { type Source, TEXTS } from './formats.js';
import { fuzz } from './fuzz.js';

const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const swap = (from: string | RegExp, to: string) => (text: string) => text.replaceAll(from, to);

const VARIANTS: Record<string, (text: string) => Source> = {
  CRLF: swap('\n', '\r\n'),
  CR: swap('\n', '\r'),
  'a mark': (text) => `\ufeff${text}`,
  'UTF-8 with a mark': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'UTF-16BE': (text) => utf16(`\ufeff${text}`).swap16(),
  'no final newline': (text) => text.trimEnd(),
  'a final Ctrl-Z': (text) => `${text}\x1a`,
  'decomposed accents': (text) => text.normalize('NFD'),
  'full-width brackets': (text) => text.replaceAll('(', '（').replaceAll(')', '）'),
  ellipses: swap('...', '…'),
  arrows: (text) => text.replaceAll('<=>', '↔').replace(/[-=]>/g, '→'),
};
const codeOf = (sign: string) => `U+${sign.charCodeAt(0).toString(16)}`;
for (const space of '\t\u00a0\u2009\u202f\u3000') VARIANTS[codeOf(space)] = swap(' ', space);
for (const minus of '−–—‐‑') VARIANTS[codeOf(minus)] = swap('-', minus);
const TIMES = '×·⋅∗∙•\u0387\u2062';
for (const times of TIMES) VARIANTS[codeOf(times)] = swap('*', times);
for (const unseen of '\u200b\u200c\u200d\u2060\ufeff\u00ad\u202a')
  VARIANTS[codeOf(unseen)] = swap(/[ \n]/g, `${unseen}$&${unseen}`);

function refusalOf(read: () => unknown): InputError {
  try {
    read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
  throw new Error('it was read');
}

/** For each format, an edit of its sample that is a mistake, and where that then stands. */
const MISTAKES: Record<keyof typeof TEXTS, [string, string, number, number]> = {
  tensor: ['/ z', '/ @', 5, 30],
  image: ['* conv', '* cone', 5, 13],
  rules: ['-1e-0', '$7', 5, 17],
  term: ['-2.5e-1', '$7', 2, 14],
  einsum: ['éj', 'é7', 1, 9],
  egraph: ['"cost": -2', '"cost": true', 15, 4],
  profile: ['"version": 1', '"version": -1', 2, 3],
  mtx: ['-1.5e-3', '-1.5e-3 9', 4, 13],
};

describe.each(Object.keys(TEXTS) as (keyof typeof TEXTS)[])('%s', (format) => {
  const { samples, read } = TEXTS[format];

  test('reads alike however it was saved or pasted', () => {
    const expected = read(samples[0]);
    // In a term, each sign is an operator of its own.
    const kept = format === 'rules' || format === 'term' ? [...TIMES].map(codeOf) : [];
    for (const [name, vary] of Object.entries(VARIANTS).filter(([name]) => !kept.includes(name)))
      expect(read(vary(samples[0])), name).toEqual(expected);
  });

  test('is refused in an encoding that it does not announce', () => {
    const [right] = MISTAKES[format];
    const dashed = Buffer.from(samples[0].replace(right, '\x96$&'), 'latin1');
    for (const bytes of [utf16(samples[0]), utf16(samples[0]).swap16(), dashed])
      expect(refusalOf(() => read(bytes)).message).toMatch(/(:\d+:\d+:|line \d+) .* as UTF-8/);
  });

  test('finds a mistake at the same place', () => {
    const [right, wrong, line, column] = MISTAKES[format];
    for (const [name, vary] of Object.entries(VARIANTS)) {
      const { place } = refusalOf(() => read(vary(samples[0].replace(right, wrong))));
      expect(place, name).toMatchObject({ line, column });
    }
  });
});

describe('JSON strings stay as they are', () => {
  const text = 'a−b\u00a0×·e\u0301\u200b（…\u2028]#"\\';
  const quoted = JSON.stringify(text);

  test('in e-graphs and profiles', () => {
    const json = `\ufeff{\u00a0"nodes": {"n": {"op": ${quoted}, "eclass": "e\u0301", "cost": −1}}}`;
    expect(readEGraph(json, { roots: ['é'] })).toMatchObject({
      ops: [text],
      classIds: ['e\u0301'],
    });
    const profile = { ...defaultProfile, description: text };
    expect(readProfile(writeProfile(profile).replaceAll('\n ', '\r\u2009'))).toEqual(profile);
  });

  test('in attributes, but a quote in a comment or a name starts none', () => {
    const domain = parseRules(`# ["\n(" −1 f[${quoted}]) => (× g[[${quoted}, −1]])`);
    const [{ left, right }] = domain.rules;
    expect(left.nodes).toMatchObject([
      { attribute: { value: -1 } },
      { attribute: { value: text } },
      {},
    ]);
    expect(right).toMatchObject({
      nodes: [{ attribute: { value: [text, -1] } }, { component: '×' }],
    });
    for (const attribute of [text, 'a−b', 'e\u0301'])
      expect(domain.parse(formatTerm(term('f', [], attribute))).attribute).toBe(attribute);
  });
});

test.each([
  ['{"nodes": {},\n}', '2:1: this is not valid JSON: "}". Remove the comma'],
  ['{“nodes”: {}}', 'Write straight double quotes'],
  ['{"a": 1, // note\n}', 'JSON has no comments'],
  ['{"a": -Infinity}', 'JSON has only finite numbers'],
  ['```json\n{}\n```', 'Remove the Markdown fence'],
  [Buffer.from(`{\r"nodes": {"a long name":\r\0}}`), 'line 3 has a NUL'],
])('a slip in JSON is named: %#', (source, message) => {
  expect(() => readEGraph(source)).toThrow(message);
});

test('a domain in TypeScript keeps the signs that it spells itself', async () => {
  const domain = defineDomain({
    components: { '·': { cost: () => 1 }, '×': { cost: () => 5 } },
    otherComponents: { cost: () => 1 },
    rules: [
      rewrite('cross', '(×\u200b ?a −1)', '(· ?a e\u0301)'),
      rewrite('minus', '(- ?a)', '?a'),
    ],
  });
  const { implementation } = await optimize(domain, '(− (× x\u00a0-1))');
  expect(formatTerm(implementation)).toBe('(· x e\u0301)');
});

test('a paper’s arrow is an operator on a line that has another', () => {
  const [{ left }] = parseRules('(→ ?a ?b) => →').rules;
  expect(left.nodes.at(-1)).toMatchObject({ component: '→' });
});

test('decomposed names in options and inputs meet those of the text', async () => {
  const [e, x] = ['e\u0301', { shape: [2], data: Float64Array.of(1, 2) }];
  const plan = await optimizeTensors(parseTensors(`range ${e} : i\ns = ${e}[i]`), {
    ranges: { [e]: 2 },
  });
  const { run } = await plan.compile('js');
  expect((await run({ [e]: x })).s.data[0]).toBe(3);
  const image = await compileImage(parseImage(`input ${e} : f64[${e}]\nb = 2 * ${e}`), {
    ranges: { [e]: 2 },
    target: 'js',
  });
  expect([...image.runSync({ [e]: x }).b.data]).toEqual([2, 4]);
});

test('cleaning keeps the joiners of Persian words, and doing it twice changes nothing', () => {
  expect(cleanText('می\u200cرود\u200c a\u200cb ﬁlter')).toBe('می\u200cرود ab filter');
  const all = Array.from({ length: 0xd800 }, (_, code) => String.fromCharCode(code)).join('a');
  expect(cleanText(cleanText(all)) === cleanText(all)).toBe(true);
});

describe('a byte that is not UTF-8', () => {
  const rules = (text: string) => parseRules(Buffer.from(text, 'latin1'), { file: 'f' }).rules;

  test('is harmless in a comment', () => {
    expect(rules('# Été\rf[1] => g # "été"')).toHaveLength(1);
    const matrix = TEXTS.mtx.samples[0];
    expect(TEXTS.mtx.read(Buffer.from(matrix, 'latin1'))).toEqual(TEXTS.mtx.read(matrix));
  });

  test.each([
    ['# Été\rcafé => cafè', '2:4'],
    ['f["#é"] => g', '1:5'],
    ['f[a[1]#é] => g', '1:8'],
  ])('never becomes part of a name: %j', (text, place) => {
    expect(() => rules(text)).toThrow(
      `f:${place}: this character cannot be read. Save the file as`,
    );
  });
});

// Each of these once took quadratic time, or overflowed the stack of a regular expression.
test.each([
  ['digits', `${'1'.repeat(1e6)}x`],
  ['a denominator', `1/${'1'.repeat(1e6)}x`],
  ['accents', `a${'\u0301\u0323'.repeat(2e5)}`],
  ['a string', `f["${'a'.repeat(9e6)}"]`],
  ['comments', `${'#\n'.repeat(2e6)}x`],
])('a term with a long run of %s is read', (_, text) => {
  expect(parseRules('').parse(text).children).toEqual([]);
});

test.each(REFUSED)('beyond a limit, $name is refused', async ({ prepare, refusal }) => {
  const error: unknown = await Promise.resolve()
    .then(prepare())
    .catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect((error as InputError).message).toContain(refusal);
});

const rounds = Number(process.env.EGGWRIGHT_FUZZ_ROUNDS ?? 400);

test.each(Object.keys(FORMATS) as FormatName[])(
  'damaged %s gives an answer or a located error',
  { timeout: 450 * rounds },
  (format) => {
    const { read, refused } = fuzz(format, 0, rounds);
    expect(Math.min(read, refused)).toBeGreaterThan(0);
  },
);
