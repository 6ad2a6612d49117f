// Prints the kernels of a vertex program as C++, with the table by which the runtime knows them.
import type { SourceFile } from '../distributed/compiled.js';
import { withHeaders } from '../headers.js';
import { flagsFor, openmp, printCpp } from '../loops/openmp.js';
import { BYTES } from '../loops/program.js';
import { braces, comment, fileStem, identifier } from '../text.js';
import type { PartProgram } from './program.js';

function printKernels(
  { loops, columns, parameters, messageType, hasListens, hasPriority }: PartProgram,
  file: string,
  header: string,
): { text: string; table: string } {
  const { text, entries } = printCpp(loops, openmp, {
    title: 'graphs on MPI',
    header,
    commands: [`mpicxx ${flagsFor(loops)} -c ${file}`],
  });
  const lines = [
    'static const eggwright::graphs::Column columns[] = {',
    ...columns.map(({ name, type, ofSource, ofTarget, isWritten }, at) => {
      const facts = [BYTES[type], ofSource, ofTarget, isWritten].map(String);
      return `    ${braces(facts)},  ${comment(`${at}: ${name}, ${type}`)}`;
    }),
    '};',
    '',
    ...(parameters.length > 0 ? [comment(`The parameters: ${parameters.join(', ')}`)] : []),
  ];
  const facts = [columns.length, parameters.length, BYTES[messageType], hasListens, hasPriority];
  const members = [
    `columns, ${facts.join(', ')}`,
    ...entries.map((entry) => `eggwright::graphs::kernel<${entry}>`),
  ];
  return {
    text: `${text}\n${lines.join('\n')}\n`,
    table: `{\n${members.map((member) => `    ${member},\n`).join('')}}`,
  };
}

const TYPE = 'const eggwright::graphs::Operators';

/** For a user's own MPI program, which makes a `Part` and a `Run`. */
export function printPartProgram(program: PartProgram, title: string): Promise<SourceFile[]> {
  const name = `${fileStem(title)}.cpp`;
  const { text, table } = printKernels(program, name, 'eggwright_graph_run.hpp');
  const operators = identifier(`${title}_operators`);
  return withHeaders({ name, text: `${text}extern ${TYPE} ${operators} = ${table};\n` });
}

/** The source of a library for eggwright_graph_server.hpp. It needs no MPI. */
export function printOperators(program: PartProgram): Promise<SourceFile[]> {
  const name = 'operators.cpp';
  const { text, table } = printKernels(program, name, 'eggwright_graph_operators.hpp');
  return withHeaders({ name, text: `${text}extern "C" ${TYPE} eggwright_operators = ${table};\n` });
}
