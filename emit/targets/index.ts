// The one list of targets, and the names that users may give for each kind of program.
import { cilk } from './cilk.js';
import { cuda } from './cuda.js';
import { js } from './js.js';
import { mpi } from './mpi.js';
import { ocr } from './ocr.js';
import { openmp } from './openmp.js';
import { rote } from './rote.js';
import { starpu } from './starpu.js';
import type { Target, Typed } from './target.js';
import { wasm } from './wasm.js';

const ALL = [js, wasm, openmp, cilk, cuda, mpi, rote, starpu, ocr];

export const TARGETS: Target[] = ALL;

/** These need no toolchain, so a call falls back on the first that can run its program. */
export const PORTABLE: readonly Target[] = [wasm, js];

/** What tuners check against. It runs every form. */
export const PLAIN: Target = js;

type NameOf<Kind> = Extract<(typeof ALL)[number], Typed<string, Kind>>['name'];

/** `js`, `wasm`, `openmp`, `cilk` or `cuda`. */
export type LoopTarget = NameOf<'loops'>;
/** One of those but `cuda`. */
export type CpuTarget = NameOf<'loops' | 'cpu'>;
/** One of the loop targets, `mpi` or `rote`. */
export type DistributedTarget = LoopTarget | NameOf<'distributed'>;
/** `js`, `starpu` or `ocr`. */
export type TaskTarget = NameOf<'tasks'>;
/** `mpi`. */
export type PartsTarget = NameOf<'graphs'>;

/** For a name that has been checked. */
export const targetNamed = (name?: string): Target =>
  TARGETS.find((it) => it.name === name) ?? PLAIN;
