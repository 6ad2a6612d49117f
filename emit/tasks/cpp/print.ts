// Prints a task program as C++17: a function for each kind of task, and tables that describe them
// to the runtime. Back ends differ only in the header that the source includes.
import type { SourceFile } from '../../distributed/compiled.js';
import { withHeaders } from '../../headers.js';
import { CPP_TYPES } from '../../loops/openmp.js';
import { braces, comment, fileStem, identifier, identifiers, stringLiteral } from '../../text.js';
import { allStatements, contains, createsTasks, hasSlots, usesBlas } from '../inspect.js';
import { cutOf, type Layout } from '../layout.js';
import { printKinds } from '../print.js';
import type { Axis, TaskArray, TaskKind, TaskProgram } from '../program.js';
import { cppDialect, enumerators, fetched, wrapped } from './dialect.js';

/** All that a source sees of the runtime, when the two are compiled apart. */
export const TASKS_HEADER = 'eggwright_tasks.hpp';

export interface CppBackend {
  /** As in "Written by Eggwright for StarPU". */
  readonly title: string;
  /** It lies in this folder, and defines `Outcome run(const Program&, const Call&)`. */
  readonly header: string;
  /** Lines that say how to build the file, given the flag for a BLAS or an empty text. */
  instructions(blas: string): string[];
}

/** The flags that our own builds have too. */
export const FLAGS =
  '-std=c++17 -O3 -fno-math-errno -fno-trapping-math -ffp-contract=off -fopenmp-simd -march=native';

const namespaceOf = ({ name }: TaskProgram): string => `${identifier(name)}_tasks`;

/** The qualified name of the `Program` that `printGraph` defines. */
const programName = (program: TaskProgram): string => `plans::${namespaceOf(program)}::program`;

const releasesEarly = ({ parameters, body }: TaskKind): boolean =>
  parameters.every((it) => it.kind !== 'view' || it.access === 'pass') &&
  !contains(body, 'make-block', 'return');

const satisfiable = ({ parameters, body }: TaskKind): bigint =>
  allStatements(body).reduce((bits, it) => {
    const place = it.kind === 'satisfy' ? parameters.findIndex((own) => own === it.event) : -1;
    return place >= 0 && place < 64 ? bits | (1n << BigInt(place)) : bits;
  }, 0n);

function printTables(program: TaskProgram, functions: readonly string[]): string[] {
  const { ranges, arrays, events, kinds, fusible, order } = program;
  const lists: string[] = [];
  /** C++ has no empty arrays. */
  const list = (type: string, name: string, items: readonly string[]): string => {
    if (items.length === 0) return 'nullptr';
    lists.push(...wrapped(`static const ew::${type} ${name}[] = {`, items, '};'));
    return name;
  };
  const axisOf = (axis: Axis): string =>
    `{ew::Axis::${axis.kind}, ${axis.kind === 'whole' ? axis.extent : ranges.indexOf(axis.range)}}`;
  const arrayOf = (
    { name, axes, type, role }: Pick<TaskArray, 'name' | 'axes'> & Partial<TaskArray>,
    own: string,
  ): string =>
    braces([
      stringLiteral(name),
      `ew::Type::${type ?? 'u8'}`,
      `ew::Role::${role ?? 'workspace'}`,
      axes.length,
      list('Axis', own, axes.map(axisOf)),
    ]);
  // StarPU takes whole numbers, and only their order matters.
  const priorities = [...new Set(kinds.map(({ priority }) => priority))].sort((a, b) => a - b);
  const kindOf = (kind: TaskKind, place: number): string => {
    const { name, parameters, priority } = kind;
    const taken = parameters.map((it) =>
      it.kind === 'view'
        ? `{ew::Access::${it.access}, ${it.shape.length}, ew::Type::${it.elements.type}}`
        : '{}',
    );
    const body = `${functions[place]}(${['task', ...parameters.map(fetched)].join(', ')});`;
    return braces([
      stringLiteral(name),
      priorities.indexOf(priority),
      `${createsTasks(kind)}, ${releasesEarly(kind)}`,
      `${contains(kind.body, 'satisfy')}, ${contains(kind.body, 'return')}`,
      parameters.length,
      list('Parameter', `parameters${place}`, taken),
      `${satisfiable(kind)}u,\n     [](ew::Context& task) { ${body} }`,
    ]);
  };
  const described = arrays.map((array, place) => arrayOf(array, `arrayAxes${place}`));
  const tables = [list('Array', 'arrays', described)];
  const families = events.map((family, place) => arrayOf(family, `familyAxes${place}`));
  tables.push(list('Array', 'families', families), list('TaskKind', 'kinds', kinds.map(kindOf)));
  const counts = [ranges, arrays, events, kinds, fusible].map(({ length }) => length);
  const fields = [`${order === 'creation'}, ${hasSlots(program)}`, ...counts, ...tables];
  return [...lists, `static const ew::Program program = ${braces(fields)};`];
}

