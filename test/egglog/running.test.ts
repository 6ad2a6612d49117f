// Programs, their files, their errors and their limits.
import { InputError } from 'eggwright';
import { Egglog, EgglogError, runEgglog } from 'eggwright/egglog';
import { describe, expect, test } from 'vitest';
import { ENDLESS, NEGATION, oneQuery } from './programs.js';

const outputsOf = async (...given: Parameters<typeof runEgglog>) =>
  (await runEgglog(...given)).outputs;
const failureOf = (run: Promise<unknown>): Promise<EgglogError> =>
  run.then(
    () => expect.unreachable(),
    (error) => error,
  );
const mapOf = (files: Record<string, string | Uint8Array>) => new Map(Object.entries(files));

describe('a program', () => {
  test('gives one output for each command that prints', async () => {
    const program = `${NEGATION}(print-size Neg) (print-function Var) (extract (+ 1 2))`;
    const heard: string[] = [];
    const { outputs, extractions } = await runEgglog(program, { onOutput: (it) => heard.push(it) });
    expect(outputs).toEqual(['(Var "x")', '2', '(\n   (Var "x") -> (Var "x")\n)', '3']);
    expect(heard).toEqual(outputs);
    expect(extractions).toEqual([
      { term: '(Var "x")', treeCost: 2 },
      { term: '3', treeCost: 1 },
    ]);
  });

  test('proves, in the mode for that', async () => {
    const program = `${NEGATION}(prove (= $e (Var "x")))`;
    const onWarning = (text: string) => expect.unreachable(text);
    expect((await outputsOf(program, { proofs: true, onWarning }))[1]).toContain('(Rule');
    const refusal = await failureOf(runEgglog(program));
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toMatch(/^<program>:6:1: .*--proofs/);
  });

  test('warns with a place', async () => {
    const warnings: unknown[] = [];
    await runEgglog('\n (let one 1)', { onWarning: (text, at) => warnings.push(text, at?.line) });
    expect(warnings).toEqual(['Global `one` should start with `$`.', 2]);
  });

  test('may nest terms deeply', async () => {
    const term = `${'(S '.repeat(2000)}(Z)${')'.repeat(2000)}`;
    expect(await outputsOf(`(datatype N (Z) (S N)) (extract ${term})`)).toEqual([term]);
  });

  test.each([undefined, 'greedy'] as const)(
    'names the shared parts of a term that is too long as a tree (%s)',
    async (extractor) => {
      const doublings = Array.from(
        { length: 60 },
        (_, at) => `(let $n${at + 1} (D $n${at} $n${at}))`,
      );
      const start = `(datatype N (Z) (D N N)) (let $n0 (Z)) ${doublings.join(' ')}`;
      const [text] = await outputsOf(`${start} (extract $n60)`, { extractor });
      const [names, term] = text.split('\n\n');
      expect(names).toMatch(/^\(let \$t\s/);
      await runEgglog(`${start} ${names} (check (= $n60 ${term}))`);
    },
  );

  test.each<[string, string | Uint8Array]>([
    ['a byte-order mark', `\ufeff; c\n${NEGATION}`],
    ['two files joined', `\ufeff; c\n\ufeff${NEGATION}`],
    ['CRLF', `; c\n${NEGATION}`.replaceAll('\n', '\r\n')],
    ['lone carriage returns', `; c\n${NEGATION}`.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\ufeff${NEGATION}`, 'utf16le')],
    ['Latin-1 in a comment', Buffer.from(`; café\n${NEGATION}`, 'latin1')],
    ['invisible characters', NEGATION.replace('run', 'r\u200bun')],
  ])('is read with %s', async (_, program) => {
    expect(await outputsOf(program)).toEqual(['(Var "x")']);
  });

  test('keeps the characters of its strings', async () => {
    const text = '"a\u00a0\u200b（\\";\u2212"';
    expect(await outputsOf(`(extract ${text})`)).toEqual([text]);
    await expect(runEgglog(Buffer.from('(extract ";é")', 'latin1'))).rejects.toThrow('as UTF-8');
  });

  test('runs beside others, each on its own e-graph', async () => {
    const runs = [1, 2, 3].map((n) => outputsOf(`(let $n ${n}) (extract $n)`));
    expect(await Promise.all(runs)).toEqual([['1'], ['2'], ['3']]);
  });
});

describe('an error', () => {
  test('shows its place in characters, its cause and its line', async () => {
    const error = await failureOf(runEgglog(`${NEGATION}(Var "é😀") (Neg y)`, { file: 'a.egg' }));
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toBe(
      `a.egg:6:18: Unbound symbol y\n  (Var "é😀") (Neg y)\n  ${' '.repeat(17)}^`,
    );
  });

  test.each([
    ['(run 1))', '6:8: parse error: unexpected `)`'],
    ['(run 1)\n(check (= $e "a)', '7:14: parse error: string is missing end quote'],
    ['(Neg (Var "x") 1)', '6:1: Arity mismatch'],
    [
      '(+ 1 2 3)',
      '6:4: All alternative definitions considered failed: Expect expression 1 to have type String, but get type i64; Arity mismatch, expected 2 args: (+ 1 2 3)\n',
    ],
    ['(run none 1)', '6:1: No such ruleset: none'],
    ['(pop)', '6:1: Tried to pop too much'],
    ['(ruleset E)', '6:1: Shadowing is not allowed, but found E\n'],
    ['(include "none.egg")', '6:1: cannot read none.egg: '],
  ])('in %s is bad input', async (rest, message) => {
    const error = await failureOf(runEgglog(NEGATION + rest));
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(`<program>:${message}`);
  });

  test.each([
    ['(check (= $e (Var "y")))', 'check', 'Check failed: '],
    ['(fail (check (= $e $e)))', 'check', 'Command should have failed'],
    ['(panic "no luck")', 'failed', 'Panic: no luck'],
    ['(extract (/ 1 0))', 'failed', 'Failed to evaluate'],
    [
      '(unstable-combined-ruleset c none)\n(run c 1)',
      'crashed',
      'egglog crashed in this command: ',
    ],
  ])('in %s keeps the outputs so far', async (rest, stopReason, message) => {
    const error = await failureOf(runEgglog(NEGATION + rest));
    expect(error).toBeInstanceOf(EgglogError);
    expect(error).toMatchObject({ stopReason, result: { outputs: ['(Var "x")'] } });
    expect(error.message).toContain(`<program>:${5 + rest.split('\n').length}:1: ${message}`);
  });

  test('of a term too deep for the stack says so', async () => {
    const term = `${'(S '.repeat(500_000)}(Z)${')'.repeat(500_000)}`;
    await expect(runEgglog(term)).rejects.toThrow('its stack overflowed');
  });

  test.each([
    [{ timeLimit: -1 }, 'timeLimit must be'],
    [{ searchMemory: NaN }, 'searchMemory must be'],
    [{ extractor: 'best' }, 'there is no extractor "best"'],
    [{ files: { a: '' } }, 'files must be a Map'],
  ])('in the options %o comes before any work', async (options, message) => {
    await expect(runEgglog('', options as never)).rejects.toThrow(message);
  });
});

describe('files', () => {
  const TABLES = '(relation edge (i64 String f64)) (function size (String) i64 :no-merge)\n';

  test('are included, read and written through a map', async () => {
    const files = mapOf({
      'lib/negation.egg': `(include "./lib/tables.egg")\n${NEGATION}`,
      'lib/tables.egg': TABLES,
      edges: Buffer.from('\ufeff1\ta b\t0.5\r\n\r\n 2 \tc\t-1\r\n'),
      sizes: 'a\t7',
      log: 'before\n',
      table: 'before\n',
    });
    const program = `(include "lib/negation.egg") (input edge "edges") (input size "sizes")
      (check (edge 1 "a b" 0.5) (edge 2 "c" -1.0)) (print-size edge)
      (output "log" $e (size "a")) (print-function size :file "table" :mode csv) (print-stats :file "stats")
      (fail (input edge "none")) (fail (input edge "sizes"))`;
    const result = await runEgglog(program, { files });
    expect(result).toMatchObject({ outputs: ['(Var "x")', '2'], files: ['log', 'table', 'stats'] });
    expect(files.get('log')).toBe('before\n(Var "x")\n7\n');
    expect(files.get('table')).toBe('size,"""a""",7\n');
    expect(JSON.parse(files.get('stats') as string).iterations).toHaveLength(2);
  });

  test.each([
    ['(input edge "a")', '1\tb\t2\nx\tb\t2', 'a:2:1: edge takes an i64 here, and not "x"'],
    ['(input edge "a")', '1,b,2', 'a:1:1: a row of edge is i64, String, f64, with tabs between'],
    ['(fail (input size "a"))', 'b\t2', '<program>:2:1: Command should have failed'],
    ['(include "a")', '\n (edge 1 2 3.0)', 'a:2:'],
    ['(include "a")', '(include "./a")', './a:1:1: ./a includes itself'],
    ['(include "a") (oops)', '', '<program>:2:15: Unbound function oops'],
    ['(include "package.json")', '', 'cannot read package.json: there is no such file'],
  ])('%s with %j fails at its place', async (command, a, message) => {
    await expect(runEgglog(TABLES + command, { files: mapOf({ a }) })).rejects.toThrow(message);
  });
});

describe('a limit', () => {
  test.each([
    ['endless rounds', ENDLESS, { timeLimit: 3 }, 'time-limit', 'time limit of 3 s', 5],
    [
      'one long query',
      oneQuery('(= 0 (+ (* a b) (* c d)))', '(found a b c d)'),
      { timeLimit: 3 },
      'time-limit',
      'time limit of 3 s',
      8,
    ],
    [
      'one large query',
      oneQuery('', '(found a b c d)'),
      { searchMemory: 50 },
      'search-memory',
      'memory limit of 50 MB',
      8,
    ],
  ])('stops %s, and the next call works', async (_, program, limit, stopReason, message, line) => {
    const error = await failureOf(runEgglog(program, limit));
    expect(error).toMatchObject({
      stopReason,
      place: { line },
      result: { outputs: [expect.any(String)] },
    });
    expect(error.message).toContain(message);
    expect(await outputsOf(NEGATION)).toEqual(['(Var "x")']);
  });

  test('an abort rejects with its reason, from an event loop that still turns', async () => {
    const controller = new AbortController();
    const { signal } = controller;
    const onOutput = () => void setTimeout(() => controller.abort('enough'));
    await expect(runEgglog(ENDLESS, { signal, onOutput, timeLimit: Infinity })).rejects.toBe(
      'enough',
    );
    await expect(runEgglog(NEGATION, { signal })).rejects.toBe('enough');
  });

  test('a callback that throws ends the program, and harms no other', async () => {
    const onOutput = () => expect.unreachable('mine');
    await expect(runEgglog(ENDLESS, { onOutput })).rejects.toThrow('mine');
    expect(await outputsOf(NEGATION)).toEqual(['(Var "x")']);
  });
});

describe('one e-graph', () => {
  test('takes programs in turn, also after one has failed', async () => {
    const egglog = await Egglog.create();
    const programs = [NEGATION, '(let $y (Var "y")) (check (= $e $y))', '(oops)', '(extract $y)'];
    const runs = await Promise.allSettled(programs.map((program) => egglog.run(program)));
    expect(runs).toMatchObject([
      { value: { outputs: ['(Var "x")'] } },
      { reason: { stopReason: 'check' } },
      { reason: { name: 'InputError' } },
      { value: { outputs: ['(Var "y")'] } },
    ]);
    egglog.dispose();
    await expect(egglog.run('')).rejects.toThrow('Create a new one');
  });

  test('is lost at a limit, and says so', async () => {
    const egglog = await Egglog.create();
    await expect(egglog.run(ENDLESS, { timeLimit: 0.1 })).rejects.toThrow('time limit');
    await expect(egglog.serialize()).rejects.toThrow('Create a new one');
  });

  test('can be disposed of while it runs', async () => {
    const egglog = await Egglog.create();
    const run = egglog.run(ENDLESS, { onOutput: () => egglog.dispose() });
    await expect(run).rejects.toThrow('disposed of while it ran');
  });
});
