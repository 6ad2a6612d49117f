// The HTML report, as a text and in a browser, and a user's names in everything that report/ writes.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { defineDomain, InputError, optimize, rewrite, term, type Comparison } from 'eggwright';
import { comparisonCsv, comparisonPlot, htmlReport, taskPlots } from 'eggwright/report';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Step } from '../../report/html/contents.js';
import { amount } from '../../report/html/figures.js';
import { draw } from '../../report/html/layout.js';
import { timelinePlot } from '../../report/html/plots.js';
import { stagesOf } from '../../report/html/stages.js';
import { summarize } from '../../report/html/summary.js';
import '../../scripts/build-page.mjs';
import { visit, type Visit } from '../browser.js';
import { inEachBrowser } from '../browsers/each.js';

const HOSTILE = '</script><img src=x onerror=alert(1)>';

const priced = (cost: number) => ({ cost: () => cost });
const sorting = defineDomain({
  components: {
    list: priced(0),
    sort: { interface: true },
    quicksort: priced(10),
    heapsort: priced(25),
    copy: priced(3),
    print: priced(2),
    search: { interface: true },
    scan: priced(1),
  },
  rules: [
    rewrite('sort-quickly', '(sort ?xs)', '(quicksort ?xs)'),
    rewrite('bound-the-worst-case', '(quicksort ?xs)', '(heapsort (copy ?xs))'),
    rewrite('search-in-order', '(search ?xs)', '(scan ?xs)'),
  ],
});
const sorted = (inspect: boolean) =>
  optimize(sorting, '(print (sort list))', { inspect, extractor: 'greedy' });

const bins = [{ group: HOSTILE, from: 4, to: 8, count: 1 }];
const characterization = {
  ...{ name: HOSTILE, source: HOSTILE, guessed: false, work: 5, parallelism: 1, workers: 1 },
  criticalPath: { length: 5 },
  kinds: [{ kind: HOSTILE, count: 1, flops: 5, loads: 0, stores: 0 }],
  plots: {
    taskLengths: bins,
    blockSizes: bins,
    blockUse: bins,
    accessShares: [{ bytes: 8, share: 1 }],
  },
  spans: [{ name: HOSTILE, process: 0, worker: 0, start: 0, end: 1 }],
};
const comparisonOf = (name: string) =>
  ({
    rows: [{ suite: name, name, extractor: name, nodes: 1, ratio: 1, seconds: 1, error: name }],
    summaries: [{ extractor: name, graphs: 1, proven: 1, ratio: 1, seconds: 1 }],
  }) as unknown as Comparison;

