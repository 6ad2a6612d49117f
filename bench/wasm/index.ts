// npm run bench -- wasm [WORD...] [--small]
// The `wasm` target beside packages of npm, `js` and `openmp`. A word is a part or a peer.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { EggwrightError, InputError } from 'eggwright';
import { confineTo, useEmptyCache } from '../machine.js';
import { isAvailable } from '../peer-process.js';
import type { Row, Suite } from '../suite.js';
import { PARTS, type Peer, THREADS } from './workload.js';

export const suite: Suite = async function* (parameters) {
  const words = parameters.filter((word) => word !== '--small');
  const size = words.length < parameters.length ? 'small' : 'full';
  const [parts, peers] = [[...Object.keys(PARTS), 'start-up'], Object.keys(THREADS) as Peer[]];
  const known = [...parts, ...peers];
  const unknown = words.find((word) => !known.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the wasm suite has no "${unknown}". Choose from: ${known.join(', ')}`);
  function chosen<Word extends string>(all: Word[]): Word[] {
    const named = all.filter((word) => words.includes(word));
    return named.length > 0 ? named : all;
  }
  confineTo(2);
  useEmptyCache();
  for (const peer of chosen(peers)) {
    const own = chosen(parts).filter((part) => PARTS[part]?.includes(peer));
    if (own.length === 0 || (peer !== 'js' && !isAvailable(peer))) continue;
    const title = `Beside ${peer}, on ${THREADS[peer] === 1 ? 'one thread' : 'two threads'}`;
    yield { title, rows: rowsOf('race.js', THREADS[peer], [peer, size, ...own]) };
  }
  if (words.length === 0 || words.includes('start-up'))
    yield { title: 'A product of 4 x 4, in a new process', rows: rowsOf('start-up.js', 2) };
};

/** In a process of its own, since the threads of `wasm` are fixed at its first use. */
function rowsOf(script: string, threads: number, words: readonly string[] = []): Row[] {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const { status, stdout } = spawnSync(process.execPath, [path, ...words], {
    env: { ...process.env, EGGWRIGHT_THREADS: String(threads) },
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new EggwrightError(`${[script, ...words].join(' ')} has failed`);
  return JSON.parse(stdout) as Row[];
}
