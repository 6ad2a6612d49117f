// node dist/examples/rules/main.js: partial evaluation in the lambda calculus of lambda.ts.
import { formatTerm, optimize } from 'eggwright';
import { lambda } from './lambda.js';

const twice = '(lam[f] (lam[x] (app var[f] (app var[f] var[x]))))';
const programs = [
  '(app (lam[x] (+ var[x] 1)) 2)',
  '(lam[y] (if (= 1 1) (+ 2 (+ var[y] 3)) 0))',
  `(app (app ${twice} (lam[n] (+ var[n] 10))) 1)`,
];

for (const program of programs) {
  const { implementation } = await optimize(lambda, program, { nodeLimit: 5000 });
  console.log(`${program}\n  = ${formatTerm(implementation)}`);
}