describe('the text of a report', () => {
  it('is the same for equal input', async () => {
    const once = async () => {
      const result = await optimize(sorting, '(print (sort list))', {
        inspect: true,
        extractor: 'greedy',
      });
      const timeless = JSON.stringify(result, (key, value) =>
        key === 'seconds' ? 1 : typeof value === 'bigint' ? Number(value) : value,
      );
      return htmlReport(JSON.parse(timeless));
    };
    expect(await once()).toBe(await once());
  });

  it.each([
    [undefined, {}, /a result or a plan/],
    [Promise.resolve({ cost: 1 }), {}, /a result or a plan/],
    [{ cost: 1 }, { title: 3 }, /title/],
    [{ cost: 1 }, { code: 'int x;' }, /name, text/],
    [{ cost: 1 }, { pareto: [{ cost: 1 }] }, /peakMemory/],
    [{ cost: 1 }, { characterization: {} }, /estimate/],
  ])('refuses %o with %o', async (subject, options, message) => {
    const report = htmlReport(subject as never, options as never);
    await expect(report).rejects.toThrow(InputError);
    await expect(report).rejects.toThrow(message);
  });

  it('is made of a run on a graph, which has no cost', async () => {
    const run = { target: 'js', variants: [{ variant: 'push', steps: 3 }] };
    expect(summarize(run).facts).toContainEqual(['3 steps', 'push']);
    expect(await htmlReport(run)).toMatch(/^<!doctype html>/);
  });

  it.each([
    [125, '25% above the bound'],
    [210_000, '2,100 times the bound'],
  ])('compares a cost of %d with its bound', (cost, text) => {
    expect(summarize({ cost, lowerBound: 100, optimal: false }).badges[0].text).toBe(text);
  });

  it('draws operands in their order', () => {
    const steps = [[], [], [0, 1], [], [2, 3]].map((inputs) => ({
      ...{ title: 'minus', detail: '', class: -1, cost: 1 },
      inputs,
    }));
    const x = draw(steps, undefined).boxes.map((box) => box.x);
    expect([x[0] < x[1], x[2] < x[3]]).toEqual([true, true]);
  });

  it('turns a crowded graph on its side', () => {
    const step = { title: 'a long name of a step', detail: '', class: -1, cost: 1 };
    const fan = (count: number) =>
      draw(
        [
          ...Array(count).fill({ ...step, inputs: [] }),
          { ...step, inputs: [...Array(count).keys()] },
        ],
        undefined,
      ).boxes;
    expect(new Set(fan(3).map(({ y }) => y)).size).toBe(2);
    expect(new Set(fan(30).map(({ x }) => x)).size).toBe(2);
  });

  it('joins the steps of a plan by the names that they read and write', () => {
    const step = (op: string, output: string, ...inputs: string[]) => ({
      ...{ op, cost: 1, output: { name: output } },
      inputs: inputs.map((name) => ({ name })),
    });
    const plan = [step('allocate', 'C'), step('contract', 'C', 'A'), step('scale', 'D', 'C', 'A')];
    const [{ steps }] = stagesOf({ steps: plan });
    expect(
      steps.map(({ title, inputs }) => [title, ...inputs.map((at) => steps[at].title)]),
    ).toEqual([['allocate'], ['A'], ['contract', 'A', 'allocate'], ['scale', 'contract', 'A']]);
  });

  it('draws the heaviest of too many steps, apart and below what they read', () => {
    const steps = Array.from({ length: 20_000 }, (_, at): Step => ({
      ...{ title: 'add', detail: '', class: -1, cost: at === 7 ? 9 : 1 },
      inputs: at === 0 ? [] : [at - 1, ...(at > 7 && at % 20 === 0 ? [7] : [])],
    }));
    const { boxes, edges, omitted } = draw(steps, undefined);
    expect(boxes.length + omitted).toBe(steps.length);
    expect(boxes.length).toBe(600);
    expect(boxes.some(({ step }) => step === 7)).toBe(true);
    expect(new Set(boxes.map(({ x, y }) => `${x} ${y}`)).size).toBe(600);
    expect(edges.length).toBeGreaterThan(600);
    expect(edges.filter(({ from, to }) => !(boxes[from].y < boxes[to].y))).toEqual([]);
  });

  it('keeps the timeline of many tasks small', () => {
    const spans = Array.from({ length: 10_000 }, (_, start) => ({
      ...{ name: `step(${start})`, process: 0, worker: start % 2 },
      ...{ start, end: start + 2 },
    }));
    expect(timelinePlot(spans).length).toBeLessThan(100_000);
  });

  it('rounds a figure before it picks the unit', () => {
    expect([0.9999, 0.00123, 2.5e-7].map((time) => amount(time, 'seconds'))).toEqual([
      '1 s',
      '1.23 ms',
      '250 ns',
    ]);
    expect([1234.5, 3e12, Infinity].map((cost) => amount(cost))).toEqual(['1,235', '3.00e12', '–']);
  });
});

it.each(['=1+1', '+1', '-1', '@SUM(A1)', '\t=1'])('keeps %j as text in CSV', (name) => {
  const cells = comparisonCsv(comparisonOf(name)).trimEnd().split('\n')[1].split(',');
  expect(
    cells.filter((cell) => cell.includes(name)).map((cell) => cell.replaceAll('"', '')),
  ).toEqual(Array(4).fill(`'${name}`));
});

