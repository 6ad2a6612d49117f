// The builder of loop programs, as an outside domain uses it.
import { describe, expect, it } from 'vitest';
import { type ArrayView, code, type LoopProgram, type Value } from '../../emit/loops/index.js';
import { printJavaScript } from '../../emit/loops/js.js';
import { loadJavaScript, type LoopData } from '../../emit/loops/load.js';
import { printOpenmp } from '../../emit/loops/openmp.js';
import { validateLoops } from '../../emit/loops/validate.js';
import { InputError } from '../../src/errors.js';

function programOf(arrays: ArrayView[], body: () => void): LoopProgram {
  const program = code.program([code.entry('main', arrays, body)]);
  validateLoops(program);
  return program;
}

const run = (program: LoopProgram, ...data: LoopData[]): void =>
  loadJavaScript(printJavaScript(program)).callSync(0, data);

const [sizes, x, y] = [code.input('sizes', 'i32'), code.input('x', 'f64'), code.array('y', 'f64')];
const found = code.array('found', 'i32');

describe('a program', () => {
  it('wraps an index to 32 bits with a shift by 0', () => {
    const wrap = () =>
      y.at(0).set(
        sizes
          .at(0)
          .times(2 ** 20)
          .operate('<<', 0),
      );
    const out = new Float64Array(1);
    run(programOf([sizes, y], wrap), Int32Array.of(2 ** 12 + 2 ** 11), out);
    expect(out[0]).toBe(-(2 ** 31));
  });

  it('searches a sorted array, with sizes that are data', () => {
    const keys = code.input('keys', 'f64');
    const { length, count } = sizes.scalars(['length', 'count']);
    const program = programOf([sizes, x, keys, found], () =>
      code.parallel('n', count, (n) => {
        const [low, high] = [code.let('low', 0), code.let('high', length)];
        code.while(low.lt(high), () => {
          const middle = code.let('middle', low.plus(high).over(2));
          code.if(
            x.at(middle).lt(keys.at(n)),
            () => low.set(middle.plus(1)),
            () => high.set(middle),
          );
        });
        found.at(n).set(low);
      }),
    );
    const out = new Int32Array(4);
    run(
      program,
      Int32Array.of(4, 4),
      Float64Array.of(1, 3, 3, 7),
      Float64Array.of(0, 3, 4, 9),
      out,
    );
    expect([...out]).toEqual([0, 1, 3, 4]);
  });

  it('compares in all six ways, and decides booleans at once', () => {
    const program = programOf([x, found], () =>
      code.for('n', 3, (n) => {
        const a = x.at(n);
        const conditions = [a.lt(2), a.le(2), a.gt(2), a.ge(2), a.eq(2), a.ne(2)];
        [...conditions, [a.gt(1), [true, a.lt(3)]], [a.gt(0), false], []].forEach((when, row) =>
          found
            .rows(3)
            .at(row, n)
            .set(code.select(when, 1, 0)),
        );
      }),
    );
    const out = new Int32Array(27);
    run(program, Float64Array.of(1, 2, 3), out);
    expect(out.join('').match(/.../g)?.join(' ')).toBe('100 110 001 011 010 101 010 000 111');
  });

  it('never runs the body of what is known not to happen', () => {
    const never = (): void => expect.unreachable();
    const { entries } = programOf([y], () => {
      code.if(false, never, () => y.at(0).set(1));
      code.if([], () => y.at(1).set(1), never);
      code.while(false, never);
    });
    expect(entries[0].body.map(({ kind }) => kind)).toEqual(['assign', 'assign']);
  });

  it('folds indices, but keeps real arithmetic as it is written', () => {
    expect(code.value(7).over(2).times(4).remainder(5).max(1).known).toBe(2);
    const out = new Float64Array(2);
    const program = programOf([x, y], () => {
      y.at(0).set(x.at(0).times(0));
      y.at(1).set(code.value(7, 'f64').over(2));
    });
    run(program, Float64Array.of(Infinity), out);
    expect([...out]).toEqual([NaN, 3.5]);
  });

  it('converts what it stores in an array, and reads whole numbers as indices', () => {
    const bytes = code.array('bytes', 'u8');
    const program = programOf([bytes, found, y], () => {
      const table = code.scratch('table', 'f32', [300, 2.25]);
      code.vector('n', 2, (n) => bytes.at(n).set(table.at(n)));
      found.at(0).add(bytes.at(0));
      y.at(bytes.at(1)).set(code.math('sqrt', table.at(1)));
    });
    const data = [new Uint8Array(2), Int32Array.of(5), new Float64Array(3)];
    run(program, ...data);
    expect(data.map((array) => [...array])).toEqual([[255, 2], [260], [0, 0, 1.5]]);
  });

  it('stores back the scalars that it changes', () => {
    const { total, times } = y.from(1).scalars(['unused', 'times', 'total']);
    const program = programOf([y], () =>
      code.for('n', { start: 1, end: times, step: 2 }, (n) => {
        code.if(n.gt(5), code.break);
        total.add(n);
      }),
    );
    const data = Float64Array.of(0.5, 0.5, 10.5, 100);
    run(program, data);
    expect([...data]).toEqual([0.5, 0.5, 10.5, 109]);
  });

  it('gives what an atomic change found', () => {
    const program = programOf([found], () =>
      code.parallel('n', { end: 3, balance: 'dynamic' }, (n) => {
        found.at(found.at(0).atomic('add', 1)).set(n.plus(10));
        found.at(1).atomic('swap-if', n.plus(1), 0);
      }),
    );
    const data = Int32Array.of(2, 0, 0, 0, 0);
    run(program, data);
    expect([...data]).toEqual([5, 1, 10, 11, 12]);
  });

  it('multiplies matrices', () => {
    const [a, b, c] = [x.rows(2), x.from(4).rows(1), y.rows(2)];
    const program = programOf([x, y], () =>
      code.gemm({ rows: 2, columns: 1, depth: 2, a, b, c, transposeB: true, alpha: 2 }),
    );
    const out = Float64Array.of(9, 9);
    run(program, Float64Array.of(1, 2, 3, 4, 10, 100), out);
    expect([...out]).toEqual([620, 840]);
  });

  it('passes a kernel its arguments and whatever else it uses', () => {
    const { scale } = sizes.scalars(['scale']);
    const [part, unused, to] = [code.variable('part'), code.variable('k'), code.array('to', 'f64')];
    const inner = code.kernel('inner', [unused, part, to], () => {
      code.describe('Scales a share.');
      code.for('n', code.share(3, part, 2), (n) =>
        to.at(n).set(x.from(n).held('own').at(0).times(scale.to('f64'))),
      );
    });
    const outer = code.kernel('outer', [], () => code.for('p', 2, (p) => inner(0, p, y.from(1))));
    const program = programOf([sizes, x, y], outer);
    expect(program.kernels.map(({ name, comment }) => [name, ...comment])).toEqual([
      ['inner', 'Scales a share.'],
      ['outer'],
    ]);
    expect(program.kernels[0].parameters.map(({ name }) => name)).not.toContain('k');
    const out = new Float64Array(4);
    run(program, Int32Array.of(10), Float64Array.of(1, 2, 3), out);
    expect([...out]).toEqual([0, 10, 20, 30]);
  });

  it('adds up the known steps into an array', () => {
    const program = programOf([y], () => code.for('n', 2, (n) => y.from(n.plus(1)).at(2).set(0)));
    expect(printJavaScript(program).text).toContain('y[n + 3]');
  });

  it('leaves out what nothing uses, and keeps equal names apart', () => {
    const program = programOf([x, found], () => {
      code.let('dead', code.let('deadToo', x.at(0)).plus(1));
      code.scratch('deadArray', 'f64', 4);
      found.at(0).atomic('add', 1);
      code.for('n', 2, (outer) => code.for('n', 3, (inner) => found.at(outer).add(inner)));
    });
    for (const { text } of [printJavaScript(program), printOpenmp(program, 'main')])
      expect(text).not.toMatch(/dead|old/);
    const out = new Int32Array(2);
    run(program, new Float64Array(1), out);
    expect([...out]).toEqual([4, 3]);
  });
});

