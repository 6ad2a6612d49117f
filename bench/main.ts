// npm run bench -- SUITE [--json]
import { EggwrightError } from 'eggwright';
import { formatTable, type Row, type Suite } from './suite.js';

const suites = new Map<string, () => Promise<{ suite: Suite }>>([
  ['ccsd', () => import('./ccsd/index.js')],
  ['chemistry', () => import('./chemistry/index.js')],
  ['extraction', () => import('./extraction.js')],
  ['fusion', () => import('./fusion/index.js')],
  ['gmm', () => import('./gmm/index.js')],
  ['gpu', () => import('./gpu/index.js')],
  ['graph', () => import('./graph/index.js')],
  ['image', () => import('./image/index.js')],
  ['in-time', () => import('./in-time/index.js')],
  ['limits', () => import('./limits.js')],
  ['model', () => import('./model.js')],
  ['networks', () => import('./networks/index.js')],
  ['saturation', () => import('./saturation/index.js')],
  ['sparse', () => import('./sparse/index.js')],
  ['tasks', () => import('./tasks/index.js')],
  ['wasm', () => import('./wasm/index.js')],
]);

const json = process.argv.includes('--json');
const [name, ...parameters] = process.argv.slice(2).filter((word) => word !== '--json');
const load = suites.get(name);
if (!load) {
  console.error(`usage: npm run bench -- ${[...suites.keys()].join('|')} [--json]`);
  process.exit(2);
}

try {
  const rows: Row[] = [];
  for await (const table of (await load()).suite(parameters)) {
    rows.push(...table.rows);
    if (!json) console.log(formatTable(table));
  }
  if (json) console.log(JSON.stringify(rows, null, 2));
} catch (error) {
  if (!(error instanceof EggwrightError)) throw error;
  console.error(error.message);
  process.exitCode = error.name === 'InputError' ? 2 : 1;
}
