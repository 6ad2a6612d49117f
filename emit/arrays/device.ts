// Arrays that lie in a GPU's own memory, and stay there from call to call.
import { InputError } from '../../src/errors.js';
import { zeros } from './storage.js';

const CLASSES = { f64: Float64Array, f32: Float32Array, u8: Uint8Array };

/** What loaded code has if it runs in memory of its own. All with one `runtime` share that. */
export interface Device {
  readonly runtime?: string;
  copy(array: DeviceArray, direction: 'up' | 'down', host: DeviceData): Promise<void>;
  free(place: bigint): void;
}

type DeviceData = Float64Array | Float32Array | Uint8Array;

const byStandIn = new WeakMap<object, DeviceArray>();
const collected = new FinalizationRegistry<{ device: Device; place: bigint }>(({ device, place }) =>
  device.free(place),
);

/** The array that some elements stand for, if they do. */
export const deviceArrayOf = (data: ArrayBufferView): DeviceArray | undefined =>
  byStandIn.get(data);

/**
 * An array in C order on the GPU, from `toDevice` or from a call with `onDevice`. Any tensor program or
 * image pipeline that was compiled for `cuda` takes it with no copy.
 */
export class DeviceArray<Data extends DeviceData = DeviceData> {
  readonly shape: readonly number[];
  readonly type: 'f64' | 'f32' | 'u8';
  /** @internal It has no elements, and goes wherever those of an array on the host would. */
  readonly standIn: Data;
  /** @internal */
  readonly bytes: number;
  /** @internal How many calls have written to it. */
  writes = 0;
  /** @internal */
  isDisposed = false;
  readonly #device: Device;
  /** Zero until the first call that writes it has found it room. */
  #place = 0n;
  #calls = 0;

  /** @internal */
  constructor(device: Device, type: DeviceArray['type'], shape: readonly number[]) {
    this.#device = device;
    this.shape = Object.freeze([...shape]);
    this.type = type;
    this.standIn = new CLASSES[type](0) as Data;
    this.bytes = shape.reduce((all, side) => all * side, this.standIn.BYTES_PER_ELEMENT);
    byStandIn.set(this.standIn, this);
    // Checks go by these, and code on the device trusts the checks.
    for (const key of ['shape', 'type']) Object.defineProperty(this, key, { writable: false });
  }

  /** Copies the elements to a new array on the host. */
  async read(): Promise<{ shape: number[]; data: Data }> {
    this.checkLives('the device array');
    const length = this.bytes / this.standIn.BYTES_PER_ELEMENT;
    const data = zeros<DeviceData>(CLASSES[this.type], length, 'Reduce it on the device first');
    await this.#device.copy(this, 'down', data);
    return { shape: [...this.shape], data: data as Data };
  }

  /** Frees its memory, as soon as no kernel uses it. Garbage collection does the same, but may be late. */
  dispose(): void {
    this.isDisposed = true;
    if (this.#calls > 0 || this.#place === 0n) return;
    collected.unregister(this);
    this.#device.free(this.#place);
    this.#place = 0n;
  }

  /** @internal */
  checkLives(name: string): void {
    if (this.isDisposed) throw new InputError(`${name} has been disposed of`);
  }

  /**
   * @internal
   * @param device That of the code which is to take it.
   * @param Type What its elements must be.
   */
  operandFor(
    name: string,
    device?: Device,
    Type?: object,
  ): { shape: readonly number[]; data: Data } {
    const advice = 'Pass what its read() gives';
    if (!device)
      throw new InputError(
        `${name} lies on a GPU, where only tensor programs and image pipelines that were compiled for cuda can use it. ${advice}`,
      );
    if (device.runtime !== this.#device.runtime)
      throw new InputError(
        `${name} lies on ${this.#device.runtime}, but the code runs on ${device.runtime}. ${advice}`,
      );
    const wanted = Object.entries(CLASSES).find(([, it]) => it === Type)?.[0] ?? this.type;
    if (wanted !== this.type)
      throw new InputError(
        `${name} holds ${this.type} on the GPU, but must hold ${wanted}. Convert it before toDevice`,
      );
    return { shape: this.shape, data: this.standIn };
  }

  /** @internal Keeps its memory for a call, until `endUse`. */
  beginUse(): bigint {
    this.#calls++;
    return this.#place;
  }

  /** @internal A call that has found it room and then failed gives that back. */
  endUse(place: bigint, succeeded: boolean): void {
    if (place !== this.#place && !succeeded) this.#device.free(place);
    else if (place !== this.#place)
      collected.register(this, { device: this.#device, place: (this.#place = place) }, this);
    this.#calls--;
    if (this.isDisposed) this.dispose();
  }
}

/** For a call whose results are to stay there. */
export function requireDevice(device: Device | undefined, target: string): Device {
  if (device) return device;
  throw new InputError(
    `onDevice needs code that runs on a GPU, but this runs on ${target}. Compile it for cuda`,
  );
}
