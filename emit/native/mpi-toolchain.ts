// Finds MPI, a BLAS and ROTE, and compiles a program with them.
import type { SourceFile } from '../distributed/compiled.js';
import { build, type Need } from './build.js';
import { blasNeed, executableStep, TUNING } from './compiler.js';
import { findInPrefix, findProgram, type Linkage } from './installed.js';
import { install, MissingToolchainError } from './toolchain.js';
import type { Workspace } from './workspace.js';

const INSTALL_MPI = install('Open MPI', 'g++ libopenmpi-dev openmpi-bin', 'brew install open-mpi');
const BLAS_PROBE = 'extern "C" void dgemm_();\nint main() { dgemm_(); }\n';

const SCHEDULERS = ['SLURM_JOB_ID', 'PBS_JOBID', 'LSB_JOBID', 'PE_HOSTFILE'];

/** Whether a batch system may place ranks on other machines. */
export const inBatchJob = (): boolean => SCHEDULERS.some((variable) => process.env[variable]);

function locate(variable: string, standard: string, role: string): string {
  const name = process.env[variable] || standard;
  const path = findProgram(name);
  if (path !== undefined) return path;
  throw new MissingToolchainError(`the MPI ${role} ${name} was not found`, {
    advice: `${INSTALL_MPI}, or set ${variable} to its path`,
    otherwise: 'js',
  });
}

export const findMpiPrograms = (): { compiler: string; launcher: string } => ({
  compiler: locate('MPICXX', 'mpicxx', 'compiler'),
  launcher: locate('MPIRUN', 'mpirun', 'launcher'),
});

const findRote = (): Linkage =>
  findInPrefix('ROTE_DIR', ['rote.hpp'], 'rote', {
    advice:
      'Build ROTE (github.com/mdschatz/rote, commit 111e965) and set ROTE_DIR to the prefix that ' +
      'holds its include/ and lib/',
    otherwise: 'mpi',
  });

/** Compiles the first file, beside the others, and leaves the executable in the workspace. */
export async function buildForMpi(
  files: readonly SourceFile[],
  withRote: boolean,
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<{ launcher: string; executable: string }> {
  const { flags = [], libraries } = withRote ? findRote() : {};
  const { compiler, launcher } = findMpiPrograms();
  const program: Need = {
    // Other nodes of a batch job may have other processors.
    ways: inBatchJob() ? [[]] : TUNING.ways,
    probe: 'int main() {}\n',
    problem: 'cannot build an empty program',
    advice: INSTALL_MPI,
  };
  const linkage = {
    flags: ['-ftree-vectorize', '-fno-math-errno', '-fno-trapping-math', ...flags],
    libraries,
  };
  const needs = [program, blasNeed('finds no BLAS with', BLAS_PROBE)];
  const step = executableStep(files, [compiler], linkage, needs);
  await build(step, workspace, signal);
  return { launcher, executable: workspace.path(step.output) };
}
