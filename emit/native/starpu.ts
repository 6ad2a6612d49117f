// Finds StarPU without starting a process, builds against it, and runs task graphs in this process.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { layoutRow, readOutcome } from '../tasks/cpp/outcome.js';
import { withHeaders } from '../headers.js';
import { graphLibrary } from '../tasks/cpp/print.js';
import { usesBlas } from '../tasks/inspect.js';
import type { TaskProgram } from '../tasks/program.js';
import { TaskError, type TaskRunner } from '../tasks/runner.js';
import { cacheSubfolder } from './cache.js';
import { libraryStep } from './compiler.js';
import { foldersOnPath, type Linkage, linkFrom } from './installed.js';
import { loadBuilt, loadLibrary } from './library.js';
import { install, MissingToolchainError } from './toolchain.js';
import { Turns } from './turns.js';
import { atExit, Workspace } from './workspace.js';

const VERSIONS = ['1.4', '1.3'];
const ADVICE = `${install('StarPU', 'libstarpu-dev', 'brew install starpu')}, or set STARPU_DIR to its prefix`;

export interface Starpu extends Required<Linkage> {
  /** As in the names of its libraries, such as `-lstarpumpi-1.3`. */
  readonly version: string;
  /** The folder of its headers. */
  readonly include: string;
}

/** Looks in STARPU_DIR, or else in the system's prefixes and in those of the folders on PATH. */
export function findStarpu(): Starpu {
  const { STARPU_DIR } = process.env;
  const onPath = foldersOnPath().map((folder) => dirname(folder));
  const prefixes = STARPU_DIR ? [resolve(STARPU_DIR)] : ['/usr/local', '/usr', ...onPath];
  for (const prefix of prefixes)
    for (const version of VERSIONS) {
      const [include, lib] = [join(prefix, 'include/starpu', version), join(prefix, 'lib')];
      if (!existsSync(join(include, 'starpu.h'))) continue;
      const isSystem = prefix === '/usr';
      return {
        version,
        include,
        flags: ['-isystem', include, ...(isSystem ? [] : ['-idirafter', join(prefix, 'include')])],
        libraries: [...(isSystem ? [] : linkFrom(lib)), `-lstarpu-${version}`, '-pthread'],
        reads: [join(include, 'starpu_config.h')],
      };
    }
  const where = STARPU_DIR
    ? `STARPU_DIR=${STARPU_DIR}`
    : '/usr/local, /usr and the prefixes on PATH';
  throw new MissingToolchainError(
    `StarPU ${VERSIONS.join(' or ')} was not found (looked for include/starpu in ${where})`,
    { advice: ADVICE, otherwise: 'js' },
  );
}

let spareHome: Workspace | undefined;

/** A folder of ours for STARPU_HOME, where StarPU keeps what it has measured of the machine. */
export const starpuHome = (): string =>
  cacheSubfolder('starpu') ?? (spareHome ??= new Workspace()).folder;

/** A process has one StarPU. A run that waits here can be aborted, and holds no thread. */
const turns = new Turns<object>(1);

const RUNTIME = { name: 'runtime.cpp', text: '#include "eggwright_starpu_bridge.hpp"\n' };

export async function loadStarpu(source: TaskProgram, signal?: AbortSignal): Promise<TaskRunner> {
  const [runtimeFiles, graphFiles] = await Promise.all([
    withHeaders(RUNTIME),
    graphLibrary(source),
  ]);
  signal?.throwIfAborted();
  const starpu = findStarpu();
  // It has no loop that gains from more, which would double the time to compile.
  const step = libraryStep(runtimeFiles, { ...starpu, flags: ['-O2', ...starpu.flags] });
  const [runtime, graph] = await Promise.all([
    loadBuilt([step], signal),
    loadLibrary(graphFiles, { blas: usesBlas(source), signal }),
  ]);
  const program = graph.function('void *eggwright_program()')();
  const run = runtime.function(
    'double eggwright_run(void *program, void *layout, void **arrays, int workers, int trace, ' +
      'int32_t *stop, const char *home, void *outcome)',
  );
  const start: (...parameters: unknown[]) => Promise<unknown> = promisify(run.async);
  const take = runtime.function('void eggwright_take(void *outcome, void *bytes)');
  const home = starpuHome();

  const runNow: TaskRunner['run'] = async ({ layout, arrays, workers, trace, signal }) => {
    const [stop, outcome] = [new Int32Array(1), new BigUint64Array(1)];
    const row = BigInt64Array.from(layoutRow(layout), (value) => BigInt(value));
    const abort = (): unknown => Atomics.store(stop, 0, 1);
    signal?.addEventListener('abort', abort);
    // Node waits for its threads as it exits.
    const cancel = atExit(abort);
    try {
      const length = Number(
        await start(program, row, arrays, workers, trace ? 1 : 0, stop, home, outcome),
      );
      if (length < 0) throw new TaskError('there is no memory left for the run');
      const bytes = Buffer.alloc(length);
      take(outcome, bytes);
      signal?.throwIfAborted();
      return readOutcome(bytes.toString(), trace);
    } finally {
      cancel();
      signal?.removeEventListener('abort', abort);
    }
  };
  return { run: (call) => turns.take(call, () => runNow(call), call.signal) };
}
