// From C++ source to callable functions: from memory, from the disk cache, or from the compiler.
import { readFileSync } from 'node:fs';
import { InputError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { warnOnce } from '../host.js';
import type { Step } from './build.js';
import { digest, withCache } from './cache.js';
import { INSTALL_OPENMP, libraryStep, type Needs } from './compiler.js';
import {
  type NativeFunction,
  type NativeLibrary,
  openLibrary,
  type Pin,
  requireKoffi,
} from './foreign.js';
import { compilerIdentity, fingerprint, librariesIdentity } from './installed.js';
import { coreCount, processorIdentity } from './machine.js';
import { MissingToolchainError } from './toolchain.js';
import { Turns } from './turns.js';

export { MissingToolchainError, type NativeFunction, type NativeLibrary };

export interface LibraryOptions extends Needs {
  readonly signal?: AbortSignal;
}

const HAS_THREADS = `
extern "C" int eggwright_has_threads() {
#ifdef _OPENMP
  return 1;
#endif
  return 0;
}
`;

/**
 * Compiles the first file, with the others beside it, unless that has been done before. Throws a
 * `MissingToolchainError` if this machine lacks a compiler or something that `options` asks for.
 * For want of OpenMP, its `runtime` is `one thread`.
 */
export async function loadLibrary(
  files: readonly SourceFile[],
  { signal, ...needs }: LibraryOptions = {},
): Promise<NativeLibrary & { readonly runtime?: string }> {
  signal?.throwIfAborted();
  checkNames(files);
  const step = libraryStep(files, needs);
  if (!needs.openmp) return loadBuilt([step], signal);
  const [{ name, text }, ...others] = step.files;
  const asking = [{ name, text: text + HAS_THREADS }, ...others];
  const library = await loadBuilt([{ ...step, files: asking }], signal);
  if (library.function('int eggwright_has_threads()')()) return library;
  warnOnce(`kernels run on one thread: ${step.compiler[0]} has no OpenMP. ${INSTALL_OPENMP}`);
  return { ...library, runtime: 'one thread' };
}

/** A library is never unloaded, so nothing is gained by forgetting one. */
const loaded = new Map<string, NativeLibrary>();

/** The library that the last step makes. */
export async function loadBuilt(
  steps: readonly Step[],
  signal?: AbortSignal,
): Promise<NativeLibrary> {
  requireKoffi();
  return obtain(steps, (path) => openLibrary(path, loadPin), loaded, signal);
}

/** The same, for a library or an executable that another process will load. */
export const builtBytes = (step: Step, signal?: AbortSignal): Promise<Buffer> =>
  obtain([step], (path) => readFileSync(path), new Map(), signal);

let pinning: Promise<Pin | undefined> | undefined;

const loadPin = (): Promise<Pin | undefined> =>
  (pinning ??= import('./pin.js')
    .then(({ pinStep, openPin }) => obtain([pinStep()], openPin, new Map<string, { pin?: Pin }>()))
    .then(({ pin }) => pin)
    .catch(() => undefined));

const compilers = new Turns<string>(coreCount());

async function obtain<Result>(
  steps: readonly Step[],
  open: (path: string) => Result,
  memory: Map<string, Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const tools = steps.map(({ compiler, reads = [] }) => [
    compilerIdentity(compiler),
    reads.map(fingerprint),
  ]);
  const key = digest(JSON.stringify([steps, tools, processorIdentity()]));
  // What had to make do, as without OpenMP, is built again once the system has other libraries.
  const makeshiftKey = (): string => digest(key + librariesIdentity(steps[0].compiler));
  const ready = (): Result | undefined =>
    memory.get(key) ?? openCached(key, open) ?? openCached(makeshiftKey(), open);
  const keep = (path: string, isBest: boolean): Result => {
    withCache((cache) => cache.store(isBest ? key : makeshiftKey(), 'so', readFileSync(path)));
    // The cached copy comes first, since temporary folders often may not hold code that runs.
    return ready() ?? open(path);
  };
  const remember = (result: Result): Result => (memory.set(key, result), result);
  const job = async (): Promise<Result> =>
    remember(ready() ?? (await (await import('./build.js')).buildAll(steps, keep, signal)));
  return remember(ready() ?? (await compilers.take(key, job, signal)));
}

export function checkNames(files: readonly SourceFile[]): void {
  if (files.length === 0) throw new InputError('a library needs a source file');
  files.forEach(({ name }, n) => {
    // Unicode's classes take milliseconds to compile, and most names need none.
    if (!/^\w[\w.]*$/.test(name) && !/^(?!\.+$)[\p{L}\p{M}\p{N}_. -]+$/u.test(name))
      throw new InputError(`a source file cannot be called ${name}; use letters, digits and _ . -`);
    if (files.findIndex((file) => file.name === name) < n)
      throw new InputError(`two source files are called ${name}`);
  });
}

function openCached<Library>(key: string, open: (path: string) => Library): Library | undefined {
  const cache = withCache((opened) => opened);
  const path = cache?.find(key, 'so')?.path;
  if (path === undefined) return undefined;
  try {
    return open(path);
  } catch {
    // It was just evicted, or something that it links to has gone.
    cache?.remove(path);
    return undefined;
  }
}
