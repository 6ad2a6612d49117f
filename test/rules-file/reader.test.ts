import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EGraph, formatTerm, InputError, optimize, parseRules } from 'eggwright';

async function simplify(rules: string, term: string): Promise<string> {
  const { implementation } = await optimize(parseRules(rules), term, { iterationLimit: 10 });
  return formatTerm(implementation);
}
const costOf = async (rules: string, term: string) =>
  (await optimize(parseRules(rules), term)).cost;
const namesIn = (rules: string) => parseRules(rules).rules.map(({ name }) => name);

function errorOf(text: string): InputError {
  try {
    parseRules(text, { file: 'my.rules' });
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
  throw new Error('the text was accepted');
}

describe('rules', () => {
  test.each([
    ['zero: (+ ?a 0) => ?a', '(+ x 0)', 'x'],
    ['(+ ?a 0) ==> ?a  # no name', '(+ x 0)', 'x'],
    ['zero:(+ ?a 0)=>?a', '(+ x 0)', 'x'],
    ['(+ ?a 0) ⇒ ?a', '(+ x 0)', 'x'],
    ['(f ?a) <=> (g (g ?a))', '(g (g x))', '(f x)'],
    ['?a <=> (id ?a)', '(id x)', 'x'],
    ['(=> true ?b) => ?b', '(=> true q)', 'q'],
    ['(<=> ?a ?a) => true', '(<=> p p)', 'true'],
    ['(if true ?a ?b) => ?a', '(if true x y)', 'x'],
    ['(head (: ?a ?b)) => ?a', '(head (: x xs))', 'x'],
    ['(f ?a) => if', '(f x)', 'if'],
    ['(f ?a) => a:b', '(f x)', 'a:b'],
    ['cost => price\ncost cost 2', 'cost', 'price'],
    ['(tag["#)"] ?a) => ?a', '(tag["#)"] x)', 'x'],
    ['(ноль ?число) => ?число', '(ноль 五)', '五'],
    ['(?or (f ?a) (g ?a)) => ?a', '(f (g x))', 'x'],
    ['(f (?and ?a (g ?b))) => ?a', '(f (g x))', '(g x)'],
    ['(+ ?before... 0 ?after...) => (+ ?before... ?after...)', '(+ a 0 b c)', '(+ a b c)'],
    [
      'pair: ?x = (f ?a), ?y = (g ?a) => ?x = ?y\ncost f 2',
      '(h (f a) (g a))',
      '(let $1 (g a) (h $1 $1))',
    ],
    ['(number ?a) => ?a', '(number 3)', '3'],
    ['', '(f x)', '(f x)'],
  ])('%s', async (rules, term, expected) => {
    expect(await simplify(rules, term)).toBe(expected);
  });

  test('names', () => {
    const text = 'a => b\n\nline-1: b => c\nx::y : c <=> d\nadd zero: d => e\nfold:e => f';
    expect(namesIn(text)).toEqual([
      "line-1'",
      'line-1',
      'x::y',
      'x::y-reversed',
      'add zero',
      'fold',
    ]);
  });

  test('a phase holds for the rules after it', () => {
    const { rules } = parseRules('a => b\nphase one\nb <=> c\nphase two\nc => d');
    expect(rules.map(({ phases }) => phases)).toEqual([[], ['one'], ['one'], ['two']]);
  });

  test('text from Windows or from a paper reads like clean text', async () => {
    const rules = '\ufeffcost\t×\t4\r\n\r\nminus：\u00a0(× ?a −1) ＝＞ (− ?a)\r\n';
    expect(namesIn(rules)).toEqual(['minus']);
    expect(await simplify(rules, '(× x -1)')).toBe('(- x)');
    expect(await costOf(rules, '(× x y)')).toBe(6);
  });
});

describe('numerals and costs', () => {
  const long = '123456789012345678901234567890';

  test('without folding they are symbols', async () => {
    const term = `(f (+ 1 2) 1.0 +1 2/4 1e3 -0 007 ${long})`;
    expect(await simplify('(+ ?a 2.0) => ?a', term)).toBe(term);
    expect(await simplify('(- ?a ?a) => 0', `(- ${long} ${long.slice(0, -1)}1)`)).toContain(long);
  });

  test('with folding they are exact', async () => {
    const rules = '(f 1/2) => half\nfold numbers';
    expect(await simplify(rules, '(g (+ 0.1 0.2) (f 0.5) (/ 1 0))')).toBe('(g 3/10 half (/ 1 0))');
    expect(await simplify(rules, `(+ ${long} 1)`)).toBe(`${long.slice(0, -1)}1`);
  });

  test.each([
    ['cost f 2.5\ncost x 0', '(f x y)', 3.5],
    ['cost 0 5', '(f 0 0.0 1)', 8],
    ['cost 0.5 7\nfold numbers', '1/2', 7],
    ['cost number 0\ncost 2 1/4', '(f 1 2)', 1.25],
    ['cost => 3\ncost : 2\ncost constructor 4', '(=> : constructor)', 9],
    ['interface f\n(f ?a) => (g (g ?a))', '(f x)', 3],
  ])('%j', async (rules, term, cost) => {
    expect(await costOf(rules, term)).toBe(cost);
  });
});

describe.each(['', 'fold numbers\n'])('guards after %j', (start) => {
  async function passes(guard: string, operands: string): Promise<boolean> {
    const rules = `${start}nothing => 0\n(f ?a ?b) => yes if ${guard}`;
    const egraph = await EGraph.create(parseRules(rules));
    const root = egraph.add(`(f ${operands})`);
    egraph.union('zilch', '0');
    await egraph.saturate();
    return egraph.areEqual(root, 'yes');
  }

  test.each([
    ['(constant ?a)', '2 x', true],
    ['(constant ?a)', 'x 2', false],
    ['(constant ?a)', 'nothing x', true],
    ['(constant ?a)', '(+ 1 2) x', start !== ''],
    ['(nonzero ?a)', '0.5 x', true],
    ['(nonzero ?a)', 'x 0', false],
    ['(nonzero ?a)', '0 x', false],
    ['(nonzero ?a)', '-0.0e5 x', false],
    ['(nonzero ?a)', '0/3 x', false],
    ['(nonzero ?a)', 'zilch x', false],
    ['(nonzero ?a)', '(- 1 1) x', false],
    ['(nonzero ?a)', '(- 2 1) x', start !== ''],
    ['(symbol ?a)', 'x 1', true],
    ['(symbol ?a)', '1 x', false],
    ['(symbol ?a)', '(g x) x', false],
    ['(distinct ?a ?b)', '(g x) (g y)', false],
    ['(distinct ?a ?b)', '1 2', true],
    ['(distinct ?a ?b)', '1 1.0', false],
    ['(different-symbols ?a ?b)', 'x y', true],
    ['(different-symbols ?a ?b)', 'x x', false],
    ['(distinct ?a ?b)', '(g x) (g x)', false],
    ['(distinct ?a ?b)', 'zilch 0', false],
    ['(constant ?a) and (nonzero ?a)', 'x 1', false],
    ['(constant ?a) if (symbol ?b)', '1 1', false],
    ['(constant ?a), (symbol ?b) (nonzero ?a)', '1 x', true],
  ])('%s of %s', async (guard, operands, expected) => {
    expect(await passes(guard, operands)).toBe(expected);
  });

  test('a guard holds for both directions', async () => {
    const rules = `${start}cost g 5\n(f ?a) <=> (g ?a) if (constant ?a)`;
    expect(await simplify(rules, '(h (g 1) (g x))')).toBe('(h (f 1) (g x))');
  });
});

describe('errors', () => {
  test.each([
    ['r: (f ?a) => (g ?b)', '1:17: rule "r": ?b is not bound by the left-hand side'],
    ['r: (* ?a 0) <=> 0', '1:7: rule "r", from right to left: ?a is not bound'],
    ['\n(f (g ?a) => ?a', '2:1: this ( is never closed'],
    ['(f ?a)) => ?a', '1:7: this ) closes nothing'],
    ['(f[1 ?a) => ?a', '1:3: this [ is never closed'],
    ['(f ?a) => (g ?a ?a)\narity g 1', '1:12: rule "line-1": "g" takes 1 operand, but has 2 here'],
    ['r: a => b\n  r: b => c', '2:3: the name "r" is taken by the rule on line 1'],
    ['r-reversed: a => b\nr: b <=> c', '2:1: the name "r-reversed", for this rule\'s reverse,'],
    ['(f ?a) => ?a if (positive ?a)', '1:18: there is no guard "positive". The guards are'],
    ['(f ?a) => ?a if (nonzero ?b)', '1:26: ?b is not bound'],
    ['(f ?a) => ?a if (nonzero a)', '1:26: a guard takes variables'],
    ['(f ?a) => ?a if (distinct ?a)', '1:18: "distinct" takes two variables or more'],
    ['(f ?a) => ?a if nonzero ?a', '1:17: expected a guard in brackets'],
    ['(f ?a) => ?a if', '1:16: expected a guard after "if"'],
    ['(f ?a...) => x if (nonzero ?a)', '1:28: a guard tests one class'],
    ['(f ?a) -> ?a', '1:8: write => for "->"'],
    ['(f ?a) =>', '1:10: expected a pattern after =>'],
    ['r: => x', '1:4: expected a pattern before =>'],
    ['a => b => c', '1:8: rule "line-1": expected only one term'],
    ['My rules', '1:1: expected a rule such as'],
    ['cost f -1', '1:8: a cost is a number from 0 to 1e15'],
    ['cost f 1,5', '1:8: a cost is a number'],
    [
      'cost f inf',
      '1:8: a cost is a number from 0 to 1e15, such as 3 or 0.5, but this is "inf". To',
    ],
    ['cost f', '1:7: expected "cost OP N"'],
    ['cost ?f 1', '1:6: expected the name of an operator'],
    ['cost f 1\ninterface f', '2:11: line 1 says otherwise of "f"'],
    ['arity f 1.5', '1:9: an arity is a whole number'],
    ['fold constants', '1:6: expected "fold numbers"'],
  ])('%j', (text, message) => {
    expect(errorOf(text).message).toContain(`my.rules:${message}`);
  });

  test('several are given at once, in the order of the file', () => {
    const { message, place } = errorOf('a => ?b\nb => c\n(c => d\ncost x y');
    expect(message.match(/^my.rules:\d+/gm)).toEqual(['my.rules:1', 'my.rules:3', 'my.rules:4']);
    expect(place).toMatchObject({ file: 'my.rules', line: 1, column: 6 });
    const many = errorOf('a => ?b\n'.repeat(30)).message;
    expect(many.match(/^my.rules/gm)).toHaveLength(10);
    expect(many).toMatch(/There are more errors.$/);
  });

  test('the limits are named', () => {
    expect(errorOf('a => b\n'.repeat(50_001)).message).toContain('more than 50000 rules');
    expect(errorOf(' '.repeat(10_000_001)).message).toContain('longer than 10000000 characters');
  });
});

describe('fuzzing', () => {
  const LINES = [
    'name: ( + ?a ( f[ ?k ] ?b ) ) <=> ( g ?a ( f[ ?k ] ?b ) ) if ( distinct ?a ?b )',
    '?x = ( f ?a ) , ?y = ( g ?a ) => ?x = ?y',
    '( + ?rest... ( ?or 0 0.0 ) ) ==> ( let $1 ( + ?rest... ) $1 ) # comment',
    'cost + 2.5',
    'arity f 1',
    'fold numbers',
    'phase early',
  ];
  const WORDS = [
    ...new Set(LINES.join(' ').split(' ')),
    '\n',
    '"',
    ':',
    '?',
    '?and',
    'interface',
    '',
  ];
  const edit = fc.tuple(fc.nat(), fc.constantFrom(0, 1), fc.constantFrom(...WORDS));

  test('a damaged file runs, or gives an error at a real place', async () => {
    const outcomes = { accepted: 0, refused: 0 };
    const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(edits, async (changes) => {
      const words = LINES.join(' \n ').split(' ');
      for (const [at, removed, word] of changes) words.splice(at % words.length, removed, word);
      const text = words.join(' ');
      let domain;
      try {
        domain = parseRules(text);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const { line, column, text: shown } = error.place!;
        expect(shown).toBe(text.split('\n')[line - 1]);
        expect(column).toBeGreaterThan(0);
        expect(column).toBeLessThanOrEqual(shown!.length + 1);
        outcomes.refused++;
        return;
      }
      const egraph = await EGraph.create(domain);
      egraph.add('(+ (g x) (+ (f x) 0) (+ y (f[1] x)))');
      await egraph.saturate({ iterationLimit: 3 });
      egraph.dispose();
      outcomes.accepted++;
    });
    await fc.assert(property, { seed: 1, numRuns: 1500 });
    expect(Math.min(outcomes.accepted, outcomes.refused)).toBeGreaterThan(50);
  });

  test('a rule between any two terms rewrites the one to the other', async () => {
    const word = fc.constantFrom('=>', '<=>', 'if', ':', 'a:', 'cost', '=', ',', 'λ', '1.0', 'x');
    const { node } = fc.letrec<{ node: string; operand: string }>((tie) => ({
      operand: fc.oneof({ maxDepth: 3 }, word, tie('node')),
      node: fc
        .tuple(word, fc.array(tie('operand'), { minLength: 1, maxLength: 3 }))
        .map(([head, operands]) => `(${head} ${operands.join(' ')})`),
    }));
    const layout = fc.tuple(fc.constantFrom('', 'r:', 'r :'), fc.constantFrom('', ' ', '\t'));
    const property = fc.asyncProperty(node, node, layout, async (left, right, [name, space]) => {
      const egraph = await EGraph.create(parseRules([name, left, '=>', right, '# =>'].join(space)));
      const root = egraph.add(left);
      await egraph.saturate({ iterationLimit: 1 });
      expect(egraph.areEqual(root, right)).toBe(true);
      egraph.dispose();
    });
    await fc.assert(property, { seed: 2, numRuns: 200 });
  });
});
