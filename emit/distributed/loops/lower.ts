// Lowers a one-process program to the loop-nest form: steps become tasks, tasks are fused, their
// temporaries get places in one workspace, and each becomes a kernel.
import { InputError } from '../../../src/errors.js';
import { code, type ElementType, type LoopProgram, type Value } from '../../loops/index.js';
import { validateLoops } from '../../loops/validate.js';
import { costText } from '../../text.js';
import { boundaryElements, peakElements } from '../demands.js';
import { lastOf, type Nested, nested, reachOf } from '../passes.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';
import { fuse } from './fuse.js';
import { kernelBody } from './kernels.js';
import { withCOrderBoundary } from './mirror.js';
import { Sizes } from './sizes.js';
import {
  endOf,
  livePeak,
  type PlacedSection,
  type PlacedTask,
  placeTemporaries,
  type Slide,
} from './storage.js';
import { buffersOf, type Section, tasksOf } from './tasks.js';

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

/** How far the storage may stray from the plan's peak of live tensors, as a share of it. */
const SLACK = 0.1;

export function lowerToLoops(given: DistributedProgram, type: ElementType, name: string): Lowered {
  const program = withCOrderBoundary(given);
  const { inputs, outputs, steps, constants = [] } = program;
  const { boundary, sections } = tasksOf(program);
  const placed = fuseAndPlace(program, sections);
  const arrays = boundary.map((it, n) =>
    code[n < inputs.length ? 'input' : 'array'](it.name, type),
  );
  const workspace = code.array('workspace', type);
  const sizes = new Sizes();
  let workspaceLength = 0;

  const slide = ({ offset, length, to }: Slide): void =>
    code.for('i', length, (i) => workspace.from(to).at(i).set(workspace.from(offset).at(i)));

  function call({ task, offsets, spare: gap, slidesBefore }: PlacedTask, passes: Value[]): void {
    slidesBefore.forEach(slide);
    const buffers = buffersOf(task);
    const own = buffers.map((buffer, n) => code[n === 0 ? 'array' : 'input'](buffer.name, type));
    const spare = { array: code.array('partial', type), length: gap.length, taken: 0 };
    const step = `step${task.steps[task.steps.length - 1][0]}`;
    const kernel = code.kernel(step, [...own, spare.array], () => {
      for (const [, { equation, cost }] of task.steps)
        code.describe(`${equation}  (cost ${costText(cost)})`);
      kernelBody(task, { arrayOf: (buffer) => own[buffers.indexOf(buffer)], passes, spare, sizes });
    });
    const given = buffers.map((buffer) => {
      const offset = offsets.get(buffer);
      return offset === undefined ? arrays[boundary.indexOf(buffer)] : workspace.from(offset);
    });
    kernel(...given, workspace.from(gap.offset));
    const spareEnd = spare.taken > 0 ? gap.offset + spare.taken : 0;
    workspaceLength = Math.max(workspaceLength, endOf(offsets), spareEnd);
  }

  function runParts(parts: readonly Nested<PlacedSection>[], passes: Value[]): void {
    for (const part of parts) {
      if ('loop' in part) {
        const { loop } = part;
        const count = loop.order ? passes[passes.length - 1].plus(reachOf(loop)) : loop.count;
        code.for('pass', count, (pass) => runParts(part.parts, [...passes, pass]));
      } else part.item.tasks.forEach((task) => call(task, passes));
      if (passes.length === 0 || part !== parts.at(-1)) lastOf(part).slidesAfter.forEach(slide);
    }
  }
  const run = (once: boolean): void => {
    const due = placed.filter((it) => it.once === once);
    runParts(
      nested(due, ({ loop }) => loop),
      [],
    );
  };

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
  const cost = steps.reduce((sum, step) => sum + step.cost, 0);
  const loops = code.program(setUp.body.length > 0 ? [main, setUp] : [main], {
    comment: [`Estimated cost: ${costText(cost)}.`],
    sizes: [{ name: `${name}_workspace_length`, value: workspaceLength }],
  });
  validateLoops(loops);
  return { loops, workspaceLength };
}

function fuseAndPlace(program: DistributedProgram, sections: readonly Section[]): PlacedSection[] {
  const { memoryLimit } = program;
  const [boundary, planned] = [boundaryElements(program), peakElements(program)];
  const ceiling = Math.floor(Math.min(memoryLimit ?? Infinity, (1 + SLACK) * planned));
  const floor = memoryLimit === undefined ? 0 : (1 - SLACK) * planned;
  const peak = (fused: readonly Section[]): number => boundary + livePeak(fused);

  // Dropping a temporary keeps its operands alive for longer, so the peak can move either way.
  let fused = fuse(sections, true);
  if (peak(fused) > ceiling || peak(fused) < floor) fused = fuse(sections, false);
  if (peak(fused) > ceiling) {
    throw new InputError(
      `the program holds ${peak(fused)} elements at its peak, but its memory limit is ${memoryLimit}`,
    );
  }
  return placeTemporaries(fused, ceiling - boundary);
}
