// The .image examples, on one large picture.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { compileImage } from 'eggwright/image';
import type { Table } from '../suite.js';
import { noise, zeros } from './grids.js';
import type { PeerName } from './peers.js';
import { type Ours, race, TUNED_FROM } from './race.js';

export const SHAPE = [4096, 4096];

export const examplePath = (name: string): string =>
  fileURLToPath(new URL(`../../../examples/image/${name}.image`, import.meta.url));

export const readExample = (name: string): string => readFileSync(examplePath(name), 'utf8');

export async function pipeline(
  name: string,
  result: string,
  peers: readonly PeerName[],
  tunings: readonly number[],
): Promise<Table[]> {
  const inputs = { a: noise('f32', SHAPE) };
  const ours: Ours[] = [];
  for (const tune of tunings) {
    const options = { shapes: { a: SHAPE }, target: 'openmp', tune } as const;
    const compiled = await compileImage(readExample(name), options);
    const output = zeros('f32', SHAPE);
    const call = (): unknown => compiled.runSync(inputs, { outputs: { [result]: output } });
    ours.push({ name: tune === TUNED_FROM ? `${name}, tuned` : name, call, output });
  }
  return race(`${name}.image, ${SHAPE.join(' x ')}, f32`, { name, inputs, margin: 0 }, ours, peers);
}
