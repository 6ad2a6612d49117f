// From statements in any order to a specification: each name defined once, and none by itself.
import { InputError, type Place } from '../../../src/errors.js';
import {
  type Checked,
  lineOf,
  type Problem,
  PROBLEMS_SHOWN,
  refuse,
  suggest,
  unless,
} from '../../../src/statements/problems.js';
import type { Name } from '../../../src/statements/tokens.js';
import type { Boundary, Mask, PixelType } from '../pipeline.js';
import { Graph } from './graph.js';
import { checkMask } from './masks.js';
import type { Definition, InputLine, Statement, Step } from './parse.js';
import type { ImageSpecification } from './specification.js';
import { arithmetic, call, isMask, known, list, nodeOf } from './values.js';
import type { Operator, Value } from './values.js';

type Input = Omit<InputLine, 'names'> & { readonly name: Name };
type Output = { readonly name: Name; readonly type?: PixelType };

export function resolve(
  statements: readonly Statement[],
  file?: string,
): Checked<ImageSpecification> {
  const declared = statements.flatMap((statement): (Input | Definition)[] => {
    if (statement.kind === 'input') return statement.names.map((name) => ({ ...statement, name }));
    return 'steps' in statement ? [statement] : [];
  });
  const definitions = declared.filter((each) => each.kind !== 'input');
  const inputs = declared.filter((each) => each.kind === 'input');
  const images = inputs.filter(({ dimensions }) => dimensions.length > 0);
  const scalars = inputs.filter(({ dimensions }) => dimensions.length === 0);
  const boundaries = statements.filter((statement) => statement.kind === 'boundary');
  const outputs = outputsOf(statements, definitions);
  const start = { file, line: 1, column: 1 };
  if (images.length === 0) {
    return refuse(
      'there is no input image. Declare one, as in input a : f32[rows, columns]',
      start,
    );
  }
  const [{ dimensions }] = images;

  const problems: Problem[] = [
    ...repeated(declared, 'defined'),
    ...repeated(outputs, 'an output'),
    ...otherShapes(images),
    ...laterBoundaries(boundaries),
    ...unknownNames(declared, outputs),
  ];
  const order = problems.length === 0 ? inOrderOfUse(definitions, problems) : [];
  if (problems.length === 0 && outputs.length === 0) {
    return refuse('nothing is computed. Add an assignment, as in b = conv(a, s)', start);
  }

  const graph = new Graph(dimensions.length, boundaries[0]?.boundary ?? 'clamp');
  const values = new Map<string, Value>();
  const roots: number[] = [];
  const attempt = attempting(problems);
  images.forEach(({ name }, input) =>
    attempt(name.place, () => values.set(name.text, graph.add({ op: 'input', input }))),
  );
  scalars.forEach(({ name }, parameter) =>
    attempt(name.place, () => values.set(name.text, graph.add({ op: 'parameter', parameter }))),
  );
  for (const definition of order) {
    const value = valueOf(graph, definition, values, attempt);
    const { text, place } = definition.name;
    attempt(place, () => values.set(text, define(graph, definition, value)));
  }
  for (const { name } of outputs) {
    attempt(name.place, () => roots.push(nodeOf(graph, values.get(name.text) as Value)));
  }
  return unless(problems, () => ({
    dimensions,
    inputs: images.map(({ name, type }) => ({ name: name.text, type })),
    scalars: scalars.map(({ name }) => name.text),
    tables: [],
    outputs: outputs.map(({ name, type }) => ({ name: name.text, ...(type && { type }) })),
    ...graph.reachable(roots),
  }));
}

/** The `mask` and `boundary` lines of another format, and the masks that it has written in place. */
export function resolveMasks(
  statements: readonly Statement[],
  uses: readonly Statement[],
): Checked<{ boundary: Boundary; masks: Mask[] }> {
  const [declared, written] = [statements, uses].map((all) => all.filter((it) => 'steps' in it));
  const boundaries = statements.filter((statement) => statement.kind === 'boundary');
  const problems = [
    ...repeated(declared, 'defined'),
    ...laterBoundaries(boundaries),
    ...unknownNames(declared, [], written),
  ];
  const boundary = boundaries[0]?.boundary ?? 'clamp';
  const [graph, values, masks] = [new Graph(1, boundary), new Map<string, Value>(), Array<Mask>()];
  const attempt = attempting(problems);
  const read = (definition: Definition, keep: (mask: Mask) => void): void => {
    const value = valueOf(graph, definition, values, attempt);
    attempt(definition.name.place, () => {
      if (!isMask(value))
        throw new InputError('a mask is numbers in square brackets, as in [[1, 2, 1]]');
      graph.countWeights(value);
      keep(checkMask(value, value.shape.length));
    });
  };
  for (const definition of problems.length === 0 ? inOrderOfUse(declared, problems) : [])
    read(definition, (mask) => values.set(definition.name.text, mask));
  for (const definition of written) read(definition, (mask) => masks.push(mask));
  return unless(problems, () => ({ boundary, masks }));
}

type Attempt = (place: Place | undefined, work: () => void) => void;

/** Later errors would be echoes of the first, so that one ends the work. */
const attempting =
  (problems: Problem[]): Attempt =>
  (place, work) => {
    if (problems.length > 0) return;
    try {
      work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({ message: error.message, place });
    }
  };

