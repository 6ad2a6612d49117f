// Headless Chromium and Firefox, for the tests of pages. A page may load only what the test
// itself provides, and everything else that it asks for is refused and noted.
import { existsSync } from 'node:fs';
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

const hasFirefox = firefoxPath !== undefined;
if (!hasFirefox && process.env.CI === 'true')
  throw new Error('Firefox is missing, and CI must not skip it');

/** Close it in `afterAll`. */
export async function launchChromium(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}

/** With no names resolved, Firefox reaches none of its maker's services. */
const firefoxUserPrefs = {
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
};

/**
 * This channel speaks WebDriver BiDi to a stock Firefox. playwright-core is pinned, since from 1.65
 * it sends `emulation.setMediaFeaturesOverride`, which Firefox 157 does not know.
 */
async function launchFirefox(): Promise<Browser> {
  const { firefox } = await import('playwright-core');
  return firefox.launch({ channel: 'moz-firefox', executablePath: firefoxPath, firefoxUserPrefs });
}

export const BROWSERS = [
  { name: 'Chromium', isThere: hasChromium, launch: launchChromium },
  { name: 'Firefox', isThere: hasFirefox, launch: launchFirefox },
] as const;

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
