// Arrays that stay on the GPU from call to call, and from one compiled program to another.
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it, vi } from 'vitest';
import { compileImage } from '../../domains/image/index.js';
import { einsum, optimizeTensors } from '../../domains/tensor/index.js';
import { type DeviceArray, toDevice } from '../../driver/emit.js';
import { InputError } from '../../src/errors.js';
import { counted, type Counts, onEmulationAndGpu } from './cuda-devices.js';

const SHAPE = [2, 3];
const matrix = (...values: number[]) => ({ shape: SHAPE, data: Float64Array.from(values) });
const valuesOf = async (array: DeviceArray): Promise<number[]> => [...(await array.read()).data];

const plan = await optimizeTensors('constant c\ny[i,j] = x[i,j] * c[i,j] + 1', {
  shapes: { x: SHAPE, c: SHAPE },
});
const SCALE = 'input a : f64[rows, columns]\nb = 10 * a';
const TWOS = matrix(2, 2, 2, 2, 2, 2);

onEmulationAndGpu('a device array', (isEmulated) => {
  const tensors = () => plan.compile('cuda');
  const image = () => compileImage(SCALE, { target: 'cuda', shapes: { a: SHAPE } });
  async function expectCounts(expected: Partial<Counts>, work: () => unknown): Promise<void> {
    if (isEmulated) expect(await counted(work)).toMatchObject(expected);
    else await work();
  }

  it('goes through tensor programs and images with one copy each way', async () => {
    const [step, scale] = [await tensors(), await image()];
    await step.run({ x: TWOS, c: TWOS });
    await expectCounts({ uploads: 1, downloads: 1, launches: 4 }, async () => {
      const x = await toDevice(matrix(0, 1, 2, 3, 4, 5));
      const { y } = await step.run({ x }, { onDevice: true });
      const { b } = await scale.run({ a: y }, { onDevice: true });
      const again = step.runSync({ x: b }, { onDevice: true }).y;
      expect(scale.runSync({ a: again }, { onDevice: true, outputs: { b: x } }).b).toBe(x);
      expect(await x.read()).toEqual(matrix(210, 610, 1010, 1410, 1810, 2210));
    });
  });

  it('leaves other calls to compute on what the host holds', async () => {
    const [step, x, c] = [await tensors(), matrix(0, 1, 2, 3, 4, 5), await toDevice(TWOS)];
    const copy = await toDevice(x);
    await step.run({ x, c });
    x.data[0] = 50;
    await expectCounts({ uploads: 1, downloads: 2 }, async () => {
      expect((await step.run({ x })).y).toEqual(matrix(101, 3, 5, 7, 9, 11));
      expect((await step.run({ x: copy })).y).toEqual(matrix(1, 3, 5, 7, 9, 11));
    });
  });

  it('as a constant, is set up again only once it has been written, and may then go', async () => {
    const [step, scale, c] = [await tensors(), await image(), await toDevice(TWOS)];
    const first = async (inputs: object) => (await step.run({ x: TWOS, ...inputs })).y.data[0];
    expect(await first({ c })).toBe(5);
    await expectCounts({ launches: 1 }, () => first({ c }));
    await scale.run({ a: TWOS }, { onDevice: true, outputs: { b: c } });
    expect(await first({ c })).toBe(41);
    c.dispose();
    expect(await first({})).toBe(41);
    await expect(first({ c })).rejects.toThrow('the array c has been disposed of');
  });

  it.skipIf(!isEmulated)(
    'meets no code that was loaded for the other of GPU and emulation',
    async () => {
      expect((await image()).runtime).toBe('emulation');
      vi.stubEnv('EGGWRIGHT_CUDA', '').stubEnv('NVCC', 'no-such-nvcc');
      await expect(image()).rejects.toThrow('needs nvcc');
    },
  );

  it('holds every type, and nothing', async () => {
    const pixels = { width: 1, height: 1, data: Uint8ClampedArray.of(1, 2, 3, 255) };
    for (const [given, shape, data] of [
      [Float32Array.of(0.5, -0), [2], Float32Array.of(0.5, -0)],
      [pixels, [1, 1, 4], Uint8Array.of(1, 2, 3, 255)],
      [[[1], [2]], [2, 1], Float64Array.of(1, 2)],
      [Int32Array.of(-7), [1], Float64Array.of(-7)],
      [{ shape: [0, 3], data: new Float64Array(0) }, [0, 3], new Float64Array(0)],
    ] as const)
      expect(await (await toDevice(given)).read()).toEqual({ shape, data });
  });

  it('outlasts a read that has begun', async () => {
    const x = await toDevice(TWOS);
    const reading = valuesOf(x);
    x.dispose();
    expect(await reading).toEqual([...TWOS.data]);
  });

  it.skipIf(!isEmulated)('is freed by dispose and by garbage collection', async () => {
    setFlagsFromString('--expose-gc');
    const collect = async (): Promise<void> => {
      for (let round = 0; round < 3; round++) await sleep(5, runInNewContext('gc')());
    };
    const [step, scale] = [await tensors(), await image()];
    await step.run({ x: TWOS, c: TWOS });
    await collect();
    const held: DeviceArray[] = [];
    await expectCounts({ allocations: 3 }, async () => {
      held.push(await toDevice(TWOS), scale.runSync({ a: TWOS }, { onDevice: true }).b);
      held.push(step.runSync({ x: held[0] }, { onDevice: true }).y);
      await collect();
    });
    await expectCounts({ allocations: -1 }, () => [0, 0].forEach((n) => held[n].dispose()));
    await expectCounts({ allocations: -2 }, () => ((held.length = 0), collect()));
    await expectCounts({ allocations: -1 }, () => step.dispose());
  });

  it('is refused, with the cause, where it does not fit', async () => {
    const [step, scale, onHost] = [await tensors(), await image(), await plan.compile('js')];
    const [x, gone] = [await toDevice(TWOS), await toDevice(TWOS)];
    const [single, flat] = [await toDevice(new Float32Array(6)), await toDevice(TWOS.data)];
    gone.dispose();
    const refusals: [() => unknown, string][] = [
      [() => gone.read(), 'the device array has been disposed of'],
      [() => step.run({ x: gone, c: TWOS }), 'the array x has been disposed of'],
      [() => scale.run({ a: gone }), 'the array a has been disposed of'],
      [() => step.run({ x: single, c: TWOS }), 'x holds f32 on the GPU, but must hold f64'],
      [() => step.run({ x: flat, c: TWOS }), 'x has shape [6], but must have [2, 3]'],
      [() => scale.run({ a: x }, { onDevice: true, outputs: { b: flat } }), 'b has shape [6]'],
      [() => scale.run({ a: x }, { onDevice: true, outputs: { b: x } }), 'overlaps the array a'],
      [() => onHost.run({ x, c: TWOS }), 'the array x lies on a GPU'],
      [() => einsum('ij->', x as never), 'operand 0 lies on a GPU'],
      [() => onHost.run({ x: TWOS, c: TWOS }, { onDevice: true }), 'but this runs on js'],
      [() => toDevice(x as never), 'lies on a GPU already'],
      [() => toDevice('x' as never), 'toDevice takes { shape, data }'],
      [
        () => toDevice({ shape: [7], data: TWOS.data }),
        'has 6 elements, but its shape [7] needs 7',
      ],
    ];
    for (const [call, message] of refusals) {
      const error: unknown = await (async () => call())().catch((thrown: unknown) => thrown);
      expect(error, message).toBeInstanceOf(InputError);
      expect(String(error)).toContain(message);
    }
    expect(await valuesOf(x)).toEqual([...TWOS.data]);
  });
});
