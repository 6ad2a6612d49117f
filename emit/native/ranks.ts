// The processes of one mpirun, which stay alive between calls and run the plan on request.
import { createInterface } from 'node:readline';
import { ToolchainError } from '../../src/errors.js';
import { inBatchJob } from './mpi-toolchain.js';
import { holdOpen } from './watchdog.js';
import type { Started, Workspace } from './workspace.js';

/** The answer of eggwright_driver.hpp to a request, with the peak memory if it counts that. */
const DONE = /eggwright: done(?: (\d+))?\s*$/m;
const GRACE_MILLISECONDS = 5000;

const EVERYWHERE = {
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_odls_base_sigkill_timeout: '0',
};

const ON_ONE_MACHINE = {
  OMPI_MCA_rmaps_base_oversubscribe: '1',
  PRTE_MCA_rmaps_default_mapping_policy: ':oversubscribe',
  OMPI_MCA_hwloc_base_binding_policy: 'none',
  PRTE_MCA_hwloc_default_binding_policy: 'none',
  OMPI_MCA_mpi_yield_when_idle: '1',
  OMPI_MCA_plm: 'isolated',
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: 'self,vader',
  OMPI_MCA_oob_tcp_if_include: process.platform === 'linux' ? 'lo' : 'lo0',
  // Containers usually forbid one process to read another's memory.
  OMPI_MCA_btl_vader_single_copy_mechanism: 'none',
};

const ONE_THREAD = { OPENBLAS_NUM_THREADS: '1', OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' };

/** Settings are variables and not flags, so that other MPIs ignore them and a user's own win. */
export const launchEnvironment = (folder: string): NodeJS.ProcessEnv => ({
  ...EVERYWHERE,
  ...(inBatchJob() ? {} : { ...ON_ONE_MACHINE, OMPI_MCA_orte_tmpdir_base: folder }),
  ...process.env,
  ...ONE_THREAD,
});

export class Ranks {
  /** It kills its ranks on SIGTERM. Should it hang, they notice when it is killed. */
  private readonly launcher: Started;
  /** Settles, with the reason, once the launcher has gone. */
  private readonly ended: Promise<Error>;
  private answer?: (failure?: Error) => void;
  private hasRun = false;
  alive = true;
  /** The most elements that one rank has held, as of the latest answer. */
  peakMemory: number | undefined;

  /** With no launcher, the executable is the one process. */
  constructor(
    launcher: string | undefined,
    count: number,
    executable: string,
    workspace: Workspace,
  ) {
    const { folder } = workspace;
    const launch = launcher === undefined ? [] : [launcher, '-n', String(count)];
    const [program, ...parameters] = [...launch, executable, '--serve', folder];
    const env = launchEnvironment(folder);
    this.launcher = workspace.start(program, parameters, { env, ending: 'TERM', routine: DONE });
    createInterface(this.launcher.child.stdout).on('line', (line) => {
      const done = DONE.exec(line);
      if (done?.[1]) this.peakMemory = Number(done[1]);
      if (done) this.answer?.();
    });
    this.ended = this.launcher.ended.then(({ ending, output }) => {
      this.alive = false;
      const failure = new ToolchainError(
        `${launch.join(' ') || executable} ${ending}\n${output}`.trimEnd(),
      );
      this.answer?.(failure);
      return failure;
    });
  }

  /**
   * Runs the plan once, on the files in the folder. An abort ends the ranks.
   * @param setUp Whether to read the constants again.
   */
  async run(signal: AbortSignal, setUp: boolean): Promise<void> {
    signal.throwIfAborted();
    if (!this.alive) throw await this.ended;
    const { child, end } = this.launcher;
    const answered = new Promise<Error | undefined>((settle) => (this.answer = settle));
    signal.addEventListener('abort', end);
    if (this.hasRun) holdOpen(child, true);
    this.hasRun = true;
    child.stdin.write(setUp ? 'set up\n' : '\n');
    const failure = await answered;
    signal.removeEventListener('abort', end);
    if (signal.aborted) await this.ended;
    // Idle ranks must not stop a script from ending.
    holdOpen(child, false);
    signal.throwIfAborted();
    if (failure) throw failure;
  }

  /** Lets idle ranks finish. */
  async stop(): Promise<void> {
    this.launcher.child.stdin.end();
    const impatience = setTimeout(this.launcher.end, GRACE_MILLISECONDS);
    await this.ended;
    clearTimeout(impatience);
  }
}
