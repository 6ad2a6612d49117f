// Headless Chromium and Firefox, for the tests of pages. In Chromium, a page may load only what
// the test itself provides, and everything else that it asks for is refused and noted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';

const onPath = (...names: string[]): string | undefined =>
  names
    .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((path) => join(path, name)))
    .find(existsSync);

const executablePath =
  process.env.CHROMIUM || onPath('chromium', 'chromium-browser', 'google-chrome');
const firefoxPath = process.env.FIREFOX || onPath('firefox', 'firefox-esr');

export const hasChromium = executablePath !== undefined;
if (!hasChromium && process.env.CI === 'true')
  throw new Error('Chromium is missing, and CI must not skip it');

export const hasFirefox = firefoxPath !== undefined;
if (!hasFirefox && process.env.CI === 'true')
  throw new Error('Firefox is missing, and CI must not skip it');

/** Close it in `afterAll`. */
export async function launchChromium(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}

/** With no names resolved, Firefox reaches none of its maker's services. */
const FIREFOX_SETTINGS = `
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
`;

/**
 * Playwright cannot drive a stock Firefox, so the page must report to its server by itself.
 * @returns What closes the browser.
 */
export function openInFirefox(address: string): () => Promise<void> {
  const profile = mkdtempSync(join(tmpdir(), 'eggwright-firefox-'));
  writeFileSync(join(profile, 'user.js'), FIREFOX_SETTINGS);
  const words = ['--headless', '--no-remote', '--profile', profile, address];
  // In a group of its own, since the program may be a script that passes on no signal.
  const firefox = spawn(firefoxPath!, words, {
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  // Its children write to the profile too, and the pipe closes only when the last has gone.
  firefox.stderr.resume();
  const ended = once(firefox, 'close');
  return async () => {
    process.kill(-firefox.pid!, 'SIGKILL');
    await ended;
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  };
}

export interface Visit {
  readonly page: Page;
  /** Every address that was asked for, the page's own included. */
  readonly requests: string[];
  /** Refused requests, errors on the console, uncaught errors and dialogs. A good page has none. */
  readonly problems: string[];
}

/** Opens a `file:` address, which may load nothing else, or one of the test's server on localhost. */
export async function visit(
  browser: Browser,
  address: string,
  options: BrowserContextOptions = {},
): Promise<Visit> {
  const home = new URL(address);
  const isOwn = (url: URL): boolean =>
    home.protocol === 'file:'
      ? url.protocol === 'file:' && url.pathname === home.pathname
      : url.origin === home.origin;
  const requests: string[] = [];
  const problems: string[] = [];
  const context = await browser.newContext({ viewport: { width: 1360, height: 820 }, ...options });
  context.setDefaultTimeout(60_000);
  await context.route('**/*', (route) => {
    const url = route.request().url();
    requests.push(url);
    if (isOwn(new URL(url))) return route.continue();
    problems.push(`refused ${url}`);
    return route.abort();
  });
  const page = await context.newPage();
  page.on('console', (message) => {
    if (message.type() === 'error') problems.push(`console: ${message.text()}`);
  });
  page.on('pageerror', (error) => problems.push(`uncaught: ${error.message}`));
  page.on('dialog', (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  await page.goto(address);
  return { page, requests, problems };
}