describe('a mistake', () => {
  const n = code.variable('n');
  const kernel = code.kernel('copy', [n, y], () => y.at(n).set(0));
  const escape = (): void => {
    let kept: Value = n;
    code.for('inner', 2, (inner) => (kept = inner));
    y.at(kept).set(0);
  };
  it.for<[string, () => unknown]>([
    ["an f64 stands where an index is needed; convert it with .to('index')", () => x.at(x.at(0))],
    ['an f64 stands where an index is needed', () => code.let('sum', 0).add(x.at(0))],
    ['an index stands where an f64 is needed', () => x.at(0).times(n)],
    ["0.5 is no index; give the value the type 'f64' or 'f32'", () => code.let('half', 0.5)],
    ['a value or a number is needed, not an array', () => n.plus(x as never)],
    [
      'a value or a number is needed, not undefined',
      () => code.for('i', undefined as never, escape),
    ],
    ['a condition must be a comparison', () => code.if(n as never, escape)],
    ["JavaScript's operators do not take values", () => code.if(n < n.plus(1), escape)],
    ['sqrt takes no index', () => code.math('sqrt', n)],
    ['x has no rows', () => x.at(1, 2)],
    ['needs x in rows', () => code.gemm({ rows: 1, columns: 1, depth: 1, a: x, b: x, c: y })],
    ['copy takes 2 arguments, not 1', () => kernel(1)],
    ['copy needs an array for y', () => kernel(1, y.at(0))],
    ['a parameter must come from', () => code.kernel('k', [x.from(1)], escape)],
    ['can take only arrays', () => code.entry('e', [n as never], escape)],
    ['code.let takes a name', () => code.let(y.at(0), 1)],
    ['a body must not be async', () => code.for('i', 2, async () => {})],
    ['main: inner is not in scope', escape],
    ['main: x may not be written', () => x.at(0).set(1)],
  ])('is told: %s', ([message, body]) => {
    expect(() => programOf([x, y], body)).toThrow(InputError);
    expect(() => programOf([x, y], body)).toThrow(message);
    // No block is left open.
    expect(() => y.at(0).set(1)).toThrow('must stand in the body of an entry or a kernel');
    expect(() => code.describe('text')).toThrow('must stand in the body of an entry or a kernel');
  });
});
