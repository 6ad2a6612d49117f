// Prints a loop program as plain JavaScript. Every procedure is a generator that yields wherever it
// may be interrupted: before a kernel, after passes of a parallel loop, and within a matrix product.
// A parallel loop yields how many passes it has just run, and may be told how many to run next.
import { match } from 'ts-pattern';
import { ALL_ARRAY_TYPES } from '../arrays/checks.js';
import { comment } from '../text.js';
import { index } from './build.js';
import { allStatements, isReal, scratchOf, typeOf, usesBlas } from './inspect.js';
import { FASTEST_PACE, type Source } from './load.js';
import { withLoopsOutlined } from './outline.js';
import { type Dialect, type ExpressionDialect, printProcedures, type Texts } from './print.js';
import type { ArrayVariable, Atomic, LoopProgram, Matrix, Scratch, Statement } from './program.js';

/** The keywords that C++ lacks, and the globals that printed code or a module around it uses. */
const RESERVED = `arguments async await debugger eval extends finally function implements import in
  instanceof interface let null package super typeof undefined var with yield
  Infinity NaN Math Float32Array Float64Array Uint8Array Uint8ClampedArray TypeError gemm run toByte
  byteCell Int32Array pace untilPause`;

const number = (value: number): string => (Object.is(value, -0) ? '-0' : String(value));

export const newArray = ({ array, length, values }: Scratch): string =>
  `new ${ALL_ARRAY_TYPES[array.type].name}(${values ? `[${values.map(number).join(', ')}]` : length})`;

/** There is only one thread. */
function atomic(
  { operator, target, value, expected = value, old }: Atomic,
  texts: Texts,
): string[] {
  const [place, given] = [texts.expression(target), texts.expression(value)];
  const before = old ? texts.name(old) : place;
  const exact = (operand: typeof value): string =>
    javascript.rounded?.(operand, texts.operand(operand)) ?? '';
  const change = match(operator)
    .with('add', () => `${place} += ${given};`)
    .with('or', () => `${place} |= ${given};`)
    .with('min', () => `if (${exact(value)} < ${before}) ${place} = ${given};`)
    .with('swap-if', () => `if (${before} === ${exact(expected)}) ${place} = ${given};`)
    .exhaustive();
  return old ? [`const ${before} = ${place};`, change] : [change];
}

/** Making a typed array takes as long as hundreds of operations, so all passes use the same one. */
function locals(body: readonly Statement[], texts: Texts): string[] {
  const longest = new Map<ArrayVariable, Scratch>();
  for (const it of scratchOf(body))
    if (it.length > (longest.get(it.array)?.length ?? 0)) longest.set(it.array, it);
  const pauses = allStatements(body).some((it) => it.kind === 'for' && it.schedule === 'parallel');
  return [
    ...[...longest].map(([array, it]) => `  const ${texts.name(array)} = ${newArray(it)};`),
    ...(pauses ? ['  let pace, untilPause;'] : []),
  ];
}

export const javascriptExpressions: ExpressionDialect = {
  reserved: new Set(RESERVED.split(/\s+/)),
  threads: '1',
  literal: ({ type, value }) => number(type === 'f32' ? Math.fround(value) : value),
  operation(operator, type, a, b) {
    if (operator === 'min' || operator === 'max') return `Math.${operator}(${a}, ${b})`;
    return operator === '/' && type === 'index' ? `Math.trunc(${a} / ${b})` : undefined;
  },
  math: (name, [a, b, c]) =>
    name === 'multiplyAdd' ? `(${a} * ${b} + ${c})` : `Math.${name}(${b ? `${a}, ${b}` : a})`,
  convert(from, to, value) {
    if (to === 'u8') return `toByte(${value})`;
    if (to === 'f32' && from !== 'u8') return `Math.fround(${value})`;
    if (!isReal(to) && isReal(from)) return `Math.trunc(${value})`;
    return /^\w+(\[[^\]]*\]+)?$/.test(value) ? value : `(${value})`;
  },
  lookup({ table, length, key }, texts) {
    const at = texts.expression(key);
    // A typed array has no entry under a fraction or a negative number.
    const entry = `(${at}) < ${length} ? (${texts.name(table)}[${at}] ?? NaN) : NaN`;
    return typeOf(key) === 'f32' && table.type === 'f64' ? `Math.fround(${entry})` : `(${entry})`;
  },
  rounded: (value, text) =>
    (value.kind === 'binary' || value.kind === 'math') && typeOf(value) === 'f32'
      ? `Math.fround(${text})`
      : text,
  equality: { '==': '===', '!=': '!==' },
  scratch: (scratch, name) => scratch.values && `const ${name} = ${newArray(scratch)};`,
  pointer: (array, offset) => `${array}.subarray(${offset})`,
  declaration: (_, name, changes) => `${changes ? 'let' : 'const'} ${name}`,
};

