// Frees each temporary at its last use.
import { readTensors, writtenTensor } from '../../../emit/distributed/layout.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Operation,
  Step,
} from '../../../emit/distributed/program.js';

export type Draft = Operation & Pick<Step, 'cost' | 'equation' | 'loop' | 'once'>;

export const tensorsOf = (step: Operation): DistributedTensor[] => [
  ...new Set([...readTensors(step), writtenTensor(step)]),
];

/** What the set-up makes and a call reads is never freed. */
export function withLifetimes(
  frame: Omit<DistributedProgram, 'steps'>,
  drafts: readonly Draft[],
): DistributedProgram {
  const lastUse = new Map(
    drafts.flatMap((step) => tensorsOf(step).map((tensor) => [tensor, step])),
  );
  for (const tensor of [...frame.inputs, ...frame.outputs]) lastUse.delete(tensor);
  for (const step of drafts) {
    if (step.once && !lastUse.get(writtenTensor(step))?.once) lastUse.delete(writtenTensor(step));
  }
  const steps = drafts.map((step) => ({
    ...step,
    frees: tensorsOf(step).filter((tensor) => lastUse.get(tensor) === step),
  }));
  return { ...frame, steps };
}
