// Prints the kinds of tasks as JavaScript generators. Each takes the ledger and then its arguments,
// and yields now and then within loops that may be long.
import { match } from 'ts-pattern';
import { javascriptExpressions, newArray, TO_BYTE } from '../../loops/js.js';
import { indent } from '../../loops/print.js';
import type { Expression, Variable } from '../../loops/program.js';
import { comment, jsLiteral } from '../../text.js';
import {
  allExpressions,
  allStatements,
  contains,
  expressionsOf,
  loopsIn,
  scratchOf,
  viewsOf,
} from '../inspect.js';
import { printKinds, type TaskDialect, type TaskTexts } from '../print.js';
import type { CountedLoop, Forever, TaskArgument, TaskProgram, View } from '../program.js';
import type { Counters } from './instrument.js';

const RESERVED = ['passes', 'ledger', 'meter', 'tables', 'String'];

const PASSES_BETWEEN_PAUSES = 256;

const list = (items: readonly string[]): string => `[${items.join(', ')}]`;

/** An innermost loop that steps through an array is no longer than that, and a pause would slow it. */
function pauses(loop: CountedLoop | Forever): boolean {
  if (loop.kind === 'forever' || contains(loop.body, 'for', 'forever')) return true;
  const within = allStatements(loop.body);
  const moving = new Set<Expression>([loop.counter]);
  const moves = (value: Expression): boolean => allExpressions(value).some((it) => moving.has(it));
  for (const it of within) if (it.kind === 'let' && moves(it.value)) moving.add(it.variable);
  const expressions = within.flatMap(expressionsOf).flatMap(allExpressions);
  const wraps = expressions.some(
    (it) => it.kind === 'binary' && ['%', '&'].includes(it.operator) && moves(it),
  );
  return wraps || !expressions.some((it) => it.kind === 'element' && moves(it.index));
}

/** One line that declares those of the variables that the body uses. */
function unpacked(variables: readonly Variable[], from: string, texts: TaskTexts): string[] {
  const used = variables.flatMap((it, n) =>
    texts.uses(it) ? `${texts.name(it)} = ${from}[${n}]` : [],
  );
  return used.length > 0 ? [`const ${used.join(', ')};`] : [];
}

