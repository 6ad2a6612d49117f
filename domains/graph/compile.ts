// From a program to compiled steps, or to the one warning that it must run as it is.
import { inNode } from '../../emit/loops/host.js';
import { sourceOf } from '../../emit/reader/index.js';
import { type CompiledLoops, compileLoops } from '../../emit/specializer/compile.js';
import type { GraphOptions } from './job.js';
import { lowerSteps } from './lower/steps.js';
import { type Reading, readProgram, Unspecialized } from './operators/read.js';
import type { Program } from './program.js';

export interface CompiledSteps {
  readonly reading: Reading;
  readonly loops: CompiledLoops;
}

interface Known {
  readonly reading?: Reading;
  /** By the target that was asked for. */
  readonly loops: Map<string | undefined, CompiledLoops>;
}

const MOST_KNOWN = 256;
const known = new Map<string, Known>();
/** One function may be part of several programs, as with and without a mask. */
const warned = new Set<string>();

/** The reader refuses whatever a function closes over, so its source is all that counts. */
export const keyOf = (program: Program): string =>
  JSON.stringify(program, (_, value: unknown) => {
    if (typeof value === 'function') return sourceOf(value);
    return typeof value === 'number' ? String(value) : value;
  });

function emitWarning(message: string): void {
  if (inNode()) process.emitWarning(message, 'EggwrightWarning');
  else console.warn(message);
}

/** Gives nothing if a function is outside the subset. */
export async function compileSteps(
  program: Program,
  { target, signal, onWarning = emitWarning }: GraphOptions,
): Promise<CompiledSteps | undefined> {
  const key = keyOf(program);
  let entry = known.get(key);
  if (!entry) {
    try {
      entry = { reading: readProgram(program), loops: new Map() };
    } catch (error) {
      if (!(error instanceof Unspecialized)) throw error;
      entry = { loops: new Map() };
      if (!warned.has(error.message)) onWarning(error.message);
      warned.add(error.message);
    }
    known.set(key, entry);
    if (known.size > MOST_KNOWN) known.delete([...known.keys()][0]);
  }
  const { reading } = entry;
  if (!reading) return undefined;
  const loops =
    entry.loops.get(target) ??
    (await compileLoops((chosen) => lowerSteps(reading, chosen), target, { signal }));
  entry.loops.set(target, loops);
  return { reading, loops };
}
