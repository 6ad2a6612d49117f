// Runs the probes of a core, on all cores at once, in this process.
import { cpus } from 'node:os';
import { promisify } from 'node:util';
import { ToolchainError } from '../../src/errors.js';
import type { Measurement } from '../profile/fit.js';
import { CORE_KINDS, CORE_PROBES, LARGEST_PROBE } from '../profile/probes.js';
import { loadLibrary, MissingToolchainError } from './library.js';
import { coreCount, memoryBytes, readInstalledText } from './machine.js';

const SOURCE = new URL('../profile/eggwright_core_probes.hpp', import.meta.url);
/** All threads together pass over at least this many elements, which no cache holds. */
const LEAST_ELEMENTS = 24_000_000;
/** Short turns spread each probe over the whole time, so that one busy spell spoils none. */
const TURN_SECONDS = 0.02;

export async function measureCores(
  seconds: number,
  signal?: AbortSignal,
): Promise<{ count: number; description: string; measurements: Measurement[] }> {
  const count = coreCount();
  const size = Math.max(LARGEST_PROBE, Math.ceil(LEAST_ELEMENTS / count));
  const bytes = Float64Array.BYTES_PER_ELEMENT * size * count;
  if (bytes > memoryBytes() / 2) {
    throw new ToolchainError(
      `calibrating ${count} cores needs ${Math.ceil(bytes / 2 ** 20)} MiB, which is more than half ` +
        'of the memory. Allow it more memory, or fewer cores',
    );
  }
  const files = [{ name: 'probes.cpp', text: readInstalledText(SOURCE) }];
  const library = await loadLibrary(files, { openmp: true, blas: true, signal }).catch(
    withoutFallback,
  );
  const bind = (prototype: string): ((...parameters: unknown[]) => Promise<unknown>) =>
    promisify(library.function(prototype).async);
  const fill = bind('void eggwright_fill(double *, int64_t, int)');
  const run = bind(
    'double eggwright_probe(double *, int64_t, int, double, int, int, int, int, int)',
  );

  const storage = new Float64Array(size * count);
  await fill(storage, size, count);
  const turn = Math.min(TURN_SECONDS, seconds / CORE_PROBES.length);
  const measurements = CORE_PROBES.map((probe) => ({ probe, seconds: Infinity }));
  const end = performance.now() + 1000 * seconds;
  do {
    for (const measurement of measurements) {
      signal?.throwIfAborted();
      const [a, b = 0, c = 0, d = 0] = measurement.probe.sizes;
      const kind = CORE_KINDS.indexOf(measurement.probe.kind);
      const best = Number(await run(storage, size, count, turn, kind, a, b, c, d));
      measurement.seconds = Math.min(measurement.seconds, best);
    }
  } while (performance.now() < end);
  return { count, description: cpus()[0]?.model.trim() || process.arch, measurements };
}

/** A plan can do without a compiler, but calibration cannot. */
function withoutFallback(error: unknown): never {
  if (!(error instanceof MissingToolchainError)) throw error;
  throw new MissingToolchainError(`cannot calibrate: ${error.lack}`, { cause: error });
}
