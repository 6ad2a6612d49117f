// Native egg and egglog: how each is found, and how a workload is put to it.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { toEgglog } from './egglog.js';
import { type Measurement, measureIn } from './measurement.js';
import { lawsOf, type Workload } from './workloads.js';

export interface Peer {
  readonly name: string;
  measure(workload: Workload): Measurement;
}

/** The crate and the Python script are not copied to dist/. */
const SOURCES = fileURLToPath(new URL('../../../bench/saturation', import.meta.url));

const succeeds = (program: string, ...parameters: string[]): boolean =>
  spawnSync(program, parameters, { stdio: 'ignore' }).status === 0;

function findEgg(): Peer | undefined {
  const target = join(SOURCES, 'egg/target');
  const where = ['--manifest-path', join(SOURCES, 'egg/Cargo.toml'), '--target-dir', target];
  if (!succeeds('cargo', 'build', '--release', '--locked', ...where)) return undefined;
  return {
    name: 'egg',
    measure(workload) {
      const lines = [
        ...lawsOf(workload).map((law) => ['rule', ...law].join('\t')),
        ...workload.terms.map((term) => `term\t${term}`),
      ];
      return measureIn([join(target, 'release/egg-peer')], lines.join('\n'));
    },
  };
}

function findEgglog(): Peer | undefined {
  if (!succeeds('python3', '-c', 'import egglog.bindings')) return undefined;
  const command = ['python3', join(SOURCES, 'run_egglog.py')];
  return {
    name: 'egglog',
    measure: (workload) => measureIn(command, JSON.stringify(toEgglog(workload))),
  };
}

/** Those that are installed. The others are named on standard error. */
export function findPeers(): Peer[] {
  return Object.entries({ egg: findEgg, egglog: findEgglog }).flatMap(([name, find]) => {
    const peer = find();
    if (peer) return [peer];
    console.error(
      `Skipping ${name}, which is missing. Run: npm run toolchains -- ${name}; ` +
        'export PATH="$(npm run -s toolchains -- --path)"',
    );
    return [];
  });
}
