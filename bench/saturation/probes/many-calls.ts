// Prints the memory in use after each of several rounds of calls. The first also warms the runtime.
import { optimize } from 'eggwright';
import { domainOf } from '../domain.js';
import { sums } from '../theories.js';

const CALLS = 10_000;
const domain = domainOf(sums);

async function measure(round: number): Promise<object> {
  const start = performance.now();
  // New names in every call would show a table of symbols that is never freed.
  for (let call = (round - 1) * CALLS; call < round * CALLS; call++)
    await optimize(domain, `(+ a${call} (+ b${call} c${call}))`);
  const millisecondsEach = (performance.now() - start) / CALLS;
  globalThis.gc?.();
  const { heapUsed, external, rss } = process.memoryUsage();
  return {
    name: `after ${round * CALLS} calls`,
    heapMegabytes: heapUsed / 2 ** 20,
    externalMegabytes: external / 2 ** 20,
    residentMegabytes: rss / 2 ** 20,
    millisecondsEach,
  };
}

console.log(JSON.stringify([await measure(1), await measure(2), await measure(3)]));
