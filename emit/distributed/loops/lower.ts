// Lowers a one-process program to the loop-nest form: steps become tasks, tasks are fused, their
// temporaries get places in one workspace, and each becomes a kernel.
import { InputError } from '../../../src/errors.js';
import { assign, element, loops, plus, variable } from '../../loops/build.js';
import type {
  ArrayVariable,
  Element,
  ElementType,
  Entry,
  Expression,
  LoopProgram,
  Procedure,
  Statement,
} from '../../loops/program.js';
import { validateLoops } from '../../loops/validate.js';
import { boundaryElements, peakElements } from '../demands.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';
import { fuse } from './fuse.js';
import { kernelBody } from './kernels.js';
import { withCOrderBoundary } from './mirror.js';
import { Spare } from './private-sums.js';
import {
  endOf,
  livePeak,
  type PlacedSection,
  type PlacedTask,
  placeTemporaries,
  type Slide,
} from './storage.js';
import { type Buffer, buffersOf, type Section, tasksOf } from './tasks.js';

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

const costText = (cost: number): string => String(Number(cost.toPrecision(6)));

export function lowerToLoops(given: DistributedProgram, type: ElementType, name: string): Lowered {
  const program = withCOrderBoundary(given);
  const { inputs, outputs, steps, constants = [] } = program;
  const { boundary, sections } = tasksOf(program);
  const placed = fuseAndPlace(program, sections);
  const builder = new Builder(type, boundary, inputs.length);
  const body = (once: boolean): Statement[] =>
    placed
      .filter((section) => section.once === once)
      .flatMap((section) => builder.section(section));
  const [setUp, main] = [body(true), body(false)];

  const { arrays, workspace, kernels, workspaceLength } = builder;
  const listed = (role: string, { name, shape }: DistributedTensor): string =>
    `  ${role} ${name}[${shape.join(', ')}]`;
  const entries: Entry[] = [
    {
      name,
      comment: [
        'Arrays are in C order. No output overlaps another array, and the workspace has the length',
        'given above. The outputs are overwritten.',
        ...inputs.map((input) => listed('input', input)),
        ...outputs.map((output) => listed('output', output)),
      ],
      parameters: [...arrays, workspace],
      body: main,
    },
  ];
  if (setUp.length > 0) {
    entries.push({
      name: `${name}_set_up`,
      comment: [
        'Call this first, and whenever the constants change. Its results stay in the workspace.',
      ],
      parameters: [...arrays.filter((_, n) => constants.includes(inputs[n])), workspace],
      body: setUp,
    });
  }
  const cost = steps.reduce((sum, step) => sum + step.cost, 0);
  const sizes = [{ name: `${name}_workspace_length`, value: workspaceLength }];
  const result = { comment: [`Estimated cost: ${costText(cost)}.`], sizes, kernels, entries };
  validateLoops(result);
  return { loops: result, workspaceLength };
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

class Builder {
  /** Of the inputs and the outputs. */
  readonly arrays: ArrayVariable[];
  readonly workspace: ArrayVariable;
  readonly kernels: Procedure[] = [];
  workspaceLength = 0;
  private readonly pass = variable('pass');

  constructor(
    private readonly type: ElementType,
    private readonly boundary: readonly Buffer[],
    inputCount: number,
  ) {
    this.arrays = boundary.map(({ name }, n) => this.array(name, n >= inputCount));
    this.workspace = this.array('workspace', true);
  }

  section({ loop, tasks, slidesAfter }: PlacedSection): Statement[] {
    const body = tasks.flatMap((placed) => [
      ...this.slides(placed.slidesBefore),
      this.call(placed),
    ]);
    return [
      ...(loop ? loops([{ counter: this.pass, end: loop.count }], body) : body),
      ...this.slides(slidesAfter),
    ];
  }

  private array(name: string, writable: boolean): ArrayVariable {
    return { kind: 'array', name, type: this.type, writable };
  }

  private slides(slides: readonly Slide[]): Statement[] {
    const i = variable('i');
    const from = (offset: number): Element => element(this.workspace, plus(offset, i));
    return slides.flatMap(({ offset, length, to }) =>
      loops([{ counter: i, end: length }], [assign(from(to), '=', from(offset))]),
    );
  }

  private call({ task, offsets, spare: gap }: PlacedTask): Statement {
    const buffers = buffersOf(task);
    const arrays = buffers.map(({ name }, n) => this.array(name, n === 0));
    const { pass, workspace } = this;
    const spare = new Spare(this.type, gap.length);
    const body = kernelBody(task, {
      arrayOf: (buffer) => arrays[buffers.indexOf(buffer)],
      pass,
      spare,
    });

    const bindings = buffers.map((buffer, n): [Procedure['parameters'][number], Expression] => {
      const offset = offsets.get(buffer);
      const whole = offset === undefined ? this.arrays[this.boundary.indexOf(buffer)] : workspace;
      return [arrays[n], element(whole, offset ?? 0)];
    });
    if (spare.taken > 0) bindings.push([spare.array, element(workspace, gap.offset)]);
    if (task.kind === 'slice' || task.kind === 'insert') bindings.push([pass, pass]);
    const spareEnd = spare.taken > 0 ? gap.offset + spare.taken : 0;
    this.workspaceLength = Math.max(this.workspaceLength, endOf(offsets), spareEnd);

    const callee = {
      name: `step${task.steps[task.steps.length - 1][0]}`,
      comment: task.steps.map(([, step]) => `${step.equation}  (cost ${costText(step.cost)})`),
      parameters: bindings.map(([parameter]) => parameter),
      body,
    };
    this.kernels.push(callee);
    return { kind: 'call', callee, arguments: bindings.map(([, argument]) => argument) };
  }
}
