// What this machine has, and the files that are installed beside our modules.
import { closeSync, openSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';

export const coreCount = (): number => availableParallelism();

/** The machine's memory, or a container's share of it. */
export const memoryBytes = (): number =>
  Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** The room for JavaScript objects, which the elements of typed arrays do not count against. */
export const heapBytes = (): number => getHeapStatistics().heap_size_limit;

/** The lines of /proc/cpuinfo that decide which instructions a processor runs. */
const IDENTIFYING = /^(?:vendor_id|cpu family|model|flags|Features|CPU \w{4,}|isa|cpu\t).*/gm;

let processor: string | undefined;

/** Differs between machines on which `-march=native` means different things. */
export function processorIdentity(): string {
  const description = (): string => firstProcessor()?.match(IDENTIFYING)?.join('\n') ?? '';
  return (processor ??= `${process.platform} ${process.arch} ${description() || cpus()[0]?.model}`);
}

/** The whole file can take milliseconds for each core. */
function firstProcessor(): string | undefined {
  try {
    const [file, bytes] = [openSync('/proc/cpuinfo', 'r'), Buffer.alloc(8192)];
    try {
      return bytes.toString('latin1', 0, readSync(file, bytes)).split('\n\n')[0];
    } finally {
      closeSync(file);
    }
  } catch {
    return undefined;
  }
}

export const readInstalledText = (url: URL): Promise<string> => readFile(url, 'utf8');
