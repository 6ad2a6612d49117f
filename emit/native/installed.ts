// Finds installed programs and libraries, and notices when they change. It starts no process.
import { accessSync, constants, existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { delimiter, dirname, join, resolve, sep } from 'node:path';
import { type Circumstances, flagsIn, MissingToolchainError } from './toolchain.js';

/** For files that may be forbidden, or that other processes remove at any moment. */
export function unlessGone<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export const statusOf = (path: string): Stats | undefined =>
  unlessGone(() => statSync(path, { throwIfNoEntry: false }));

/** Changes when the file does. */
export function fingerprint(path: string): string {
  const status = statusOf(path);
  return status ? `${realpathSync(path)} ${status.size} ${status.mtimeMs}` : '';
}

export const foldersOnPath = (): string[] =>
  (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');

/** The folder that holds a program's `bin`, and so its `include` and `lib`. */
export const prefixOf = (program: string): string => dirname(dirname(realpathSync(program)));

const isExecutable = (path: string): boolean =>
  !!statusOf(path)?.isFile() && !!unlessGone(() => (accessSync(path, constants.X_OK), true));

/** The absolute path of a program that is given by its path, or by its name on PATH. */
export const findProgram = (name: string, suits?: (path: string) => boolean): string | undefined =>
  (name.includes(sep) ? ['.'] : foldersOnPath())
    .map((folder) => resolve(folder, name))
    .find((path) => isExecutable(path) && (suits?.(path) ?? true));

interface Tool extends Circumstances {
  readonly variable: string;
  /** The names to look for on PATH if the variable is not set, the best first. */
  readonly programs: readonly string[];
  /** Tells it from other programs of the same name. */
  readonly suits?: (path: string) => boolean;
  /** Starts the error. */
  readonly absence: string;
}

/** A program and its first words, since a variable may hold `ccache g++`. */
export function findTool({ variable, programs, suits, absence, ...rest }: Tool): string[] {
  const [setting = '', words] = [process.env[variable], flagsIn(variable)];
  const isSet = words.length > 0;
  for (const [name, ...more] of isSet ? [[setting], words] : programs.map((it) => [it])) {
    const path = findProgram(name, isSet ? undefined : suits);
    if (path) return [path, ...more];
  }
  const sought = isSet ? `${variable}=${setting}` : programs.join(', ');
  throw new MissingToolchainError(`${absence} (looked for ${sought})`, rest);
}

/** What a build needs in order to use a library. */
export interface Linkage {
  readonly flags?: readonly string[];
  /** What goes after the source. */
  readonly libraries?: readonly string[];
  /** Installed files, a change to which calls for a new build. */
  readonly reads?: readonly string[];
}

/** The flags that make the loader look in a folder, and those that make the linker do so too. */
export const loadFrom = (folder: string): string[] => ['-Xlinker', '-rpath', '-Xlinker', folder];
export const linkFrom = (folder: string): string[] => [`-L${folder}`, ...loadFrom(folder)];

/** A library that no package provides, in the prefix that a variable names. */
export function findInPrefix(
  variable: string,
  headers: readonly string[],
  name: string,
  circumstances: Circumstances,
): Linkage {
  const prefix = process.env[variable];
  if (!prefix) throw new MissingToolchainError(`${variable} is not set`, circumstances);
  const [include, lib] = [resolve(prefix, 'include'), resolve(prefix, 'lib')];
  const reads = ['a', 'so', 'dylib'].map((kind) => join(lib, `lib${name}.${kind}`));
  const header = headers.find((file) => !existsSync(join(include, file)));
  if (header || !reads.some(existsSync)) {
    const gap = header ? `${include} has no ${header}` : `${lib} has no lib${name}`;
    throw new MissingToolchainError(`${variable} is wrong: ${gap}`, circumstances);
  }
  return { flags: ['-isystem', include], libraries: [...linkFrom(lib), `-l${name}`], reads };
}

/** The variables that compilers, and the wrappers of MPI and CUDA, read by themselves. */
const COMPILER_SETTINGS = [
  'CPATH',
  'CPLUS_INCLUDE_PATH',
  'LIBRARY_PATH',
  'LD_RUN_PATH',
  'COMPILER_PATH',
  'SDKROOT',
  'DEVELOPER_DIR',
  'OMPI_CXX',
  'MPICH_CXX',
  'NVCC_CCBIN',
  'NVCC_PREPEND_FLAGS',
  'NVCC_APPEND_FLAGS',
];

/** Changes when a program of the command does, or what it searches. */
export const compilerIdentity = (command: readonly string[]): unknown[] => [
  command.map((word) => [word, fingerprint(findProgram(word) ?? '')]),
  COMPILER_SETTINGS.map((name) => process.env[name]),
];

/** Changes when a library is installed, on the system or beside the compiler. */
export const librariesIdentity = ([program]: readonly string[]): string =>
  ['/etc/ld.so.cache', `${prefixOf(program)}/lib`].map(fingerprint).join();
