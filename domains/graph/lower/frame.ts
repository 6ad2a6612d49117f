// The storage of a run, and the user's operators as statements over it.
import {
  assign,
  bitAnd,
  branch,
  compare,
  convert,
  declare,
  element,
  index,
  type Index,
  least,
  literal,
  loadIndex,
  minus,
  plus,
  quotient,
  select,
  shiftRight,
  storeIndex,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type {
  ArrayVariable,
  Expression,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import { inline, placeholdersIn } from '../operators/inline.js';
import type { Reading } from '../operators/read.js';
import { conditionOf } from '../../../emit/reader/scalars.js';
import { add, array, freeIn, named, part, parts } from './procedures.js';

const side = (name: string): Record<'starts' | 'neighbors' | 'weights', ArrayVariable> => ({
  starts: array(`${name}_starts`, 'i32', false),
  neighbors: array(`${name}_neighbors`, 'i32', false),
  weights: array(`${name}_weights`, 'f64', false),
});

export const [out, into] = [side('out'), side('in')];

/** Between steps, no mark is set. */
export const WORKSPACE = {
  /** The frontier, if it is a list. It has one spare element. */
  list: array('frontier', 'i32'),
  /** Two bitmaps. The frontier's starts at the word `current`, and the next step's at `next`. */
  bits: array('bits', 'i32'),
  /** For each part, a list of vertices that starts where its range of vertices does. */
  staged: array('staged', 'i32'),
  tallies: array('tallies', 'i32'),
  inbox: array('inbox', 'f64'),
  marks: array('marks', 'i32'),
  /** The vertices that wait for their priority. See `postpone.ts`. */
  pile: array('pile', 'i32'),
  waiting: array('waiting', 'u8'),
  trace: array('trace', 'i32'),
};

export const [vertices, size, step, current, next] = [
  'vertices',
  'size',
  'step',
  'current',
  'next',
].map((name) => variable(name));

/**
 * What a part reports: where its list starts, how many vertices it has found, the edges out of those,
 * and the edges into the vertices that have stopped listening.
 */
export const TALLIES = ['start', 'found', 'edges', 'closed'] as const;

export const tallyAt = (of: Index, name: (typeof TALLIES)[number]): Expression =>
  plus(times(of, TALLIES.length), TALLIES.indexOf(name));

export const [found, edges, closed] = ['found', 'edges', 'closed'].map((name) => variable(name));

/** Runs a body that counts in `found`, and if it receives, in `edges` and `closed`. */
export function tallied(start: Expression, body: readonly Statement[]): Statement[] {
  const values = { start, found, edges, closed };
  return [
    ...[found, edges, closed].map((counter) => declare(counter, index(0))),
    ...body,
    ...TALLIES.map((name) => storeIndex(WORKSPACE.tallies, tallyAt(part, name), values[name])),
  ];
}

/** The part's range of vertices. It starts at a whole word of a bitmap. */
export const inRange = (body: (low: Variable, high: Variable) => Statement[]): Statement[] =>
  named('width', times(plus(quotient(minus(vertices, 1), times(parts, 32)), 1), 32), (width) =>
    named('low', least(times(part, width), vertices), (low) =>
      named('high', least(plus(low, width), vertices), (high) => body(low, high)),
    ),
  );

export const degree = ({ starts }: typeof out, vertex: Expression): Expression =>
  minus(loadIndex(starts, plus(vertex, 1)), loadIndex(starts, vertex));

export const bitOf = (vertex: Expression): Expression =>
  bitAnd(
    shiftRight(loadIndex(WORKSPACE.bits, plus(current, shiftRight(vertex, 5))), bitAnd(vertex, 31)),
    1,
  );

export const prefetch = (from: ArrayVariable, at: Index): Statement => ({
  kind: 'prefetch',
  from: element(from, at),
  count: index(1),
});

const isKnown = (truth: Expression, value: number): boolean =>
  truth.kind === 'literal' && truth.value === value;

const provided = (truth: Expression, body: readonly Statement[]): Statement[] =>
  branch(isKnown(truth, 1) ? [] : conditionOf(truth), body);

type Subjects = Readonly<Record<string, Expression>>;

export class Operators {
  readonly fields: ReadonlyMap<string, ArrayVariable>;
  readonly parameters: ReadonlyMap<string, Variable>;

  constructor(
    readonly reading: Reading,
    private readonly isCpp: boolean,
  ) {
    const { fields, parameters } = reading.program;
    this.fields = new Map(
      fields.map(([name, type]) => [name, array(name, type, reading.writes.has(name))]),
    );
    this.parameters = new Map(parameters.map((name) => [name, variable(name, 'f64')]));
  }

  /** The message of an active vertex that got none. */
  get otherwise(): Expression | undefined {
    const { program, messageType } = this.reading;
    return program.otherwise === undefined ? undefined : literal(messageType, program.otherwise);
  }

  /** Gives `use` an index that is 1 if the vertex listens, and else 0. */
  listening(target: Expression, use: (truth: Expression) => Statement[]): Statement[] {
    return this.evaluate([this.reading.listens], { target }, ([truth]) => use(truth));
  }

  ifListens(target: Expression, body: readonly Statement[]): Statement[] {
    return this.listening(target, (truth) => provided(truth, body));
  }

  /** Runs `deliver` if `send` gives a message. */
  send(
    source: Expression,
    target: Expression,
    weight: Expression,
    deliver: (message: Variable) => Statement[],
  ): Statement[] {
    const { sends, message, messageType } = this.reading;
    const sent = variable('sent', messageType);
    const delivery = deliver(sent);
    // A message that nothing reads would be an unused variable.
    const roots = freeIn(delivery).includes(sent) ? [sends, message] : [sends];
    return this.evaluate(roots, { source, target, weight }, ([truth, value]) =>
      provided(truth, [...(value ? [declare(sent, value)] : []), ...delivery]),
    );
  }

  /** The fields of a source that `send` reads. */
  get sentFields(): ArrayVariable[] {
    return placeholdersIn([this.reading.sends, this.reading.message]).flatMap(
      ({ subject, property = '' }) => (subject === 'source' && this.fields.get(property)) || [],
    );
  }

  combine(a: Expression, b: Expression, keep: (combined: Expression) => Statement): Statement[] {
    return this.evaluate([this.reading.combined], { a, b }, ([value]) => [keep(value)]);
  }

  /** Updates a vertex and the tallies. `activate` records the vertex, before `found` counts it. */
  receive(target: Expression, message: Expression, activate: readonly Statement[]): Statement[] {
    const { writes, activates, listensAfter } = this.reading;
    return this.evaluate(
      [activates, listensAfter, ...writes.values()],
      { target, message },
      ([isActive, listens, ...values]) => [
        ...[...writes.keys()].map((name, at) => {
          const field = this.field(name);
          return assign(element(field, target), '=', convert(field.type, values[at]));
        }),
        ...(isKnown(listens, 1)
          ? []
          : [
              add(
                closed,
                select(
                  isKnown(listens, 0) ? [] : [compare(listens, '==', 0)],
                  degree(into, target),
                  0,
                ),
              ),
            ]),
        ...(isKnown(isActive, 0)
          ? []
          : provided(isActive, [...activate, add(found, 1), add(edges, degree(out, target))])),
      ],
    );
  }

  priority(target: Expression, use: (priority: Expression) => Statement[]): Statement[] {
    return this.evaluate([this.reading.priority ?? literal('f64', 0)], { target }, ([value]) =>
      use(value),
    );
  }

  private field(name: string): ArrayVariable {
    return this.fields.get(name) as ArrayVariable;
  }

  private evaluate(
    roots: readonly Expression[],
    subjects: Subjects,
    use: (values: readonly Expression[]) => Statement[],
  ): Statement[] {
    const { statements, values } = inline(roots, this.isCpp, ({ subject, property, type }) => {
      const given = subjects[subject];
      if (property === undefined) return given;
      if (subject === 'context') return this.parameters.get(property) ?? step;
      if (property === 'id') return given;
      if (property === 'outDegree') return degree(out, given);
      if (property === 'inDegree') return degree(into, given);
      return convert(type, element(this.field(property), given));
    });
    return [...statements, ...use(values)];
  }
}
