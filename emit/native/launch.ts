// The command that starts the processes of a program, and its environment.
import { writeFileSync } from 'node:fs';
import { hostList } from '../placement.js';
import { type BuiltRanks, inBatchJob } from './mpi-toolchain.js';
import type { Workspace } from './workspace.js';

const EVERYWHERE = {
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_odls_base_sigkill_timeout: '0',
};

/** A process may have several workers. */
const UNBOUND = {
  OMPI_MCA_hwloc_base_binding_policy: 'none',
  PRTE_MCA_hwloc_default_binding_policy: 'none',
};

const ON_ONE_MACHINE = {
  OMPI_MCA_rmaps_base_oversubscribe: '1',
  PRTE_MCA_rmaps_default_mapping_policy: ':oversubscribe',
  OMPI_MCA_mpi_yield_when_idle: '1',
  OMPI_MCA_plm: 'isolated',
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: 'self,vader',
  OMPI_MCA_oob_tcp_if_include: process.platform === 'linux' ? 'lo' : 'lo0',
  // Containers usually forbid one process to read another's memory.
  OMPI_MCA_btl_vader_single_copy_mechanism: 'none',
};

const ONE_THREAD = { OPENBLAS_NUM_THREADS: '1', OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' };

/**
 * Settings are variables and not flags, so that other MPIs ignore them and a user's own win.
 * @param folder That of ranks on this machine.
 */
export const launchEnvironment = (folder?: string): NodeJS.ProcessEnv => ({
  ...EVERYWHERE,
  ...(inBatchJob() ? {} : UNBOUND),
  ...(folder ? { ...ON_ONE_MACHINE, OMPI_MCA_orte_tmpdir_base: folder } : {}),
  ...process.env,
  ...ONE_THREAD,
});

/**
 * Unpacks its first argument in the machine's own temporary folder, and becomes that program, which
 * removes its file. Launchers differ in the variables that they hand on, so it sets its own.
 */
const BOOT = `f=$(mktemp "\${TMPDIR:-/tmp}/eggwright-XXXXXX") || exit
printf %s "$1" | base64 -d >"$f" && chmod +x "$f" && "$f" || { rm -f "$f"; exit 1; }
export ${Object.keys(ONE_THREAD).join('=1 ')}=1
exec "$f" --relay "$2" "$3"`;

export interface Launch {
  /** The launcher's part. */
  readonly start: readonly string[];
  readonly program: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string;
}

/** With no count, the launcher starts as many as it has room for. */
export function launchOf(
  { launcher, hosts, code, boot }: BuiltRanks,
  processes: number | undefined,
  workspace: Workspace,
): Launch {
  const count = processes ?? hosts?.length;
  const start = [
    ...(launcher ?? []),
    ...(launcher && count ? ['-n', String(count)] : []),
    ...(hosts && count ? ['--host', hostList(hosts, count)] : []),
  ];
  const { folder } = workspace;
  const parameters = [String(count ?? 0), folder];
  if (boot) {
    const program = ['sh', '-c', BOOT, 'eggwright', boot.toString('base64'), ...parameters];
    // The user's launcher may name a file of theirs.
    return { start, program, env: launchEnvironment(), cwd: process.cwd() };
  }
  const program = [workspace.path('program'), '--serve', ...parameters];
  writeFileSync(program[0], code, { mode: 0o700 });
  return { start, program, env: launchEnvironment(folder) };
}
