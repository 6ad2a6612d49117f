import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Equation, Sum } from '../../domains/tensor/equations.js';
import {
  checkSpecification,
  defineTensors,
  literal,
  parseTensors,
  type Sizes,
  tensor,
  type TensorExpression,
} from '../../domains/tensor/syntax/index.js';
import { decodeText } from '../../src/text.js';

const ccsd = readFileSync(new URL('../../examples/ccsd/ccsd.tensor', import.meta.url), 'utf8');
const RANGE = 'range n = 3 : i j k l\n';
const check = (text: string, sizes?: Sizes) => checkSpecification(parseTensors(text), sizes);
const shapes = (text: string, sizes?: Sizes) =>
  Object.fromEntries(check(text, sizes).inputs.map(({ name, shape }) => [name, shape]));

/** Prints each sum after the indices that it keeps, and each addend after its coefficient. */
function print({ sum, indexNames }: Equation): string {
  const names = (indices: readonly number[]) => indices.map((index) => indexNames[index]).join('');
  const printSum = ({ indices, addends }: Sum): string => {
    const printed = addends.map(({ coefficient, factors }) => {
      const operands = factors.map(({ operand, divides }) => {
        const text =
          operand.kind === 'sum' ? printSum(operand) : `${operand.name}.${names(operand.indices)}`;
        return ` ${divides ? '/' : ''}${text}`;
      });
      return coefficient + operands.join('');
    });
    return `${names(indices)}{${printed.join(', ')}}`;
  };
  return printSum(sum);
}

