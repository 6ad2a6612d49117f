// When each temporary gets its storage and when it loses it, with the rule for loops applied.
import { allocatesTarget, writtenTensor } from './layout.js';
import type { DistributedProgram, DistributedTensor, Loop, Step } from './program.js';

export interface PlacedStep {
  readonly step: Step;
  /** Whether the target gets its storage just before the step. */
  readonly allocates: boolean;
  /** What loses its storage just after the step, in every pass. */
  readonly frees: readonly DistributedTensor[];
}

/** One loop, or consecutive steps outside loops. It lies wholly in the set-up or wholly after it. */
export interface Stretch {
  readonly loop: Loop | undefined;
  readonly once: boolean;
  readonly steps: PlacedStep[];
  /** The older temporaries that lose their storage after the last pass. */
  readonly frees: DistributedTensor[];
}

export function stretchesOf({ inputs, outputs, steps }: DistributedProgram): Stretch[] {
  const stretches: Stretch[] = [];
  const births = new Map<DistributedTensor, Stretch | undefined>();
  for (const parameter of [...inputs, ...outputs]) births.set(parameter, undefined);
  for (const step of steps) {
    const { loop, once = false } = step;
    let stretch = stretches.at(-1);
    if (!stretch || stretch.loop !== loop || stretch.once !== once) {
      for (const tensor of stretch?.frees ?? []) births.delete(tensor);
      stretches.push((stretch = { loop, once, steps: [], frees: [] }));
    }
    const allocates = allocatesTarget(step) && !births.has(writtenTensor(step));
    if (allocates) births.set(writtenTensor(step), stretch);
    const frees: DistributedTensor[] = [];
    for (const tensor of step.frees)
      (loop && births.get(tensor) !== stretch ? stretch.frees : frees).push(tensor);
    for (const tensor of frees) births.delete(tensor);
    stretch.steps.push({ step, allocates, frees });
  }
  return stretches;
}

/** The temporaries that the set-up leaves for every call. */
export function residentsOf(stretches: readonly Stretch[]): Set<DistributedTensor> {
  const residents = new Set<DistributedTensor>();
  for (const stretch of stretches.filter(({ once }) => once)) {
    for (const { step, allocates, frees } of stretch.steps) {
      if (allocates) residents.add(writtenTensor(step));
      for (const tensor of frees) residents.delete(tensor);
    }
    for (const tensor of stretch.frees) residents.delete(tensor);
  }
  return residents;
}