function dialectOf(program: TaskProgram, tables: string[], counters?: Counters): TaskDialect {
  const partsOf = (view: View, texts: TaskTexts): string[] => {
    const [name, counts] = [texts.name(view), counters?.accesses.get(view)];
    return [
      ...(texts.uses(view.elements)
        ? [`const ${texts.name(view.elements)} = ${name}.elements;`]
        : []),
      ...(['shape', 'start', 'strides'] as const).flatMap((part) =>
        unpacked(view[part], `${name}.${part}`, texts),
      ),
      ...(counts ? [`const ${texts.name(counts)} = meter.watch(${name});`] : []),
    ];
  };

  const expressions = (values: readonly Expression[], texts: TaskTexts): string =>
    list(values.map((it) => texts.expression(it)));

  const argument = (given: TaskArgument, texts: TaskTexts): string => {
    const at = 'at' in given && expressions(given.at, texts);
    const { arrays, events } = program;
    return match(given)
      .with({ kind: 'view' }, { kind: 'event' }, (held) => texts.name(held))
      .with({ kind: 'tile-of' }, (it) => `ledger.tile(${arrays.indexOf(it.array)}, ${at})`)
      .with({ kind: 'all-of' }, (it) => `ledger.all(${arrays.indexOf(it.array)})`)
      .with({ kind: 'event-of' }, (it) => `ledger.event(${events.indexOf(it.family)}, ${at})`)
      .otherwise((value) => texts.expression(value));
  };

  return {
    ...javascriptExpressions,
    reserved: new Set([...javascriptExpressions.reserved, ...RESERVED]),
    // Making a typed array is slow, so a constant is made once, and any other once for each task.
    scratch: (scratch, name) =>
      scratch.values && `const ${name} = tables[${tables.push(newArray(scratch)) - 1}];`,
    opening(kind, name, texts) {
      const parameters = [
        counters ? 'ledger, meter' : 'ledger',
        ...kind.parameters.map(texts.name),
      ];
      const ranges = program.ranges.flatMap((range, place) => {
        const used = (['extent', 'tile', 'tiles'] as const)
          .filter((part) => texts.uses(range[part]))
          .map((part) => `${part}: ${texts.name(range[part])}`);
        return used.length > 0
          ? `const { ${used.join(', ')} } = ledger.outline.ranges[${place}];`
          : [];
      });
      const scratches = scratchOf(kind.body)
        .sort((one, other) => one.length - other.length)
        .map((it) => [texts.name(it.array), newArray(it)] as const);
      return [
        `function* ${name}(${parameters.join(', ')}) {`,
        ...indent([
          ...ranges,
          ...viewsOf({ ...kind, body: [] }).flatMap((view) => partsOf(view, texts)),
          ...[...new Map(scratches)].map(([array, made]) => `const ${array} = ${made};`),
          ...(counters ? [`const ${texts.name(counters.flops)} = meter.flops;`] : []),
          ...(loopsIn(kind.body).some(pauses) ? ['let passes = 0;'] : []),
        ]),
      ];
    },
    labelled: (label, body) => [`${label}: {`, ...indent(body), '}'],
    leave: (label) => `break ${label};`,
    passPrefix: (loop) => [
      ...(pauses(loop) ? [`if (++passes === ${PASSES_BETWEEN_PAUSES}) yield (passes = 0);`] : []),
      ...(loop.kind === 'for' && loop.fusible !== undefined ? ['ledger.nextPass();'] : []),
    ],
    fusible: (loop, place, lines) => [
      `ledger.beginLoop(${place}); ${comment(program.fusible[place])}`,
      ...(contains(loop.body, 'leave')
        ? ['try {', ...indent(lines), '} finally {', '  ledger.endLoop();', '}']
        : [...lines, 'ledger.endLoop();']),
    ],
    create({ task, arguments: given, after, satisfies }, texts) {
      const lists = after.length + satisfies.length > 0 ? [given, after, satisfies] : [given];
      const printed = lists.map((items) => list(items.map((it) => argument(it, texts))));
      return [
        `ledger.create(${task}, ${printed.join(', ')}); ${comment(program.kinds[task].name)}`,
      ];
    },
    makeBlock: ({ view, shape }, texts) => [
      `const ${texts.name(view)} = ledger.makeBlock(${jsLiteral(view.name)}, ${jsLiteral(view.elements.type)}, ${expressions(shape, texts)});`,
      ...partsOf(view, texts),
    ],
    makeEvent: ({ event }, texts) => [
      `const ${texts.name(event)} = ledger.makeEvent(${jsLiteral(event.name)});`,
    ],
    satisfy({ event, block }, texts) {
      const given = block ? [event, block] : [event];
      return [`ledger.satisfy(${given.map((it) => argument(it, texts)).join(', ')});`];
    },
    returns: ({ value }, texts) => [`ledger.returns(${argument(value, texts)});`],
    fail(message, texts) {
      const parts = message.map((part) =>
        typeof part === 'string' ? jsLiteral(part) : `String(${texts.expression(part)})`,
      );
      return `ledger.fail(${parts.join(' + ') || '""'});`;
    },
  };
}

/**
 * An expression for the list of the generators, by the places of the kinds.
 * @param counters Those of an instrumented program, whose bodies then also take a `Tally` as `meter`.
 */
export function printBodies(program: TaskProgram, counters?: Counters): string {
  const tables: string[] = [];
  const { lines, names } = printKinds(program, dialectOf(program, tables, counters));
  const text = [
    ...(lines.some((line) => line.includes('toByte(')) ? TO_BYTE.split('\n') : []),
    ...(tables.length > 0
      ? ['', 'const tables = [', ...indent(tables.map((it) => `${it},`)), '];']
      : []),
    ...lines,
    '',
    `return ${list(names)};`,
  ];
  return ['(() => {', ...indent(text.slice(1)), '})()'].join('\n');
}
