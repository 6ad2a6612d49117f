// Plans FFTs of several lengths for a target, and runs each on a pure tone. Usage: main.js [target]
import { writeFileSync } from 'node:fs';
import { htmlReport } from 'eggwright/report';
import { planFft } from './index.js';

const [target] = process.argv.slice(2);
const [signals, frequency] = [100, 3];

for (const length of [16, 17, 360, 1024]) {
  const plan = await planFft({ length, signals }, { target, inspect: true });
  const kernel = await plan.compile();
  const arrays = kernel.parameters.map(kernel.allocate);
  const [real, imaginary, ...spectrum] = arrays.map(({ data }) => data);
  for (let n = 0; n < real.length; n++) {
    real[n] = Math.cos((2 * Math.PI * frequency * (n % length)) / length);
    imaginary[n] = Math.sin((2 * Math.PI * frequency * (n % length)) / length);
  }
  await kernel.run(arrays);
  let error = 0;
  for (let n = 0; n < real.length; n++) {
    const expected = n % length === frequency ? length : 0;
    error = Math.max(error, Math.hypot(spectrum[0][n] - expected, spectrum[1][n]));
  }
  const radices = plan.variant.passes.map(({ radix }) => radix).join(' x ');
  console.log(`${length} = ${radices} on ${kernel.target}, error ${error.toExponential(0)}`);
  const code = await plan.emit(kernel.target);
  writeFileSync(`fft-${length}.html`, await htmlReport(plan, { title: `FFT of ${length}`, code }));
}
