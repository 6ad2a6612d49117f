// What the reader makes of a task's function, against that function as plain JavaScript.
import ts from 'typescript';
import { minifySync } from 'vite';
import { describe, expect, it } from 'vitest';
import { allExpressions, allStatements, expressionsOf } from '../../emit/tasks/inspect.js';
import type { TaskStatement } from '../../emit/tasks/program.js';
import { loadTasks } from '../forms.js';
import { hasStarpu } from '../toolchains.js';
import {
  functionOf,
  type Outcome,
  outcomeAsRead,
  programOf,
  runAsRead,
  runPlainly,
} from './read-oracle.js';
import { randomBody } from './read-random.js';

const BODIES: Record<string, string> = {
  'a product by rows': `for (let i = 0; i < m.length; i++) {
    const row = m[i]; let sum = 0;
    for (let j = 0; j < row.length; j++) sum += row[j] * x[j];
    out[i] = sum; }`,
  'an insertion sort': `for (let i = 1; i < single.length; i++) {
    const key = single[i]; let j = i - 1;
    while (j >= 0 && single[j] > key) single[j + 1] = single[j--];
    single[j + 1] = key; }`,
  'a bisection': `let low = 0, high = x.length;
    while (low < high) { const middle = (low + high) >> 1; if (x[middle] < 1) low = middle + 1; else high = middle; }
    out[0] = low;`,
  'a load before a store': `const old = m[0][0]; m[0][0] = 7; out[0] = old + m[0][0];
    [m[1][0], m[0][1]] = [m[0][1], m[1][0]];
    let i = 1; out[i++] = i; out[i] = i++ + i; out[4] = out[1] + (out[1] = 9) + out[1];`,
  'a limit that the loop changes': `whole[0] = 6; for (let i = 0; i < whole[0]; i++) { whole[0]--; out[0]++; }
    let end = x.length; for (let i = 0; i < end; i++) { end--; out[1]++; }
    for (let i = 0; i < x.length; i++) { if (x[i] > 1) i++; out[2]++; }`,
  'real limits and counters': `for (let i = 0; i < x[0] + 3; i++) out[0]++;
    for (let i = 5; i > r; i--) out[1]++;
    for (let i = 0; i < Math.sqrt(r); i++) out[2]++;
    for (let i = 0; i >= Math.sqrt(r); i--) out[2]++;
    for (let t = r; t <= 1; t += 0.25) out[3] += t;
    for (let i = 0; i < Infinity; i++) if (++out[4] > 7) break;
    for (let i = 0, j = 9; i < x.length; i++, j -= i) out[5] += j;`,
  'whole numbers that outgrow an index': `let seed = k, power = 1, hash = 0;
    for (let i = 0; i < 50; i++) {
      seed = (seed * 1103515245) % 2147483648 + 12345; power *= 7;
      hash = (Math.imul(hash, 31) + seed) ^ (hash >>> i); }
    out[0] = seed; out[1] = power; out[2] = hash; out[3] = power | 0; out[4] = hash >>> 0;`,
  'typed stores': `whole[0] = 3e9 + x[0]; whole[1] = NaN * r; whole[2] = r; whole[3] = 1e300 * r; whole[4] = r / 0;
    bytes[0] = 300 + k; bytes[1] = r; bytes[2] += 200; single[0] = x[0] / 3; out[0] = single[0];`,
  'the functions of Math': `const y = x[0] / 9;
    out[0] = Math.sin(y) + Math.cos(y) * Math.tan(y); out[1] = Math.atan2(y, r); out[2] = Math.hypot(y, r);
    out[3] = Math.asin(y) + Math.acos(y) + Math.atan(y); out[4] = Math.tanh(y) + Math.cbrt(y) + Math.log2(k);
    out[5] = y ** 2 + 2 ** y + k ** k; out[6] = Math.max(y, NaN * r); out[7] = x[1] % r; out[8] = k % 0;
    out[9] = Math.round(r + 0.25); out[10] = Math.ceil(k / 2) + Math.floor(-k / 2); out[11] = +isNaN(out[6]);`,
  'a histogram': `for (const value of x) out[Math.floor(Math.abs(value))] += 1;
    for (const row of m) for (const value of row) out[8] += value;`,
  'local arrays and blocks': `const sums = new Float64Array(3), small = new Uint8Array([1, 258, k]);
    for (let i = 0; i < x.length; i++) { const own = new Int32Array(2); own[i % 2] += x[i]; sums[i % 3] += own[0]; }
    const [p, q] = sums; out[0] = p - q; out[1] = small[k - 2]; sums.fill(r); out[2] = sums[2];
    const made = block([k, 2]); made[k - 1][1] = 4; out[3] = made[2][1] + made[0][0] + made.shape[0]; m[k].fill(2);`,
  'constant lists': `const { weights, offsets, primes, springs } = constants;
    for (const [di, dj] of offsets) out[0] += m[2 + di][2 + dj];
    for (const prime of primes) out[1] += prime * r;
    for (let i = 0; i < x.length; i++) { const [di, dj] = offsets[i % 4]; out[2] += di * weights[i % 3] + dj; }
    const { k: stiffness, rest } = springs[whole[0] % 2]; out[3] = stiffness * rest;
    out[4] = [r, k, x[0]][whole[1] % 3]; out[5] = weights.reduce((sum, w, i) => sum + w * x[i], 0);`,
  'shared and inner functions': `let total = 0;
    constants.each(x.length, (i) => { if (x[i] < 0) return; total += constants.clamp(x[i], 1, 2); });
    function find(least) { for (let i = 0; i < x.length; i++) if (x[i] > least) return i; return -1; }
    out[0] = total; out[1] = find(1); out[2] = find(99);`,
  'blocks that data chooses': `const from = x[0] > 1 ? x : m[whole[0]];
    let to; if (x[1] > 1) to = single; else to = m[whole[1]];
    for (let i = 0; i < from.length; i++) to[i] = from[i] + 1;
    const { low, high } = x[2] < x[3] ? { low: x[2], high: x[3] } : { low: x[3], high: x[2] };
    out[0] = high - low;`,
  'truths in variables': `let found = false, last;
    for (let i = 0; i < x.length && !found; i++) found ||= x[i] > 2;
    if (found) last = 1; else last = 0.5;
    const inside = k > 0 && k < x.length; out[0] = last; out[1] = inside && x[k] > 0 ? 1 : 2; out[2] = +(found === true);`,
  'guards that must not fail': `for (let i = k; i < 3; i++) out[0] += x[i + 100];
    for (let i = 0; i < 100; i++) { if (i >= x.length) break; out[1] += x[i]; }
    for (let i = 0; i < 100; i++) { if (i >= k) continue; out[2] += x[i]; }
    for (let i = 0; i < k + 5; i += 5) out[3] += x[i];
    for (let i = 0; i < k; i++) for (let j = 0; j < i - 2; j++) out[4] += x[100];
    const above = m[k - 4]; if (k > 3) out[5] = above[0];
    if (x[0] > -9) { const next = k + 1; out[6] = out[next * k]; }
    for (let i = 0; i < k; i++) out[(k + 1) * k + i] = i;`,
};

