import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { compileDistributed, compileLoops, traitsOf } from '../forms.js';
import { DeviceArray } from '../../emit/arrays/device.js';
import { readHeader } from '../../emit/headers.js';
import { lowerToLoops } from '../../emit/distributed/loops/lower.js';
import {
  assign,
  binary,
  declare,
  element,
  literal,
  loops,
  minus,
  plus,
  times,
  variable,
} from '../../emit/loops/build.js';
import { callsOf, cudaSource } from '../../emit/loops/cuda/load.js';
import { printCuda } from '../../emit/loops/cuda/print.js';
import { printJavaScript } from '../../emit/loops/js.js';
import { type LoadedLoops, loadJavaScript } from '../../emit/loops/load.js';
import type { LoopProgram, Statement } from '../../emit/loops/program.js';
import { validateLoops } from '../../emit/loops/validate.js';
import { findDevice } from '../../emit/native/cuda-device.js';
import { loadEmulated, loadWithNvcc } from '../../emit/native/cuda.js';
import { MissingToolchainError } from '../../emit/native/toolchain.js';
import { ToolchainError } from '../../src/errors.js';
import { hasGpu, hasNvcc, hasOpenmp } from '../toolchains.js';
import { counted, onEmulationAndGpu, together, withCudaAs } from './cuda-devices.js';
import { array, LENGTH, randomLoops } from './cuda-programs.js';
import { withAwkwardNames } from './examples.js';
import { contractions, randomChain, SHARED_CONTRACTIONS } from './loops-programs.js';
import { expectPlainLoops } from './plain-loops.js';
import { randomInputs } from './random-programs.js';

const ROUNDS = Number(process.env.RANDOM_ROUNDS ?? 1);

const [input, output, kept] = [array('input', false), array('output'), array('kept')];
const [i, pass] = [variable('i'), variable('pass')];
const ramp = (length: number): Float64Array =>
  Float64Array.from({ length }, (_, at) => ((at * at + 3 * at + 2) % 41) - 20);

const programOf = (...bodies: Statement[][]): LoopProgram => ({
  ...{ comment: [], sizes: [], kernels: [] },
  entries: bodies.map((body) => ({
    name: 'run',
    comment: [],
    parameters: [input, output, kept],
    body,
  })),
});
const lanes = (end: number, ...body: Statement[]): Statement[] =>
  loops([{ counter: i, end, schedule: 'vector' }], body);
const blocks = (end: number, ...body: Statement[]): Statement[] =>
  loops([{ counter: pass, end, schedule: 'parallel' }], body);

/** Each block turns its part of the input round, through scratch. */
function reversal(length: number, count = 3): Statement[] {
  const [own, place] = [array('own'), plus(times(pass, length), i)];
  return blocks(
    count,
    { kind: 'scratch', array: own, length },
    ...lanes(length, assign(element(own, i), '=', element(input, place))),
    ...lanes(length, assign(element(output, place), '=', element(own, minus(length - 1, i)))),
  );
}

const textOf = (...body: Statement[]): string => printCuda(programOf(body), 'test.cu').text;
const barriersIn = (text: string): number => text.split('__syncthreads()').length - 1;

describe('the CUDA printer', () => {
  it('puts scratch in shared memory, and a barrier only between lanes that share an element', () => {
    expect(textOf(...reversal(64))).toContain('__shared__ double own[64];');
    expect(barriersIn(textOf(...reversal(64)))).toBe(1);
    const add = lanes(64, assign(element(output, i), '+=', element(input, i)));
    expect(barriersIn(textOf(...add, ...loops([{ counter: pass, end: 9 }], add)))).toBe(0);
  });

  it('gives scratch that is too large a part of global memory for each block', () => {
    const text = textOf(...reversal(7000));
    expect(text).not.toContain('__shared__');
    expect(text).toContain('ew::DeviceArray<double> own(21000);');
  });
});

