// The peak resident memory of a piece of work, in this process or a peer's, as Linux counts it.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** In MiB. Both are missing where there is no /proc. */
export interface Memory {
  /** Of the whole process, with its runtime and all that it held before. */
  readonly peakMiB?: number;
  /** How far the peak lies above what the process held when the work began. */
  readonly addedMiB?: number;
}

const SAMPLE_MILLISECONDS = 2;
/** The storage of dead typed arrays is freed on another thread. */
const SWEEP_MILLISECONDS = 50;

function mebibytes(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    return Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(status)?.[1]) / 1024;
  } catch {
    return NaN;
  }
}

/** Sets the high-water mark back to what is resident now. */
function resetPeak(pid: number): boolean {
  try {
    writeFileSync(`/proc/${pid}/clear_refs`, '5');
    return true;
  } catch {
    return false;
  }
}

async function collectGarbage(): Promise<void> {
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
  await sleep(SWEEP_MILLISECONDS);
}

/**
 * Where the kernel's mark cannot be reset and the work stays below it, the peak comes from samples,
 * which miss what this process frees again without yielding.
 * @param pid The process that does the work, such as the `pid` of a `PythonPeer`.
 */
export async function peakMemory<Result>(
  work: () => Result | Promise<Result>,
  pid = process.pid,
): Promise<Memory & { readonly result: Result }> {
  if (pid === process.pid) await collectGarbage();
  const isReset = resetPeak(pid);
  const [before, mark] = [mebibytes(pid, 'VmRSS'), mebibytes(pid, 'VmHWM')];
  let peak = before;
  const sample = (): number => (peak = Math.max(peak, mebibytes(pid, 'VmRSS')));
  const sampler = isReset ? undefined : setInterval(sample, SAMPLE_MILLISECONDS);
  try {
    const result = await work();
    sample();
    const newMark = mebibytes(pid, 'VmHWM');
    if (newMark > mark) peak = Math.max(peak, newMark);
    if (Number.isNaN(peak)) return { result };
    return { result, peakMiB: Math.round(peak), addedMiB: Math.round(peak - before) };
  } finally {
    clearInterval(sampler);
  }
}
