// Finds or installs a Python whose NumPy calls the same BLAS as our code.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export interface Python {
  readonly program: string;
  readonly environment: NodeJS.ProcessEnv;
  readonly versions: string;
  /** The library to which the dynamic linker binds NumPy's matrix product. */
  readonly blas: string;
}

const CACHE = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
/** Apart from the toolchains, whose programs are put on the path. */
const PREFIX = join(CACHE, 'eggwright/peers/opt_einsum');

/**
 * The NumPy of PyPI has a BLAS of its own, with renamed symbols. That of conda-forge takes any
 * that is preloaded, and with the reference BLAS beneath it there is no second pool of threads.
 */
const PACKAGES = ['numpy>=2', 'opt_einsum>=3.4', 'libblas=*=*netlib'];

const PRINT_VERSIONS =
  'import numpy, opt_einsum; ' +
  'print(f"NumPy {numpy.__version__} with opt_einsum {opt_einsum.__version__}")';

function probe(program: string, wanted: string): Python | undefined {
  const environment = {
    ...process.env,
    LD_PRELOAD: wanted,
    PYTHONDONTWRITEBYTECODE: '1',
    // Freed temporaries stay in the heap, and so cost no page faults in the next iteration.
    MALLOC_MMAP_MAX_: '0',
    MALLOC_TRIM_THRESHOLD_: String(2 ** 32),
  };
  const { status, stdout, stderr } = spawnSync(program, ['-c', PRINT_VERSIONS], {
    env: { ...environment, LD_DEBUG: 'bindings' },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) return undefined;
  const bound = /_multiarray_umath\S* \[\d+\] to (.+) \[\d+\]: .*`cblas_dgemm'/.exec(stderr)?.[1];
  const blas = bound && realpathSync(bound);
  return blas === wanted ? { program, environment, versions: stdout.trim(), blas } : undefined;
}

function install(): void {
  console.error(`Installing NumPy and opt_einsum in ${PREFIX}`);
  const action = existsSync(join(PREFIX, 'conda-meta')) ? 'install' : 'create';
  const where = ['-p', PREFIX, '--override-channels', '-c', 'conda-forge'];
  spawnSync('micromamba', [action, '-y', '-q', ...where, ...PACKAGES], { stdio: ['ignore', 2, 2] });
}

export function findPython(blas: string): Python | undefined {
  const installed = join(PREFIX, 'bin/python3');
  const found = probe(installed, blas) ?? probe('python3', blas);
  if (found) return found;
  install();
  return probe(installed, blas);
}
