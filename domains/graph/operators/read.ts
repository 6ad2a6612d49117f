// Reads the functions of a program into expressions, and proves what the rules need to know of them.
import { BYTES, type Expression } from '../../../emit/loops/program.js';
import {
  attempted,
  OutsideSubset,
  parseFunction,
  readFunction,
  sourceOf,
  type Value,
} from '../../../emit/reader/index.js';
import {
  type Bounds,
  ELEMENT_BOUNDS,
  hull,
  real,
  type Scalar,
  scalar,
  within,
} from '../../../emit/reader/scalars.js';
import {
  MOST_ENTRIES,
  MOST_STEPS,
  MOST_VERTICES,
  type Operator,
  type Program,
  type Traits,
} from '../program.js';
import { placeholdersIn } from './inline.js';
import { optional, placeholder, Properties, VertexSemantics } from './semantics.js';

/** A truth is an index that is 1 or 0, and a literal if it is known. */
export interface Reading {
  readonly program: Program;
  readonly traits: Traits;
  readonly messageType: 'index' | 'f64';
  /** Of messages that are whole numbers. */
  readonly messageBounds?: Bounds;
  readonly sends: Expression;
  readonly message: Expression;
  readonly combined: Expression;
  /** The new value of each field that `receive` may assign to. */
  readonly writes: ReadonlyMap<string, Expression>;
  readonly activates: Expression;
  readonly listens: Expression;
  /** In terms of the state before `receive`. */
  readonly listensAfter: Expression;
  readonly priority?: Expression;
}

/** Its message is the warning that a function runs as it is. */
export class Unspecialized extends Error {
  constructor(
    readonly refusal: OutsideSubset,
    readonly operator: string,
  ) {
    super(refusal.warning(operator, 'the steps run as plain JavaScript'));
  }
}

/** @param finish Takes what the function returns. It may still refuse. */
function read<Result>(
  { name, code, operands }: Operator,
  subjects: Readonly<Record<string, Value>>,
  finish: (result: Value, semantics: VertexSemantics) => Result,
): Result {
  const semantics = new VertexSemantics();
  const result = attempted(() => {
    const values = operands.map(([subject, key]) =>
      key === undefined ? subjects[subject] : semantics.get(subjects[subject] as Properties, key),
    );
    return finish(readFunction(parseFunction(sourceOf(code)), semantics, values), semantics);
  });
  if (!(result instanceof OutsideSubset)) return result;
  throw new Unspecialized(result, name);
}

const truth = (result: Value, semantics: VertexSemantics): Expression =>
  scalar(semantics.flow.test(result) as Value).expression;

/** Throws `Unspecialized` for a function outside the subset. */
export function readProgram(program: Program): Reading {
  const { fields, otherwise } = program;
  const vertex = (subject: string): Map<string, Scalar> =>
    new Map([
      ['id', placeholder(subject, 'id', [0, MOST_VERTICES])],
      ['outDegree', placeholder(subject, 'outDegree', [0, MOST_ENTRIES])],
      ['inDegree', placeholder(subject, 'inDegree', [0, MOST_ENTRIES])],
      ...fields.map(
        ([name, type]) => [name, placeholder(subject, name, ELEMENT_BOUNDS[type])] as const,
      ),
    ]);
  const before = vertex('target');
  const [source, target] = [vertex('source'), before].map((it) => new Properties('a vertex', it));
  const parameters = program.parameters.map(
    (name) => [name, placeholder('context', name)] as const,
  );
  const step = placeholder('context', 'step', [0, MOST_STEPS]);
  const context = new Properties('the context', new Map([['step', step], ...parameters]));
  const timeless = new Properties('the object of parameters', new Map(parameters));

  const weight = program.weighted ? placeholder('weight') : 1;
  const sent = read(program.send, { source, target, weight, context }, optional);

  // Messages are integers if combining keeps them within the bounds of those that are sent.
  const combineWithin = (bounds?: Bounds): { result: Scalar; takesAny: boolean } => {
    const [a, b] = [placeholder('a', undefined, bounds), placeholder('b', undefined, bounds)];
    const result = read(program.combine, { a, b }, scalar);
    return { result, takesAny: result === a || result === b };
  };
  const spare = otherwise === undefined ? sent.value.bounds : scalar(otherwise).bounds;
  let bounds = sent.value.bounds && spare && hull(sent.value.bounds, spare);
  let combined = combineWithin(bounds);
  if (bounds && !(combined.result.bounds && within(combined.result.bounds, bounds)))
    combined = combineWithin((bounds = undefined));
  const typed = (value: Scalar): Expression => (bounds ? value.expression : real(value));

  const receiver = new Properties('a vertex', before, new Map(fields));
  const message = placeholder('message', undefined, bounds);
  const subjects = { target: receiver, message, context };
  const { activates, written } = read(program.receive, subjects, (result, semantics) => ({
    activates: truth(result, semantics),
    written: [...semantics.written.keys()].map(
      (name) => [name, semantics.get(receiver, name) as Scalar] as const,
    ),
  }));
  const listensWith = (values: ReadonlyMap<string, Scalar>): Expression => {
    const given = { target: new Properties('a vertex', values), parameters: timeless };
    return program.listens ? read(program.listens, given, truth) : scalar(true).expression;
  };
  const listens = listensWith(before);
  const listensAfter = listensWith(new Map([...before, ...written]));
  const writes = new Map(written.map(([name, value]) => [name, value.expression]));
  const readsWritten = placeholdersIn([sent.present.expression, sent.value.expression]).some(
    ({ subject, property = '' }) => subject === 'source' && writes.has(property),
  );
  return {
    program,
    traits: {
      takesAny: combined.takesAny,
      independent: !readsWritten,
      settles: listensAfter.kind === 'literal' && listensAfter.value === 0,
      hasOtherwise: otherwise !== undefined,
      hasPriority: program.priority !== undefined,
      stateBytes: fields.reduce((sum, [, type]) => sum + BYTES[type], 0),
    },
    messageType: bounds ? 'index' : 'f64',
    messageBounds: bounds,
    sends: sent.present.expression,
    message: typed(sent.value),
    combined: typed(combined.result),
    writes,
    activates,
    listens,
    listensAfter,
    priority:
      program.priority && real(read(program.priority, { target, parameters: timeless }, scalar)),
  };
}
