// The checks on what a caller gives, before any of it reaches compiled code.
import type { FloatArray } from '../../emit/arrays/dense.js';
import { type ArrayOperand, convertedTo, shapedOf } from '../../emit/arrays/operands.js';
import { checkArrays } from '../../emit/arrays/checks.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import type { Covariance, Problem } from './variant.js';

/** A row for each event. The type of `data` is the type that the kernels compute in. */
export interface Events {
  readonly shape: readonly number[];
  readonly data: Float64Array | Float32Array;
}

/** A block of the most dimensions must still fit a core's cache. */
const MOST_DIMENSIONS = { full: 1024, diagonal: 4096 };
/** A label passes through an f32. */
const MOST_COMPONENTS = 2 ** 24;

export function checkAmount(name: string, value: unknown): void {
  if (!Number.isFinite(value) || Number(value) < 0)
    throw new InputError(`${name} must be a finite number from 0 up, but is ${String(value)}`);
}

export function checkCovariance(covariance: Covariance): void {
  if (covariance !== 'full' && covariance !== 'diagonal')
    throw new InputError(`covariance must be "full" or "diagonal", but is ${String(covariance)}`);
}

export function checkProblem({ events, dimensions, components, covariance, type }: Problem): void {
  checkCovariance(covariance);
  if (type !== 'f64' && type !== 'f32')
    throw new InputError(`type must be "f64" or "f32", but is ${String(type)}`);
  checkWhole('the number of events', events, 1);
  checkWhole('components', components, 1, MOST_COMPONENTS);
  const most = MOST_DIMENSIONS[covariance];
  checkWhole(`with ${covariance} covariance, the number of dimensions`, dimensions, 1, most);
}

export type CheckedEvents = Pick<Problem, 'events' | 'dimensions' | 'type'> & Pick<Events, 'data'>;

export function checkEvents(given: ArrayOperand<FloatArray>): CheckedEvents {
  const title = 'the array of events';
  const { shape, data: held } = shapedOf(given, title, Float64Array);
  const data = convertedTo(Float64Array, held, title) as FloatArray;
  const name = ArrayBuffer.isView(data) ? data[Symbol.toStringTag] : undefined;
  if (!Array.isArray(shape) || shape.length !== 2 || !/^Float(32|64)Array$/.test(name ?? '')) {
    throw new InputError(
      'the events must be { shape: [events, dimensions], data: a typed array }, or a list of rows',
    );
  }
  const [events, dimensions] = shape;
  checkWhole('the number of events', events, 1);
  checkWhole('the number of dimensions', dimensions, 1);
  const checked = {
    events,
    dimensions,
    data,
    type: name === 'Float32Array' ? 'f32' : 'f64',
  } as const;
  checkStorage(checked);
  return checked;
}

/** The caller's code runs between two passes, and may have transferred the buffer. */
export function checkStorage({ events, dimensions, type, data }: CheckedEvents): void {
  const shape = [events, dimensions];
  checkArrays([{ name: 'of events', type, shape, role: 'input' }], [{ shape, data }], true);
}

/**
 * For a result that is not finite. One such value in the events makes it so, and looking for that
 * beforehand could take longer than the pass.
 * @param what What overflows, if all events are finite.
 */
export function overflow({ data, dimensions, type }: CheckedEvents, what: string): InputError {
  const place = data.findIndex((value) => !Number.isFinite(value));
  return new InputError(
    place >= 0
      ? `event ${Math.floor(place / dimensions)} has ${data[place]} in dimension ` +
          `${place % dimensions}. Leave the event out, or give it a finite value`
      : `${what} overflows ${type}. Scale the events down` +
          (type === 'f32' ? ', or give them as a Float64Array' : ''),
  );
}
