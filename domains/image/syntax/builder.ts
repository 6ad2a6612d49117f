// The `.image` format as TypeScript, with what the format lacks: tables, shifts, selection, time
// steps, and special cases at the border.
import { InputError } from '../../../src/errors.js';
import { checkWhole } from '../../../src/whole.js';
import type { Boundary, Pipeline, PixelType } from '../pipeline.js';
import { expressionOf, ImageExpression, type ImageOperand } from './expression.js';
import { Graph } from './graph.js';
import { isExtent, LIMITS } from './limits.js';
import { BOUNDARIES, namesOf, oneOf, PIXEL_TYPES, positionOf } from './specification.js';
import type { ImageSpecification } from './specification.js';

export interface ImageDefinition {
  /** For each of 1 to 3 axes, a name or a fixed extent. The last axis is contiguous. */
  readonly dimensions: readonly (string | number)[];
  /** What `conv` and `shift` read outside the image. The default is `clamp`. */
  readonly boundary?: Boundary;
  /** The types of outputs, by name. The default is that of the arithmetic. */
  readonly types?: Readonly<Record<string, PixelType>>;
  /** Runs `count` times. `feeds` gives, for some inputs, the output that they are in the next step. */
  readonly steps?: { readonly count: number; readonly feeds: Readonly<Record<string, string>> };
}

/** Where expressions start. Inputs, scalars and tables are passed by name in each call. */
export interface ImageSources {
  /** The default type is `f32`. */
  input(name: string, type?: PixelType): ImageExpression;
  scalar(name: string): ImageExpression;
  /** A look-up, which gives NaN for an index that is not a whole number within the table. */
  table(name: string, length: number, type?: PixelType): (index: ImageOperand) => ImageExpression;
  constant(value: number): ImageExpression;
  /** At each point, its index along an axis. */
  position(axis: number): ImageExpression;
}

/**
 * Builds what `parseImage` reads from text. `build` returns the outputs by name.
 *
 * @example
 * defineImage({ dimensions: ['rows', 'columns'] }, ({ input, scalar }) => {
 *   const slope = input('a').conv({ weights: [[-1, 0, 1]], border: 0 });
 *   return { edges: slope.abs().greaterThan(scalar('threshold')).select(255, 0) };
 * });
 */
export function defineImage(
  definition: ImageDefinition,
  build: (sources: ImageSources) => Readonly<Record<string, ImageOperand>>,
): ImageSpecification {
  const { boundary = 'clamp', types = {}, steps } = definition;
  const dimensions = checkDimensions(definition.dimensions);
  const graph = new Graph(dimensions.length, oneOf(BOUNDARIES, boundary, 'the boundary'));
  const inputs: Pipeline['inputs'][number][] = [];
  const tables: Pipeline['tables'][number][] = [];
  const scalars: string[] = [];
  const taken = new Set<string>();
  const claim = (name: string): string => {
    if (typeof name !== 'string' || name === '') {
      throw new InputError(`a name must be some text, but is ${JSON.stringify(name)}`);
    }
    if (taken.has(name)) throw new InputError(`the name ${name} is taken already`);
    taken.add(name);
    return name;
  };
  const typed = (name: string, type: PixelType): Pipeline['inputs'][number] => ({
    name: claim(name),
    type: oneOf(PIXEL_TYPES, type, `the type of ${name}`),
  });

  const results = build({
    input: (name, type = 'f32') =>
      expressionOf(graph, { op: 'input', input: inputs.push(typed(name, type)) - 1 }),
    scalar: (name) =>
      expressionOf(graph, { op: 'parameter', parameter: scalars.push(claim(name)) - 1 }),
    table(name, length, type = 'f32') {
      checkWhole(`the length of ${name}`, length, 1, LIMITS.points);
      const table = tables.push({ ...typed(name, type), length }) - 1;
      return (index) => expressionOf(graph, { op: 'lookup', table }, index);
    },
    constant: (value) => new ImageExpression(graph, graph.constant(value)),
    position: (axis) =>
      expressionOf(graph, { op: 'position', axis: checkWhole('an axis', axis, 0, graph.rank - 1) }),
  });

  const names = results instanceof ImageExpression ? [] : Object.keys(results ?? {});
  if (names.length === 0) {
    throw new InputError('the function must return its outputs by name, as in { b: a.sqrt() }');
  }
  for (const name of Object.keys(types)) positionOf(name, names, 'output');
  const roots = names.map((name) => ImageExpression.nodeOf(graph, results[name]));
  roots.forEach((root, at) => graph.name(root, names[at]));
  return {
    dimensions,
    inputs: [...inputs],
    scalars: [...scalars],
    tables: [...tables],
    outputs: names.map((name) =>
      Object.hasOwn(types, name) ? typed(name, types[name]) : { name: claim(name) },
    ),
    ...graph.reachable(roots),
    ...(steps && { steps: stepsOf(steps, namesOf(inputs), names) }),
  };
}

function checkDimensions(dimensions: ImageDefinition['dimensions']): (string | number)[] {
  const isDimension = (each: unknown): boolean => typeof each === 'string' || isExtent(each);
  const rank = Array.isArray(dimensions) ? dimensions.length : 0;
  if (rank >= 1 && rank <= LIMITS.dimensions && [...dimensions].every(isDimension)) {
    return [...dimensions];
  }
  throw new InputError(
    `dimensions must list 1 to ${LIMITS.dimensions} names or extents, as in ['rows', 'columns'], but is ${JSON.stringify(dimensions)}`,
  );
}

function stepsOf(
  { count, feeds }: NonNullable<ImageDefinition['steps']>,
  inputs: readonly string[],
  outputs: readonly string[],
): Pipeline['steps'] {
  checkWhole('the count of steps', count, 1, LIMITS.steps);
  const pairs = Object.entries(feeds ?? {}).map(([input, output]) => ({
    input: positionOf(input, inputs, 'input'),
    output: positionOf(output, outputs, 'output'),
  }));
  if (pairs.length === 0) {
    throw new InputError("steps must feed an output to an input, as in feeds: { now: 'next' }");
  }
  return { count, feeds: pairs };
}
