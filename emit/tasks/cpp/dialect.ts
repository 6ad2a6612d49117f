// How the body of a task speaks C++: to the `Context` of eggwright_tasks.hpp, on every back end.
import { match } from 'ts-pattern';
import { CPP_TYPES, openmp } from '../../loops/openmp.js';
import { indent } from '../../loops/print.js';
import type { Variable } from '../../loops/program.js';
import { braces, identifiers, stringLiteral } from '../../text.js';
import { isExpression, loopsIn, viewsOfCall } from '../inspect.js';
import type { TaskDialect, TaskTexts } from '../print.js';
import type {
  Blas,
  CountedLoop,
  TaskArgument,
  TaskParameter,
  TaskProgram,
  View,
} from '../program.js';
import { sumsOf } from './sums.js';

const RESERVED = new Set(['task', 'Kind', 'Array', 'Family', 'uint8_t', 'int32_t']);

/** The members of the enumerations `Kind`, `Array` and `Family`, by the places in the program. */
export function enumerators(program: TaskProgram): Record<'Kind' | 'Array' | 'Family', string[]> {
  const of = (things: readonly { readonly name: string }[], holder: string): string[] => {
    const names = things.map(({ name }, place) =>
      things.findIndex((other) => other.name === name) < place ? `${name}_${place}` : name,
    );
    const chosen = identifiers(names, [holder]);
    return names.map((name) => chosen.get(name) ?? name);
  };
  return {
    Kind: of(program.kinds, 'Kind'),
    Array: of(program.arrays, 'Array'),
    Family: of(program.events, 'Family'),
  };
}

const elementType = ({ access, elements }: View): string =>
  `${access === 'read' || access === 'pass' ? 'const ' : ''}${CPP_TYPES[elements.type]}`;

/** The expression that fetches a parameter from the running task. */
export const fetched = (parameter: TaskParameter, place: number): string =>
  match(parameter)
    .with({ kind: 'view' }, (view) => `task.view<${elementType(view)}>(${place})`)
    .with({ kind: 'event' }, () => `task.argument(${place})`)
    .with({ type: 'index' }, () => `task.argument(${place}).number`)
    .otherwise(() => `task.argument(${place}).value`);

const declareIndex = (variable: Variable, value: string, texts: TaskTexts): string[] =>
  texts.uses(variable) ? [`const ew::Index ${texts.name(variable)} = ${value};`] : [];

/** Copies that no store can change, so that the compiler keeps them in registers. */
function declareParts(view: View, texts: TaskTexts): string[] {
  const handle = texts.name(view);
  return [
    ...(texts.uses(view.elements)
      ? [`${elementType(view)}* const ${texts.name(view.elements)} = ${handle}.elements;`]
      : []),
    ...(['shape', 'start', 'strides'] as const).flatMap((part) =>
      view[part].flatMap((it, axis) => declareIndex(it, `${handle}.${part}[${axis}]`, texts)),
    ),
  ];
}

/** A call on one line if it fits, or else with a line for each of its items. */
export function wrapped(start: string, items: readonly string[], end: string): string[] {
  const line = `${start}${items.join(', ')}${end}`;
  if (line.length <= 100 || items.length < 2) return [line];
  return [start, ...items.map((item, n) => `    ${item}${n + 1 < items.length ? ',' : end}`)];
}

function blas(call: Blas, texts: TaskTexts): string {
  const [a, b, c] = viewsOfCall(call).map((view) => texts.name(view));
  const form = (transposes: boolean): string => (transposes ? 'ew::transposed' : 'ew::plain');
  const [alpha, beta] =
    'alpha' in call ? [call.alpha, call.beta].map((factor) => texts.expression(factor)) : [];
  return match(call)
    .with(
      { routine: 'gemm' },
      ({ transposeA, transposeB }) =>
        `ew::gemm(${alpha}, ${a}, ${form(transposeA)}, ${b}, ${form(transposeB)}, ${beta}, ${c});`,
    )
    .with({ routine: 'syrk' }, () => `ew::syrk(${alpha}, ${a}, ${beta}, ${b});`)
    .with(
      { routine: 'trsm' },
      ({ side, transposeA }) =>
        `ew::trsm(ew::${side === 'left' ? 'onLeft' : 'onRight'}, ${a}, ${form(transposeA)}, ${b});`,
    )
    .with(
      { routine: 'potrf' },
      ({ failedAt }) =>
        `${texts.uses(failedAt) ? `const ew::Index ${texts.name(failedAt)} = ` : ''}ew::potrf(${a});`,
    )
    .exhaustive();
}