function valueOf(
  graph: Graph,
  { steps }: Definition,
  values: Map<string, Value>,
  attempt: Attempt,
): Value {
  const stack: Value[] = [];
  for (const step of steps)
    attempt(step.place, () => stack.push(evaluate(graph, step, stack, values)));
  return stack[0];
}

const laterBoundaries = (lines: readonly { readonly place: Place }[]): Problem[] =>
  lines.slice(1).map(({ place }) => ({
    message: `the boundary is set already (line ${lines[0].place.line}), and holds for the whole file`,
    place,
  }));

function evaluate(graph: Graph, step: Step, stack: Value[], values: Map<string, Value>): Value {
  const operands = 'arity' in step ? stack.splice(-step.arity) : [];
  for (const mask of operands.filter(isMask)) graph.countWeights(mask);
  switch (step.kind) {
    case 'number':
      return known([], [step.value]);
    case 'name':
      return values.get(step.text) as Value;
    case 'operator':
      return arithmetic(graph, step.text as Operator, operands);
    case 'call':
      return call(graph, step.text, operands);
    case 'list':
      return list(operands);
  }
}

function define(graph: Graph, { kind, name }: Definition, value: Value): Value {
  if (kind === 'mask') {
    if (isMask(value)) return checkMask(value, graph.rank);
    throw new InputError(
      `a mask is numbers in square brackets, as in mask ${name.text} = [[1, 2, 1]]`,
    );
  }
  if (isMask(value))
    throw new InputError(`${name.text} is a mask, so write mask ${name.text} = ...`);
  if (typeof value === 'number') graph.name(value, name.text);
  return value;
}

const usesOf = ({ steps }: Definition): Name[] => steps.filter((step) => step.kind === 'name');

/** With no output line, the assignments that nothing uses. */
function outputsOf(statements: readonly Statement[], definitions: readonly Definition[]): Output[] {
  const listed = statements
    .filter((statement) => statement.kind === 'output')
    .flatMap(({ names, type }) => names.map((name) => ({ name, type })));
  if (listed.length > 0) return listed;
  const used = new Set(definitions.flatMap(usesOf).map(({ text }) => text));
  return definitions
    .filter(({ kind, name }) => kind === 'assignment' && !used.has(name.text))
    .map(({ name }) => ({ name }));
}

function repeated(entries: readonly { name: Name }[], what: string): Problem[] {
  const first = new Map<string, Name>();
  return entries.flatMap(({ name }) => {
    const earlier = first.get(name.text);
    if (earlier)
      return { message: `${name.text} is ${what} already${lineOf(earlier)}`, place: name.place };
    first.set(name.text, name);
    return [];
  });
}

function otherShapes([first, ...others]: readonly Input[]): Problem[] {
  const shapeOf = ({ dimensions }: Input): string => `[${dimensions.join(', ')}]`;
  return others
    .filter((other) => shapeOf(other) !== shapeOf(first))
    .map((other) => ({
      message: `all images have one shape, but ${other.name.text} is ${shapeOf(other)} and ${first.name.text} is ${shapeOf(first)}${lineOf(first.name)}`,
      place: other.name.place,
    }));
}

function unknownNames(
  declared: readonly (Input | Definition)[],
  outputs: readonly Output[],
  nameless: readonly Definition[] = [],
): Problem[] {
  const kinds = new Map(declared.map(({ name, kind }) => [name.text, kind]));
  const listed = outputs.map(({ name }) => name);
  const used = [...declared, ...nameless].flatMap((each) => ('steps' in each ? usesOf(each) : []));
  const unknown = [...used, ...listed]
    .filter(({ text }) => !kinds.has(text))
    .slice(0, PROBLEMS_SHOWN + 1)
    .map(({ text, place }) => ({
      message: `${text} is not defined. ${suggest(text, kinds.keys(), 'names')}`,
      place,
    }));
  const unassigned = listed
    .filter(({ text }) => kinds.get(text) === 'input')
    .map(({ text, place }) => ({
      message: `${text} is an input. To copy it, assign it to another name and output that.`,
      place,
    }));
  return [...unknown, ...unassigned];
}

/** Each definition after those that it uses. A circle is added to `problems`. */
function inOrderOfUse(definitions: readonly Definition[], problems: Problem[]): Definition[] {
  const waiting = new Map(definitions.map((definition) => [definition.name.text, definition]));
  const open = new Set<string>();
  const order: Definition[] = [];
  const path: { definition: Definition; uses: Name[] }[] = [];
  const enter = ({ text }: Name): void => {
    const definition = waiting.get(text);
    if (definition === undefined) return;
    waiting.delete(text);
    open.add(text);
    path.push({ definition, uses: usesOf(definition).reverse() });
  };
  for (const { name } of definitions) {
    for (enter(name); path.length > 0;) {
      const { definition, uses } = path[path.length - 1];
      const use = uses.pop();
      if (use === undefined) {
        open.delete(definition.name.text);
        order.push(definition);
        path.pop();
      } else if (open.has(use.text)) {
        const through =
          use.text === definition.name.text ? '' : `, through ${definition.name.text}`;
        problems.push({ message: `${use.text} depends on itself${through}`, place: use.place });
      } else {
        enter(use);
      }
    }
  }
  return order;
}
