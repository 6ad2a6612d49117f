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
  /** Adding one element that a reduction has received. */
  readonly reduce: number;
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
  reduce: 'adding an element that was received',
};

export const TIME_NAMES = Object.keys(MEANINGS) as readonly TimeName[];

/** From `calibrate`. Its messages went through shared memory, about as fast as a cluster's do. */
export const defaultProfile: MachineProfile = Object.freeze({
  version: PROFILE_VERSION,
  description: 'AMD EPYC; messages between 2 processes on one machine',
  cores: 2,
  flop: 2.35e-11,
  packing: 4e-10,
  call: 4.88e-8,
  memory: 2.28e-10,
  operation: 7e-11,
  stride: 2e-9,
  jump: 6.52e-9,
  fork: 1.17e-6,
  latency: 1.44e-6,
  send: 2.34e-9,
  reduce: 3.05e-9,
});
