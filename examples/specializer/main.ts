// node dist/examples/specializer/main.js: the series of exp, as a kernel of its own.
import { polynomial } from './polynomial.js';

const POINTS = 100_000;

const coefficients = [1];
for (let power = 1; power <= 12; power++) coefficients.push(coefficients[power - 1] / power);
const exp = await polynomial(coefficients, POINTS);

const x = Float64Array.from({ length: POINTS }, (_, at) => at / POINTS);
const error = exp(x).reduce((most, y, at) => Math.max(most, Math.abs(y - Math.exp(x[at]))), 0);
console.log(`${coefficients.length} terms give exp on [0, 1) to ${error.toExponential(1)}`);