/** The program with no layout. */
export function printGraph(program: TaskProgram, header: string): string {
  const enumerations = Object.entries(enumerators(program))
    .filter(([, members]) => members.length > 0)
    .flatMap(([name, members]) => wrapped(`struct ${name} { enum { `, members, ' }; };'));
  const { lines, names } = printKinds(program, cppDialect(program));
  return [
    `#include "${header}"`,
    ...(usesBlas(program) ? ['#include "eggwright_task_blas.hpp"'] : []),
    '',
    '// A task need not use all that it is given.',
    '#pragma GCC diagnostic push',
    '#pragma GCC diagnostic ignored "-Wunused-parameter"',
    'EGGWRIGHT_ROUND_EACH_OPERATION',
    '',
    `namespace plans::${namespaceOf(program)} {`,
    '',
    'namespace ew = ::eggwright::tasks;',
    '',
    ...enumerations,
    ...lines,
    '',
    ...printTables(program, names),
    '',
    `}  // namespace plans::${namespaceOf(program)}`,
    '',
    'EGGWRIGHT_END_OF_ROUNDING',
    '#pragma GCC diagnostic pop',
    '',
  ].join('\n');
}

/**
 * The sources of a library that gives the program to a runtime which is compiled apart, once for all
 * graphs. They need no standard header, and so compile quickly.
 */
export function graphLibrary(program: TaskProgram): Promise<SourceFile[]> {
  const entry = `extern "C" const void* eggwright_program() { return &${programName(program)}; }`;
  return withHeaders({
    name: 'graph.cpp',
    text: `${printGraph(program, TASKS_HEADER)}\n${entry}\n`,
  });
}

function printLayout(program: TaskProgram, layout: Layout): string[] {
  const { ranges, arrays, fusible } = program;
  const fusionOf = (name: string, passes: number): string =>
    passes > 0 ? `passes of ${name} in one task` : `${name} is not fused`;
  const rows = [
    ...ranges.map(({ name }, n) => [[layout.extents[n]], `extent of ${name}`] as const),
    ...ranges.map(({ name }, n) => [[layout.tiles[n]], `tile of ${name}`] as const),
    ...arrays.map(({ name }, n) => [layout.blocks[n], `tiles in a block of ${name}`] as const),
    ...fusible.map((name, n) => [[layout.fusion[n]], fusionOf(name, layout.fusion[n])] as const),
  ];
  const numbers = rows.map(([values]) => `${values.join(', ')},`);
  const width = Math.max(0, ...numbers.map(({ length }) => length));
  return [
    '// The sizes and the grain. The code above serves any others too.',
    'static const eggwright::Index layout[] = {',
    ...rows.map(([, meaning], n) => `    ${numbers[n].padEnd(width)}  ${comment(meaning)}`),
    ...(rows.length === 0 ? ['    0,'] : []),
    '};',
  ];
}

function printEntry(program: TaskProgram, layout: Layout, title: string): string[] {
  const { arrays } = program;
  const entry = identifier(title === namespaceOf(program) ? `run_${title}` : title);
  const names = identifiers(
    arrays.map(({ name }) => name),
    ['workers', 'layout', 'uint8_t', 'int32_t'],
  );
  const given = arrays.filter(({ role }) => role !== 'workspace');
  const parameters = given.map(
    ({ name, role, type }) =>
      `${role === 'input' ? 'const ' : ''}${CPP_TYPES[type]}* ${names.get(name)}`,
  );
  const shapeOf = ({ axes }: TaskArray): string =>
    axes.map((axis) => cutOf(axis, program, layout).extent).join(' x ');
  const pointers = arrays.map(({ name, role }) =>
    role === 'workspace' ? 'nullptr' : (names.get(name) ?? name),
  );
  return [
    'namespace plans {',
    '',
    '// Runs the graph on row-major arrays, with by default a worker for each core. If it fails, the',
    '// `failure` of the outcome is not empty, and names the task.',
    ...given.map((it) => `//   ${names.get(it.name)}: ${it.role}, ${shapeOf(it)}`),
    ...wrapped(`eggwright::tasks::Outcome ${entry}(`, [...parameters, 'int workers = 0'], ') {'),
    ...printLayout(program, layout).map((line) => `  ${line}`),
    `  return eggwright::tasks::launch(eggwright::tasks::run, ${programName(program)}, layout,`,
    `                                  ${braces(pointers)}, workers);`,
    '}',
    '',
    '}  // namespace plans',
    '',
  ];
}

/** A file for a user's own C++ program, with `plans::TITLE` to call, and then its headers. */
export function printCppTasks(
  program: TaskProgram,
  layout: Layout,
  backend: CppBackend,
  title: string,
): Promise<SourceFile[]> {
  const name = `${fileStem(title)}.cpp`;
  const text = [
    comment(`Written by Eggwright for ${backend.title}: the task graph ${program.name}.`),
    '//',
    ...backend
      .instructions(usesBlas(program) ? ' -lopenblas' : '')
      .map((line) => `// ${line}`.trimEnd()),
    printGraph(program, backend.header),
    ...printEntry(program, layout, title),
  ].join('\n');
  return withHeaders({ name, text });
}
