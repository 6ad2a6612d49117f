// The reader with the smallest of domains: a symbol is the text of an expression in `x` and `y`.
// That text must compute what the function does.
import { describe, expect, it } from 'vitest';
import {
  Flow,
  OutsideSubset,
  parseFunction,
  readFunction,
  refuse,
  type Semantics,
  Symbolic,
  type Value,
} from '../../emit/reader/index.js';

class Text extends Symbolic {
  constructor(readonly text: string) {
    super('a text');
  }
}

const show = (value: Value): string => (value instanceof Text ? value.text : `(${String(value)})`);

class Texts implements Semantics {
  readonly flow: Flow = new Flow(this);
  operate(operator: string, operands: readonly Value[]): Value {
    const shown = operands.map(show);
    if (/^[A-Za-z.]+$/.test(operator)) return new Text(`${operator}(${shown.join()})`);
    return new Text(
      `(${shown.length === 1 ? operator.slice(-1) + shown[0] : shown.join(operator)})`,
    );
  }
  test = (value: Symbolic) => new Text(`(!!${show(value)})`);
  choose = (test: Symbolic, a: Value, b: Value) =>
    new Text(`(${show(test)}?${show(a)}:${show(b)})`);
  constant = (_: Symbolic, role: string) => refuse(`a symbol as ${role}`);
  get = () => refuse('a property');
  set = () => refuse('a property');
}

const read = (text: string): string =>
  show(
    readFunction(parseFunction({ text, shadowed: [] }), new Texts(), [
      new Text('x'),
      new Text('y'),
    ]),
  );
const evaluate = (text: string) =>
  new Function(`return ${text}`)() as (x: number, y: number) => unknown;

describe('the reader', () => {
  it.each([
    '(x, y) => { if (x > 1) { if (y > 1) return 1; x++; } else if (y < 0) return; return x * y; }',
    '(x, y) => { let n = 0; a: for (let i = 0; i < 3; i++) for (const j of [0, 1]) { if (x === i) continue a; if (y === j + i) break a; n += 1 + j; } return n; }',
    '(x, y) => { let i = 0; do { if (i === x) continue; y += i; } while (++i < 3); return y; }',
    '(x, y) => { b: { if (x) break b; y = 7; } return y; }',
    '(x, y) => (x > 0 && (y += 2), x < 2 || y--, x ? y : -y)',
    '(x, y) => { [x, y] = [y, x]; const { a, b: [c = 4] } = { a: x, b: [] }; return a - y * c; }',
    'function (x, y) { v = x; { let x = 5; y += x; } var v; return twice(v) + y; function twice(n) { return 2 * n; } }',
    '(x, y) => { const power = (n) => (n === 0 ? 1 : x * power(n - 1)); return power(3) + y; }',
    '(x, y) => { let n = 0; const count = (by) => { if (by > 0) n += by; }; [x, y, ...[1]].forEach(count); return n; }',
    '(x, y) => { const k = 1; return ((a = k) => { var k = 2; return a + k; })() + x; }',
    '(x, y) => ((x > 0 ? y : undefined) ?? 9) + (null ?? 1) + ("a" === "a")',
    '(x, y) => { const Math = { abs: 3 }; return Math.abs + x; }',
    '(x, y) => { const { max, PI } = Math; return max(x, y, PI / 2) + x++ + ++x; }',
  ])('keeps the meaning of %s', (text) => {
    const [plain, residue] = [text, `(x, y) => ${read(text)}`].map(evaluate);
    for (const x of [-1, 0, 1, 2, NaN])
      for (const y of [-1, 0, 1, 2]) expect(residue(x, y), `at ${x}, ${y}`).toBe(plain(x, y));
  });

  it('computes what is known, also in a method', () => {
    expect(read('sum(x) { let n = 0; for (let i = 1; i < 5; i++) n += i; return x * n; }')).toBe(
      '(x*(10))',
    );
  });

  it.each([
    ['(x) => x + limit', 'the variable limit from outside the function', 12],
    ['(x) => { x = y; const y = 1; }', 'the variable y, which is used before its declaration', 14],
    ['(x) => { const c = 1; c = x; }', 'an assignment to the constant c', 23],
    ['(x) => { while (x > 0) x--; }', 'a symbol as the test of a loop', 17],
    [
      '(x) => { let f; for (let i = 0; i < 2; i++) f = () => i; }',
      'a function that is assigned or stored',
      45,
    ],
    ['(x) => { for (let i = 0, f = () => i; ; ); }', 'a function in the head of a for loop', 10],
    ['function f(x) { return f(x); }', 'calls nested over 32 deep', 24],
    ['function (x) { return this.y; }', 'this', 23],
    ['(x) => "a" + 1', '+ on a string', 8],
  ])('refuses %s', (text, construct, column) => {
    expect(() => read(text)).toThrow(OutsideSubset);
    expect(() => read(text)).toThrow(
      expect.objectContaining({ construct, place: { line: 1, column, text } }),
    );
  });
});
