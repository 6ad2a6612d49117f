// Our extractors and reports on egglog's e-graphs. egglog itself is the oracle for what may be chosen.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { extract, readEGraph } from 'eggwright';
import { Egglog, runEgglog } from 'eggwright/egglog';
import { htmlReport } from 'eggwright/report';
import { expect, onTestFinished, test } from 'vitest';
import '../../scripts/build-page.mjs';
import { hasChromium, launchChromium, visit } from '../browser.js';
import { Random } from '../random.js';
import { SHARING } from './programs.js';

const SHARED = '(Pair (F (S)) (G (S)))';

test.each([false, true])('ilp pays once for what is shared (proofs: %s)', async (proofs) => {
  const program = `${SHARING}(extract $root)`;
  expect((await runEgglog(program, { proofs })).outputs).toEqual(['(Pair (A) (B))']);
  const { outputs, extractions } = await runEgglog(program, { proofs, extractor: 'ilp' });
  expect(outputs).toEqual([SHARED]);
  expect(extractions).toEqual([
    { term: SHARED, cost: 12, treeCost: 21, egglogCost: 13, lowerBound: 12, optimal: true },
  ]);
});

test.each([
  ['subsumed', '(subsume (F (S)))', '(Pair (A) (B))'],
  ['unextractable', '(constructor Free () E :cost 0 :unextractable) (union (Free) $root)', SHARED],
  ['a function', '(function free () E :no-merge) (set (free) $root)', SHARED],
  [
    'unextractable since a pop',
    '(push) (constructor H () E) (pop) (constructor H () E :unextractable) (union (H) $root)',
    SHARED,
  ],
])('what is %s is never chosen, nor from the JSON', async (_, commands, term) => {
  const program = `${SHARING}${commands} (extract $root)`;
  const egglog = await Egglog.create();
  const [chosen] = (await egglog.run(program, { extractor: 'ilp' })).extractions;
  expect(chosen.term).toBe(term);
  expect((await extract(readEGraph(await egglog.serialize()))).cost).toBe(chosen.cost);
});

test('a container is free, and lets several terms share', async () => {
  const program = `${SHARING}(sort Es (Vec E)) (constructor All (Es i64) E)
    (extract (vec-of (A) (B))) (extract (All (vec-of (A) (B)) 1))`;
  const egglog = await Egglog.create();
  expect((await egglog.run(program, { extractor: 'ilp' })).extractions).toMatchObject([
    { term: '(vec-of (F (S)) (G (S)))', cost: 11, egglogCost: 12 },
    { term: '(All (vec-of (F (S)) (G (S))) 1)', cost: 13, egglogCost: 14 },
  ]);
  expect((await extract(readEGraph(await egglog.serialize()))).cost).toBe(13);
});

test('the elements of an extracted container are roots of the JSON, until a pop', async () => {
  const egglog = await Egglog.create();
  await egglog.run(
    `${SHARING}(sort Es (Vec E)) (push) (extract $root) (pop) (extract (vec-of (A) (B)))`,
  );
  expect((await extract(readEGraph(await egglog.serialize()))).cost).toBe(11);
});

test('every kind of value is printed and priced as egglog does', async () => {
  const values = [
    '(set-of (Pair (S) (S)) (S))',
    '(map-insert (map-empty) "a \\"b\\"" (S))',
    '(multiset-of 1.5 1.5 -0.0)',
    '(unstable-fn "Pair" (S))',
    '(vec-empty)',
    '(bigrat (bigint 1) (bigint 3))',
    '(pair true ())',
  ];
  const program = `${SHARING}(sort Es (Set E)) (sort M (Map String E)) (sort Fs (MultiSet f64))
    (sort Step (UnstableFn (E) E)) (sort V (Vec i64)) (sort P (Pair bool Unit))
    ${values.map((value) => `(extract ${value})`).join(' ')} (extract (A) 2)`.replaceAll(
    /\bPair(?! bool)/g,
    'Both',
  );
  const [own, ours] = [await runEgglog(program), await runEgglog(program, { extractor: 'tree' })];
  expect(ours.outputs).toEqual(own.outputs);
  expect(ours.extractions).toMatchObject(own.extractions);
  expect(ours.extractions.map(({ cost }) => cost)).toEqual([10, 10, 2, 9, 0, 1, 2]);
});

test.each([1, 2, 3, 4, 5, 6])(
  'on random e-graph %i, terms are equal and no dearer',
  async (seed) => {
    const random = new Random(seed);
    const names = Array.from({ length: 30 }, (_, at) => `$t${at}`);
    const costs = ['F E', 'G E E', 'H E E'].map((it) => `(${it} :cost ${random.below(4)})`);
    const lines = names.map((name, at) => {
      const earlier = () => names[random.below(at)];
      const made = () => `(${random.pick(['G', 'H'])} ${earlier()} (F ${earlier()}))`;
      return at < 5
        ? `(let ${name} (L ${at}))`
        : `(let ${name} ${made()}) (union ${name} ${made()})`;
    });
    const egglog = await Egglog.create();
    await egglog.run(`(datatype E (L i64 :cost 9) ${costs.join(' ')}) ${lines.join('\n')}`);
    const found = [];
    for (const extractor of ['tree', 'greedy', 'ilp'] as const) {
      const [it] = (await egglog.run('(extract $t29)', { extractor })).extractions;
      await egglog.run(`(check (= $t29 ${it.term}))`);
      expect(it.cost).toBeLessThanOrEqual(it.egglogCost!);
      found.push(it);
    }
    expect(found[0].treeCost).toBe((await egglog.run('(extract $t29)')).extractions[0].treeCost);
    expect(found[2].cost).toBe(Math.min(...found.map(({ cost }) => cost!)));
    egglog.dispose();
  },
);

test("an inspection shows egglog's own choice, or with none the whole e-graph", async () => {
  const { outputs, inspection } = await runEgglog(`${SHARING}(extract $root)`, { inspect: true });
  expect(outputs).toEqual(['(Pair (A) (B))']);
  expect(inspection?.graphs).toMatchObject([{ name: '<program>:5', choice: { cost: 13 } }]);
  const [whole] = (await runEgglog(SHARING, { inspect: true })).inspection!.graphs;
  expect([whole.choice, whole.nodes.label.length]).toEqual([undefined, 6]);
});

test.skipIf(!hasChromium).each(['(extract $root) (extract (Say HOSTILE))', '(Say HOSTILE)'])(
  'the report of %s opens, and its texts stay texts',
  async (commands) => {
    const hostile = '"</script><img src=x onerror=alert(1)>"';
    const text = `${SHARING}(constructor Say (String) E) ${commands.replace('HOSTILE', hostile)}`;
    const result = await runEgglog(text, { file: hostile, extractor: 'ilp', inspect: true });
    const folder = mkdtempSync(join(tmpdir(), 'eggwright-'));
    const browser = await launchChromium();
    onTestFinished(() => browser.close().then(() => rmSync(folder, { recursive: true })));
    const path = join(folder, 'report.html');
    writeFileSync(path, await htmlReport(result, { code: [{ name: 'a.egg', text }] }));
    const { page, problems } = await visit(browser, pathToFileURL(path).href);
    await page.getByRole('tab', { name: 'Classes' }).click();
    expect(await page.getByRole('tabpanel').textContent()).toContain('<img src=x');
    for (const tab of await page.getByRole('tab').all()) await tab.click();
    expect(problems).toEqual([]);
  },
);
