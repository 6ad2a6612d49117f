// The built playground, started as `npm run playground` starts it, and used in each browser.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { writePng } from '../../driver/emit.js';
import { visit } from '../browser.js';
import { inEachBrowser } from '../browsers/each.js';

const COMMAND = process.env.EGGWRIGHT_MAIN
  ? pathToFileURL(process.env.EGGWRIGHT_MAIN)
  : new URL('../../dist/cli/main.js', import.meta.url);
const PICTURE = new URL('../../examples/image/shapes.png', import.meta.url);
const HOSTILE = '</script><img src=x onerror=alert(1)>';

const start = (value: string, option = '--port'): ChildProcessWithoutNullStreams =>
  spawn(process.execPath, [fileURLToPath(new URL('playground/main.js', COMMAND)), option, value]);

let server: ChildProcessWithoutNullStreams;
let address: URL;

beforeAll(async () => {
  server = start('0');
  const errors = text(server.stderr);
  for await (const line of createInterface(server.stdout)) {
    address = new URL(line.split(' ').at(-1)!);
    return;
  }
  throw new Error(await errors);
});
afterAll(() => void server.kill());

inEachBrowser('the page', (launch) => {
  let browser: Browser;
  let page: Page;
  let problems: string[];

  beforeAll(async () => {
    browser = await launch();
    ({ page, problems } = await visit(browser, address.href));
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));
  afterAll(() => browser.close());

  const editor = (name: string, tab = page) => tab.getByRole('textbox', { name, exact: true });
  const read = (selector: string) => page.locator(selector).innerText();
  const report = () => page.frameLocator('#report').locator('body');
  const ended = () => page.locator('#output:not([data-state=running])').getAttribute('data-state');

  /** In Firefox, `fill` adds to the text of an editor, and does not replace it. */
  async function write(name: string, text: string, tab = page): Promise<void> {
    await tab.bringToFront();
    await editor(name, tab).press('ControlOrMeta+a');
    await editor(name, tab).evaluate((element, text) => {
      const paste = new Event('paste', { bubbles: true, cancelable: true });
      element.dispatchEvent(Object.assign(paste, { clipboardData: { getData: () => text } }));
    }, text);
  }

  async function run(): Promise<string> {
    await page.keyboard.press('Control+Enter');
    return (await ended()) === 'answer' ? read('#headline') : read('#error');
  }

  async function simplify(rules: string, term: string): Promise<string> {
    await write('Rules', rules);
    await write('Term', term);
    return run();
  }

  async function code(): Promise<string> {
    await report().getByRole('tab', { name: 'Code' }).click();
    await report().getByText('#include').first().waitFor();
    return report().innerText();
  }

  async function saved(): Promise<string> {
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
    return readFileSync(await download.path(), 'utf8');
  }

  it('shows another result after a rule is edited, and after a reload', async () => {
    await ended();
    expect(await read('#headline')).toBe('(<< x 1)');
    const rules = (await editor('Rules').innerText()).replace('(<< ?a 1)', '(twice ?a)');
    await write('Rules', rules);
    expect(await run()).toBe('(twice x)');
    await report().getByText('twice').filter({ visible: true }).first().waitFor();

    await page.reload();
    await ended();
    expect(await read('#headline')).toBe('(twice x)');
  });

  it('marks the place of an error in the rules, the term or a field', async () => {
    expect(await simplify('a => b\n(f ?x) => (g ?lost)', 'a')).toMatch(/^rules:2:14: .*\?lost/);
    expect(await read('#source .cm-lintRange-error')).toBe('?lost');
    await page.getByRole('button', { name: 'Go to line 2' }).click();
    await page.keyboard.type('?x ');
    expect(await editor('Rules').innerText()).toContain('(g ?x ?lost)');

    expect(await simplify('a => b', '(f a))')).toMatch(/^term:1:6: /);
    expect(await page.locator('#source .cm-lintRange-error').count()).toBe(0);

    await page.fill('#time-limit', 'soon');
    expect(await run()).toMatch(/^Seconds: /);
    expect(await page.getAttribute('#time-limit', 'aria-invalid')).toBe('true');
    await page.fill('#time-limit', '600');
  });

  it('keeps a hostile name as text, and the report away from the page', async () => {
    const name = `name[${JSON.stringify(HOSTILE)}]`;
    expect(await simplify(`(f ?x) => ?x`, `(f ${name})`)).toContain(HOSTILE);
    await report().getByText(HOSTILE).filter({ visible: true }).first().waitFor();
    expect(await report().evaluate(() => [origin, document.images.length])).toEqual(['null', 0]);
    expect(await simplify(HOSTILE, 'a')).toContain(HOSTILE);
    expect(await page.locator('img[src=x]').count()).toBe(0);
  });

  it('states the answer and its rewrites, and marks the report as old after an edit', async () => {
    const rules = 'zero: (+ ?a 0) => ?a\none: (* ?a 1) => ?a';
    expect(await simplify(rules, '(* (+ x 0) 1)')).toBe('x');
    await report().getByText('Answer: x').waitFor();
    expect(await report().locator('.card h4').allInnerTexts()).toEqual(
      expect.arrayContaining(['Start', 'zero', 'one']),
    );
    expect(await report().innerText()).toContain('node limit 5000 · extractor ilp');
    const marks = () => Promise.all([page.isVisible('#old'), page.isDisabled('#save')]);
    await page.fill('#node-limit', '50');
    expect(await marks()).toEqual([true, true]);
    await page.fill('#node-limit', '5000');
    expect(await marks()).toEqual([false, false]);
  });

  it('draws a small e-graph iteration by iteration', async () => {
    await report().getByRole('tab', { name: 'E-graph' }).click();
    const classes = report().locator('.snapshot rect');
    expect(await classes.count()).toBe(5);
    await report().getByRole('slider').fill('1');
    expect(await classes.count()).toBe(3);
  });

  it('loses nothing to a second tab', async () => {
    const second = await page.context().newPage();
    await second.goto(address.href);
    await write('Rules', 'a => first');
    await second.fill('#node-limit', '77');
    await second.reload();
    expect(await second.innerText('#source .cm-content')).toBe('a => first');
    await write('Rules', 'a => second', second);
    await second.close();
    await page.reload();
    await ended();
    expect(await editor('Rules').innerText()).toBe('a => first');
  });

  it("keeps both tabs' edits of one field, the later in a copy until Reset", async () => {
    await write('Rules', 'a => thir');
    await page.keyboard.type('d');
    expect(await page.inputValue('#example')).toBe('Strength reduction, copy 1');
    const later = await page.context().newPage();
    await later.goto(address.href);
    expect(await editor('Rules', later).innerText()).toBe('a => third');
    await later.selectOption('#example', 'Strength reduction');
    expect(await editor('Rules', later).innerText()).toBe('a => second');
    await later.close();

    await page.click('#reset');
    expect(problems.splice(0)).toEqual([expect.stringMatching(/^dialog: Discard.*copy 1/)]);
    await page.evaluate(() => void (window.confirm = () => true));
    await page.click('#reset');
    expect(await page.locator('option', { hasText: 'copy' }).count()).toBe(0);
    // This tab still has its own text, which must not replace the other's.
    expect(await editor('Rules').innerText()).toBe('a => first');
    await page.evaluate(() => sessionStorage.clear());
    await page.reload();
    await ended();
    expect(await editor('Rules').innerText()).toBe('a => second');
  });

  it('shares a problem as a link, which stays text and replaces no draft', async () => {
    await simplify('(f ?x) => ?x', `(f name[${JSON.stringify(HOSTILE)}])`);
    await page.click('#share');
    const link = await page.inputValue('#link');
    await write('Rules', 'a => mine');
    await page.goto('about:blank');
    await page.goto(link);
    await ended();
    expect(await read('#headline')).toMatch(/^name\[.*onerror/);
    expect(await page.locator('img[src=x]').count()).toBe(0);
    await page.selectOption('#example', 'Strength reduction');
    await ended();
    expect([await editor('Rules').innerText(), page.url()]).toEqual(['a => mine', address.href]);
  });

  it('underlines every error, also after an ellipsis', async () => {
    await simplify('(f… ?x) => ?lost\n(g ?x) => ?gone', 'a');
    expect(await page.locator('.cm-lintRange-error').allInnerTexts()).toEqual(['?lost', '?gone']);
  });

  it('says so when its server has gone', async () => {
    const second = await page.context().newPage();
    await second.goto(address.href);
    const failed = second.locator('#output[data-state=failure]');
    await failed.waitFor();
    await second.route('**/*', (route) => route.abort());
    await second.selectOption('#example', 'Harris corners');
    await failed.waitFor();
    expect(await second.innerText('#error')).toMatch(/server of this page is still running/);
    await second.close();
  });

  async function startEndless(): Promise<void> {
    await page.fill('#node-limit', '1e9');
    await write('Rules', '(f ?x) => (f (s ?x))\n(g ?x) => ?x');
    await write('Term', '(g (f z))');
    await page.click('#run');
    await page.locator('#progress', { hasText: /round [1-9]/ }).waitFor();
  }

  it('stops rules that never saturate, with the best so far', async () => {
    await startEndless();
    await page.click('#stop');
    expect(await ended()).toBe('answer');
    expect(await read('#headline')).toBe('(f z)');
    expect(await read('#remark')).toMatch(/^Stopped/);
  });

  it('shows the best of a large e-graph at once on Stop, and ends it on a second', async () => {
    // The e-graph doubles in each iteration, and has over 10,000 nodes when `done` appears.
    const deep = `${'(a '.repeat(12)}z${')'.repeat(12)}`;
    const grow = '(f ?x) => (h (f (a ?x)) (f (b ?x)))';
    await write('Rules', `${grow}\n(f ${deep}) => done\n(h done ?y) => done`);
    await write('Term', '(f z)');
    await page.click('#run');
    await page.locator('[data-state=running] #headline', { hasText: 'done' }).waitFor();
    const atFirstStop = await page.locator('#stop').evaluate((stop: HTMLElement) => {
      const { terminate } = Worker.prototype;
      let ends = 0;
      Worker.prototype.terminate = function () {
        ends++;
        terminate.call(this);
      };
      stop.click();
      const shown = document.querySelector<HTMLElement>('[role=status]')!.innerText;
      stop.click();
      return [shown, ends];
    });
    expect(atFirstStop).toEqual([expect.stringMatching(/^done\s+Stopped/), 1]);
    expect([await ended(), await read('#headline')]).toEqual(['stopped', 'done']);
    expect(await simplify('(g ?x) => ?x', '(g again)')).toBe('again');
  });

  it('runs a program of egglog, and marks and reports a check that fails', async () => {
    await page.selectOption('#example', 'Shared products');
    await ended();
    expect(await read('#headline')).toMatch(/^\(vec-of \(Add/);
    await write('Program', '(datatype E (Ex) (Why)) (Ex) (Why)\n(check (= (Ex) (Why)))');
    expect(await run()).toMatch(/^program:2:/);
    expect(await page.isVisible('.cm-lintRange-error')).toBe(true);
    await report().getByRole('heading', { name: 'up to its error on line 2' }).waitFor();
    await report().getByText('Why').filter({ visible: true }).first().waitFor();
    expect(await saved()).toBe(await page.getAttribute('#report', 'srcdoc'));
  });

  it('runs a proof of egglog, where the command line needs a flag', async () => {
    await write('Program', '(datatype E (X) (Y)) (union (X) (Y))\n(prove (= (X) (Y)))');
    const proof = await run();
    expect([await ended(), proof]).toEqual(['answer', expect.stringContaining('(= (X) (Y))')]);
  });

  it.each([
    ['All of CCSD', 'eggwright_mpi.hpp'],
    ['Harris corners', 'eggwright_openmp.hpp'],
  ])('gives the plain plan of %s, with its code, on a hard stop', async (name, header) => {
    // Stops at the first headline, in the same turn of the event loop.
    await page.locator('#headline').evaluate((headline) => {
      const observer = new MutationObserver(() => {
        if (!headline.textContent) return;
        observer.disconnect();
        const stop = document.getElementById('stop')!;
        stop.click();
        stop.click();
      });
      observer.observe(headline, { childList: true });
    });
    await page.selectOption('#example', name);
    await ended();
    expect(await read('#remark')).toBe('Stopped, with the plain plan.');
    expect(await code()).toContain(header);
  });

  it('plans tensors on a grid, and saves a report with their code', async () => {
    await page.selectOption('#example', 'A chain of matrices');
    await ended();
    expect(await read('#headline')).toMatch(/^D in \d+ steps on a grid of 4x4$/);
    expect(await code()).toContain('eggwright_mpi.hpp');
    expect(await saved()).toBe(await page.getAttribute('#report', 'srcdoc'));

    await page.selectOption('#target', 'cuda');
    expect(await run()).toMatch(/cuda runs on one process/);
    await page.fill('#grid', '');
    await page.fill('#ranges', 'small=123');
    expect(await run()).toMatch(/on a grid of 1$/);
    expect(await code()).toMatch(/eggwright_cuda\.hpp[^]*\b123\b/);
  });

  it('plans an image, and keeps the edits of each example apart', async () => {
    await page.selectOption('#example', 'Sobel edges');
    await ended();
    expect(await read('#headline')).toBe('b in 1 pass');
    expect(await code()).toContain('eggwright_openmp.hpp');
    await page.fill('#cores', '8');
    await run();
    expect(await code()).toMatch(/cores 8[^]*omp parallel/);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      report().getByRole('button', { name: 'Download' }).click(),
    ]);
    const file = readFileSync(await download.path(), 'utf8');
    await report().getByRole('button', { name: 'Copy' }).click();
    await page.evaluate(() => document.body.append(document.createElement('textarea')));
    await page.press('textarea', 'ControlOrMeta+v');
    expect(await page.inputValue('textarea')).toBe(file);
    await page.locator('textarea').evaluate((area) => area.remove());
    await page.selectOption('#target', 'cilk');
    await run();
    expect(await code()).toMatch(/cores 8[^]*cilk_for/);
    await page.fill('#cores', '');
    await page.fill('#ranges', '');
    expect(await run()).toMatch(/^Ranges: .* as in rows=512,columns=512\.$/);
    await page.fill('#ranges', 'rows=1080, columns=1920');

    await page.selectOption('#example', 'Strength reduction');
    await ended();
    expect(await read('#headline')).toBe('again');
  });

  it('builds to static files, which run under any path with no special headers', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'eggwright-site-'));
    expect(await once(start(folder, '--out'), 'exit')).toEqual([0, null]);
    const context = await browser.newContext();
    await context.route('**/*', (route) => {
      const [, name] = new URL(route.request().url()).pathname.split('/deep/');
      return route.fulfill({ path: join(folder, name) });
    });
    const hosted = await context.newPage();
    await hosted.goto(new URL('deep/index.html', address).href);
    await hosted.locator('#output:not([data-state=running])').waitFor();
    expect(await hosted.innerText('#headline')).toBe('(<< x 1)');
    await context.close();
    rmSync(folder, { recursive: true });
  });

  async function drop(name: string, bytes: Uint8Array): Promise<void> {
    const dataTransfer = await page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(bytes)], name));
        return transfer;
      },
      [name, [...bytes]] as const,
    );
    await page.dispatchEvent('#source .cm-content', 'drop', { dataTransfer });
    await ended();
  }

  const pixels = () =>
    page.locator('#pixels').evaluate((canvas: HTMLCanvasElement) => {
      const { width, height } = canvas;
      return [...canvas.getContext('2d')!.getImageData(0, 0, width, height).data];
    });

  it('runs a pipeline on a picture that is dropped in, on wasm', async () => {
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
    // Red and green rise to the right. Sobel gives 8 times the slope, and half of that at an edge.
    const data = Uint8ClampedArray.of(0, 0, 7, 10, 1, 7, 20, 2, 7);
    await drop('ramp.png', writePng({ shape: [1, 3, 3], data }));
    expect(await page.inputValue('#target')).toBe('wasm');
    expect(await read('#caption')).toMatch(/^b of ramp\.png, 3 × 1, .* [\d.]+ ms on wasm/);
    expect(await pixels()).toEqual([40, 4, 0, 255, 80, 8, 0, 255, 40, 4, 0, 255]);
  });

  it('runs on a chosen picture, and says what it cannot run', async () => {
    await page.setInputFiles('#picture', fileURLToPath(PICTURE));
    await ended();
    expect(await read('#caption')).toMatch(/^b of shapes\.png/);

    await page.selectOption('#target', 'openmp');
    expect(await run()).toBe('b in 1 pass');
    expect(await read('#caption')).toMatch(/^Not run: .*openmp.* Choose wasm or js/);
    await page.selectOption('#target', 'wasm');

    const one = 'input a : f32[rows, columns]\n';
    for (const [source, message] of [
      [`${one}input c : f32[rows, columns]\nb = a + c\noutput b`, /^Not run: .* needs a, c\./],
      ['input a : f32[4, 4]\nb = a + 1\noutput b', /^Not run: .*4/],
    ] as const) {
      await write('Specification', source);
      if (!source.includes('rows')) await page.fill('#ranges', '');
      await run();
      expect(await read('#caption')).toMatch(message);
    }

    await drop('notes.txt', Uint8Array.of(1, 2, 3));
    expect(await read('#caption')).toMatch(/^Not run: .*notes\.txt/);
    await page.click('#remove');
    await ended();
    expect(await page.isVisible('#result')).toBe(false);
  });
});