onEmulationAndGpu('loop programs', (isEmulated) => {
  it('agree with JavaScript on random programs', async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const program = together(Array.from({ length: 10 }, (_, n) => randomLoops(10 * round + n)));
      validateLoops(program);
      const [cuda, js] = [
        await compileLoops(program, 'cuda'),
        loadJavaScript(printJavaScript(program)),
      ];
      expect(cuda.runtime === 'emulation').toBe(isEmulated);
      program.entries.forEach((_, entry) => {
        const [actual, expected] = [cuda, js].map((loaded) => {
          const arrays = [0, 1, 2].map(() => ramp(LENGTH));
          loaded.callSync(entry, arrays);
          return arrays.flatMap((values) => [...values]);
        });
        const wrong = actual.findIndex((value, at) => value !== expected[at]);
        expect(wrong, `seed ${10 * round + entry}`).toBe(-1);
      });
    }
  });

  const one = literal('f64', 1);
  const total = variable('total', 'f64');
  const special = programOf(
    lanes(
      5,
      assign(element(kept, i), '+=', element(input, i)),
      assign(element(output, i), '=', element(kept, i)),
    ),
    loops(
      [{ counter: i, end: 9000 }],
      [assign(element(output, plus(2, i)), '=', element(output, plus(5, i)))],
    ),
    blocks(
      4,
      { kind: 'prefetch', from: element(input, 1e9), count: pass },
      ...loops(
        [{ counter: i, end: times(pass, 9), schedule: 'vector' }],
        [assign(element(output, plus(times(pass, 50), i)), '=', element(input, plus(pass, i)))],
      ),
    ),
    reversal(6100, 1030),
    blocks(
      100_000,
      declare(total, binary('+', element(input, pass), one)),
      assign(element(output, pass), '=', total),
    ),
  );

  it('keep each workspace on the device from call to call', async () => {
    const loaded = await compileLoops(special, 'cuda', [['input', 'output', 'workspace']]);
    const [result, first, second] = [0, 1, 2].map(() => new Float64Array(5));
    const add = async (workspace: Float64Array): Promise<number[]> => {
      await loaded.call(
        0,
        [Float64Array.of(1, 2, 3, 4, 5), result, workspace],
        new AbortController().signal,
        false,
      );
      return [...result];
    };
    await add(first);
    expect(await add(second)).toEqual([1, 2, 3, 4, 5]);
    expect(await add(first)).toEqual([2, 4, 6, 8, 10]);
    expect([...first]).toEqual([0, 0, 0, 0, 0]);
    loaded.release?.(first);
    expect(await add(first)).toEqual([1, 2, 3, 4, 5]);
  });

  it.each([
    ['slide elements down within one array', 1, 9005],
    ['copy rows of uneven length, and drop a prefetch', 2, 200],
    ['give a block several passes when its scratch is in global memory', 3, 6100 * 1030],
    ['give a thread to each pass that has no lanes', 4, 100_000],
  ])('%s', async (_, entry, length) => {
    const given = ramp(length);
    const [actual, expected] = [
      await compileLoops(special, 'cuda'),
      loadJavaScript(printJavaScript(special)),
    ].map((loaded) => {
      const result = given.slice();
      loaded.callSync(entry, [given, result, new Float64Array(0)]);
      return result;
    });
    expect(actual.findIndex((value, at) => value !== expected[at])).toBe(-1);
    expect(actual.some((value, at) => value !== given[at])).toBe(true);
  });

  it('run tensor plans, with products on cuBLAS and constants on the device', async () => {
    const products = contractions(
      SHARED_CONTRACTIONS.filter((_, n) => n % 3 !== 1 || n === 4 || n === 13),
    );
    for (const program of [products, withAwkwardNames(randomChain(1, 14, [13]))]) {
      const { run } = await compileDistributed(program, 'cuda');
      const [first, second] = [randomInputs(program), randomInputs(program, 2)];
      for (const { name } of program.constants ?? []) second[name] = first[name];
      await run(first);
      expectPlainLoops(program, second, await run(second));
    }
  });
});

