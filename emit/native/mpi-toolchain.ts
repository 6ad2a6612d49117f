// Finds MPI and ROTE, and compiles a program for this machine or for others.
import { ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { readHeader, withHeaders } from '../headers.js';
import { isPlaced, type Placement } from '../placement.js';
import type { Need } from './build.js';
import { executableStep, libraryStep, type Needs, SHARED, SYMBOLS, TUNING } from './compiler.js';
import { findInPrefix, findProgram, type Linkage } from './installed.js';
import { builtBytes } from './library.js';
import { install, MissingToolchainError } from './toolchain.js';

const INSTALL_MPI = install('Open MPI', 'g++ libopenmpi-dev openmpi-bin', 'brew install open-mpi');
/** Linux limits a word of a command to 128 KiB, and Open MPI joins all words into one. */
const MOST_BOOT_BYTES = 90_000;

const SCHEDULERS = ['SLURM_JOB_ID', 'PBS_JOBID', 'LSB_JOBID', 'PE_HOSTFILE'];

/** Whether a batch system may place ranks on other machines. */
export const inBatchJob = (): boolean => SCHEDULERS.some((variable) => process.env[variable]);

/** Whether ranks may run on other machines, which share no folder and may have other processors. */
export const isRemote = (placement: Placement): boolean => isPlaced(placement) || inBatchJob();

function locate(variable: string, standard: string, role: string): string {
  const name = process.env[variable] || standard;
  const path = findProgram(name);
  if (path !== undefined) return path;
  throw new MissingToolchainError(`the MPI ${role} ${name} was not found`, {
    advice: `${INSTALL_MPI}, or set ${variable} to its path`,
    otherwise: 'js',
  });
}

function findLauncher({ launcher }: Placement): string[] {
  if (!launcher) return [locate('MPIRUN', 'mpirun', 'launcher')];
  const path = findProgram(launcher[0]);
  if (path === undefined) throw new ToolchainError(`the launcher ${launcher[0]} was not found`);
  return [path, ...launcher.slice(1)];
}

export const findMpiPrograms = (
  placement: Placement = {},
): { compiler: string; launcher: readonly string[] } => ({
  compiler: locate('MPICXX', 'mpicxx', 'compiler'),
  launcher: findLauncher(placement),
});

export const findRote = (): Linkage =>
  findInPrefix('ROTE_DIR', ['rote.hpp'], 'rote', {
    advice:
      'Build ROTE (github.com/mdschatz/rote, commit 111e965) and set ROTE_DIR to the prefix that ' +
      'holds its include/ and lib/',
    otherwise: 'mpi',
  });

/** What `Ranks` starts. */
export interface BuiltRanks {
  /** With none, the code is the one process. */
  readonly launcher?: readonly string[];
  readonly hosts?: readonly string[];
  /** An executable, or with `boot` a shared library. */
  readonly code: Buffer;
  /** For other machines: the executable of eggwright_boot.hpp. */
  readonly boot?: Buffer;
}

/** Compiles the first file, whose `main` makes a `Caller`, beside the others. */
export async function buildRanks(
  files: readonly SourceFile[],
  { needs = [], flags = [], libraries = [], reads }: Linkage & { needs?: readonly Need[] },
  placement: Placement,
  signal?: AbortSignal,
): Promise<BuiltRanks> {
  const { compiler, launcher } = findMpiPrograms(placement);
  const program: Need = {
    ways: isRemote(placement) ? [[]] : TUNING.ways,
    probe: 'int main() {}\n',
    problem: 'cannot build an empty program',
    advice: INSTALL_MPI,
  };
  const linkage = { flags, libraries: [...libraries, '-ldl'], reads };
  if (!isRemote(placement)) {
    const step = executableStep(files, [compiler], linkage, [program, ...needs]);
    return { launcher, code: await builtBytes(step, signal) };
  }

  const shared = { ...linkage, flags: [...flags, '-shared', '-fPIC'] };
  const library = executableStep([...files, SYMBOLS], [compiler], shared, [SHARED, ...needs]);
  const main = await withHeaders({ ...(await readHeader('eggwright_boot.hpp')), name: 'boot.cpp' });
  const small = { flags: ['-Os', '-s'], libraries: ['-ldl'] };
  const [code, boot] = await Promise.all(
    [library, executableStep(main, [compiler], small, [program])].map((it) =>
      builtBytes(it, signal),
    ),
  );
  if (boot.length > MOST_BOOT_BYTES)
    throw new ToolchainError(
      `${compiler} makes an executable of ${boot.length} bytes, too large to send in a command. Link MPI and the C++ library dynamically`,
    );
  return { launcher, hosts: placement.hosts, code, boot };
}

/** A shared library that ranks will be sent, and load with `Caller::library`. */
export function buildForRanks(
  files: readonly SourceFile[],
  needs: Needs & Linkage,
  placement: Placement,
  signal?: AbortSignal,
): Promise<Buffer> {
  const step = libraryStep(files, needs);
  const fitting = step.needs.filter((need) => need !== TUNING || !isRemote(placement));
  return builtBytes({ ...step, needs: fitting }, signal);
}
