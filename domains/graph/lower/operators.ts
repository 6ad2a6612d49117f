// The user's operators, as statements over the storage of a run.
import { type ArrayView, type Condition, Value } from '../../../emit/loops/builder/values.js';
import { code } from '../../../emit/loops/index.js';
import type { Expression } from '../../../emit/loops/program.js';
import { conditionOf } from '../../../emit/reader/scalars.js';
import { inline, placeholdersIn } from '../operators/inline.js';
import type { Reading } from '../operators/read.js';
import type { Placeholder } from '../operators/semantics.js';
import { control, CONTROL, degree, into, out } from './frame.js';
import { closed, edges, found } from './parts.js';

export const holds = ({ known, expression }: Value): Condition =>
  known === undefined ? conditionOf(expression) : known === 1;

export class Operators {
  readonly fields: Readonly<Record<string, ArrayView>>;
  /** The message of an active vertex that got none. */
  readonly otherwise?: Value;
  private readonly context: Readonly<Record<string, Value>>;
  private readonly received: readonly Expression[];

  constructor(
    readonly reading: Reading,
    readonly isCpp: boolean,
  ) {
    const { program, messageType, writes, activates, listensAfter } = reading;
    const { fields, parameters, otherwise } = program;
    this.fields = Object.fromEntries(
      fields.map(([name, type]) => [name, code[writes.has(name) ? 'array' : 'input'](name, type)]),
    );
    if (otherwise !== undefined) this.otherwise = code.value(otherwise, messageType);
    const given = control.from(Object.keys(CONTROL).length).scalars(parameters, 'f64');
    this.context = { ...given, step: CONTROL.step };
    this.received = [activates, listensAfter, ...writes.values()];
  }

  /** Whether `receive` looks at what it is sent. */
  get readsMessage(): boolean {
    return placeholdersIn(this.received).some(({ subject }) => subject === 'message');
  }

  /** What `send` reads: the fields of a source, and the arrays of a side that run along its edges. */
  sent(side: typeof out, withMessage: boolean): Record<'fields' | 'streams', ArrayView[]> {
    const { sends, message } = this.reading;
    const read = placeholdersIn(withMessage ? [sends, message] : [sends]);
    const isWeighted = read.some(({ subject }) => subject === 'weight');
    return {
      fields: read.flatMap(
        ({ subject, property = '' }) => (subject === 'source' && this.fields[property]) || [],
      ),
      streams: isWeighted ? [side.neighbors, side.weights] : [side.neighbors],
    };
  }

  /** An index that is 1 if the vertex listens, and else 0. */
  listens(target: Value): Value {
    return this.evaluate([this.reading.listens], { target })[0];
  }

  ifListens(target: Value, body: () => void): void {
    code.if(holds(this.listens(target)), body);
  }

  /** Runs `deliver` if `send` gives a message. */
  send(source: Value, target: Value, weight: Value, deliver: (message: Value) => void): void {
    const { sends, message } = this.reading;
    const [truth, value] = this.evaluate([sends, message], { source, target, weight });
    code.if(holds(truth), () => deliver(code.let('sent', value)));
  }

  combine(a: Value, b: Value): Value {
    return this.evaluate([this.reading.combined], { a, b })[0];
  }

  /** Updates a vertex and the tallies. `activate` records the vertex, before `found` counts it. */
  receive(target: Value, message: Value, activate: () => void): void {
    const [isActive, listens, ...values] = this.evaluate(this.received, { target, message });
    for (const [n, name] of [...this.reading.writes.keys()].entries())
      this.fields[name].at(target).set(values[n]);
    if (listens.known !== 1)
      closed.add(code.select(listens.known === 0 || listens.eq(0), degree(into, target), 0));
    code.if(holds(isActive), () => {
      activate();
      found.add(1);
      edges.add(degree(out, target));
    });
  }

  priority(target: Value): Value {
    const { priority } = this.reading;
    return priority ? this.evaluate([priority], { target })[0] : code.value(0, 'f64');
  }

  private evaluate(roots: readonly Expression[], subjects: Record<string, Value>): Value[] {
    const supply = ({ subject, property }: Placeholder): Value => {
      const given = subjects[subject];
      if (subject === 'context') return this.context[property ?? ''];
      if (property === undefined || property === 'id') return given;
      if (property === 'outDegree') return degree(out, given);
      if (property === 'inDegree') return degree(into, given);
      return this.fields[property].at(given);
    };
    const values = inline(roots, this.isCpp, (it) => supply(it).to(it.type).expression);
    return values.map((value) => new Value(value));
  }
}
