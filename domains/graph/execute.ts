// Runs compiled steps. The kernel comes back for a band that the plan lacks, and after a slice of work,
// so that an abort is seen and no workspace is ever left in the middle of a step.
import type { CompiledLoops } from '../../driver/forms/loops.js';
import { NEVER, pauser } from '../../emit/host.js';
import { placedOnce, zerosFor } from '../../emit/loops/arrays.js';
import type { LoopData } from '../../emit/loops/load.js';
import type { ArrayClass } from '../../emit/arrays/storage.js';
import { InputError } from '../../src/errors.js';
import { claimOfAll } from '../../src/result/claim.js';
import type { Adjacency } from './adjacency.js';
import { type GraphTarget, type Job, NO_ROOM, type Outcome } from './job.js';
import { CONTROL, TALLIES, WORKSPACE } from './lower/frame.js';
import { WAITS } from './lower/postpone.js';
import { ADVANCE, START, TOO_LONG, TRACE_LENGTH } from './lower/steps.js';
import { BLOCKS_PER_CORE, MOST_CORES, type Plan } from './plan.js';

type Workspace = Record<Exclude<keyof typeof WORKSPACE, 'inbox' | 'waiting'>, Int32Array> & {
  readonly inbox: Float64Array;
  readonly waiting: Uint8Array;
};

type Slots = Record<keyof typeof CONTROL, number>;

const SLOTS = Object.fromEntries(Object.keys(CONTROL).map((name, at) => [name, at])) as Slots;

/** The edges after which a call ends: on the calling thread, and on another. */
const [BRIEF, SLICE] = [2 ** 21, 2 ** 26];
/** How many vertices tell what share listens, where a look at all would cost more than the run. */
const SAMPLE = 256;

const NO_WEIGHTS = new Float64Array(1);

/** A graph keeps one clean workspace. Pages that no variant touches take no memory. */
const idle = new WeakMap<Adjacency, Workspace>();

function workspaceFor({ out }: Job, loops: CompiledLoops): Workspace {
  const kept = idle.get(out);
  idle.delete(out);
  const length = out.starts.length;
  const zeros = <Data extends LoopData>(type: ArrayClass<Data>, count: number): Data =>
    zerosFor(loops, type, count, NO_ROOM);
  return (
    kept ?? {
      list: zeros(Int32Array, length),
      bits: zeros(Int32Array, 2 * Math.ceil(length / 32)),
      staged: zeros(Int32Array, length),
      tallies: zeros(Int32Array, TALLIES.length * BLOCKS_PER_CORE * MOST_CORES),
      inbox: zeros(Float64Array, length),
      marks: zeros(Int32Array, length),
      pile: zeros(Int32Array, length),
      waiting: zeros(Uint8Array, length),
      trace: zeros(Int32Array, TRACE_LENGTH),
    }
  );
}

function startingControl(job: Job, { list, bits }: Workspace): Float64Array {
  const vertices = job.out.starts.length - 1;
  if (job.active) list.set(job.active);
  else for (let vertex = 0; vertex < vertices; vertex++) list[vertex] = vertex;
  const control = Float64Array.of(...Object.values(SLOTS).fill(0), ...job.parameters);
  control[SLOTS.vertices] = vertices;
  control[SLOTS.size] = job.active?.length ?? vertices;
  control[SLOTS.next] = bits.length / 2;
  control[SLOTS.limit] = job.stepLimit;
  control[SLOTS.threshold] = -Infinity;
  control[SLOTS.samples] = vertices;
  control[SLOTS.window] = job.window ?? 0;
  control[SLOTS.stride] = job.stepLimit > 1 ? 1 : Math.ceil(vertices / SAMPLE) | 1;
  return control;
}

/** Those of the frontier and of the pile, which it empties. */
function stillActive(control: Float64Array, { list, pile, waiting }: Workspace): Int32Array {
  let size = control[SLOTS.size];
  for (const vertex of pile.subarray(0, control[SLOTS.piled])) {
    if (waiting[vertex] === WAITS) list[size++] = vertex;
    waiting[vertex] = 0;
  }
  const active = list.slice(0, size);
  for (let at = 1; at < size; at++) if (active[at - 1] > active[at]) return active.sort();
  return active;
}

export interface Execution extends Outcome {
  /** The steps in each band. */
  readonly bands: ReadonlyMap<number, number>;
}

export async function execute(
  loops: CompiledLoops,
  plan: Plan,
  job: Job,
  signal?: AbortSignal,
): Promise<Execution> {
  const { out, into, state, program } = job;
  const vertices = out.starts.length - 1;
  const workspace = workspaceFor(job, loops);
  const control = startingControl(job, workspace);
  const arrays = [
    control,
    plan.table,
    ...[out, into]
      .flatMap(({ starts, neighbors, weights }) => [starts, neighbors, weights ?? NO_WEIGHTS])
      .map((array) => placedOnce(loops, array)),
    ...Object.keys(WORKSPACE).map((name) => workspace[name as keyof Workspace]),
    ...state,
  ];
  const call = (entry: number, isBrief: boolean): Promise<void> => {
    const lost = state.findIndex(({ length }) => length !== vertices);
    if (lost >= 0)
      throw new InputError(
        `the array of ${program.fields[lost][0]} was transferred during the run`,
      );
    return loops.call(entry, arrays, NEVER, isBrief);
  };

  const bands = new Map<number, number>();
  const variants: { variant: string; steps: number }[] = [];
  let { workLimit: work = Infinity } = job;
  const goesOn = (): boolean =>
    control[SLOTS.size] > 0 && control[SLOTS.step] < job.stepLimit && work > 0;
  const pause = pauser(signal);
  if (goesOn())
    await call(START, control[SLOTS.size] + vertices / control[SLOTS.stride] < 4 * BRIEF);
  while (goesOn()) {
    const isBrief = control[SLOTS.missing] !== TOO_LONG;
    control[SLOTS.isBrief] = Number(isBrief);
    const budget = Math.min(isBrief ? BRIEF : SLICE, work);
    control[SLOTS.budget] = budget;
    control[SLOTS.missing] = -1;
    control[SLOTS.traced] = 0;
    await call(ADVANCE, isBrief);
    work -= budget - control[SLOTS.budget];
    for (let at = 0; at < control[SLOTS.traced]; at += 2) {
      const [band, steps] = [workspace.trace[at], workspace.trace[at + 1]];
      bands.set(band, (bands.get(band) ?? 0) + steps);
      const variant = plan.chosen.get(band)?.name ?? '';
      if (variants.at(-1)?.variant === variant) variants[variants.length - 1].steps += steps;
      else variants.push({ variant, steps });
    }
    if (control[SLOTS.missing] >= 0) await plan.fill(control[SLOTS.missing]);
    if (goesOn()) await pause();
    signal?.throwIfAborted();
  }
  const active = stillActive(control, workspace);
  idle.set(out, workspace);
  return {
    target: loops.target as GraphTarget,
    variants,
    ...claimOfAll([...bands.keys()].flatMap((band) => plan.chosen.get(band) ?? [])),
    steps: control[SLOTS.step],
    active,
    bands,
  };
}