inEachBrowser('a report', (launch) => {
  let folder: string;
  let browser: Browser;
  let seen: Visit;
  let page: Page;
  let address: string;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'eggwright-report-'));
    address = pathToFileURL(join(folder, 'a réport.html')).href;
    writeFileSync(new URL(address), '');
    browser = await launch();
    ({ page } = seen = await visit(browser, address));
  });
  afterAll(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
  });

  /** One page serves all tests, since each new one costs a process. */
  async function open(text: string): Promise<void> {
    writeFileSync(new URL(address), text);
    await page.goto(address);
  }
  function expectQuiet(): void {
    expect(seen.problems).toEqual([]);
    // Firefox tells of no request for a file.
    expect(seen.requests.filter((url) => url !== address)).toEqual([]);
  }
  const tab = (name: string) => page.getByRole('tab', { name }).click();
  const texts = async (selector: string): Promise<string[]> => {
    await page.waitForSelector(selector, { state: 'attached' });
    return page.locator(selector).allTextContents();
  };

  it('leads from a step to its alternatives, to their rewrites, and to other classes', async () => {
    await open(await htmlReport(await sorted(true)));
    await page.locator('.step', { hasText: 'quicksort' }).click();
    expect(await texts('.alternative .line')).toEqual([
      'quicksortchosen',
      'heapsort+18 (150%)',
      'sortinterface',
    ]);

    await page.locator('.alternative.possible .link').click();
    expect(await texts('aside .rows .figure')).toEqual(['+25', '+3', '−10']);
    expect(await texts('.rewrite h4')).toEqual(['bound-the-worst-case', 'sort-quickly']);
    expect(await texts('.rewrite .term')).toEqual([
      ...['(quicksort list)', '(heapsort (copy list))'],
      ...['(sort list)', '(quicksort list)'],
    ]);
    expect(await texts('.rewrite .bindings')).toEqual(['?xslist', '?xslist']);

    await page.reload();
    expect(await texts('aside h2')).toEqual(['heapsort']);
    await page.locator('aside .chip', { hasText: 'copy' }).first().click();
    expect(await texts('.alternative .line')).toEqual(['copy+3 (25%)']);
    await page.goBack();
    await page.waitForSelector('.rewrite');
    expectQuiet();
  });

  it('works by keyboard, finds classes, sorts steps, and ignores a stale address', async () => {
    await page.goto(`${address}#stage=7&class=99&node=99&tab=gone`);
    await page.locator('.step[tabindex="0"]').focus();
    for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
    expect(await texts('.step.selected .title')).toEqual(['print']);

    await page.keyboard.type('/worst heap\n');
    expect(await texts('tbody td:nth-child(3)')).toEqual(['quicksort']);
    expect(await texts('.alternative.chosen .link')).toEqual(['quicksort']);

    await tab('Steps');
    expect(await texts('tr.selected .link')).toEqual(['quicksort']);
    expect(await texts('tbody .link')).toEqual(['list', 'quicksort', 'print']);
    await page.locator('th button', { hasText: 'Cost' }).press('Enter');
    expect(await texts('tbody .link')).toEqual(['quicksort', 'print', 'list']);
    await tab('Rules');
    expect(await texts('section:last-child .chip')).toEqual(['search-in-order']);
    expectQuiet();
  });

  it('pans by a drag, which selects nothing, and zooms', async () => {
    await open(await htmlReport(await sorted(true)));
    await page.waitForSelector('.canvas > [transform]');
    const box = async () => (await page.locator('.step rect').nth(1).boundingBox())!;
    const before = await box();
    await page.mouse.move(before.x + 9, before.y + 9);
    await page.mouse.down();
    await page.mouse.move(before.x + 69, before.y + 9);
    await page.mouse.up();
    expect((await box()).x).toBeCloseTo(before.x + 60, 0);
    expect(await page.locator('.step.selected').count()).toBe(0);
    await page.getByLabel('Zoom in').click();
    expect((await box()).width).toBeGreaterThan(1.3 * before.width);
  });

  it('works in a narrow sandboxed frame, and says what an inspection would add', async () => {
    const quoted = (await htmlReport(await sorted(false)))
      .replaceAll('&', '&amp;')
      .replaceAll('"', '&quot;');
    await open(
      `<meta charset="utf-8"><iframe sandbox="allow-scripts" width="360" height="740" srcdoc="${quoted}"></iframe>`,
    );
    const frame = page.frameLocator('iframe');
    await frame.locator('.step', { hasText: 'quicksort' }).click();
    await frame.locator('aside .link', { hasText: 'print' }).click();
    await frame.getByText('Back').click();
    expect(await frame.locator('aside h2').textContent()).toBe('quicksort');
    expect(await frame.locator('.hint').textContent()).toContain('inspect: true');
    expect(await frame.locator('.legend').isVisible()).toBe(false);
    expect(await frame.locator('html').evaluate((root) => root.scrollWidth)).toBeLessThanOrEqual(
      360,
    );
    expectQuiet();
  });

  it('keeps names as text on every tab', async () => {
    // A component's name cannot hold spaces or brackets.
    const component = '</script><img/src=x/onerror=alert`1`>';
    const domain = defineDomain({
      components: { leaf: priced(1), goal: { interface: true }, [component]: priced(5) },
      rules: [
        rewrite(HOSTILE, '(goal leaf[?name])', () => term(component, [], HOSTILE), {
          produces: [component],
        }),
      ],
    });
    const result = await optimize(domain, term('goal', [term('leaf', [], HOSTILE)]), {
      inspect: true,
      extractor: 'greedy',
    });
    const code = [{ name: HOSTILE, text: `// ${HOSTILE}\n<!-- ${HOSTILE}` }];
    const pareto = [{ cost: 5, peakMemory: 9 }];
    const report = await htmlReport(result, { title: HOSTILE, code, pareto, characterization });
    expect(report).not.toContain('<img');
    await open(report);
    expect(await texts('h1')).toEqual([HOSTILE]);
    expect(await page.title()).toBe(HOSTILE);
    await page.locator('.step').click();
    await page.locator('.alternative.chosen').click();
    expect(await texts('.rewrite h4')).toEqual([HOSTILE]);
    expect((await texts('.bindings dd'))[0]).toContain(HOSTILE);

    const tabs = await texts('[role=tab]');
    expect(tabs).toEqual([
      'Dataflow',
      'Steps',
      'Classes',
      'Growth',
      'Rules',
      'Pareto',
      'Tasks',
      'Code',
    ]);
    for (const name of tabs) {
      await tab(name);
      expect((await texts('.view'))[0], name).toContain(name === 'Pareto' ? 'this plan' : HOSTILE);
      expect(await page.locator('img, main script').count()).toBe(0);
    }
    expect(await texts('.listing .comment')).toEqual([`// ${HOSTILE}`]);
    expectQuiet();
  });

  it('keeps names as text in every SVG', async () => {
    await open('');
    const pictures = [
      comparisonPlot(comparisonOf(HOSTILE)),
      ...Object.values(taskPlots(characterization)),
    ];
    const parsed = await page.evaluate(
      (all) =>
        all.map((text) => {
          const { documentElement: root } = new DOMParser().parseFromString(text, 'image/svg+xml');
          return {
            text: root.textContent,
            strange: root.querySelectorAll('img, script, parsererror').length,
          };
        }),
      pictures,
    );
    expect(parsed).toEqual(Array(5).fill({ text: expect.stringContaining(HOSTILE), strange: 0 }));
  });
});
