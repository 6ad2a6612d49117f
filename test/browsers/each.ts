// Apart from browser.ts, which the check of the package loads outside vitest.
import type { Browser } from 'playwright-core';
import { describe } from 'vitest';
import { BROWSERS } from '../browser.js';

export function inEachBrowser(
  title: string,
  define: (launch: () => Promise<Browser>) => void,
): void {
  for (const { name, isThere, launch } of BROWSERS) {
    // Under its driver, Firefox can leave a run of the page waiting, rarely and for no known cause.
    const retry = name === 'Firefox' ? 1 : 0;
    describe.skipIf(!isThere)(`${title} (needs ${name})`, { retry }, () => define(launch));
  }
}
