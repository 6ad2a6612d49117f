// Prints a loop program as C++17 with OpenMP. The fixed part is in eggwright_openmp.hpp.
import { match } from 'ts-pattern';
import { braces, comment, doubleLiteral } from '../text.js';
import { index, minus, quotient, times } from './build.js';
import { assignedVariables, holdsVectorLoop, usesBlas } from './inspect.js';
import type { Source } from './load.js';
import { type Dialect, printProcedures, type Texts } from './print.js';
import type { Atomic, Expression, For, Literal, LoopProgram, ScalarType } from './program.js';

export const CPP_TYPES: Record<ScalarType, string> = {
  f64: 'double',
  f32: 'float',
  u8: 'uint8_t',
  i32: 'int32_t',
  index: 'ew::Index',
};

function literal({ type, value }: Literal): string {
  if (type === 'index' || type === 'i32') return String(value);
  if (type === 'u8') return `uint8_t(${value})`;
  if (type === 'f64') return doubleLiteral(value);
  const rounded = Math.fround(value);
  if (!Number.isFinite(rounded)) return `float(${doubleLiteral(rounded)})`;
  return `${doubleLiteral(rounded === 0 ? rounded : value)}f`;
}

/** A vector loop that replaces each key in an array by its entry is one call, which needs no gather. */
function lookUpAll(
  { schedule, counter, start, end, step, body }: For,
  texts: Texts,
): string | undefined {
  const [only] = body;
  if (schedule !== 'vector' || step !== 1 || body.length !== 1 || only.kind !== 'assign')
    return undefined;
  const { target, operator, value } = only;
  if (target.kind !== 'element' || target.index !== counter || operator !== '=') return undefined;
  if (value.kind !== 'lookup' || start.kind !== 'literal' || end.kind !== 'literal')
    return undefined;
  const { table, length, key } = value;
  const isTarget = (given: Expression): boolean =>
    given.kind === 'element' && given.array === target.array && given.index === counter;
  const truncates = key.kind === 'math' && key.name === 'trunc' && isTarget(key.operands[0]);
  if (start.value !== 0 || end.value < 1 || length > 2 ** 24 || !(truncates || isTarget(key)))
    return undefined;
  return `ew::lookUpAll<${length}, ${end.value}, ${truncates}>(${texts.name(table)}, ${texts.name(target.array)});`;
}

const ATOMICS = { add: 'fetchAdd', min: 'fetchMin', or: 'fetchOr', 'swap-if': 'swapIf' };

function atomic({ operator, target, value, expected, old }: Atomic, texts: Texts): string[] {
  const operands = (expected ? [expected, value] : [value]).map((it) => texts.expression(it));
  const call = `ew::${ATOMICS[operator]}(${texts.expression(target)}, ${operands.join(', ')});`;
  return [old ? `const ${CPP_TYPES[old.type]} ${texts.name(old)} = ${call}` : call];
}

function scheduleOf(nest: readonly For[], texts: Texts): string {
  if (!nest.some(({ balance }) => balance)) return 'static';
  const passes = nest.map(({ start, end, step }) => quotient(minus(end, start), step));
  return `dynamic, ew::grain(${texts.expression(passes.reduce(times))})`;
}

/** The head of a function, with a line for each parameter. */
export function broken(head: string, parameters: readonly string[]): string[] {
  const lines = parameters.map((text, n) => `    ${text}${n + 1 < parameters.length ? ',' : ''}`);
  return [`${head}(`, ...lines, ') {'];
}

export const initializer = (type: ScalarType, values: readonly number[]): string =>
  braces(values.map((value) => literal({ kind: 'literal', type, value })));

