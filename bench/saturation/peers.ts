// The other engines, and how a workload is put to each. Both are native, on one thread, and built
// with link-time optimization. egglog's Python wheel 13.2.0 holds the crate 2.0.0, which is slower here.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { toEgglog } from './egglog.js';
import { type Measurement, measureGraph, measureIn, type Usage } from './measurement.js';
import { analysisOf, lawsOf, type Workload } from './workloads.js';

export interface Peer {
  readonly name: string;
  measure(workload: Workload): Measurement;
}

/** The crates are not copied to dist/. */
const SOURCES = fileURLToPath(new URL('../../../bench/saturation', import.meta.url));

/**
 * For speed, mimalloc takes huge pages and keeps freed ones, which makes a peer look up to five times
 * as large. So its memory comes from a second process, which does neither.
 */
const FRUGAL = { MIMALLOC_ALLOW_THP: '0', MIMALLOC_PURGE_DELAY: '0' };

function toEgg(workload: Workload): string[][] {
  const { terms, iterations, runs } = workload;
  const settings = Object.entries({ analysis: analysisOf(workload), iterations, runs });
  return [
    ...settings.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    ...lawsOf(workload).map((law) => ['rule', ...law]),
    ...terms.map((term) => ['term', term]),
  ];
}

/** Those that can be built, which takes minutes the first time. The others are named on standard error. */
export function findPeers(): Peer[] {
  return Object.entries({ egg: toEgg, egglog: toEgglog }).flatMap(([name, rowsOf]) => {
    const target = join(SOURCES, name, 'target');
    const where = ['--manifest-path', join(SOURCES, name, 'Cargo.toml'), '--target-dir', target];
    const build = ['build', '--quiet', '--release', '--locked', ...where];
    if (spawnSync('cargo', build, { stdio: ['ignore', 'ignore', 'inherit'] }).status !== 0) {
      console.error(
        `Skipping ${name}, which Cargo did not build. If that is missing, run: ` +
          'npm run toolchains -- egg; export PATH="$(npm run -s toolchains -- --path)"',
      );
      return [];
    }
    const measure = (workload: Workload): Measurement => {
      const command = [join(target, `release/${name}-peer`)];
      const input = rowsOf(workload)
        .map((row) => row.join('\t'))
        .join('\n');
      const timed = measureGraph(command, input);
      return { ...timed, bytes: measureIn<Usage>(command, input, FRUGAL).bytes };
    };
    return [{ name, measure }];
  });
}
