// Binds subscripts to shapes. In the network that results every mode has an index, and every index
// one extent: an ellipsis is spelled out, and a broadcast mode has an index of its own.
import { InputError, type Place } from '../../../src/errors.js';
import {
  isEllipsis,
  parseSubscripts,
  type Subscript,
  type Subscripts,
  type Term,
} from './subscripts.js';

export type Shape = readonly number[];

export interface Network {
  /** The index at each mode of each operand. */
  readonly operands: readonly (readonly string[])[];
  readonly result: readonly string[];
  readonly extents: ReadonlyMap<string, number>;
}

/** One mode of one operand. */
interface Mode {
  readonly operand: number;
  readonly position: number;
  readonly extent: number;
  readonly index: string;
  readonly subscript: Subscript;
}

export const shapeOf = ({ extents }: Network, indices: readonly string[]): number[] =>
  indices.map((index) => extents.get(index) ?? NaN);

export const printShape = (shape: Shape): string => `[${shape.join(', ')}]`;

export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

export function checkShape(shape: unknown, operand: number): asserts shape is Shape {
  if (Array.isArray(shape) && shape.every((extent) => Number.isSafeInteger(extent) && extent >= 0))
    return;
  const given = Array.isArray(shape) ? printShape(shape) : `of type ${typeof shape}`;
  throw new InputError(
    `einsum: the shape of operand ${operand} must be an array of whole numbers from 0, but is ${given}`,
  );
}

export function bindNetwork(written: Subscripts, shapes: readonly Shape[]): Network {
  const { operands, result } = parseSubscripts(
    written,
    shapes.map(({ length }) => length),
  );
  if (operands.length !== shapes.length) {
    const place: Place = operands[shapes.length]?.place ?? operands[0].place;
    throw new InputError(
      `the subscripts are for ${counted(operands.length, 'operand')}, but the call has ${shapes.length}`,
      place,
    );
  }
  const widths = operands.map((term, n) => ellipsisWidth(term, shapes[n], n));
  const width = widths.reduce((widest, each) => Math.max(widest, each));
  if (width > 0 && !result.subscripts.some(isEllipsis)) {
    throw new InputError(
      `"..." stands for ${counted(width, 'mode')}, so the result needs it too. To sum over a mode, give it a letter`,
      result.place,
    );
  }
  // No subscript has such a name. Ellipses align on the right.
  const hidden = Array.from({ length: width }, (_, n) => `e${n}`);
  const spell = (subscript: Subscript, own: number): string[] =>
    isEllipsis(subscript) ? hidden.slice(width - own) : [subscript.name];
  const modes = operands.map(({ subscripts }, operand) =>
    subscripts
      .flatMap((it) => spell(it, widths[operand]).map((index) => ({ index, subscript: it })))
      .map((it, position) => ({ ...it, operand, position, extent: shapes[operand][position] })),
  );

  const extents = settleExtents(modes, shapes);
  const indexAt = ({ index, extent, operand, position }: Mode): string => {
    if (extents.get(index) === extent) return index;
    const own = `one${operand}_${position}`;
    extents.set(own, 1);
    return own;
  };
  return {
    operands: modes.map((own) => own.map(indexAt)),
    result: result.subscripts.flatMap((subscript) => spell(subscript, width)),
    extents,
  };
}

function ellipsisWidth({ subscripts, place }: Term, shape: Shape, operand: number): number {
  const letters = subscripts.filter((subscript) => !isEllipsis(subscript)).length;
  const width = shape.length - letters;
  if (width === 0 || (width > 0 && letters < subscripts.length)) return width;
  throw new InputError(
    `operand ${operand} has ${counted(letters, 'subscript')}, but its shape ${printShape(shape)} has ` +
      `${counted(shape.length, 'mode')}${width > 0 ? '. Add subscripts, or "..." for the rest' : ''}`,
    place,
  );
}

/** An extent of 1 gives way to any other, except along a diagonal. */
function settleExtents(modes: readonly Mode[][], shapes: readonly Shape[]): Map<string, number> {
  const deciding = new Map<string, Mode>();
  const describe = ({ extent, position, operand }: Mode): string =>
    `${extent} at mode ${position} of operand ${operand} (shape ${printShape(shapes[operand])})`;
  const refuse = (mode: Mode, earlier: Mode, rule: string): never => {
    const { text, place } = mode.subscript;
    const subject = isEllipsis(mode.subscript) ? `"${text}"` : `subscript ${text}`;
    throw new InputError(
      `${subject} has extent ${describe(mode)}, but ${describe(earlier)}. ${rule}`,
      place,
    );
  };
  for (const own of modes) {
    const firsts = new Map(own.toReversed().map((mode) => [mode.index, mode]));
    for (const mode of own) {
      const twin = firsts.get(mode.index) ?? mode;
      if (twin.extent !== mode.extent) refuse(mode, twin, 'A diagonal needs equal extents');
      const known = deciding.get(mode.index);
      if (!known || known.extent === 1) deciding.set(mode.index, mode);
      else if (mode.extent !== 1 && mode.extent !== known.extent)
        refuse(mode, known, 'They must be equal, or one must be 1');
    }
  }
  return new Map([...deciding].map(([index, { extent }]) => [index, extent]));
}
