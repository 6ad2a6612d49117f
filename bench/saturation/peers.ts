// The other engines, and how a workload is put to each. Both are native, on one thread, and built
// with link-time optimization.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { toEgglog } from './egglog.js';
import { type Measurement, measureGraph } from './measurement.js';
import { analysisOf, lawsOf, type Workload } from './workloads.js';

export interface Peer {
  readonly name: string;
  measure(workload: Workload): Measurement;
}

/** The crates are not copied to dist/. */
const SOURCES = fileURLToPath(new URL('../../../bench/saturation', import.meta.url));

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
      const lines = rowsOf(workload).map((row) => row.join('\t'));
      return measureGraph([join(target, `release/${name}-peer`)], lines.join('\n'));
    };
    return [{ name, measure }];
  });
}