const javascript: Dialect = {
  ...javascriptExpressions,
  atomic,
  prefetch: () => [],
  loopPrefix: ([{ schedule }]) => (schedule === 'parallel' ? ['untilPause = pace = 1;'] : []),
  passSuffix: [`if (--untilPause === 0) untilPause = pace = (yield pace) ?? ${FASTEST_PACE};`],
  gemm({ rows, columns, depth, alpha, a, b, c, transposeA, transposeB, accumulate, lower }, texts) {
    const matrix = ({ start, stride }: Matrix, transposed = false): (string | number)[] => [
      texts.name(start.array),
      texts.expression(start.index),
      ...(transposed ? [stride, 1] : [1, stride]).map((step) => texts.expression(index(step))),
    ];
    const sizes = [rows, columns, depth, accumulate].map((size) => texts.expression(size));
    const matrices = [...matrix(a, transposeA), ...matrix(b, transposeB), ...matrix(c)];
    return `yield* gemm(${[...sizes, number(alpha), ...matrices, !!lower].join(', ')});`;
  },
  call: (callee, parameters) => `yield* ${callee}(${parameters.join(', ')});`,
  opening: ({ parameters, body }, name, isEntry, texts) => [
    `function* ${name}(${parameters.map(texts.name).join(', ')}) {`,
    ...(isEntry ? [] : ['  yield;']),
    ...locals(body, texts),
  ],
};

/** JavaScript computes in doubles, so each operation on floats is rounded by hand. */
const roundingEach: Dialect = {
  ...javascript,
  operation: (operator, type, a, b) =>
    javascript.operation(operator, type, a, b) ??
    (type === 'f32' ? `Math.fround(${a} ${operator} ${b})` : undefined),
  math(name, operands, type) {
    const [[a, b, c], plain] = [operands, javascript.math(name, operands, type)];
    if (type !== 'f32' || /^(min|max|abs|floor|ceil|trunc)$/.test(name)) return plain;
    return `Math.fround(${name === 'multiplyAdd' ? `Math.fround(${a} * ${b}) + ${c}` : plain})`;
  },
  rounded: (_, text) => text,
  roundsSums: true,
};

const GEMM = `
// C (+)= alpha A B. A matrix is an array, an offset, and the strides between rows and between columns.
// Panels of A stay in the cache, and eight sums in registers; at an edge, rows and columns repeat.
// With lower, it skips the sums that lie wholly above the diagonal.
function* gemm(m, n, k, accumulate, alpha, a, a0, ai, ap, b, b0, bp, bj, c, c0, ci, cj, lower) {
  for (let p0 = 0; p0 < k; p0 += 128) {
    const depth = Math.min(128, k - p0);
    const adds = accumulate !== 0 || p0 > 0;
    for (let i0 = 0; i0 < m; i0 += 128) {
      for (let j = 0; j < n; j += 2) {
        const y1 = j + 1 < n ? bj : 0;
        for (let i = lower ? Math.max(i0, j & ~3) : i0; i < Math.min(i0 + 128, m); i += 4) {
          const x1 = i + 1 < m ? ai : 0, x2 = i + 2 < m ? 2 * ai : 0, x3 = i + 3 < m ? 3 * ai : 0;
          let s0 = 0, s1 = 0, s2 = 0, s3 = 0, t0 = 0, t1 = 0, t2 = 0, t3 = 0;
          let x = a0 + i * ai + p0 * ap, y = b0 + p0 * bp + j * bj;
          for (let p = 0; p < depth; ++p, x += ap, y += bp) {
            const u0 = a[x], u1 = a[x + x1], u2 = a[x + x2], u3 = a[x + x3], v = b[y], w = b[y + y1];
            s0 += u0 * v, s1 += u1 * v, s2 += u2 * v, s3 += u3 * v;
            t0 += u0 * w, t1 += u1 * w, t2 += u2 * w, t3 += u3 * w;
          }
          for (let z = c0 + i * ci + j * cj, left = Math.min(2, n - j); left > 0; --left, z += cj) {
            c[z] = alpha * s0 + (adds ? c[z] : 0);
            if (i + 1 < m) c[z + ci] = alpha * s1 + (adds ? c[z + ci] : 0);
            if (i + 2 < m) c[z + 2 * ci] = alpha * s2 + (adds ? c[z + 2 * ci] : 0);
            if (i + 3 < m) c[z + 3 * ci] = alpha * s3 + (adds ? c[z + 3 * ci] : 0);
            s0 = t0, s1 = t1, s2 = t2, s3 = t3;
          }
        }
        if (j % 64 === 62) yield;
      }
      if (m * k > 128 * 128) yield;
    }
  }
}`;

export const TO_BYTE = `
const byteCell = new Uint8ClampedArray(1);
function toByte(value) {
  byteCell[0] = value;
  return byteCell[0];
}`;

/** Declarations that need nothing around them, and the names of the entries among them. */
export function printJavaScript(program: LoopProgram): Source {
  const dialect = program.relaxed ? { ...javascript, addsUnrounded: true } : roundingEach;
  const { sizes, lines, entries } = printProcedures(withLoopsOutlined(program), dialect);
  const text = [
    '// Written by Eggwright.',
    ...program.comment.map(comment),
    '',
    ...sizes.map(({ name, value }) => `const ${name} = ${value};`),
    ...(usesBlas(program) ? [GEMM] : []),
    ...(lines.some((line) => line.includes('toByte(')) ? [TO_BYTE] : []),
    ...lines,
    '',
  ].join('\n');
  return { text, entries };
}