describe('meaning', () => {
  test.each([
    ['C[i,j] = A[i,k] * B[k,j]', 'ij{1 A.ik B.kj}'],
    ['C[i] = -2*x[i]/4 - -y[i] * -3', 'i{-0.5 x.i, -3 y.i}'],
    ['C[i] = 1/x[i] + 1e-3 - .5 + 2.', 'i{1 /x.i, 0.001, -0.5, 2}'],
    ['C[i] = (1/2 + (1)) * x[i] / (2*3)', 'i{1.5 x.i /{6}}'],
    ['C[i] = 2', 'i{2}'],
    ['C = A[i,i] * s', '{1 A.ii s.}'],
    ['C = (x[i] + y[j]) * z[i]', '{1 i{1 x.i, 1 y.j} z.i}'],
    ['C = (x[i]) * (y[i])', '{1 i{1 x.i} i{1 y.i}}'],
    ['C = 1/(x[i]) + 1/x[i]', '{1 /{1 x.i}, 1 /x.i}'],
    ['C[i,j] = (x[j] + y[i])', 'ij{1 ji{1 x.j, 1 y.i}}'],
    ['C[i] = z[j] * (x[k] * (A[j,k] + B[i,l]) + 1)', 'i{1 z.j ji{1 x.k jki{1 A.jk, 1 B.il}, 1}}'],
    ['C[i] = (x[k] + 1) * y[i] + z[k]', 'i{1 {1 x.k, 1} y.i, 1 z.k}'],
    ['C[i] =\n x[i] *\n\n # why\n y[i]\n / z[i]\n - 1', 'i{1 x.i y.i /z.i, -1}'],
    ['C[i]\n = (\n A[i,\n j]\n )', 'i{1 i{1 A.ij}}'],
    ['output[i] = range[i] * constant', 'i{1 range.i constant.}'],
    ['振幅[i] = τ₁[i] * __proto__[i] * constructor', 'i{1 τ₁.i __proto__.i constructor.}'],
  ])('%j', (text, expected) => {
    expect(check(RANGE + text).equations.map(print)).toEqual([expected]);
  });

  test('statements may stand in any order', () => {
    const { equations, outputs } = check(`output c\nc = b\nb = a[i]\na[i] = x[i]\n${RANGE}`);
    expect(equations.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
    expect(outputs).toEqual(['c']);
  });

  test('the outputs are by default the names that nothing uses', () => {
    expect(check('a = x\nb = a\nc = y').outputs).toEqual(['b', 'c']);
  });

  test('what the outputs do not need is dropped, and needs no extents', () => {
    const text = 'a = x\nb = a * y[i]\noutput a, a\nconstant x y';
    expect(parseTensors(text).inputs).toEqual(['x']);
    expect(check(text)).toMatchObject({
      inputs: [{ name: 'x', shape: [], constant: true }],
      equations: [{ name: 'a' }],
      outputs: ['a'],
    });
  });

  test('a list goes on after a comma', () => {
    expect(check('a = x\noutput a,\n  b,\nb = a').outputs).toEqual(['a', 'b']);
  });

  test('the longest chain of equations is read', () => {
    const chain = Array.from({ length: 2000 }, (_, link) => `t${link}[p] = t${link + 1}[p]`);
    const { equations } = check(chain.join('\n'), { shapes: { t2000: [7] } });
    expect(equations.at(-1)).toMatchObject({ name: 't0', extents: [7] });
  });
});

describe('extents', () => {
  const text = 'range v = 9 : a b\nrange o = 4 : i\nC[a,i] = A[a,b] * B[b,i]';

  test('shapes override ranges, which override the file', () => {
    expect(shapes(text)).toEqual({ A: [9, 9], B: [9, 4] });
    expect(shapes(text, { ranges: { v: 7, o: 2 } })).toEqual({ A: [7, 7], B: [7, 2] });
    expect(shapes(text, { ranges: { v: 7, o: 2 }, shapes: { A: [5, 5], C: [1], D: [] } })).toEqual({
      A: [5, 5],
      B: [5, 2],
    });
  });

  test('an index in no range may differ between statements', () => {
    const { equations } = check('a[p] = x[p]\nb[p] = y[p]', { shapes: { x: [2], y: [6] } });
    expect(equations.map(({ extents }) => extents)).toEqual([[2], [6]]);
  });

  test.each(['range v : a b', 'range v = 9 : a, b'])(
    'a shape reaches "%s" through an intermediate',
    (range) => {
      const text = `${range}\nones[b] = 1\nm[p] = x[p]\ns = m[a]`;
      expect(check(text, { shapes: { x: [6] } }).equations[0].extents).toEqual([6]);
    },
  );

  test('names of Object.prototype are names like any other', () => {
    const text = 'range constructor = 2 : i\nrange __proto__ : j\na = toString[i] * __proto__[j,p]';
    const sizes = JSON.parse('{"ranges": {"__proto__": 3}, "shapes": {"__proto__": [4, 5]}}');
    expect(check(text, sizes).equations[0].extents).toEqual([2, 4, 5]);
  });
});

describe('text as people save it', () => {
  const clean = `${ccsd}é = E / 2e-1`;
  const utf16 = (text: string) => Buffer.from(text, 'utf16le');
  test.each<[string, string | Buffer]>([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${clean}`],
    ['tabs', clean.replaceAll(' ', '\t')],
    ['non-breaking spaces', clean.replaceAll(' ', '\u00a0')],
    ['zero-width spaces', clean.replaceAll('[', '\u200b[')],
    ['pasted signs', clean.replaceAll('-', '−').replaceAll('*', '×').replaceAll('/', '÷')],
    ['full-width punctuation', clean.replaceAll(',', '，').replaceAll('(', '（')],
    ['decomposed accents', clean.normalize('NFD')],
    ['UTF-16LE', utf16(`\ufeff${clean}`)],
    ['UTF-16BE', utf16(`\ufeff${clean}`).swap16()],
  ])('%s', (_, saved) => {
    const read = (text: string) => check(`${text}\noutput é`);
    expect(read(decodeText(Buffer.from(saved), 'file'))).toEqual(read(clean));
  });

  test('a binary file is refused by name', () => {
    const archive = readFileSync(new URL('../data/water-sto3g/inputs.npz', import.meta.url));
    expect(() => decodeText(archive, 'inputs.npz')).toThrow('inputs.npz is not a text file');
  });
});

describe('the builder', () => {
  const [C, x, y, z] = ['C', 'x', 'y', 'z'].map(tensor);
  const [xi, yj, zi] = [x('i'), y('j'), z('i')];
  const ranges = { n: { extent: 3, indices: ['i', 'j', 'k', 'l'] } };

  test.each<[string, TensorExpression | number]>([
    ['2', 2],
    ['x[i] * y[j] * z[i] - 3', xi.times(yj).times(zi).minus(3)],
    ['x[i] + y[j] * z[i]', xi.plus(yj.times(zi))],
    ['(x[i] + y[j]) * z[i]', xi.plus(yj).times(zi)],
    ['x[i] - (y[j] - z[i])', xi.minus(yj.minus(zi))],
    ['-(x[i] + y[j])', xi.plus(yj).negated()],
    ['x[i] / (y[j] * z[i])', xi.dividedBy(yj.times(zi))],
    ['x[i] / -y[j]', xi.dividedBy(yj.negated())],
    ['1 / y[j]', literal(1).dividedBy(yj)],
    ['1 / (y[j])', literal(1).dividedBy(yj.bracketed())],
    ['x * y[i,i]', x().times(y('i', 'i'))],
  ])('%s', (text, right) => {
    const built = defineTensors({ ranges, equations: [C('i').assign(right)] });
    expect(checkSpecification(built)).toEqual(check(`${RANGE}C[i] = ${text}`));
  });

  test('outputs, constants and open ranges', () => {
    const built = defineTensors({
      ranges: { n: { indices: ['i'] } },
      equations: [C().assign(zi), zi.assign(xi)],
      outputs: ['z', 'C'],
      constants: ['x'],
    });
    const sizes = { ranges: { n: 4 } };
    const text = 'range n : i\nC = z[i]\nz[i] = x[i]\noutput z, C\nconstant x';
    expect(checkSpecification(built, sizes)).toEqual(check(text, sizes));
  });

  test('mistakes', () => {
    expect(() => tensor('a b')).toThrow('"a b" is not a name');
    expect(() => x('i,j')).toThrow('"i,j" is not a name');
    expect(() => xi.times(NaN)).toThrow('a literal must be finite');
    expect(() => xi.times(y as never)).toThrow('has the type function');
    expect(() => defineTensors({ equations: [xi.assign(xi)] })).toThrow('x depends on itself');
    expect(() =>
      defineTensors({ ranges: { n: { extent: 0, indices: [] } }, equations: [] }),
    ).toThrow('the extent of range n must be');
    expect(() =>
      checkSpecification(defineTensors({ equations: [C().assign(x().dividedBy(0))] })),
    ).toThrow('in C: this product divides by zero');
    expect(() => {
      for (let doubled: TensorExpression = xi; ;) doubled = doubled.plus(doubled);
    }).toThrow('Assign part of this one to a tensor');
  });
});
