// When each temporary gets its storage and when it loses it, with the rule for loops applied.
import { allocatesTarget, writtenTensor } from './layout.js';
import { isWithin, nestOf } from './passes.js';
import type { DistributedProgram, DistributedTensor, Loop, Step } from './program.js';

export interface PlacedStep {
  readonly step: Step;
  /** Whether the target gets its storage just before the step. */
  readonly allocates: boolean;
  /** What loses its storage just after the step, in every pass. */
  readonly frees: readonly DistributedTensor[];
}

/** Consecutive steps with one innermost loop, or none. It lies wholly in the set-up or wholly after it. */
export interface Stretch {
  readonly loop: Loop | undefined;
  readonly once: boolean;
  readonly steps: PlacedStep[];
  /** The loops that begin with it, outermost first. */
  readonly begins: readonly Loop[];
  /** The loops that end with it, innermost first, each with the older temporaries that then lose their storage. */
  readonly ends: Map<Loop, readonly DistributedTensor[]>;
}

export function stretchesOf({ inputs, outputs, steps }: DistributedProgram): Stretch[] {
  const stretches: Stretch[] = [];
  const births = new Map<DistributedTensor, Loop | undefined>();
  /** For each loop that has begun and not ended. */
  const waiting = new Map<Loop, DistributedTensor[]>();
  function endAllBut(kept: Loop | undefined): void {
    for (const [loop, frees] of [...waiting].reverse()) {
      if (isWithin(kept, loop)) return;
      stretches[stretches.length - 1].ends.set(loop, frees);
      for (const tensor of frees) births.delete(tensor);
      waiting.delete(loop);
    }
  }

  for (const parameter of [...inputs, ...outputs]) births.set(parameter, undefined);
  for (const step of steps) {
    const { loop, once = false } = step;
    let stretch = stretches.at(-1);
    if (!stretch || stretch.loop !== loop || stretch.once !== once) {
      endAllBut(stretch?.once === once ? loop : undefined);
      const begins = nestOf(loop).filter((it) => !waiting.has(it));
      for (const begun of begins) waiting.set(begun, []);
      stretches.push((stretch = { loop, once, steps: [], begins, ends: new Map() }));
    }
    const allocates = allocatesTarget(step) && !births.has(writtenTensor(step));
    if (allocates) births.set(writtenTensor(step), loop);
    const frees: DistributedTensor[] = [];
    for (const tensor of step.frees) {
      const later = loop && nestOf(loop).find((it) => !isWithin(births.get(tensor), it));
      ((later && waiting.get(later)) ?? frees).push(tensor);
    }
    for (const tensor of frees) births.delete(tensor);
    stretch.steps.push({ step, allocates, frees });
  }
  endAllBut(undefined);
  return stretches;
}

/** What loses its storage after a stretch. */
export const freedAfter = ({ ends }: Stretch): DistributedTensor[] => [...ends.values()].flat();

/** The temporaries that the set-up leaves for every call. */
export function residentsOf(stretches: readonly Stretch[]): Set<DistributedTensor> {
  const residents = new Set<DistributedTensor>();
  for (const stretch of stretches.filter(({ once }) => once)) {
    for (const { step, allocates, frees } of stretch.steps) {
      if (allocates) residents.add(writtenTensor(step));
      for (const tensor of frees) residents.delete(tensor);
    }
    for (const tensor of freedAfter(stretch)) residents.delete(tensor);
  }
  return residents;
}
