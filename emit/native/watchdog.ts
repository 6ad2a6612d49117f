// A process that outlives Node by a moment, to clean up when Node cannot: after a signal, a crash,
// or the end of a worker thread. It learns of that end when its standard input closes.
import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { builtin } from './builtins.js';

/** How long a process has to end by itself, once it has been asked to. */
export const GRACE_SECONDS = 3;

/** What a process group is to be sent. With `0`, it has had its signal, and is only waited for. */
export type Ending = 'KILL' | 'TERM' | '0';

/** Each line of input replaces the last. The folder comes as a variable, so it is only ever text. */
const SCRIPT = `
while read -r line; do orders=$line; done
for order in $orders; do kill -s "\${order%:*}" -- "-\${order#*:}"; done
rm -rf -- "$EGGWRIGHT_WORKSPACE"
tenths=0
for order in $orders; do
  while kill -s 0 -- "-\${order#*:}"; do
    [ $((tenths += 1)) -le ${10 * GRACE_SECONDS} ] || { kill -s KILL -- "-\${order#*:}"; break; }
    sleep 0.1
  done
done
rm -rf -- "$EGGWRIGHT_WORKSPACE"`;

/**
 * Whether a child and its pipes keep Node from ending, as they do at first. In Bun, not every pipe
 * has the methods, and the others count their calls, so each call must be a change.
 */
export function holdOpen(child: ChildProcess, holds: boolean): void {
  for (const handle of [child, ...child.stdio] as (Partial<Pick<Socket, 'ref' | 'unref'>> | null)[])
    handle?.[holds ? 'ref' : 'unref']?.();
}

export class Watchdog {
  private readonly child: ChildProcess;

  constructor(folder: string) {
    this.child = builtin('node:child_process').spawn('/bin/sh', ['-c', SCRIPT], {
      argv0: 'eggwright-watchdog',
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? '/bin'}`, EGGWRIGHT_WORKSPACE: folder },
      stdio: ['pipe', 'ignore', 'ignore'],
      // The signal that ends Node's process group must not reach it.
      detached: true,
    });
    // Where it cannot start, all else still works.
    for (const source of [this.child, this.child.stdin]) source?.on('error', () => undefined);
    holdOpen(this.child, false);
  }

  watch(groups: ReadonlyMap<number, Ending>): void {
    const orders = [...groups].map(([group, ending]) => `${ending}:${group}`);
    this.child.stdin?.write(`${orders.join(' ')}\n`);
  }

  dismiss(): void {
    if (this.child.pid !== undefined) this.child.kill('SIGKILL');
  }
}
