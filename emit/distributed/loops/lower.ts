// Lowers a one-process program to the loop-nest form: steps become tasks, their temporaries
// get places in one workspace, and each becomes a kernel.
import { InputError } from '../../../src/errors.js';
import { type ArrayView, code, type ElementType, type LoopProgram } from '../../loops/index.js';
import { validateLoops } from '../../loops/validate.js';
import type { Traits } from '../../targets/target.js';
import { costText } from '../../text.js';
import { boundaryElements, peakElements } from '../demands.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';
import { withAliases } from './aliases.js';
import { Calls } from './calls.js';
import { ALIGNMENT } from './gpu/blocking.js';
import { type Shared, withSharedLoops } from './lanes.js';
import { withCOrderBoundary } from './mirror.js';
import { livePeak, type PlacedSection, placeTemporaries } from './storage.js';
import { type Buffer, type Section, type Task, tasksOf } from './tasks.js';

export interface Lowered {
  /**
   * Its first entry takes the inputs, the outputs and the workspace, all in C order. If there is a
   * set-up, a second entry takes the constants, in the order of the inputs, and the workspace.
   */
  readonly loops: LoopProgram;
  readonly workspaceLength: number;
  /** How much of the workspace stands in for constants, which a peak counts only once. */
  readonly copiedLength?: number;
}

/** How far the storage may exceed the plan's peak of live tensors, as a share of it. */
const SLACK = 0.1;

/** Whether the passes of a loop with lanes are shared out. */
const hasThreads = ({ threads, native, device }: Traits): boolean =>
  threads ?? (native && device === 'cpu');

export function lowerToLoops(
  given: DistributedProgram,
  type: ElementType,
  name: string,
  traits: Traits,
): Lowered {
  const program = withCOrderBoundary(given);
  const { inputs, outputs, steps, constants = [] } = program;
  const { boundary, sections } = tasksOf(program);
  const placed = place(program, withAliases(sections), traits);
  const arrays = boundary.map((it, n) =>
    code[n < inputs.length ? 'input' : 'array'](it.name, type),
  );
  const workspace = code.array('workspace', type);
  const arrayOf = (buffer: Buffer): ArrayView => arrays[boundary.indexOf(buffer)];
  const calls = new Calls({
    type,
    workspace,
    arrayOf,
    device: traits.device,
    mayAllocate: program.memoryLimit === undefined,
  });
  const run = (once: boolean): void => calls.run(placed.filter((it) => it.once === once));

  const listed = (role: string, { name, shape }: DistributedTensor): string =>
    `  ${role} ${name}[${shape.join(', ')}]`;
  const main = code.entry(name, [...arrays, workspace], () => {
    code.describe(
      'Arrays are in C order. No output overlaps another array, and the workspace has the length',
      'given above. The outputs are overwritten.',
      ...inputs.map((input) => listed('input', input)),
      ...outputs.map((output) => listed('output', output)),
    );
    run(false);
  });
  const fixed = arrays.filter((_, n) => constants.includes(inputs[n]));
  const setUp = code.entry(`${name}_set_up`, [...fixed, workspace], () => {
    code.describe(
      'Call this first, and whenever the constants change. Its results stay in the workspace.',
    );
    run(true);
  });
  const { length: workspaceLength } = calls;
  const cost = steps.reduce((sum, step) => sum + step.cost, 0);
  const loops = code.program(setUp.body.length > 0 ? [main, setUp] : [main], {
    comment: [`Estimated cost: ${costText(cost)}.`],
    sizes: [{ name: `${name}_workspace_length`, value: workspaceLength }],
  });
  validateLoops(loops);
  return { loops, workspaceLength };
}

function place(
  program: DistributedProgram,
  given: readonly Section[],
  traits: Traits,
): PlacedSection<Task | Shared>[] {
  const { memoryLimit } = program;
  const sections: readonly Section<Task | Shared>[] = hasThreads(traits)
    ? withSharedLoops(given, memoryLimit === undefined ? SLACK / 2 : 0)
    : given;
  const boundary = boundaryElements(program);
  const ceiling = Math.floor(
    Math.min(memoryLimit ?? Infinity, (1 + SLACK) * peakElements(program)),
  );
  const peak = boundary + livePeak(sections);
  if (peak > ceiling)
    throw new InputError(
      `the program holds ${peak} elements at its peak, but its memory limit is ${memoryLimit}`,
    );
  const alignment = traits.device === 'gpu' ? ALIGNMENT : 1;
  return placeTemporaries(sections, ceiling - boundary, undefined, alignment);
}
