// Prints a loop program as CUDA C++. The fixed part is in eggwright_cuda.hpp and eggwright_cublas.hpp.
import { InputError } from '../../../src/errors.js';
import { braces, comment } from '../../text.js';
import { assignedVariables, storesOf, usedBy, usesBlas } from '../inspect.js';
import type { Source } from '../load.js';
import { broken, CPP_TYPES, initializer, openmp, printPlans } from '../openmp.js';
import type { Dialect, Texts } from '../print.js';
import type { LoopProgram, Procedure } from '../program.js';
import { BARRIER, BLOCK_SUM } from './block.js';
import { block, type DeviceKernel, thread } from './kernel.js';
import { Split } from './split.js';

/** Built-in variables, and the macros of CUDA's headers that are not in capitals. */
const RESERVED = `threadIdx blockIdx blockDim gridDim warpSize uint8_t int32_t cudaStreamDefault cudaStreamLegacy
  cudaStreamPerThread cudaStreamNonBlocking cudaEventDefault cudaArrayDefault cudaCpuDeviceId`;

const listed = (head: string, parameters: readonly string[]): string[] => {
  const line = `${head}(${parameters.join(', ')}) {`;
  return line.length <= 100 ? [line] : broken(head, parameters);
};

function kernelOpening(
  { parameters, body }: Procedure,
  { threads }: DeviceKernel,
  name: string,
  texts: Texts,
): string[] {
  const [used, changed] = [usedBy(body), assignedVariables(body)];
  const written = new Set(storesOf(body).map(({ array }) => array));
  const list = parameters.slice(2).map((parameter) => {
    const [type, own] = [CPP_TYPES[parameter.type], texts.name(parameter)];
    if (parameter.kind === 'variable')
      return `${changed.includes(parameter) ? '' : 'const '}${type} ${own}`;
    return written.has(parameter) ? `${type}* ${own}` : `const ${type}* __restrict__ ${own}`;
  });
  return [
    ...listed(`static __global__ void __launch_bounds__(${threads}) ${name}`, list),
    ...(used.has(block) ? [`  const ew::Index ${texts.name(block)} = blockIdx.x;`] : []),
    ...(used.has(thread) ? [`  const ew::Index ${texts.name(thread)} = threadIdx.x;`] : []),
  ];
}

function hostOpening(
  { parameters, body }: Procedure,
  name: string,
  isEntry: boolean,
  texts: Texts,
): string[] {
  const used = usedBy(body);
  const list = parameters.map((parameter) => {
    const scalar = CPP_TYPES[parameter.type];
    const type =
      parameter.kind === 'variable'
        ? scalar
        : `ew::OnDevice<${parameter.writable ? '' : 'const '}${scalar}>`;
    return used.has(parameter) ? `${type} ${texts.name(parameter)}` : type;
  });
  if (isEntry) return listed(`void ${name}`, list);
  return [...listed(`static void ${name}`, list), '  if (ew::stopped()) return;'];
}

function dialectFor({ kernels, batches }: Split, relaxed = false): Dialect {
  /** The kernel that is being printed, if it is no function of the host. */
  let kernel: DeviceKernel | undefined;
  return {
    ...openmp,
    watch: undefined,
    idiom: undefined,
    operation: (operator, type, a, b) =>
      operator === '*' && type !== 'index' && !relaxed
        ? `ew::product(${a}, ${b})`
        : openmp.operation(operator, type, a, b),
    reserved: new Set(RESERVED.split(/\s+/)),
    threads: 'ew::threads',
    loopPrefix: () => [],
    atomic(atomic, texts) {
      const { name, type } = atomic.target.array;
      if (type === 'u8')
        throw new InputError(
          `the cuda target has no atomic update of the bytes in ${name}. Use i32`,
        );
      return openmp.atomic(atomic, texts);
    },
    pointer: (array, offset) =>
      /^\w+$/.test(offset) ? `${array} + ${offset}` : `${array} + (${offset})`,
    opening(procedure, name, isEntry, texts) {
      kernel = kernels.get(procedure);
      if (!kernel) return hostOpening(procedure, name, isEntry, texts);
      return kernelOpening(procedure, kernel, name, texts);
    },
    scratch(scratch, name) {
      const { array, length, values } = scratch;
      const type = CPP_TYPES[array.type];
      const constants = values ? `, ${initializer(array.type, values)}` : '';
      if (!kernel) return `const ew::DeviceArray<${type}> ${name}(${length}${constants});`;
      if (values) return openmp.scratch(scratch, name);
      return `${kernel.shared?.has(array) ? '__shared__ ' : ''}${type} ${name}[${length}];`;
    },
    call(name, given, callee) {
      const list = given.join(', ');
      if (callee === BARRIER) return '__syncthreads();';
      if (callee === BLOCK_SUM) return `${list} = ew::sumOverBlock<${kernel?.threads}>(${list});`;
      return kernels.has(callee) ? `ew::launch("${name}", ${name}, ${list});` : `${name}(${list});`;
    },
    gemm(gemm, texts) {
      const call = openmp
        .gemm(gemm, texts)
        .replace(/gemm|syrk/, `$&<${CPP_TYPES[gemm.c.start.array.type]}>`);
      const levels = batches
        .get(gemm)
        ?.map(({ count, distances }) => braces([texts.expression(count), ...distances]));
      return levels ? `${call.slice(0, -2)}, ${braces(levels)});` : call;
    },
  };
}

/** @param file The name of the source, for the command that builds it. */
export function printCuda(program: LoopProgram, file: string): Source {
  const split = new Split(program);
  const { text: plans, entries } = printPlans(split.program, dialectFor(split, program.relaxed));
  const cublas = usesBlas(program);
  const text = [
    '// Written by Eggwright for CUDA.',
    ...program.comment.map(comment),
    '//',
    `//   nvcc -std=c++17 -O3 -arch=native -c ${file}`,
    '//',
    '// All arrays lie on the device. A function queues its work on the default stream, and throws an',
    `// eggwright::CudaError if a call fails.${cublas ? ' Link it with -lcublas.' : ''}`,
    `#include "eggwright_${cublas ? 'cublas' : 'cuda'}.hpp"`,
    plans,
  ].join('\n');
  return { text, entries };
}