/** The other C++ targets start from this dialect. */
export const openmp: Dialect = {
  reserved: new Set(),
  threads: 'ew::threads()',
  literal,
  operation(operator, type, a, b) {
    if (operator === '<<') return `ew::shiftLeft(${a}, ${b})`;
    if (operator === '%' && type !== 'index') return `ew::fmod(${a}, ${b})`;
    if (operator !== 'min' && operator !== 'max') return undefined;
    const name = type === 'index' ? operator : { min: 'lesser', max: 'greater' }[operator];
    return `ew::${name}(${a}, ${b})`;
  },
  math: (name, operands) =>
    `ew::${name === 'min' || name === 'max' ? `${name}imum` : name}(${operands.join(', ')})`,
  bounded: (name, bound, value) =>
    `ew::${name === 'min' ? 'lesser' : 'greater'}(${bound}, ${value})`,
  convert: (_, to, value) => `${to === 'u8' ? 'ew::toByte' : CPP_TYPES[to]}(${value})`,
  lookup: ({ table, length, key }, texts) =>
    `ew::lookUp(${texts.name(table)}, ${length}, ${texts.expression(key)})`,
  idiom: lookUpAll,
  equality: { '==': '==', '!=': '!=' },
  atomic,
  running: '!ew::stopped()',
  watch: (counter) => [
    `const int32_t* const EGGWRIGHT_STOP_${counter} = ew::stopFlag;`,
    `const ew::Watch EGGWRIGHT_WATCH(EGGWRIGHT_STOP_${counter});`,
  ],
  scratch({ array: { type }, length, values }, name, isLarge) {
    if (isLarge) return `EGGWRIGHT_HEAP_ARRAY(${CPP_TYPES[type]}, ${name}, ${length});`;
    const declared = `${CPP_TYPES[type]} ${name}[${length}]`;
    if (!values) return `alignas(64) ${declared};`;
    return `static const ${declared} = ${initializer(type, values)};`;
  },
  prefetch: ({ from, count }, texts) => [
    `ew::prefetch(${texts.name(from.array)}, ${texts.expression(from.index)}, ${texts.expression(count)});`,
  ],
  pointer: (array, offset) =>
    /^\w+$/.test(offset) ? `${array} + ${offset}` : `&${array}[${offset}]`,
  declaration: (type, name, changes) => `${changes ? '' : 'const '}${CPP_TYPES[type]} ${name}`,
  loopPrefix: (nest, texts) =>
    match(nest[0].schedule)
      .with('serial', () => [])
      .with('parallel', () => [
        `#pragma omp parallel for schedule(${scheduleOf(nest, texts)})${nest.length > 1 ? ` collapse(${nest.length})` : ''}`,
      ])
      .with('vector', () => {
        if (holdsVectorLoop(nest[0])) return [];
        const sums = assignedVariables(nest[0].body).map(
          (sum) => ` reduction(+ : ${texts.name(sum)})`,
        );
        const { lanes } = nest[0];
        return [`#pragma omp simd${lanes ? ` simdlen(${lanes})` : ''}${sums.join('')}`];
      })
      .exhaustive(),
  passSuffix: [],
  gemm({ rows, columns, depth, alpha, a, b, c, transposeA, transposeB, accumulate, lower }, texts) {
    const [first, second, result] = [a, b, c].map(
      ({ start, stride }) => `${texts.pointer(start)}, ${texts.expression(index(stride))}`,
    );
    const forms = [transposeA, transposeB].map((transposed) => (transposed ? "'T'" : "'N'"));
    const sizes = [rows, columns, depth].map((size) => texts.expression(size));
    const factor = literal({ kind: 'literal', type: c.start.array.type, value: alpha });
    const list = lower
      ? [forms[0], ...sizes.slice(1), factor, first]
      : [...forms, ...sizes, factor, first, second];
    return `ew::${lower ? 'syrk' : 'gemm'}(${[...list, texts.expression(accumulate), result].join(', ')});`;
  },
  call: (callee, parameters) => `${callee}(${parameters.join(', ')});`,
  opening({ parameters }, name, isEntry, texts) {
    const list = parameters.map((parameter) => {
      const type = CPP_TYPES[parameter.type];
      if (parameter.kind === 'variable') return `${type} ${texts.name(parameter)}`;
      return `${parameter.writable ? '' : 'const '}${type}* ${texts.name(parameter)}`;
    });
    if (isEntry) return broken(`void ${name}`, list);
    return [`EGGWRIGHT_KERNEL ${name}(${list.join(', ')}) {`, '  if (ew::stopped()) return;'];
  },
};

export const flagsFor = ({ relaxed }: LoopProgram): string =>
  `-std=c++17 -O3 -fno-math-errno -fno-trapping-math${relaxed ? '' : ' -ffp-contract=off'} -march=native`;

/** @param file The name of the source, for the command that builds it. */
export const printOpenmp = (program: LoopProgram, file: string): Source =>
  printCpp(program, openmp, {
    title: 'OpenMP',
    header: 'eggwright_openmp.hpp',
    commands: [`g++ ${flagsFor(program)} -fopenmp -c ${file}`],
  });

/** The namespace of all procedures, between empty lines. */
export function printPlans(program: LoopProgram, dialect: Dialect): Source {
  const { sizes, lines, entries } = printProcedures(program, dialect);
  const text = [
    '',
    'namespace plans {',
    '',
    'namespace ew = eggwright;',
    ...(sizes.length > 0 ? [''] : []),
    ...sizes.map(({ name, value }) => `[[maybe_unused]] constexpr ew::Index ${name} = ${value};`),
    ...lines,
    '',
    '}  // namespace plans',
    '',
  ].join('\n');
  return { text, entries: entries.map((entry) => `plans::${entry}`) };
}

/** A whole source file, for any dialect that runs on the host. */
export function printCpp(
  program: LoopProgram,
  dialect: Dialect,
  { title, header, commands }: { title: string; header: string; commands: readonly string[] },
): Source {
  const { text: plans, entries } = printPlans(program, dialect);
  const text = [
    `// Written by Eggwright for ${title}.`,
    ...program.comment.map(comment),
    '//',
    ...commands.map((command) => `//   ${command}`),
    ...(usesBlas(program) ? ['//', '// Link it with a CBLAS, as by -lopenblas.'] : []),
    `#include "${header}"`,
    '',
    '// A procedure need not touch every array that it is given.',
    '#pragma GCC diagnostic push',
    '#pragma GCC diagnostic ignored "-Wunused-parameter"',
    ...(program.relaxed ? [] : ['EGGWRIGHT_ROUND_EACH_OPERATION']),
    plans,
    ...(program.relaxed ? [] : ['EGGWRIGHT_END_OF_ROUNDING']),
    '#pragma GCC diagnostic pop',
    '',
  ].join('\n');
  return { text, entries };
}
