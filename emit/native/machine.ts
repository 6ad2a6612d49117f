// What this machine has, and the files that are installed beside our modules.
import { readFile } from 'node:fs/promises';
import { availableParallelism, totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';

export const coreCount = (): number => availableParallelism();

/** The machine's memory, or a container's share of it. */
export const memoryBytes = (): number =>
  Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** The room for JavaScript objects, which the elements of typed arrays do not count against. */
export const heapBytes = (): number => getHeapStatistics().heap_size_limit;

export const readInstalledText = (url: URL): Promise<string> => readFile(url, 'utf8');
