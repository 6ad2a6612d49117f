// What this machine has, and the files that are installed beside our modules.
import { readFile } from 'node:fs/promises';
import { availableParallelism, totalmem } from 'node:os';

export const coreCount = (): number => availableParallelism();

/** The machine's memory, or a container's share of it. */
export const memoryBytes = (): number =>
  Math.min(totalmem(), process.constrainedMemory() || Infinity);

export const readInstalledText = (url: URL): Promise<string> => readFile(url, 'utf8');