async function expectAgreement(
  text: string,
  seeds: readonly number[],
  plain = text,
): Promise<boolean> {
  const program = programOf(text);
  const expected = seeds.map((seed) => runPlainly(plain, seed));
  for (const [place, seed] of seeds.entries())
    expect(await outcomeAsRead(program, seed), text).toEqual(expected[place]);
  return !expected.includes('fails');
}

const minified = (text: string): string =>
  minifySync('task.js', `globalThis.task = ${text}`).code.replace(/^globalThis\.task=|;\s*$/g, '');

const lowered = (text: string): string =>
  ts.transpile(`(${text})`, { target: ts.ScriptTarget.ES5 }).replace(/;\s*$/, '');

describe('a function that is read', () => {
  it.each(Object.entries(BODIES))(
    'agrees with JavaScript on %s, also minified',
    async (_, body) => {
      const text = functionOf(body);
      expect(await expectAgreement(text, [1, 2, 3, 4])).toBe(true);
      await expectAgreement(minified(text), [1, 2], text);
    },
  );

  it.each(['a product by rows', 'a histogram', 'constant lists', 'shared and inner functions'])(
    'agrees on %s as ES5',
    async (name) => {
      const text = functionOf(BODIES[name]);
      await expectAgreement(lowered(text), [1, 2], text);
    },
  );

  it.skipIf(!hasStarpu)('agrees in C++, but for last digits', { timeout: 120_000 }, async () => {
    const texts = Object.values(BODIES).map(functionOf);
    const program = programOf(...texts);
    const runner = await loadTasks(program, 'starpu');
    const rounded = (outcome: Outcome): unknown =>
      outcome === 'fails'
        ? outcome
        : outcome.map((array) => array.map((value) => value.toPrecision(11)));
    for (const [which, text] of texts.entries())
      expect
        .soft(rounded(await outcomeAsRead(program, 1, runner, which)), text)
        .toEqual(rounded(runPlainly(text, 1)));
  });

  const count = Number(process.env.EGGWRIGHT_RANDOM_FUNCTIONS ?? 40);
  it(
    'agrees on random functions, of which every other is minified',
    { timeout: 2000 * count },
    async () => {
      let completed = 0;
      for (let seed = 0; seed < count; seed++) {
        const text = functionOf(randomBody(seed));
        if (await expectAgreement(seed % 2 ? minified(text) : text, [seed, seed + 1], text))
          completed++;
      }
      expect(completed).toBeGreaterThan(count / 2);
      expect(completed).toBeLessThan(count);
    },
  );

  it.each([
    ['out[0] = x[k + 3];', 'the subscript 6 is outside x, whose extent is 6'],
    [
      'for (let i = 0; i <= x.length; i++) m[0][i] = 1;',
      'the subscript 6 is outside axis 1 of m, whose extent is 6',
    ],
    [
      'for (let i = k; i >= 0; i--) out[i - 1] = 1;',
      'the subscript -1 is outside out, whose extent is 16',
    ],
    ['out[-r] = 1;', 'the subscript 1.75 is outside out'],
    ['out[Math.floor(Math.sqrt(r))] = 1;', 'the subscript NaN is outside out'],
    ['out[0.5] = 1;', 'the subscript 0.5 is outside out'],
    ['out[0] = constants.weights[k];', 'the subscript 3 is outside weights, whose extent is 3'],
    ['out[0] = 5 % (k - 3);', 'a whole number is divided by zero'],
    ['out[0] = Math.floor(5 / (k - 3));', 'a whole number is divided by zero'],
    ['block([k - 4]);', 'an extent of a block must be a whole number from 0 to below 2^31, not -1'],
    ['if (r < 0) fail(`r is ${r}`, " and k is " + k);', 'failed: r is -1.75 and k is 3'],
  ])('fails on %s', async (body, message) => {
    await expect(runAsRead(programOf(functionOf(body)), 1)).rejects.toThrow(message);
  });
});

