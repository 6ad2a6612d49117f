// The user's operators, as the kernels that one process runs on its part of a graph.
import { type Column, FACTS, KERNELS, type PartProgram } from '../../../emit/graphs/program.js';
import { type ArrayView, Value } from '../../../emit/loops/builder/values.js';
import { code } from '../../../emit/loops/index.js';
import type { Expression } from '../../../emit/loops/program.js';
import { INT32, within } from '../../../emit/reader/scalars.js';
import { holds } from '../lower/operators.js';
import { inline, placeholdersIn } from '../operators/inline.js';
import type { Reading } from '../operators/read.js';
import type { Placeholder } from '../operators/semantics.js';
import { VERTEX_FACTS } from '../program.js';

/** How many rows ahead a pull fetches their edges. It fetches sources twice as many edges ahead. */
const AHEAD = 16;

const FACT_NAMES = Object.keys(FACTS);
const [LISTENS, PRIORITY] = ['listens', 'priority'].map((name) => FACT_NAMES.indexOf(name));

/** A field may be called `listens` or `priority`, and is then not the runtime's column. */
function placeOf({ program }: Reading, property = ''): number {
  return (VERTEX_FACTS as readonly string[]).includes(property)
    ? FACT_NAMES.indexOf(property)
    : FACT_NAMES.length + program.fields.findIndex(([name]) => name === property);
}

export function columnsOf(reading: Reading): Column[] {
  const { program, sends, message, activates, writes, listens, priority } = reading;
  const readIn = (roots: readonly Expression[], end: string): number[] =>
    placeholdersIn(roots).flatMap((it) =>
      it.subject === end ? placeOf(reading, it.property) : [],
    );
  const [ofSource, ofTarget] = ['source', 'target'].map((end) => readIn([sends, message], end));
  const received = [activates, listens, ...writes.values(), ...(priority ? [priority] : [])];
  const ofReceiver = readIn(received, 'target');
  const written = [...writes.keys()].map((name) => placeOf(reading, name));
  if (readIn([listens], 'target').some((at) => written.includes(at))) written.push(LISTENS);
  return [...Object.entries(FACTS), ...program.fields].map(([name, type], at) => ({
    name,
    type,
    ofSource: ofSource.includes(at),
    ofTarget: ofTarget.includes(at),
    ofReceiver: ofReceiver.includes(at),
    isWritten: written.includes(at),
  }));
}

export const messageTypeOf = ({ messageBounds }: Reading): PartProgram['messageType'] =>
  messageBounds && within(messageBounds, INT32) ? 'i32' : 'f64';

