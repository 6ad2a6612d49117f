// The constants of a machine that the `machine` cost model needs.

export const PROFILE_VERSION = 1;

/** Times of one core while all the others work too, in seconds. An element is a double. */
export interface Times {
  /** One floating-point operation of a large matrix product. */
  readonly flop: number;
  /** One element that a matrix product packs or updates, in the cache. */
  readonly packing: number;
  /** One call of the BLAS. */
  readonly call: number;
  /** One element moved between memory and the cache, either way. */
  readonly memory: number;
  /** One operation of an element-wise loop. */
  readonly operation: number;
  /** The surcharge for one element that is read across its storage order. */
  readonly stride: number;
  /** The surcharge for one jump to a new run of adjacent elements. */
  readonly jump: number;
  /** Starting and ending a parallel loop. */
  readonly fork: number;
  /** One round of messages. */
  readonly latency: number;
  /** One element sent. */
  readonly send: number;
}

export type TimeName = keyof Times;

export interface MachineProfile extends Times {
  readonly version: typeof PROFILE_VERSION;
  /** Free text that tells profiles apart. */
  readonly description?: string;
  /** The threads of a plan for one process. */
  readonly cores: number;
  /** The times that were not measured, and are those of `defaultProfile`. */
  readonly assumed?: readonly TimeName[];
}

/** What each time is the time of, in the order of a profile's file. */
export const MEANINGS: Readonly<Record<TimeName, string>> = {
  flop: 'an operation of a large matrix product',
  packing: 'an element that a matrix product packs',
  call: 'a call of the BLAS',
  memory: 'an element moved to or from memory',
  operation: 'an operation of an element-wise loop',
  stride: 'an element read across its order',
  jump: 'a jump to a new run of elements',
  fork: 'starting and ending a parallel loop',
  latency: 'a round of messages',
  send: 'an element sent',
};

export const TIME_NAMES = Object.keys(MEANINGS) as readonly TimeName[];

export const defaultProfile: MachineProfile = Object.freeze({
  version: PROFILE_VERSION,
  description: 'AMD EPYC with OpenBLAS, and a network of 2 µs and 2 GB/s for each process',
  cores: 2,
  flop: 2.4e-11,
  packing: 3e-10,
  call: 8e-8,
  memory: 4e-10,
  operation: 8e-11,
  stride: 8e-10,
  jump: 8e-9,
  fork: 2e-6,
  latency: 2e-6,
  send: 4e-9,
  assumed: Object.freeze(['latency', 'send'] as const),
});