describe.skipIf(!hasOpenmp)('the emulation of CUDA', () => {
  const product = "ew::gemm<double>('N', 'N', 4, 4, 4, 1.0, input, 4, input, 4, 0, output";
  const faults: Record<string, [string | RegExp, string]> = {
    none: ['', ''],
    barrier: ['__syncthreads();', ''],
    divergence: ['__syncthreads();', 'if (thread < 40) __syncthreads();'],
    pointer: [/, input, output\);/, ', input, ew::OnDevice<double>(new double[192]));'],
    overrun: ['output[pass * 64 + i]', 'output[pass * 64 + i + 1]'],
    block: [', 3, 64,', ', 3, 2048,'],
    memory: ['ew::launch(', 'const ew::DeviceArray<double> all(size_t(1) << 58); ew::launch('],
    shared: ['own[64];', 'own[6200]; for (int n = 64; n < 6200; ++n) own[n] = 0;'],
    overlap: ['ew::launch(', `${product}, 4, {{2, 0, 0, 15}}); ew::launch(`],
    leading: ['ew::launch(', `${product}, 3); ew::launch(`],
  };
  const program = programOf(...Object.keys(faults).map(() => reversal(64)));
  const given = ramp(192);

  async function load(): Promise<LoadedLoops> {
    const { files, moves } = await cudaSource(program);
    const [{ name, text }, ...headers] = files;
    const [head, ...parts] = text.split(/(?=static __global__|\nvoid run)/);
    const changes = Object.values(faults);
    const broken = parts.map((part, n) => part.replace(...changes[n % changes.length]));
    const source = { name, text: head.replace('_cuda.hpp', '_cublas.hpp') + broken.join('') };
    const library = await loadEmulated([
      source,
      ...headers,
      await readHeader('eggwright_cublas.hpp'),
    ]);
    return callsOf(library, moves);
  }
  async function runWith(
    fault: string,
    result: Float64Array = new Float64Array(192),
  ): Promise<number[]> {
    (await load()).callSync(Object.keys(faults).indexOf(fault), [given, result, result.slice()]);
    return [...result];
  }
  const reversed = [0, 64, 128].flatMap((start) => [...given.slice(start, start + 64).reverse()]);

  it('gives NaNs once a barrier is removed', async () => {
    expect(await runWith('none')).toEqual(reversed);
    expect((await runWith('barrier')).filter(Number.isNaN).length).toBeGreaterThan(50);
  });

  it('frees a result that was to stay, if its call fails', async () => {
    const result = new DeviceArray<Float64Array>((await load()).device!, 'f64', [192]);
    const call = () => expect(runWith('overrun', result.standIn)).rejects.toThrow(ToolchainError);
    expect(await counted(call)).toMatchObject({ launches: 1 });
    expect(result.beginUse()).toBe(0n);
  });

  it.each([
    ['shared', 'the launch of run_kernel_8 failed: invalid configuration argument'],
    ['overlap', 'a batch of cuBLAS products failed: an unsupported value'],
    ['leading', 'a cuBLAS product failed: an unsupported value'],
    ['divergence', 'a kernel failed: the threads of a block did not meet at a barrier'],
    ['pointer', 'a kernel failed: an access outside device memory (cudaErrorIllegalAddress)'],
    ['overrun', 'a kernel failed: an access outside device memory'],
    ['block', 'the launch of run_kernel_6 failed: invalid configuration argument'],
    ['memory', `cudaMalloc of ${2n ** 61n} bytes failed: out of memory`],
  ])('reports a wrong %s to JavaScript, and goes on', async (fault, message) => {
    const error: unknown = await runWith(fault).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(ToolchainError);
    expect(String(error)).toContain(`on the cuda target, ${message}`);
    expect(await runWith('none')).toEqual(reversed);
  });
});

describe('the CUDA loader', () => {
  withCudaAs('');
  const program = programOf(reversal(64));

  it('names what is missing', async () => {
    vi.stubEnv('NVCC', 'no-such-nvcc');
    await expect(compileLoops(program, 'cuda')).rejects.toThrow(MissingToolchainError);
    await expect(compileLoops(program, 'cuda')).rejects.toThrow(
      'needs nvcc, which was not found (looked for NVCC=no-such-nvcc)',
    );
    expect(() => findDevice('no-such-driver.so')).toThrow(MissingToolchainError);
    expect(() => findDevice('no-such-driver.so')).toThrow("needs NVIDIA's driver");
    vi.stubEnv('EGGWRIGHT_CUDA', 'yes');
    await expect(compileLoops(program, 'cuda')).rejects.toThrow(
      'EGGWRIGHT_CUDA is yes, but may only be emulate',
    );
  });

  it.skipIf(!hasOpenmp)('reads the device from a mock of the driver', () => {
    const folder = mkdtempSync(join(tmpdir(), 'eggwright-test-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = join(folder, 'driver.so');
    const source = `extern "C" {
      int cuInit(unsigned) { static int calls; return calls++ ? 0 : 100; }
      int cuDeviceGet(int* device, int) { return *device = 0; }
      int cuDeviceGetName(char* name, int, int) { __builtin_strcpy(name, "Mock"); return 0; }
      int cuDeviceGetAttribute(int* value, int which, int) { *value = which == 75 ? 12 : 1; return 0; }
    }`;
    spawnSync('g++', ['-shared', '-fPIC', '-x', 'c++', '-', '-o', path], { input: source });
    expect(() => findDevice(path)).toThrow("needs a GPU, but NVIDIA's driver finds none");
    expect(findDevice(path)).toEqual({ name: 'Mock', architecture: 'sm_121' });
  });

  it.skipIf(!hasNvcc || hasGpu)(
    "links with nvcc and cuBLAS, and passes on the runtime's refusal",
    async () => {
      await expect(compileLoops(program, 'cuda')).rejects.toThrow(MissingToolchainError);
      const { loops: plan } = lowerToLoops(
        contractions([SHARED_CONTRACTIONS[3]]),
        'f32',
        'plan',
        traitsOf('cuda'),
      );
      const { files, moves } = await cudaSource(plan);
      const library = await loadWithNvcc(files, 'sm_80', { cublas: true });
      const arrays = plan.entries[0].parameters.map(() => new Float32Array(1));
      expect(() => callsOf(library, moves).callSync(0, arrays)).toThrow(
        /cudaMalloc of 4 bytes failed: .* \(cudaError(InsufficientDriver|NoDevice)\)/,
      );
    },
  );
});
