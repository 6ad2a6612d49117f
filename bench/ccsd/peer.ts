// NumPy with opt_einsum, in a process that keeps its inputs and works on request.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { EggwrightError } from 'eggwright';
import { readNpz, writeNpy } from 'eggwright/emit';
import type { Arrays } from './problem.js';
import type { Python } from '../python.js';

export interface Peer {
  run(work: 'hoisted' | 'written' | 'dgemm'): Promise<{ seconds: number; outputs: Arrays }>;
  dispose(): Promise<void>;
}

export const DGEMM_SIDE = 3000;

/** Python scripts are not copied to dist/. */
const SCRIPT = fileURLToPath(new URL('../../../bench/ccsd/run_opt_einsum.py', import.meta.url));

export function startPeer({ program, environment }: Python, inputs: Arrays): Peer {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-ccsd-'));
  try {
    for (const [name, array] of Object.entries(inputs))
      writeFileSync(join(folder, `${name}.npy`), writeNpy(array));
  } catch (error) {
    rmSync(folder, { recursive: true });
    throw error;
  }
  const child = spawn(program, [SCRIPT, folder, String(DGEMM_SIDE)], {
    env: environment,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(child, 'close');
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  // A write to a process that has gone fails, and the missing answer reports it.
  child.stdin.on('error', () => undefined);
  return {
    async run(work) {
      child.stdin.write(`${work}\n`);
      const answer = await answers.next();
      if (answer.done) throw new EggwrightError(`opt_einsum ended without an answer to "${work}"`);
      const outputs = readNpz(readFileSync(join(folder, 'outputs.npz')));
      return { seconds: Number(answer.value), outputs };
    },
    async dispose() {
      child.stdin.end();
      await ended;
      rmSync(folder, { recursive: true });
    },
  };
}
