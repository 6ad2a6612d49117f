import {
  analyses,
  type Analysis,
  defineDomain,
  EGraph,
  foldNumbers,
  formatTerm,
  optimize,
  rewrite,
  term,
} from 'eggwright';
import { describe, expect, it } from 'vitest';

const otherComponents = { cost: () => 1 };

describe('constant folding', () => {
  const folding = defineDomain({
    otherComponents,
    analysis: foldNumbers(),
    rules: [rewrite('cancel', '(- ?x ?x)', '0')],
  });
  const simplest = async (text: string) =>
    formatTerm((await optimize(folding, text)).implementation);

  it.each([
    ['(+ 0.1 0.2)', '3/10'],
    ['(* (/ 1 3) 3.0)', '1'],
    ['(+ 9007199254740992 1)', '9007199254740993'],
    ['(- (/ 2 -4))', '1/2'],
    ['(* 1e-3 2/4 4)', '1/500'],
    ['(/ 1 (- 2 2))', '(/ 1 0)'],
    ['(f (+ (- x x) 2))', '(f 2)'],
  ])('is exact: %s is %s', async (text, value) => expect(await simplest(text)).toBe(value));

  it('folds a term 100,000 deep', async () => {
    expect(await simplest(`${'(+ 1 '.repeat(100_000)}0${')'.repeat(100_000)}`)).toBe('100000');
  });

  it('gives up on numbers that grow without bound', async () => {
    const squares = Array.from({ length: 40 }).reduce(
      (below) => term('*', [below, below]),
      folding.parse('3'),
    );
    expect((await optimize(folding, squares)).cost).toBe(40 - 11 + 1);
  });

  it('names the numbers that unsound rules make equal', async () => {
    await expect(
      optimize(folding.withRules([rewrite('wrong', '(+ ?x 1)', '?x')]), '(+ 2 1)'),
    ).rejects.toThrow(/prove that [23] = [23]/);
  });
});

describe('several analyses', () => {
  const symbols: Analysis<string[]> = {
    make: ({ component, inputs }) =>
      inputs.length > 0 || component === 'number'
        ? [...new Set(inputs.flat())].sort()
        : [component],
    merge: (a, b) => a.filter((symbol) => b.includes(symbol)),
  };
  const domain = defineDomain({
    otherComponents,
    analysis: analyses({ value: foldNumbers(), symbols }),
    rules: [
      rewrite('annihilate', '(* 0 ?x)', '0'),
      rewrite<{ symbols: string[] }>('constant', '(d x ?f)', '0', {
        when: ({ f }) => !f.symbols.includes('x'),
      }),
    ],
  });

  it('each merge and modify, and wake conditions', async () => {
    const egraph = await EGraph.create(domain);
    const { implementation } = await egraph.optimize('(+ 5 (d x (g y (* (- 1 1) x))))');
    expect(formatTerm(implementation)).toBe('5');
    expect(egraph.data('(g y 0)')).toEqual({ value: undefined, symbols: ['y'] });
  });
});

describe('modify', () => {
  it('is asked again when data changes', async () => {
    const analysis: Analysis<boolean> = {
      make: ({ component, inputs }) => component === 'empty' || inputs.some(Boolean),
      merge: (a, b) => a || b,
      modify: (isEmpty) => (isEmpty ? term('empty') : undefined),
      produces: ['empty'],
    };
    const egraph = await EGraph.create(defineDomain({ otherComponents, analysis, rules: [] }));
    egraph.add('(meet a (meet b c))');
    egraph.union('c', 'empty');
    expect(egraph.areEqual('(meet a (meet b c))', 'empty')).toBe(true);
  });

  it('that never ends is held by the limits', async () => {
    const analysis: Analysis<number> = {
      make: ({ inputs }) => 1 + (inputs[0] ?? 0),
      modify: (_, self) => term('f', [term('g', [self])]),
      produces: ['f', 'g'],
    };
    const { stopReason } = await optimize(
      defineDomain({ otherComponents, analysis, rules: [] }),
      'a',
      { nodeLimit: 500 },
    );
    expect(stopReason).toBe('node-limit');
  });

  it('must say what it produces', () => {
    expect(() =>
      defineDomain({ rules: [], analysis: { make: () => 0, modify: () => undefined } }),
    ).toThrow('"produces"');
  });
});

it('tells an analysis that it cannot use its own e-graph', async () => {
  const analysis = { make: (): number => egraph.size.nodes };
  const egraph = await EGraph.create(
    defineDomain({ rules: [], otherComponents: { cost: () => 1 }, analysis }),
  );
  expect(() => egraph.add('x')).toThrow('an analysis cannot use its own e-graph');
  egraph.dispose();
});
