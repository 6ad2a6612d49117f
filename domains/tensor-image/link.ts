// Joins the loop programs of the chosen stages into one. Its entry calls their kernels in turn, and
// the arrays that they hand each other have places in its one workspace.
import type { LinkedProgram } from '../../driver/forms/distributed.js';
import type { FloatType } from '../../emit/distributed/compiled.js';
import { product } from '../../emit/distributed/layout.js';
import type { Lowered } from '../../emit/distributed/loops/lower.js';
import type { DistributedProgram, DistributedTensor } from '../../emit/distributed/program.js';
import { element } from '../../emit/loops/build.js';
import { Substitution } from '../../emit/loops/cuda/substitute.js';
import type { ArrayVariable, LoopProgram } from '../../emit/loops/program.js';
import { validateLoops } from '../../emit/loops/validate.js';
import type { Traits } from '../../emit/targets/target.js';
import { costText } from '../../emit/text.js';
import { declaredBy } from '../tensor/equations.js';
import type { TensorStep } from '../tensor/plan.js';
import type { Values } from './values.js';

type Shaped = Pick<DistributedTensor, 'name' | 'shape'>;

/** The plan of one stage. */
export interface Piece {
  /** JSON for all that decides its code. */
  readonly key: unknown;
  readonly inputs: readonly Shaped[];
  readonly outputs: readonly Shaped[];
  readonly steps: readonly TensorStep[];
  /** About how many elements its workspaces have. */
  readonly scratch: number;
  readonly simulatedSeconds: number;
  /** Its first entry takes the inputs, the outputs and the workspaces. A second is its set-up. */
  lower(type: FloatType, traits: Traits): { loops: LoopProgram; workspaces: readonly number[] };
}

/** In elements, so that no place starts within a cache line. */
const ALIGNMENT = 16;

export const inCOrder = ({ name, shape }: Shaped): DistributedTensor => ({
  name,
  shape,
  distribution: shape.map(() => []),
  order: [...shape.keys()].reverse(),
});

/** @param pieces In running order. */
export function linkedProgram(values: Values, pieces: readonly Piece[]): LinkedProgram {
  const inputs = values.inputs.map(inCOrder);
  const frame: DistributedProgram = {
    grid: [1],
    inputs,
    outputs: values.outputs.map(inCOrder),
    constants: inputs.filter((_, at) => values.inputs[at].input?.constant),
    steps: [],
    ...declaredBy(values.equations),
  };
  const boundary = [...inputs, ...frame.outputs].reduce(
    (sum, { shape }) => sum + product(shape),
    0,
  );
  return {
    ...frame,
    key: pieces.map(({ key }) => key),
    stepCount: pieces.reduce((sum, { steps }) => sum + steps.length, 0),
    simulatedSeconds: pieces.reduce((sum, piece) => sum + piece.simulatedSeconds, 0),
    peakElements:
      boundary +
      place(
        frame,
        pieces,
        pieces.map(({ scratch }) => [scratch]),
      ).length,
    link: (type, title, traits) => link(frame, pieces, type, title, traits),
  };
}

/** A place in the workspace, and the first and the last piece that need it. */
interface Slot {
  readonly length: number;
  readonly first: number;
  last: number;
  offset: number;
}

/** For each piece, the slot of each array of its entry, but for those of the caller. */
function place(
  { inputs, outputs }: DistributedProgram,
  pieces: readonly Piece[],
  workspaces: readonly (readonly number[])[],
): { slots: (Slot | undefined)[][]; length: number } {
  const callers = new Set([...inputs, ...outputs].map(({ name }) => name));
  const handed = new Map<string, Slot>();
  const slots = pieces.map((piece, time) => {
    const slot = (length: number): Slot => ({ length, first: time, last: time, offset: 0 });
    // What a set-up has made must last from call to call.
    const stays = piece.steps.some(({ once }) => once) && { first: 0, last: Infinity };
    const arrays = [...piece.inputs, ...piece.outputs].map(({ name, shape }) => {
      if (callers.has(name)) return undefined;
      const own = handed.get(name) ?? slot(product(shape));
      handed.set(name, own);
      own.last = time;
      return own;
    });
    return [...arrays, ...workspaces[time].map((length) => ({ ...slot(length), ...stays }))];
  });

  const placed: Slot[] = [];
  const all = [...new Set(slots.flat())].filter((it) => it !== undefined);
  for (const slot of all.filter(({ length }) => length > 0).sort((a, b) => b.length - a.length)) {
    const rivals = placed.filter(({ first, last }) => first <= slot.last && slot.first <= last);
    for (const { offset, length } of rivals.sort((a, b) => a.offset - b.offset)) {
      if (slot.offset + slot.length <= offset) break;
      slot.offset = Math.max(slot.offset, Math.ceil((offset + length) / ALIGNMENT) * ALIGNMENT);
    }
    placed.push(slot);
  }
  return { slots, length: placed.reduce((end, it) => Math.max(end, it.offset + it.length), 0) };
}

function link(
  frame: DistributedProgram,
  pieces: readonly Piece[],
  type: FloatType,
  title: string,
  traits: Traits,
): Lowered {
  const { inputs, outputs, constants = [] } = frame;
  const array = (name: string, writable: boolean): ArrayVariable => ({
    kind: 'array',
    name,
    type,
    writable,
  });
  const arrays = new Map(
    [...inputs, ...outputs].map(({ name }, at) => [name, array(name, at >= inputs.length)]),
  );
  const workspace = array('workspace', true);
  const lowered = pieces.map((piece) => piece.lower(type, traits));
  const { slots, length } = place(
    frame,
    pieces,
    lowered.map(({ workspaces }) => workspaces),
  );

  const bodies = lowered.map(({ loops: { entries } }, time) => {
    const named = [...pieces[time].inputs, ...pieces[time].outputs];
    const moved = new Substitution();
    entries[0].parameters.forEach((parameter, at) => {
      const slot = slots[time][at];
      const home = slot ? workspace : (arrays.get(named[at].name) as ArrayVariable);
      moved.arrays.set(parameter, element(home, slot?.offset ?? 0));
    });
    return entries.map(({ body }) => moved.block(body));
  });
  const listed = (role: string, all: readonly Shaped[]): string[] =>
    all.map(({ name, shape }) => `  ${role} ${name}[${shape.join(', ')}]`);
  const main = {
    name: title,
    comment: [
      'Arrays are in C order. No output overlaps another array, and the workspace has the length',
      'given above. The outputs are overwritten.',
      ...listed('input', inputs),
      ...listed('output', outputs),
    ],
    parameters: [...arrays.values(), workspace],
    body: bodies.flatMap(([body]) => body),
  };
  const setUp = {
    name: `${title}_set_up`,
    comment: [
      'Call this first, and whenever the constants change. Its results stay in the workspace.',
    ],
    parameters: [...constants.map(({ name }) => arrays.get(name) as ArrayVariable), workspace],
    body: bodies.flatMap(([, body = []]) => body),
  };
  const cost = pieces.flatMap(({ steps }) => steps).reduce((sum, step) => sum + step.cost, 0);
  const loops = {
    comment: [`Estimated cost: ${costText(cost)}.`],
    sizes: [{ name: `${title}_workspace_length`, value: length }],
    kernels: lowered.flatMap((it) => it.loops.kernels),
    entries: setUp.body.length > 0 ? [main, setUp] : [main],
  };
  validateLoops(loops);
  return { loops, workspaceLength: length };
}
