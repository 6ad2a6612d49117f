// npm run bench -- extraction [FOLDER] [--time-limit SECONDS] [--out FOLDER] [--growth] [--deadlines]
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import {
  compareExtractors,
  type ComparisonCase,
  InputError,
  optimize,
  parseRules,
  readEGraph,
} from 'eggwright';
import { comparisonCsv, comparisonPlot, comparisonTable } from 'eggwright/report';
import { optimizeTensors } from 'eggwright/tensor';
import { deadlines, growth } from './extraction-growth.js';
import type { Suite } from './suite.js';

const example = (path: string): string =>
  readFileSync(new URL(`../examples/${path}`, import.meta.url), 'utf8');

const TERMS: readonly (readonly [rules: string, name: string, term: string])[] = [
  ['algebra', 'product', '(* (+ x (+ y 1)) (* (+ x y) (+ x (+ y 1))))'],
  ['algebra', 'derivative', '(d x (* (* x x) (+ (* x y) (* x x))))'],
  ['logic', 'majority', '(or (and a b) (or (and b c) (and a (or c (and b (not c))))))'],
];

async function* ownGraphs(): AsyncGenerator<ComparisonCase> {
  for (const name of [
    'terms/W',
    'terms/P',
    'terms/G',
    'terms/z-singles',
    'terms/Z-doubles',
    'ten-terms',
  ]) {
    const { graph } = await optimizeTensors(example(`ccsd/${name}.tensor`), {
      grid: [8, 8, 8, 8],
      extractor: 'tree',
    });
    yield { suite: 'tensor', name: `tensor/${basename(name)}`, graph };
  }
  for (const [suite, name, term] of TERMS) {
    const { graph } = await optimize(parseRules(example(`rules/${suite}.rules`)), term, {
      scheduler: 'backoff',
      nodeLimit: 5000,
      extractor: 'tree',
    });
    yield { suite, name: `${suite}/${name}`, graph };
  }
}

/** Every JSON file below a folder. Its `expected.json`, if it has one, gives the best known costs. */
function* graphsIn(folder: string): Generator<ComparisonCase> {
  if (!existsSync(folder)) throw new InputError(`there is no folder ${folder}`);
  const references = join(folder, 'expected.json');
  const expected = (
    existsSync(references) ? JSON.parse(readFileSync(references, 'utf8')) : {}
  ) as Record<string, { bestDagCost?: number } | undefined>;
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (file) => file.endsWith('.json') && file !== 'expected.json',
  );
  if (files.length === 0) throw new InputError(`there is no e-graph in ${folder}`);
  for (const name of files.map((file) => file.replaceAll('\\', '/')).sort()) {
    try {
      const graph = readEGraph(readFileSync(join(folder, name), 'utf8'), { file: name });
      yield { suite: dirname(name), name, graph, bestKnown: expected[name]?.bestDagCost };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      console.error(`skipped ${error.message}`);
    }
  }
}

function save(path: string, text: string): void {
  writeFileSync(`${path}.part`, text);
  renameSync(`${path}.part`, path);
}

export const suite: Suite = async function* (parameters) {
  const { values, positionals } = parseArgs({
    args: [...parameters],
    allowPositionals: true,
    options: {
      'time-limit': { type: 'string', default: '15' },
      out: { type: 'string' },
      growth: { type: 'boolean' },
      deadlines: { type: 'boolean' },
    },
  });
  if (values.growth) yield await growth();
  if (values.deadlines) yield await deadlines();
  if (values.growth || values.deadlines) return;

  // npm runs scripts in the package's folder, and keeps the user's in INIT_CWD.
  const given = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);
  const ilp = { name: 'ilp', extractor: 'ilp', timeLimit: Number(values['time-limit']) } as const;
  const cases = positionals.length > 0 ? graphsIn(given(positionals[0])) : ownGraphs();
  const comparison = await compareExtractors(cases, ['tree', 'greedy', 'local', ilp], {
    onRow: ({ name, extractor }) =>
      extractor === 'ilp' && process.stderr.isTTY && console.error(name),
  });

  const folder = values.out === undefined ? 'out' : given(values.out);
  mkdirSync(folder, { recursive: true });
  save(join(folder, 'extraction.csv'), comparisonCsv(comparison));
  save(join(folder, 'extraction.json'), JSON.stringify(comparison, null, 2));
  save(join(folder, 'extraction.svg'), comparisonPlot(comparison));
  const text = `${comparisonTable(comparison)}\nWrote extraction.csv, extraction.json and extraction.svg in ${folder}`;
  yield { title: 'Extractors', rows: comparison.rows.map((row) => ({ ...row })), text };
  if (comparison.rows.some(({ error }) => error !== undefined)) process.exitCode = 1;
};
