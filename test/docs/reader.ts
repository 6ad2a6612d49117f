// A reader of the manual: a folder for each page with the package installed, a shell, and Node.
import { type ChildProcess, fork, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { MAIN } from '../cli/shell.js';
import { ROOT } from './markdown.js';

const PACKAGE = join(dirname(MAIN), '../..');
const UTILITIES = 'bash cat cp diff grep head ls mkdir tail wc'.split(' ');

/** Notes the commands that cannot run inside a test, one a line with tabs between the words. */
const PRELUDE = `set -eo pipefail
note() { local IFS=$'\\t'; echo "$*" >> "$NOTES"; }
npm() { note npm "$@"; if [[ "$*" == *--path ]]; then echo "$PATH"; fi; }
npx() { if [[ $1 == eggwright ]]; then "$@"; else note npx "$@"; fi; }
node() { if [[ $1 == dist/* ]]; then note node "$@"; else command node "$@"; fi; }
eggwright() {
  if [[ $1 == calibrate ]]; then note eggwright "$@"; else command node "$MAIN" "$@"; fi
}
`;

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** The words of each command that was only noted. */
  readonly noted: string[][];
}

export class Reader {
  private readonly home = fs.mkdtempSync(join(tmpdir(), 'eggwright-manual-'));
  private readonly hosts = new Map<boolean, ChildProcess>();
  private files = 0;

  constructor() {
    const folders = (process.env.PATH ?? '').split(delimiter);
    fs.mkdirSync(join(this.home, 'bin'));
    fs.symlinkSync(process.execPath, join(this.home, 'bin/node'));
    for (const name of UTILITIES) {
      const found = folders.map((folder) => join(folder, name)).find(fs.existsSync);
      if (found) fs.symlinkSync(found, join(this.home, 'bin', name));
    }
  }

  folderOf(page: string): string {
    const folder = join(this.home, page);
    if (!fs.existsSync(folder)) {
      fs.mkdirSync(join(folder, 'node_modules'), { recursive: true });
      fs.symlinkSync(PACKAGE, join(folder, 'node_modules/eggwright'));
      fs.symlinkSync(join(PACKAGE, 'dist'), join(folder, 'dist'));
      fs.symlinkSync(join(ROOT, 'examples'), join(folder, 'examples'));
    }
    return folder;
  }

  /** Without toolchains, every domain falls back to `js`, and no sample waits for a compiler. */
  private environment(withToolchains: boolean): NodeJS.ProcessEnv {
    if (withToolchains) return process.env;
    return { PATH: join(this.home, 'bin'), HOME: this.home, TMPDIR: tmpdir() };
  }

  shell(folder: string, script: string, withToolchains: boolean): Outcome {
    const NOTES = join(this.home, 'notes');
    fs.writeFileSync(NOTES, '');
    const { status, stdout, stderr } = spawnSync('bash', ['-c', PRELUDE + script], {
      cwd: folder,
      env: { ...this.environment(withToolchains), NOTES, MAIN },
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
      timeout: 150_000,
    });
    const lines = fs.readFileSync(NOTES, 'utf8').split('\n').slice(0, -1);
    return { status, stdout, stderr, noted: lines.map((line) => line.split('\t')) };
  }

  /** Runs a module, and gives what it prints. */
  async run(folder: string, code: string, withToolchains: boolean): Promise<string> {
    const file = join(folder, `sample-${++this.files}.mjs`);
    fs.writeFileSync(file, code);
    const host = this.hostFor(withToolchains);
    const answered = new AbortController();
    host.send({ folder, file });
    const [answer] = await Promise.race([
      once(host, 'message', answered),
      once(host, 'exit', answered).then(([status]) => [{ error: `Node ended with ${status}` }]),
    ]);
    answered.abort();
    if (answer.error) throw new Error(answer.error);
    return answer.printed;
  }

  private hostFor(withToolchains: boolean): ChildProcess {
    if (!this.hosts.get(withToolchains)?.connected) {
      const env = this.environment(withToolchains);
      const host = fileURLToPath(new URL('host.mjs', import.meta.url));
      this.hosts.set(withToolchains, fork(host, { env, execArgv: ['--no-warnings'] }));
    }
    return this.hosts.get(withToolchains)!;
  }

  /** Rejects if a program has left something that keeps Node alive. */
  async close(): Promise<void> {
    const hosts = [...this.hosts.values()].filter(({ connected }) => connected);
    try {
      const signal = AbortSignal.timeout(60_000);
      const ends = hosts.map((host) => once(host, 'exit', { signal }));
      for (const host of hosts) host.disconnect();
      await Promise.all(ends);
    } finally {
      for (const host of hosts) host.kill();
      fs.rmSync(this.home, { recursive: true });
    }
  }
}
