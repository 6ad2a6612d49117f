// Halide and OpenCV, each in a Python process that keeps its arrays and works on request.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { EggwrightError } from 'eggwright';
import { type Grid, typeOf, zeros } from './grids.js';
import type { Side } from '../turns.js';

export type PeerName = 'halide' | 'opencv';

export interface Problem {
  readonly name: string;
  /** The output is like the first. */
  readonly inputs: Readonly<Record<string, Grid>>;
  /** So many points on each side of the output stay zero. */
  readonly margin: number;
}

/** One way in which a peer does the work. */
export interface Candidate {
  readonly name: string;
  readonly side: Side;
  output(): Promise<Grid>;
}

export interface Peer {
  readonly version: string;
  readonly candidates: readonly Candidate[];
  dispose(): Promise<void>;
}

/** Scripts are not copied to dist/. */
const inRepository = (path: string): string =>
  fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const TOOLCHAINS = inRepository('scripts/toolchains/main.mjs');

const installed = new Map<PeerName, boolean>();

/** Installs a peer that is missing, or says once that it is skipped. */
export function isAvailable(peer: PeerName): boolean {
  if (!installed.has(peer)) {
    const { status, stderr } = spawnSync(process.execPath, [TOOLCHAINS, peer]);
    if (status !== 0)
      console.error(`${stderr}Skipping ${peer}, which is missing and could not be installed.`);
    installed.set(peer, status === 0);
  }
  return installed.get(peer) === true;
}

export async function startPeer(
  peer: PeerName,
  { name: workload, inputs, margin }: Problem,
): Promise<Peer> {
  const PATH = spawnSync(process.execPath, [TOOLCHAINS, '--path']).stdout.toString().trim();
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-image-'));
  const child = spawn('python3', [inRepository('bench/image/run_peers.py'), folder], {
    env: { ...process.env, PATH, PYTHONDONTWRITEBYTECODE: '1' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(child, 'close');
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  // A write to a process that has gone fails, and the missing answer reports it.
  child.stdin.on('error', () => undefined);

  async function ask<Answer>(...request: unknown[]): Promise<Answer> {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const answer = await answers.next();
    if (answer.done) throw new EggwrightError(`${peer} ended in the midst of ${workload}`);
    return JSON.parse(answer.value) as Answer;
  }

  async function dispose(): Promise<void> {
    child.stdin.end();
    await ended;
    rmSync(folder, { recursive: true });
  }

  const candidate = (name: string): Candidate => ({
    name,
    side: (calls) => ask<number[]>('time', name, calls),
    async output() {
      await ask('save', name);
      const [first] = Object.values(inputs);
      const output = zeros(typeOf(first), first.shape);
      new Uint8Array(output.data.buffer).set(readFileSync(join(folder, 'output.raw')));
      return output;
    },
  });

  try {
    const forms = Object.entries(inputs).map(([name, grid]) => {
      writeFileSync(join(folder, `${name}.raw`), grid.data);
      return [name, [typeOf(grid).replace('f', 'float'), grid.shape]];
    });
    const { version, candidates } = await ask<{ version: string; candidates: string[] }>(
      'open',
      peer,
      workload,
      Object.fromEntries(forms),
      margin,
    );
    return { version, candidates: candidates.map(candidate), dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}
