// What this machine has, and the files that are installed beside our modules.
import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { builtin } from './builtins.js';
import { unlessGone } from './installed.js';

export const coreCount = (): number => availableParallelism();

/** The machine's memory, or a container's share of it. */
export const memoryBytes = (): number =>
  Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** The room for JavaScript objects, which the elements of typed arrays do not count against. */
export const heapBytes = (): number => builtin('node:v8').getHeapStatistics().heap_size_limit;

/** The lines of /proc/cpuinfo that decide which instructions a processor runs. */
const IDENTIFYING = /^(?:vendor_id|cpu family|model|flags|Features|CPU \w{4,}|isa|cpu\t).*/gm;

let processor: string | undefined;

/** Differs between machines on which `-march=native` means different things. */
export function processorIdentity(): string {
  const description = (): string =>
    unlessGone(firstProcessor)?.match(IDENTIFYING)?.join('\n') ?? '';
  return (processor ??= `${process.platform} ${process.arch} ${description() || cpus()[0]?.model}`);
}

/** The whole file can take milliseconds for each core. */
function firstProcessor(): string {
  const [file, bytes] = [openSync('/proc/cpuinfo', 'r'), Buffer.alloc(8192)];
  try {
    return bytes.toString('latin1', 0, readSync(file, bytes)).split('\n\n')[0];
  } finally {
    closeSync(file);
  }
}

export interface Hardware {
  readonly cores: number;
  /** The data caches that one core sees, from the first level on. A last level is often shared. */
  readonly cacheBytes: readonly number[];
  readonly vectorBytes: number;
}

const CACHES = '/sys/devices/system/cpu/cpu0/cache';
const USUAL_CACHES = [2 ** 15, 2 ** 19, 2 ** 23];

let found: Hardware | undefined;

/** What Linux reports, without a process or a measurement. Elsewhere the sizes are modest guesses. */
export function hardware(): Hardware {
  const has = (feature: string): boolean => processorIdentity().split(/\s/).includes(feature);
  return (found ??= {
    cores: coreCount(),
    cacheBytes: unlessGone(dataCaches) ?? USUAL_CACHES,
    vectorBytes: has('avx512f') ? 64 : has('avx') ? 32 : 16,
  });
}

function dataCaches(): number[] | undefined {
  const read = (cache: string, fact: string): string =>
    readFileSync(`${CACHES}/${cache}/${fact}`, 'latin1').trim();
  const sizes = readdirSync(CACHES)
    .filter((cache) => cache.startsWith('index') && read(cache, 'type') !== 'Instruction')
    .map((cache) => 1024 * parseInt(read(cache, 'size')));
  return sizes.length > 0 && sizes.every((size) => size > 0) ? sizes : undefined;
}

export const readInstalledText = (url: URL): string => readFileSync(url, 'utf8');
