// Prints the memory in use after 1,000 calls, when the compiler has settled, and after 10,000 more.
import { optimize } from 'eggwright';
import { domainOf } from '../domain.js';
import { sums } from '../theories.js';
import { sumOf } from '../workloads.js';

const domain = domainOf(sums);

async function after(calls: number, name: string): Promise<object> {
  const start = performance.now();
  // New names in every call would show a table of symbols that is never freed.
  for (let call = 0; call < calls; call++) await optimize(domain, sumOf(3, `x${calls}n${call}x`));
  const millisecondsEach = (performance.now() - start) / calls;
  globalThis.gc?.();
  const { heapUsed, external, rss } = process.memoryUsage();
  return {
    name,
    heapMegabytes: heapUsed / 2 ** 20,
    externalMegabytes: external / 2 ** 20,
    residentMegabytes: rss / 2 ** 20,
    millisecondsEach,
  };
}

const rows = [await after(1000, 'after 1,000 calls'), await after(10_000, 'after 10,000 more')];
console.log(JSON.stringify(rows));
