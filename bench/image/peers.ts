// Halide and OpenCV, each in a Python process that keeps its arrays and works on request.
import { EggwrightError } from 'eggwright';
import { startPython } from '../peer-process.js';
import { type Grid, typeOf, zeros } from './grids.js';
import { selfTimed, type Side } from '../turns.js';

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

export async function startPeer(
  peer: PeerName,
  { name: workload, inputs, margin }: Problem,
): Promise<Peer> {
  const python = startPython('bench/image/run_peers.py', peer);
  if (!python) throw new EggwrightError(`${peer} is not installed`);
  const { ask, send, receive, dispose } = python;

  const candidate = (name: string): Candidate => ({
    name,
    side: selfTimed((calls) => ask('time', name, calls)),
    async output() {
      await ask('save', name);
      const [first] = Object.values(inputs);
      const output = zeros(typeOf(first), first.shape);
      new Uint8Array(output.data.buffer).set(receive('output', Uint8Array));
      return output;
    },
  });

  try {
    const forms = Object.entries(inputs).map(([name, grid]) => {
      send(name, grid.data);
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
