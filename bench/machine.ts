// Gives every side the same cores and settings, and tells which BLAS a side has loaded.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';

/** Empty where there is no /proc, or once the process has ended. */
function about(id: number, file: string): string {
  try {
    return readFileSync(`/proc/${id}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function allowedCores(): number[] {
  const list = /^Cpus_allowed_list:\s*(\S+)/m.exec(about(process.pid, 'status'))?.[1];
  return (list?.split(',') ?? []).flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, n) => first + n);
  });
}

/** Holds for this process and those that it starts. It must precede the loading of any BLAS. */
export function confineTo(cores: number): void {
  delete process.env.OPENBLAS_CORETYPE;
  delete process.env.OPENBLAS_L2_SIZE;
  for (const library of ['OMP', 'OPENBLAS', 'MKL'])
    process.env[`${library}_NUM_THREADS`] = String(cores);
  const chosen = allowedCores().slice(0, cores).join();
  spawnSync('taskset', ['--all-tasks', '--cpu-list', '--pid', chosen, String(process.pid)]);
  if (availableParallelism() !== cores)
    console.error(`The sides run on ${availableParallelism()} cores, and not on ${cores}.`);
}

/** So that a set-up is timed with its search and compiling, also in a second run. */
export function useEmptyCache(): void {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-cache-'));
  process.env.EGGWRIGHT_CACHE_DIR = folder;
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
}

export function descendantsOf(ancestor: number): number[] {
  const children = (parent: number): number[] =>
    readdirSync('/proc')
      .map(Number)
      .filter((id) => id > 0 && about(id, 'status').includes(`\nPPid:\t${parent}\n`));
  if (about(ancestor, 'status') === '') return [];
  return children(ancestor).flatMap((child) => [child, ...descendantsOf(child)]);
}

/** The paths of the BLAS libraries that these processes have mapped. */
export function loadedBlas(processes: readonly number[]): string[] {
  const library = /\/\S*\/lib(openblas|blas|blis|mkl_rt)[^/\s]*$/gm;
  return [...new Set(processes.flatMap((id) => about(id, 'maps').match(library) ?? []))];
}