export function cppDialect(program: TaskProgram): TaskDialect {
  const { Kind, Array, Family } = enumerators(program);
  const loops = program.kinds.flatMap(({ body }) => loopsIn(body));
  const inner = new Set(loops.flatMap(({ body }) => loopsIn(body)));
  const fusions = new Map<CountedLoop, string>();
  const fusionOf = (loop: CountedLoop, texts: TaskTexts): string => {
    const name = fusions.get(loop) ?? texts.fresh(`${loop.counter.name}_fusion`);
    fusions.set(loop, name);
    return name;
  };

  const argument = (given: TaskArgument, texts: TaskTexts, taken?: TaskParameter): string => {
    if (isExpression(given)) {
      const isIndex = taken?.kind === 'variable' && taken.type === 'index';
      return `ew::${isIndex ? 'integer' : 'real'}(${texts.expression(given)})`;
    }
    const at = 'at' in given ? braces(given.at.map((index) => texts.expression(index))) : '';
    const nameOf = (array: TaskProgram['arrays'][number]): string =>
      `Array::${Array[program.arrays.indexOf(array)]}`;
    return match(given)
      .with({ kind: 'view' }, { kind: 'event' }, (named) => texts.name(named))
      .with({ kind: 'tile-of' }, ({ array }) => `task.tile(${nameOf(array)}, ${at})`)
      .with({ kind: 'all-of' }, ({ array }) => `ew::whole(${nameOf(array)})`)
      .with(
        { kind: 'event-of' },
        ({ family }) => `task.event(Family::${Family[program.events.indexOf(family)]}, ${at})`,
      )
      .exhaustive();
  };

  return {
    ...openmp,
    reserved: RESERVED,
    unused: '[[maybe_unused]] ',
    opening({ parameters }, name, texts) {
      const list = parameters.map((parameter) => {
        const type = match(parameter)
          .with({ kind: 'view' }, (view) => `ew::View<${elementType(view)}>`)
          .with({ kind: 'event' }, () => 'ew::Argument')
          .otherwise((variable) => CPP_TYPES[variable.type]);
        return `${type} ${texts.name(parameter)}`;
      });
      const locals = [
        ...parameters.flatMap((it) => (it.kind === 'view' ? declareParts(it, texts) : [])),
        ...program.ranges.flatMap((range, place) =>
          (['extent', 'tile', 'tiles'] as const).flatMap((part) =>
            declareIndex(range[part], `task.range(${place}).${part}`, texts),
          ),
        ),
      ];
      return [
        ...wrapped(`static void ${name}(`, ['ew::Context& task', ...list], ') {'),
        ...indent(locals),
      ];
    },
    labelled: (label, body) => ['{', ...indent(body), '}', `${label}:;`],
    leave: (label) => `goto ${label};`,
    loopPrefix(loop, texts) {
      const sums = sumsOf(loop).map((sum) => texts.name(sum));
      return sums.length > 0 ? [`#pragma omp simd reduction(+ : ${sums.join(', ')})`] : [];
    },
    passPrefix(loop, texts) {
      if (loop.kind === 'forever') return ['task.leaveIfStopped();'];
      // A look at the flag would keep an innermost loop from being vectorized.
      const looks = !inner.has(loop) && loopsIn(loop.body).length > 0;
      return [
        ...(looks ? ['task.leaveIfStopped();'] : []),
        ...(loop.fusible === undefined ? [] : [`${fusionOf(loop, texts)}.nextPass();`]),
      ];
    },
    fusible(loop, place, lines, texts) {
      const opening = `ew::Fusion ${fusionOf(loop, texts)}(task, ${place});`;
      fusions.delete(loop);
      return ['{', ...indent([opening, ...lines]), '}'];
    },
    create({ task, arguments: given, after, satisfies }, texts) {
      const { parameters } = program.kinds[task];
      const events = [after, satisfies]
        .slice(0, satisfies.length > 0 ? 2 : after.length > 0 ? 1 : 0)
        .map((list) => `, ${braces(list.map((event) => argument(event, texts)))}`);
      const list = given.map((it, place) => argument(it, texts, parameters[place]));
      return wrapped(`task.create(Kind::${Kind[task]}, {`, list, `}${events.join('')});`);
    },
    makeBlock({ view, shape }, texts) {
      const extents = braces(shape.map((extent) => texts.expression(extent)));
      const made = `task.block<${elementType(view)}>(${stringLiteral(view.name)}, ew::Type::${view.elements.type}, ${extents})`;
      return [
        `[[maybe_unused]] const auto ${texts.name(view)} = ${made};`,
        ...declareParts(view, texts),
      ];
    },
    makeEvent: ({ event }, texts) => [
      `[[maybe_unused]] const auto ${texts.name(event)} = task.newEvent(${stringLiteral(event.name)});`,
    ],
    satisfy({ event, block }, texts) {
      const given = block ? [event, block] : [event];
      return [`task.satisfy(${given.map((it) => argument(it, texts)).join(', ')});`];
    },
    returns: ({ value }, texts) => [`task.returns(${argument(value, texts)});`],
    fail(message, texts) {
      const pieces = message.map((piece) =>
        typeof piece === 'string' ? stringLiteral(piece) : texts.expression(piece),
      );
      return `task.fail(${braces(pieces)});`;
    },
    blas: (call, texts) => [blas(call, texts)],
  };
}
