// From C++ source to callable functions: from memory, from the disk cache, or from the compiler.
import { readFileSync } from 'node:fs';
import { InputError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { digest, withCache } from './cache.js';
import { compileLibrary, findRecipe, type Needs } from './compiler.js';
import { type NativeFunction, type NativeLibrary, openLibrary, requireKoffi } from './foreign.js';
import { coreCount, processorIdentity } from './machine.js';
import { MissingToolchainError } from './toolchain.js';
import { Turns } from './turns.js';
import { Workspace } from './workspace.js';

export { MissingToolchainError, type NativeFunction, type NativeLibrary };

export interface LibraryOptions extends Needs {
  readonly signal?: AbortSignal;
}

/** A library is never unloaded, so nothing is gained by forgetting one. */
const loaded = new Map<string, unknown>();
const compilers = new Turns<string>(coreCount());

/**
 * Compiles the first file, with the others beside it, unless that has been done before. Throws a
 * `MissingToolchainError` if this machine lacks a compiler or something that `options` asks for.
 */
export async function loadLibrary(
  files: readonly SourceFile[],
  options: LibraryOptions = {},
): Promise<NativeLibrary> {
  const { signal } = options;
  signal?.throwIfAborted();
  checkNames(files);
  const recipe = findRecipe(options);
  const sources = files.map(({ name, text }) => [name, text]);
  const build: Build = (workspace) => compileLibrary(recipe, files, workspace, signal);
  return loadBuilt([sources, recipe], build, signal);
}

/** Makes a shared library in the workspace, and returns its path. */
export type Build = (workspace: Workspace) => Promise<string>;

/**
 * The same for any other way to build a library.
 * @param identity JSON that holds all that decides the result, but for the processor.
 */
export async function loadBuilt<Library = NativeLibrary>(
  identity: unknown,
  build: Build,
  signal?: AbortSignal,
  open = openLibrary as (path: string) => Library,
): Promise<Library> {
  requireKoffi();
  const key = keyOf(identity);
  const ready = (): Library | undefined =>
    (loaded.get(key) as Library | undefined) ?? remember(key, openCached(key, open));
  return (
    ready() ??
    compilers.take(
      key,
      async () => ready() ?? remember(key, await buildAndOpen(key, build, open)),
      signal,
    )
  );
}

const keyOf = (identity: unknown): string =>
  digest(JSON.stringify([identity, processorIdentity()]));

/** The same, for a library or an executable that another process will load. */
export function builtBytes(identity: unknown, build: Build, signal?: AbortSignal): Promise<Buffer> {
  const key = keyOf(identity);
  const buildAndRead = async (): Promise<Buffer> => {
    const workspace = new Workspace();
    try {
      const bytes = readFileSync(await build(workspace));
      withCache((cache) => cache.store(key, 'so', bytes));
      return bytes;
    } finally {
      workspace.close();
    }
  };
  const job = async (): Promise<Buffer> =>
    withCache((cache) => cache.find(key, 'so')?.bytes) ?? buildAndRead();
  return compilers.take(key, job, signal);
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

function remember<Found>(key: string, library: Found): Found {
  if (library) loaded.set(key, library);
  return library;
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

async function buildAndOpen<Library>(
  key: string,
  build: Build,
  open: (path: string) => Library,
): Promise<Library> {
  const workspace = new Workspace();
  try {
    const path = await build(workspace);
    withCache((cache) => cache.store(key, 'so', readFileSync(path)));
    // The cached copy comes first, since temporary folders often may not hold code that runs.
    return openCached(key, open) ?? open(path);
  } finally {
    workspace.close();
  }
}
