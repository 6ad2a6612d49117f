// Small results that took long to find, such as a tuner's winner. They share the libraries' cache.
import { statSync } from 'node:fs';
import { builtin } from './builtins.js';
import { digest, withCache } from './cache.js';
import { findCompiler } from './compiler.js';
import { compilerIdentity, unlessGone } from './installed.js';
import { coreCount, processorIdentity } from './machine.js';
import { RELEASE, RELEASE_URL } from './release.js';

/** What changes the speed of the same source on the same processor. */
const SETTINGS = [
  'CXX',
  'CXXFLAGS',
  'BLAS_LIBS',
  'OMP_NUM_THREADS',
  'CILK_CXX',
  'CILK_DIR',
  'CILK_NWORKERS',
  'NVCC',
  'NVCCFLAGS',
  'CUDA_VISIBLE_DEVICES',
  'EGGWRIGHT_CUDA',
];

/** A package that was installed while this process ran may not be the one that it has loaded. */
const isNewer = (): boolean => statSync(new URL(RELEASE_URL)).ctimeMs > performance.timeOrigin;

/** Code that no digest vouches for, such as the TypeScript sources, shares no record with any other. */
const code = (!unlessGone(isNewer) && RELEASE) || builtin('node:crypto').randomUUID();

function entryKey(key: unknown): string {
  const settings = SETTINGS.map((name) => process.env[name] ?? '');
  const tools = [process.versions, unlessGone(() => compilerIdentity(findCompiler()))];
  return digest(JSON.stringify([key, code, tools, settings, processorIdentity(), coreCount()]));
}

export function readRecord(key: unknown): unknown {
  const name = entryKey(key);
  const entry = withCache((cache) => cache.find(name, 'json'));
  return entry && JSON.parse(String(entry.bytes)).value;
}

export function writeRecord(key: unknown, value: unknown): void {
  const [name, bytes] = [entryKey(key), Buffer.from(JSON.stringify({ value }))];
  withCache((cache) => {
    for (const earlier of cache.pathsOf(name)) cache.remove(earlier);
    cache.store(name, 'json', bytes);
  });
}
