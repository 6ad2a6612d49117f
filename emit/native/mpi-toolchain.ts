// Finds MPI, a BLAS and ROTE, and compiles a program with them.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { findProgram, runCommand } from './commands.js';
import { flagsIn, MissingToolchainError } from './toolchain.js';
import type { Workspace } from './workspace.js';

export { MissingToolchainError };

export interface MpiToolchain {
  readonly compiler: string;
  readonly launcher: string;
  /** What to compile and link with, after the source. */
  readonly flags: readonly string[];
}

const SCHEDULERS = ['SLURM_JOB_ID', 'PBS_JOBID', 'LSB_JOBID', 'PE_HOSTFILE'];

/** Whether a batch system may place ranks on other machines. */
export const inBatchJob = (): boolean => SCHEDULERS.some((variable) => process.env[variable]);

function locate(variable: string, standard: string, role: string): string {
  const name = process.env[variable] || standard;
  const path = findProgram(name);
  if (path !== undefined) return path;
  throw new MissingToolchainError(
    `the MPI ${role} ${name} was not found. Install Open MPI (on Debian: apt install g++ ` +
      `libopenmpi-dev openmpi-bin), or set ${variable} to its path`,
    { otherwise: 'js' },
  );
}

export const findMpiPrograms = (): Omit<MpiToolchain, 'flags'> => ({
  compiler: locate('MPICXX', 'mpicxx', 'compiler'),
  launcher: locate('MPIRUN', 'mpirun', 'launcher'),
});

function roteFlags(): string[] {
  const advice =
    'Build ROTE (github.com/mdschatz/rote, commit 111e965) and set ROTE_DIR to the prefix ' +
    'that holds its include/ and lib/, or use the mpi target';
  if (!process.env.ROTE_DIR) throw new MissingToolchainError(`ROTE_DIR is not set. ${advice}`);
  const [include, library] = ['include', 'lib'].map((f) => resolve(process.env.ROTE_DIR ?? '', f));
  if (!existsSync(join(include, 'rote.hpp')))
    throw new MissingToolchainError(`ROTE_DIR is wrong: ${include} has no rote.hpp. ${advice}`);
  if (!['a', 'so', 'dylib'].some((kind) => existsSync(join(library, `librote.${kind}`))))
    throw new MissingToolchainError(`ROTE_DIR is wrong: ${library} has no librote. ${advice}`);
  return ['-isystem', include, `-L${library}`, '-Xlinker', '-rpath', '-Xlinker', library, '-lrote'];
}

/** Links a tiny program, so that a missing part is told apart from a fault in the real one. */
async function findBlas(
  compiler: string,
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<string[]> {
  const links = async (source: string, flags: readonly string[]): Promise<string | true> => {
    await writeFile(workspace.path('probe.cpp'), source);
    const parameters = ['probe.cpp', '-o', 'probe', ...flags];
    const { succeeded, output } = await runCommand(compiler, parameters, workspace, signal);
    return succeeded || output;
  };
  const chosen = flagsIn('BLAS_LIBS');
  const candidates = chosen.length > 0 ? [chosen] : [['-lopenblas'], ['-lblas']];
  for (const flags of candidates)
    if ((await links('extern "C" void dgemm_();\nint main() { dgemm_(); }\n', flags)) === true)
      return flags;

  const plain = await links('int main() {}\n', []);
  throw new MissingToolchainError(
    plain === true
      ? `no BLAS links with ${candidates.map((flags) => flags.join(' ')).join(' or ')}. Install ` +
          'OpenBLAS (on Debian: apt install libopenblas-dev), or set BLAS_LIBS to the link flags ' +
          'of another'
      : `${compiler} cannot build an empty program. Install a C++ compiler and MPI's headers ` +
          `(on Debian: apt install g++ libopenmpi-dev)`,
    { said: plain === true ? undefined : plain },
  );
}

export async function findMpiToolchain(
  withRote: boolean,
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<MpiToolchain> {
  const libraries = withRote ? roteFlags() : [];
  const { compiler, launcher } = findMpiPrograms();
  const blas = await findBlas(compiler, workspace, signal);
  // Other nodes of a batch job may have other processors.
  const tuning = process.arch === 'x64' && !inBatchJob() ? ['-march=native'] : [];
  const optimization = ['-std=c++17', '-O2', '-ftree-vectorize', '-ffp-contract=off', ...tuning];
  return {
    compiler,
    launcher,
    flags: [...optimization, ...flagsIn('CXXFLAGS'), ...libraries, ...blas],
  };
}

/** Compiles the first file, beside the others, and returns the path of the executable. */
export async function compileSources(
  { compiler, words = [], flags }: Omit<MpiToolchain, 'launcher'> & { words?: readonly string[] },
  files: readonly SourceFile[],
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<string> {
  for (const { name, text } of files) await writeFile(workspace.path(name), text);
  const parameters = [...words, files[0].name, '-o', 'plan', ...flags];
  const { succeeded, output } = await runCommand(compiler, parameters, workspace, signal);
  if (!succeeded) throw new ToolchainError(`${compiler} failed on the emitted code:\n${output}`);
  return workspace.path('plan');
}