describe('the statements of a function', () => {
  const statementsOf = (body: string): TaskStatement[] =>
    allStatements(programOf(functionOf(body)).kinds[1].body);
  const kindsOf = (body: string): string[] => statementsOf(body).map(({ kind }) => kind);

  it.each([
    'for (let i = 1; i < x.length - 1; i++) single[0] += x[i - 1] + x[i + 1];',
    'for (let i = x.length - 1; i >= 0; i--) single[0] += x[(i + 1) % x.length];',
    'for (let i = 0; i < x.length; i++) single[0] += x[i + 1 < x.length ? i + 1 : 0] + x[Math.max(i - 1, 0)];',
    'if (k >= 0 && k < x.length) single[0] = x[k];',
  ])('need no guard in %s', (body) => {
    expect(kindsOf(body)).not.toContain('require');
  });

  it('have no guard left in a nest of counted loops', () => {
    const [outer, ...inner] = statementsOf(BODIES['a product by rows']).filter(
      (it) => it.kind === 'for',
    );
    expect(inner).toHaveLength(1);
    expect(allStatements(outer.body).map(({ kind }) => kind)).toEqual([
      'let',
      'for',
      'assign',
      'assign',
    ]);
  });

  it('keep the names of variables, and are indices where they can be', () => {
    const declared = statementsOf(`let count = 0, sum = 0; const half = Math.floor(x.length / 2);
      for (let i = 0; i < half; i++) if (x[i] > 0) { count++; sum += x[i] * half; }
      out[0] = sum / count;`).flatMap((it) =>
      it.kind === 'let' ? `${it.variable.name}: ${it.variable.type}` : [],
    );
    expect(declared).toEqual(['count: index', 'sum: f64', 'half: index']);
  });

  it('unroll a short loop, and keep a long one', () => {
    expect(kindsOf('for (let i = 0; i < 3; i++) out[0] += i;')).toEqual([
      'assign',
      'assign',
      'assign',
    ]);
    expect(kindsOf('for (let i = 0; i < 1e9; i++) out[0] += i;')).toEqual(['for', 'assign']);
  });

  it('load once what the function loads once', () => {
    const loads = statementsOf('out[0] = Math.round(x[0]) + Math.max(m[0][0], r) ** 2;')
      .flatMap(expressionsOf)
      .flatMap(allExpressions)
      .flatMap((it) => (it.kind === 'element' ? it.array.name : []));
    expect(loads.sort()).toEqual(['m', 'out', 'x']);
  });
});
