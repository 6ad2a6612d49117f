// Printed JavaScript stays within the size of function that V8 optimizes.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { lowerMixture } from '../../domains/gmm/lower/index.js';
import { code } from '../../emit/loops/index.js';
import { printJavaScript } from '../../emit/loops/js.js';
import { loadJavaScript } from '../../emit/loops/load.js';
import { traitsOf } from '../forms.js';

/** V8's `--max-optimized-bytecode-size`. */
const MOST_BYTES = 60 * 1024;

test('the largest unrolled mixture in f32 has no function that is too long', () => {
  const program = lowerMixture(
    { dimensions: 47, covariance: 'full', type: 'f32' },
    {
      block: 128,
      fused: true,
      densities: { kind: 'unrolled', rows: 12 },
      moments: { kind: 'cells' },
    },
    traitsOf('js'),
  );
  const { stdout } = spawnSync(
    process.execPath,
    ['--no-lazy', '--print-bytecode', '--print-bytecode-filter=log_densities*', '-'],
    { input: printJavaScript(program).text, encoding: 'utf8', maxBuffer: 2 ** 27 },
  );
  const lengths = [...stdout.matchAll(/Bytecode length: (\d+)/g)].map(([, bytes]) => Number(bytes));
  expect(lengths.length).toBeGreaterThan(1);
  expect(Math.max(...lengths)).toBeLessThan(MOST_BYTES / 2);
});

test('a moved loop sees what is around it, and one that adds to a variable stays', () => {
  const terms = Array.from({ length: 500 }, (_, n) => n);
  const [x, y] = [code.array('x', 'f64'), code.array('y', 'f64')];
  const entry = code.entry('long', [x, y], () => {
    const [scale, total] = [code.let('scale', x.at(0)), code.let('total', 0, 'f64')];
    const copy = code.scratch('copy', 'f64', 2);
    code.for('i', 2, (i) => copy.at(i).set(x.at(i)));
    code.for('i', 2, (i) => terms.forEach(() => y.at(i).add(copy.at(i).times(scale))));
    code.for('i', 2, (i) => terms.forEach(() => total.add(x.at(i))));
    y.at(2).set(total);
  });
  const source = printJavaScript(code.program([entry]));
  expect(source.text.match(/function\* long_part/g)).toHaveLength(1);
  const result = new Float64Array(3);
  loadJavaScript(source).callSync(0, [Float64Array.of(2, 3), result]);
  expect([...result]).toEqual([2000, 3000, 2500]);
});
