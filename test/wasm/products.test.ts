// The generated matrix product against three plain loops.
import { expect, test } from 'vitest';
import { code } from '../../emit/loops/index.js';
import { Random } from '../emit/random-programs.js';
import { compileLoops } from '../forms.js';

const SIDES = [1, 2, 3, 4, 5, 7, 8, 9, 17, 33, 270];

test('in both precisions, any layout, and with sizes that are known or not', async () => {
  for (let seed = 0; seed < 120 * Number(process.env.SAMPLES ?? 1); seed++) {
    const random = new Random(seed);
    const flip = () => random.below(2) === 0;
    const [m, side, k] = [0, 1, 2].map(() => SIDES[random.below(SIDES.length)]);
    const [transposeA, transposeB, adds, isKnown, lower] = [
      flip(),
      flip(),
      flip(),
      flip(),
      seed % 6 === 0,
    ];
    const [n, alpha, type] = [lower ? m : side, flip() ? 1 : -0.5, flip() ? 'f32' : 'f64'] as const;
    const [lda, ldb, ldc] = [transposeA ? k : m, transposeB ? n : k, m].map(
      (it) => it + random.below(3),
    );
    const [a, b, c] = [code.input('a', type), code.input('b', type), code.array('c', type)];
    const [given, numbers] = [code.input('sizes', 'i32'), [m, n, k, Number(adds), lda, ldb, ldc]];
    const entry = code.entry('product', [given, a, b, c], () => {
      const [rows, columns, depth, accumulate, ...strides] = numbers.map((it, at) =>
        isKnown ? it : given.at(at),
      );
      const [x, y, z] = [a, b, c].map((it, at) => it.from(1).rows(strides[at]));
      const form = { transposeA, transposeB, alpha, lower };
      code.gemm({ rows, columns, depth, accumulate, a: x, b: y, c: z, ...form });
    });
    // Small whole numbers make every sum exact.
    const [A, B, C] = [lda * (transposeA ? m : k), ldb * (transposeB ? k : n), ldc * n].map(
      (length) =>
        new (type === 'f32' ? Float32Array : Float64Array)(length + 9).map(
          () => random.below(9) - 4,
        ),
    );
    const expected = C.slice();
    const isLeft = new Set<number>();
    for (let i = 0; i < m; i++)
      for (let j = 0; j < n; j++) {
        let sum = 0;
        for (let p = 0; p < k; p++)
          sum +=
            A[1 + (transposeA ? p + i * lda : i + p * lda)] *
            B[1 + (transposeB ? j + p * ldb : p + j * ldb)];
        const at = 1 + i + j * ldc;
        expected[at] = alpha * sum + (adds ? C[at] : 0);
        if (!adds) C[at] = NaN;
        if (lower && j > i) isLeft.add(at);
      }
    (await compileLoops(code.program([entry]), 'wasm')).callSync(0, [
      Int32Array.from(numbers),
      A,
      B,
      C,
    ]);
    const wrong = C.findIndex((value, at) => value !== expected[at] && !isLeft.has(at));
    expect(wrong, `seed ${seed}`).toBe(-1);
  }
});
