// The functions of the C header, around the entries of a lowered program. The fixed part is in
// eggwright_host.hpp.
import { readHeader } from '../../headers.js';
import { CPP_TYPES } from '../../loops/openmp.js';
import type { HostCode } from '../../targets/target.js';
import { braces, indent, stringLiteral } from '../../text.js';
import { call } from '../cpp/local-steps.js';
import type { Lowered } from '../loops/lower.js';
import type { Factors } from '../loops/sizes.js';
import type { VariableLoops } from '../loops/variable.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';
import { headerName, printHeader } from './header.js';
import { digestOf, type Emission, type Signature, signatureOf } from './signature.js';

export async function hostCode(
  program: DistributedProgram,
  lowered: Lowered | VariableLoops,
  emission: Emission,
): Promise<HostCode> {
  const signature = signatureOf(program, emission);
  const header = { name: headerName(signature), text: printHeader(signature) };
  const headers = [header, await readHeader('eggwright_host.hpp')];
  return {
    headers,
    footer: (entries) =>
      [
        '',
        ...headers.map(({ name }) => `#include "${name}"`),
        '',
        ...planClass(program, lowered, signature, entries),
        '',
        ...functions(signature),
        '',
      ].join('\n'),
  };
}

function planClass(
  { inputs, outputs, constants = [], symmetries, variable }: DistributedProgram,
  lowered: Lowered | VariableLoops,
  { prefix, type, device, extents, arrays }: Signature,
  [main, setUp, measure]: readonly string[],
): string[] {
  const extentOf = (side: number | string): string =>
    typeof side === 'number' ? String(side) : `kept.extents.${side}`;
  const ranges = new Map(variable?.ranges.map(({ extent }, n) => [extent, extents[n].member]));
  const bounds = (kind: string, all: readonly Factors[]): string[] => {
    const lists = all.map((own) => own.map((it) => extentOf(ranges.get(it) ?? it)).sort());
    return [...new Set(lists.map(braces))].map((list) => `check.${kind}(${list});`);
  };
  const limits = [
    ...extents.map(({ member }) =>
      call('check.extent', stringLiteral(member), `given.extents.${member}`, extentOf(member)),
    ),
    ...('sides' in lowered
      ? [...bounds('length', lowered.shapes), ...bounds('side', lowered.sides)]
      : []),
  ];
  const last = variable ? ['workspace', 'extents.data()'] : ['workspace'];
  const allocate = (length: string | number): string =>
    device === 'gpu'
      ? `hold(std::make_shared<eggwright::DeviceArray<${CPP_TYPES[type]}>>(${length}));`
      : `allocate(${length}, eggwright::preferHugePages);`;
  const allocation =
    'workspaceLength' in lowered
      ? [allocate(lowered.workspaceLength)]
      : ['double length;', `${measure}(&length, extents.data());`, allocate('length')];
  const wait = device === 'gpu' ? ['eggwright::check(cudaDeviceSynchronize(), "a kernel");'] : [];
  const members = new Map(arrays.map(({ name, member }) => [name, member]));
  const data = (tensor: DistributedTensor): string =>
    `${constants.includes(tensor) ? 'kept' : 'given'}.${members.get(tensor.name)}.data`;
  const enter = (entry: string, tensors: readonly DistributedTensor[]): string =>
    call(entry, ...tensors.map(data), ...last);
  const declared = new Map(inputs.map(({ name }, n) => [name, symmetries?.[n] ?? []]));
  const symmetriesOf = (name: string): string[] => {
    const all = declared.get(name)?.map((it) => braces([braces(it.permutation), it.sign]));
    // The host cannot read an array on a device.
    return all?.length && device === 'cpu' ? [braces(all)] : [];
  };
  const checks = arrays.map(({ name, member, role, shape }) =>
    call(
      `check.${role}`,
      stringLiteral(member),
      `given.${member}`,
      ...(role === 'constant' ? [`kept.${member}`] : []),
      braces(shape.map(extentOf)),
      ...symmetriesOf(name),
    ),
  );
  const method = (head: string, body: readonly string[]): string[] =>
    indent([`${head} {`, ...indent(body), '}']);
  const given = `const ${prefix}_arguments& given`;
  const fixed = inputs.filter((input) => constants.includes(input));
  return [
    `struct ${prefix}_plan : eggwright::host::Plan<${prefix}_arguments, ${CPP_TYPES[type]}> {`,
    ...method(`void inspect(${given}, eggwright::host::Check& check) const`, [
      ...limits,
      ...checks,
    ]),
    ...method('void setUp()', [...allocation, ...(setUp ? [enter(setUp, fixed), ...wait] : [])]),
    ...method(`void run(${given})`, [enter(main, [...inputs, ...outputs]), ...wait]),
    '};',
  ];
}

function functions(signature: Signature): string[] {
  const { prefix, type, device, rank, extents, arrays } = signature;
  const [plan, given] = [`${prefix}_plan`, `const ${prefix}_arguments* arguments`];
  const digest = digestOf(signature);
  const description = JSON.stringify({ signature: digest, type, device, rank, extents, arrays });
  // A quote within a name has a backslash before it, so the text is cut only between members.
  const lines = description.split(/(?=\{"name":)/).map(stringLiteral);
  return [
    `const char* ${prefix}_describe(void) {`,
    `  return ${lines.map((line) => line.replaceAll('\\042', '\\"')).join('\n         ')};`,
    '}',
    '',
    `const char* ${prefix}_prepare_as(const char* signature, ${plan}** plan, ${given}) {`,
    `  return eggwright::host::prepare("${digest}", signature, plan, arguments);`,
    '}',
    '',
    `const char* ${prefix}_run(${plan}* plan, ${given}) {`,
    '  return eggwright::host::run(plan, arguments);',
    '}',
    '',
    `void ${prefix}_release(${plan}* plan) { delete plan; }`,
  ];
}
