// Finds or installs the Python of a peer: one whose NumPy calls the same BLAS as our code, or any.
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

/** A Python module, and the packages of conda-forge that give it. */
export interface Wanted {
  readonly module: string;
  readonly packages: readonly string[];
}

const OPT_EINSUM: Wanted = { module: 'opt_einsum', packages: ['opt_einsum>=3.4'] };

const CACHE = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
/** Apart from the toolchains, whose programs are put on the path. */
const PEERS = join(CACHE, 'eggwright/peers');

/**
 * The NumPy of PyPI has a BLAS of its own, with renamed symbols. That of conda-forge takes any
 * that is preloaded, and with the reference BLAS beneath it there is no second pool of threads.
 */
const PACKAGES = ['numpy>=2', 'libblas=*=*netlib'];

const printVersions = (module: string): string =>
  `import numpy, ${module}; ` +
  `print(f"NumPy {numpy.__version__} with ${module} {${module}.__version__}")`;

export const peerEnvironment = (): NodeJS.ProcessEnv => ({
  ...process.env,
  PYTHONDONTWRITEBYTECODE: '1',
  // Freed temporaries stay in the heap, and so cost no page faults in the next call.
  MALLOC_MMAP_MAX_: '0',
  MALLOC_TRIM_THRESHOLD_: String(2 ** 32),
});

function probe(program: string, wanted: string, module: string): Python | undefined {
  const environment = { ...peerEnvironment(), LD_PRELOAD: wanted };
  const { status, stdout, stderr } = spawnSync(program, ['-c', printVersions(module)], {
    env: { ...environment, LD_DEBUG: 'bindings' },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) return undefined;
  const bound = /_multiarray_umath\S* \[\d+\] to (.+) \[\d+\]: .*`cblas_dgemm'/.exec(stderr)?.[1];
  const blas = bound && realpathSync(bound);
  return blas === wanted ? { program, environment, versions: stdout.trim(), blas } : undefined;
}

function install(prefix: string, { module, packages }: Wanted): void {
  console.error(`Installing NumPy and ${module} in ${prefix}`);
  const action = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  const where = ['-p', prefix, '--override-channels', '-c', 'conda-forge'];
  spawnSync('micromamba', [action, '-y', '-q', ...where, ...packages], {
    stdio: ['ignore', 2, 2],
  });
}

export function findPython(blas: string, wanted = OPT_EINSUM): Python | undefined {
  const { module } = wanted;
  const prefix = join(PEERS, module);
  const installed = join(prefix, 'bin/python3');
  const found = probe(installed, blas, module) ?? probe('python3', blas, module);
  if (found) return found;
  install(prefix, { module, packages: [...PACKAGES, ...wanted.packages] });
  return probe(installed, blas, module);
}

/** With the libraries that the module's packages bring along. */
export function ownPython(wanted: Wanted): Pick<Python, 'program' | 'environment'> | undefined {
  const prefix = join(PEERS, wanted.module);
  const program = join(prefix, 'bin/python3');
  const works = (): boolean => spawnSync(program, ['-c', `import ${wanted.module}`]).status === 0;
  if (works() || (install(prefix, wanted), works()))
    return { program, environment: peerEnvironment() };
  return undefined;
}
