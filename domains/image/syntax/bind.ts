// Settles the shape and the types of a specification, which makes it a pipeline.
import { InputError } from '../../../src/errors.js';
import { entriesByName } from '../../../src/text.js';
import { checkWhole } from '../../../src/whole.js';
import type { Pipeline, PixelType } from '../pipeline.js';
import { EXTENT_RULE, isExtent, LIMITS } from './limits.js';
import { countOf, namesOf, oneOf, PIXEL_TYPES, positionOf } from './specification.js';
import type { ImageSpecification } from './specification.js';

export interface ImageSizes {
  /** The shapes of inputs, by name. They win over `ranges`. */
  readonly shapes?: Readonly<Record<string, readonly number[]>>;
  /** Extents by the name of their dimension, such as `{ rows: 480, columns: 640 }`. */
  readonly ranges?: Readonly<Record<string, number>>;
  /** Types of inputs, tables and outputs, by name, in place of the declared ones. */
  readonly types?: Readonly<Record<string, PixelType>>;
}

/** Arithmetic is in `f64` if an input or an output is, and else in `f32`. */
export function bindImage(specification: ImageSpecification, given: ImageSizes = {}): Pipeline {
  const { scalars, nodes, roots, steps } = specification;
  const arrays = [...specification.inputs, ...specification.tables, ...specification.outputs];
  const types = new Map(namedEntries(given.types, namesOf(arrays), 'array'));
  for (const [name, type] of types) oneOf(PIXEL_TYPES, type, `the type of ${name}`);
  const retyped = <Entry extends (typeof arrays)[number]>(entries: readonly Entry[]): Entry[] =>
    entries.map((entry) => ({ ...entry, type: types.get(entry.name) ?? entry.type }));

  const [inputs, results] = [retyped(specification.inputs), retyped(specification.outputs)];
  const precision = [...inputs, ...results].some(({ type }) => type === 'f64') ? 'f64' : 'f32';
  const outputs = results.map(({ name, type = precision }, at) => ({
    name,
    type,
    node: roots[at],
  }));
  const fed = steps?.feeds.flatMap(({ input, output }) => [inputs[input], outputs[output]]);
  const narrow = fed?.find(({ type }) => type !== precision);
  if (narrow) {
    throw new InputError(
      `${narrow.name} is carried from step to step, so it must be ${precision} like the arithmetic, but is ${narrow.type}`,
    );
  }
  return {
    shape: shapeOf(specification, given),
    precision,
    inputs,
    parameters: scalars,
    tables: retyped(specification.tables),
    nodes,
    outputs,
    ...(steps && { steps }),
  };
}

function shapeOf(
  { dimensions, inputs }: ImageSpecification,
  { shapes, ranges }: ImageSizes,
): number[] {
  const names = [...new Set(dimensions.filter((dimension) => typeof dimension === 'string'))];
  const extents = new Map(namedEntries(ranges, names, 'dimension'));
  const given = namedEntries(shapes, namesOf(inputs), 'input');
  for (const [name, extent] of extents) checkWhole(name, extent, 1, LIMITS.points);

  const declared = `[${dimensions.join(', ')}]`;
  for (const [name, shape] of given) {
    if (!Array.isArray(shape)) throw new InputError(`the shape of ${name} must be an array`);
    const refuse = (cause: string): InputError =>
      new InputError(`${name} has the shape [${shape.join(', ')}], but ${cause}`);
    if (shape.length !== dimensions.length) {
      throw refuse(`is declared with ${countOf(dimensions.length, 'dimension')}, ${declared}`);
    }
    if (![...shape].every(isExtent)) throw refuse(`each extent must be ${EXTENT_RULE}`);
    const [firstName, first] = given[0];
    if (String(shape) !== String(first)) {
      throw refuse(`${firstName} has [${first.join(', ')}]. All images have one shape.`);
    }
    dimensions.forEach((dimension, axis) => {
      const wanted =
        typeof dimension === 'number' ? dimension : shape[dimensions.indexOf(dimension)];
      if (shape[axis] !== wanted) throw refuse(`is declared as ${declared}`);
      if (typeof dimension === 'string') extents.set(dimension, wanted);
    });
  }

  const missing = names.filter((name) => !extents.has(name));
  if (missing.length > 0) {
    throw new InputError(
      `the extent of ${missing.join(' and of ')} is not known. Give it as in --range ${missing.map((name) => `${name}=512`).join(',')}, or in the option sizes.`,
    );
  }
  const shape = dimensions.map((each) =>
    typeof each === 'number' ? each : Number(extents.get(each)),
  );
  if (shape.reduce((points, extent) => points * extent) > LIMITS.points) {
    throw new InputError(
      `an image may have at most ${LIMITS.points} points, and ${shape.join('x')} is more. Work on it in parts.`,
    );
  }
  return shape;
}

function namedEntries<Value>(
  given: Readonly<Record<string, Value>> | undefined,
  known: readonly string[],
  noun: string,
): [string, Value][] {
  const entries = entriesByName(given, known);
  for (const [name] of entries) positionOf(name, known, noun);
  return entries;
}
