// Frees each temporary at its last use.
import { tensorsOf, writtenTensor } from '../../../emit/distributed/layout.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Operation,
  Step,
} from '../../../emit/distributed/program.js';

export type Draft = Operation & Pick<Step, 'cost' | 'equation' | 'loop' | 'once'>;

/** What the set-up makes and a call reads is never freed. */
export function withLifetimes(
  frame: Omit<DistributedProgram, 'steps'>,
  drafts: readonly Draft[],
): DistributedProgram {
  const [used, lastUse] = [drafts.map(tensorsOf), new Map<DistributedTensor, Draft>()];
  drafts.forEach((step, at) => used[at].forEach((tensor) => lastUse.set(tensor, step)));
  for (const tensor of [...frame.inputs, ...frame.outputs]) lastUse.delete(tensor);
  for (const step of drafts) {
    if (step.once && !lastUse.get(writtenTensor(step))?.once) lastUse.delete(writtenTensor(step));
  }
  const steps = drafts.map((step, at) =>
    Object.assign({}, step, { frees: used[at].filter((tensor) => lastUse.get(tensor) === step) }),
  );
  return { ...frame, steps };
}
