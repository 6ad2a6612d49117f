// Prints the C header of a plan for one process.
import { CPP_TYPES } from '../../loops/openmp.js';
import { comment, indent } from '../../text.js';
import { digestOf, type HostArray, type Signature } from './signature.js';

const GROUPS: Record<HostArray['role'], string> = {
  constant: 'Constants. They must outlive the plan, and stay as they are.',
  input: 'Inputs.',
  output: 'Outputs. They are overwritten, and may overlap no other array.',
};

/** A file with such a name would hide the system's from a build with `-I.`. */
const SYSTEM_HEADERS = `alloca assert cblas complex ctype endian errno error features fenv float
  inttypes limits locale malloc math memory mpi omp pthread sched search setjmp signal stdarg stdbool
  stddef stdint stdio stdlib string strings threads time unistd wchar wctype`.split(/\s+/);

export const headerName = ({ prefix }: Signature): string =>
  SYSTEM_HEADERS.includes(prefix.toLowerCase()) ? `${prefix}_plan.h` : `${prefix}.h`;

export function printHeader(signature: Signature): string {
  const { prefix, type, device, rank, extents, arrays } = signature;
  const [plan, given] = [`${prefix}_plan`, `const ${prefix}_arguments* arguments`];
  const array = (kind: string, qualifier: string): string[] => [
    `typedef struct ${prefix}_${kind} {`,
    `  ${qualifier}${CPP_TYPES[type]}* data;`,
    `  int64_t shape[${rank}];`,
    `} ${prefix}_${kind};`,
  ];
  const members = arrays.flatMap(({ name, member, role, shape }, n) => [
    ...(role === arrays[n - 1]?.role ? [] : [comment(GROUPS[role])]),
    `${prefix}_${role === 'output' ? role : 'input'} ${member};  ${comment(`${name}[${shape.join(', ')}]`)}`,
  ]);
  const ranges = [
    '// The extents of the variable ranges, each at least 1.',
    'struct {',
    ...indent(extents.map(({ member }) => `int64_t ${member};`)),
    '} extents;',
  ];
  return [
    '// Written by Eggwright: a plan as C99 and C++ call it.',
    '//',
    '// A function that can fail returns NULL, or else a message that lasts until the next call on that',
    '// thread. A call that is refused has written to no array.',
    `#ifndef EGGWRIGHT_PLAN_${prefix}_H`,
    `#define EGGWRIGHT_PLAN_${prefix}_H`,
    '',
    '#include <stdint.h>',
    '',
    '#ifdef __cplusplus',
    'extern "C" {',
    '#endif',
    '',
    `// An array in C order${device === 'gpu' ? ', on the device' : ''}. The entries of its shape after the last mode are 0.`,
    ...array('input', 'const '),
    '',
    ...array('output', ''),
    '',
    '// Start from zeros, and set the members by name.',
    `typedef struct ${prefix}_arguments {`,
    ...indent([...(extents.length > 0 ? ranges : []), ...members]),
    `} ${prefix}_arguments;`,
    '',
    `typedef struct ${plan} ${plan};`,
    '',
    '// For languages that read no header: the members above and the signature below, as JSON.',
    `const char* ${prefix}_describe(void);`,
    `const char* ${prefix}_prepare_as(const char* signature, ${plan}** plan, ${given});`,
    '',
    '// Makes a plan: allocates its workspace, and does the work that needs only the constants. It reads',
    '// no other input and no output. A library that was built with another header refuses.',
    `static inline const char* ${prefix}_prepare(${plan}** plan, ${given}) {`,
    `  return ${prefix}_prepare_as("${digestOf(signature)}", plan, arguments);`,
    '}',
    '',
    '// Computes the outputs. What the plan was prepared with may be left out, but may not differ.',
    '// A plan serves one call at a time.',
    `const char* ${prefix}_run(${plan}* plan, ${given});`,
    '',
    '// Frees a plan, unless it is NULL.',
    `void ${prefix}_release(${plan}* plan);`,
    '',
    '#ifdef __cplusplus',
    '}',
    '#endif',
    '',
    '#endif',
    '',
  ].join('\n');
}