describe('the server', () => {
  const status = (path: string, options: object = {}) =>
    new Promise((resolve, reject) =>
      request(address, { path, ...options }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(),
    );

  it('sends its own files, to its own names', async () => {
    expect(address.hostname).toBe('127.0.0.1');
    expect(await status('/?a', { headers: { host: `localhost:${address.port}` } })).toBe(200);
    for (const host of ['example.test', 'localhost.example.test', '127.0.0.1.example.test:80'])
      expect(await status('/', { headers: { host } })).toBe(403);
    for (const path of ['/main.js', '/../server.js', '/%2e%2e/server.js', '/assets/', '/%'])
      expect(await status(path)).toBe(404);
    expect(await status('/', { method: 'POST' })).toBe(405);
  });

  it('says why it cannot take a port', async () => {
    for (const [port, code, message] of [
      [address.port, 1, /^error: port \d+ is in use\. .*--port 0\n$/],
      ['65536', 2, /from 0 to 65535/],
    ] as const) {
      const second = start(port);
      const [errors, [exit]] = await Promise.all([text(second.stderr), once(second, 'exit')]);
      expect([exit, errors]).toEqual([code, expect.stringMatching(message)]);
    }
  });

  it('ends cleanly on Ctrl-C', async () => {
    server.kill('SIGINT');
    expect(await once(server, 'exit')).toEqual([0, null]);
  });
});