export function lowerParts(reading: Reading): PartProgram {
  const { program, traits } = reading;
  const [columns, messageType] = [columnsOf(reading), messageTypeOf(reading)];
  const control = code.array('control', 'f64');
  const { count, found, messages, step } = control.scalars(['count', 'found', 'messages', 'step']);
  const context: Record<string, Value> = {
    ...control.from(4).scalars(program.parameters, 'f64'),
    step,
  };
  const [starts, neighbors] = [code.input('starts', 'i32'), code.input('neighbors', 'i32')];
  const weights = code.input('weights', 'f64');
  const [list, members] = [code.input('list', 'i32'), code.input('members', 'i32')];
  const [given, inbox] = [code.input('given', messageType), code.array('inbox', messageType)];
  const [marks, marked] = [code.array('marks', 'i32'), code.array('marked', 'i32')];
  const ends = columns.map(({ name, type }) => ({
    source: code.input(`source_${name}s`, type),
    target: code.array(`target_${name}s`, type),
  }));
  const frame = [control, starts, neighbors, weights, list, members, given, inbox, marks, marked];
  frame.push(...ends.flatMap(({ source, target }) => [source, target]));

  function evaluate(roots: readonly Expression[], subjects: Record<string, Value>): Value[] {
    const supply = ({ subject, property }: Placeholder): Value => {
      if (subject === 'context') return context[property ?? ''];
      if (subject !== 'source' && subject !== 'target') return subjects[subject];
      return ends[placeOf(reading, property)][subject].at(subjects[subject]);
    };
    return inline(roots, true, (it) => supply(it).to(it.type).expression).map(
      (it) => new Value(it),
    );
  }
  const combine = (a: Value, b: Value): Value => evaluate([reading.combined], { a, b })[0];
  const eachListed = (body: (vertex: Value, at: Value) => void): void =>
    code.for('at', count, (at) => body(code.let('vertex', list.at(at)), at));
  const bitOf = (bitmap: ArrayView, vertex: Value): Value =>
    bitmap.at(vertex.operate('>>', 5)).operate('>>', vertex.operate('&', 31)).operate('&', 1);

  function mark(vertex: Value): void {
    const word = marks.at(vertex.operate('>>', 5));
    word.set(word.operate('|', code.value(1).operate('<<', vertex.operate('&', 31))));
    marked.at(found).set(vertex);
    found.add(1);
  }

  function post(target: Value, message: Value, combines = !traits.takesAny): void {
    const held = inbox.at(target);
    const first = (): void => {
      mark(target);
      held.set(message);
    };
    code.if(bitOf(marks, target).eq(0), first, () => {
      if (combines) held.set(combine(held, message));
    });
  }

  function send(source: Value, target: Value, edge: Value, deliver: (sent: Value) => void): void {
    const subjects = { source, target, weight: weights.at(edge) };
    const [truth, value] = evaluate([reading.sends, reading.message], subjects);
    code.if(holds(truth), () => {
      messages.add(1);
      deliver(code.let('sent', value));
    });
  }

  const sourceColumns = ends.filter((_, at) => columns[at].ofSource).map((it) => it.source);

  function gather(target: Value, lastEdge: Value): void {
    const last = code.let('last', starts.at(target.plus(1)));
    const [rest, message] = [code.let('rest', -1), code.let('message', 0, reading.messageType)];
    const overEdges = (start: Value, take: (sent: Value, edge: Value) => void): void =>
      code.for('edge', { start, end: last }, (edge) => {
        const ahead = neighbors.at(edge.plus(2 * AHEAD).min(lastEdge));
        for (const column of traits.takesAny ? [] : sourceColumns) column.at(ahead).prefetch();
        const source = code.let('source', neighbors.at(edge));
        code.if(bitOf(members, source).ne(0), () =>
          send(source, target, edge, (it) => take(it, edge)),
        );
      });
    overEdges(starts.at(target), (sent, edge) => {
      message.set(sent);
      rest.set(edge.plus(1));
      code.break();
    });
    code.if(rest.ge(0), () => {
      if (!traits.takesAny) overEdges(rest, (sent) => message.set(combine(message, sent)));
      mark(target);
      inbox.at(target).set(message);
    });
  }

  const bodies: Record<(typeof KERNELS)[number], () => void> = {
    push: () =>
      eachListed((source) =>
        code.for('edge', starts.span(source), (edge) => {
          const target = code.let('target', neighbors.at(edge));
          send(source, target, edge, (sent) => post(target, sent));
        }),
      ),
    pull() {
      const lastEdge = code.let('last_edge', starts.at(count).minus(1));
      code.for('target', count, (target) => {
        // Most rows are left after an edge or two, so their first lines are the cost of a step.
        if (traits.takesAny) neighbors.at(starts.at(target.plus(AHEAD).min(count))).prefetch();
        code.if(!program.listens || ends[LISTENS].target.at(target).ne(0), () =>
          gather(target, lastEdge),
        );
      });
    },
    merge: () => eachListed((vertex, at) => post(vertex, given.at(at))),
    supply() {
      const { otherwise } = program;
      if (otherwise === undefined) return;
      eachListed((vertex) => post(vertex, code.value(otherwise, reading.messageType), false));
    },
    receive: () =>
      eachListed((target) => {
        const roots = [reading.activates, ...reading.writes.values()];
        const [isActive, ...values] = evaluate(roots, { target, message: inbox.at(target) });
        for (const [n, name] of [...reading.writes.keys()].entries())
          ends[placeOf(reading, name)].target.at(target).set(values[n]);
        code.if(holds(isActive), () => mark(target));
      }),
    assess() {
      const derived = [
        [LISTENS, program.listens && reading.listens],
        [PRIORITY, reading.priority],
      ] as const;
      for (const [at, value] of derived)
        if (value)
          eachListed((target) => ends[at].target.at(target).set(evaluate([value], { target })[0]));
    },
  };
  const entries = KERNELS.map((name) => code.entry(name, frame, bodies[name]));
  return {
    loops: code.program(entries, { comment: ['The kernels of a vertex program.'] }),
    columns,
    parameters: program.parameters,
    messageType,
    hasListens: program.listens !== undefined,
    hasPriority: traits.hasPriority,
  };
}
