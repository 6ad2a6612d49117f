// Runs a task graph in processes of its own, through the files that eggwright_task_driver.hpp
// describes. They last for one run, since idle workers of both runtimes spin, and so a failure or an
// abort leaves nothing behind.
import { existsSync } from 'node:fs';
import { readFile, symlink, writeFile } from 'node:fs/promises';
import { layoutRow, readOutcome } from '../tasks/cpp/outcome.js';
import type { TaskProgram } from '../tasks/program.js';
import type { TaskCall, TaskOutcome } from '../tasks/runner.js';
import { transfer } from './mpi-runner.js';
import { Ranks } from './ranks.js';
import { Workspace } from './workspace.js';

export interface TaskProcess {
  readonly program: TaskProgram;
  readonly executable: Uint8Array;
  readonly graph: Uint8Array;
  /** For MPI. `starpuHome` appears in the folder as `starpu`. */
  readonly cluster?: {
    readonly launcher: string;
    readonly processes: number;
    readonly starpuHome: string;
  };
}

export async function runTaskProcess(
  { program, executable, graph, cluster }: TaskProcess,
  { layout, arrays, workers, trace, signal = new AbortController().signal }: TaskCall,
): Promise<TaskOutcome> {
  signal.throwIfAborted();
  const workspace = new Workspace();
  const transferAll = async (
    way: 'read' | 'write',
    role: string,
    suffix: string,
  ): Promise<void> => {
    for (const [n, array] of program.arrays.entries())
      if (array.role === role || array.role === 'update')
        await transfer(way, workspace.path(`${n}.${suffix}`), arrays[n]);
  };
  let ranks: Ranks | undefined;
  try {
    const [runtime, outcomeFile] = [workspace.path('runtime'), workspace.path('outcome.json')];
    await transfer('write', workspace.path('graph.so'), graph);
    await writeFile(runtime, executable, { mode: 0o700 });
    await writeFile(
      workspace.path('call'),
      [workers, trace ? 1 : 0, ...layoutRow(layout)].join(' '),
    );
    if (cluster) await symlink(cluster.starpuHome, workspace.path('starpu'));
    await transferAll('write', 'input', 'in');

    signal.throwIfAborted();
    ranks = new Ranks(cluster?.launcher, cluster?.processes ?? 1, runtime, workspace);
    await ranks.run(signal, false).catch((error: unknown) => {
      // A process that fails ends all others at once, and its answer may be lost with them.
      if (signal.aborted || !existsSync(outcomeFile)) throw error;
    });
    const outcome = readOutcome(await readFile(outcomeFile, 'utf8'), trace);
    await transferAll('read', 'output', 'out');
    return outcome;
  } finally {
    await ranks?.stop();
    workspace.close();
  }
}
