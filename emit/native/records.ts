// Small results that took long to find, such as a tuner's winner. They share the libraries' cache.
import { digest, withCache } from './cache.js';
import { coreCount, processorIdentity } from './machine.js';

const VERSION = 1;

/** What changes the speed of the same source on the same processor. */
const SETTINGS = [
  ...['CXX', 'CXXFLAGS', 'BLAS_LIBS', 'OMP_NUM_THREADS'],
  ...['CILK_CXX', 'CILK_DIR', 'CILK_NWORKERS', 'NVCC', 'NVCCFLAGS', 'CUDA_VISIBLE_DEVICES'],
  'EGGWRIGHT_CUDA',
];

function entryKey(key: unknown): string {
  const settings = SETTINGS.map((name) => process.env[name] ?? '');
  return digest(JSON.stringify(['record', key, settings, processorIdentity(), coreCount()]));
}

export function readRecord(key: unknown): unknown {
  const name = entryKey(key);
  const entry = withCache((cache) => cache.find(name, 'json'));
  try {
    const { version, value } = JSON.parse(String(entry?.bytes)) as Record<string, unknown>;
    return version === VERSION ? value : undefined;
  } catch {
    return undefined;
  }
}

export function writeRecord(key: unknown, value: unknown): void {
  const [name, bytes] = [entryKey(key), Buffer.from(JSON.stringify({ version: VERSION, value }))];
  withCache((cache) => {
    for (const earlier of cache.pathsOf(name)) cache.remove(earlier);
    cache.store(name, 'json', bytes);
  });
}
