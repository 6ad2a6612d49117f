// Opens shared libraries with koffi, which is optional: it has no binary for some platforms.
import { createRequire } from 'node:module';
import { isSharedArrayBuffer } from 'node:util/types';
import { InputError, ToolchainError } from '../../src/errors.js';
import { isUnshared } from '../arrays/unshared.js';
import { MissingToolchainError } from './toolchain.js';
import { Turns } from './turns.js';

/**
 * A C function. A typed array is passed as a pointer to its elements, with no copy and no check
 * of its type or length.
 */
export interface NativeFunction {
  (...parameters: unknown[]): unknown;
  /** Calls it on another thread, and keeps the memory of the arrays until it returns. */
  async(...parameters: [...unknown[], (error: Error | null, result: unknown) => void]): void;
}

export interface NativeLibrary {
  /** @param prototype Of an `extern "C"` function, such as `void scale(double *x, int64_t n)`. */
  function(prototype: string): NativeFunction;
}

export type Pin = (buffer: ArrayBuffer) => void;
type LoadPin = () => Promise<Pin | undefined>;

/** The part of koffi that we use, stated here so that the build does not need it installed. */
interface Koffi {
  config(settings?: Record<string, number>): Record<string, number>;
  load(path: string | null): { func(prototype: string): NativeFunction };
}

/** koffi runs a call on a stack of its own, by default 128 KiB, which a BLAS overflows. */
const STACK_BYTES = { wanted: 8 * 2 ** 20, least: 2 * 2 ** 20 };

let koffi: Koffi | undefined;

export function requireKoffi(): Koffi {
  if (koffi) return koffi;
  try {
    // Unlike an import, this is hidden from bundlers, which cannot pack a native module.
    koffi = createRequire(import.meta.url)('koffi') as Koffi;
  } catch (cause) {
    throw new MissingToolchainError(
      'the package koffi, which calls compiled code, does not load here. Install it ' +
        '(npm install koffi)',
      { otherwise: 'js', cause },
    );
  }
  try {
    koffi.config({ sync_stack_size: STACK_BYTES.wanted, async_stack_size: STACK_BYTES.wanted });
  } catch {
    // The application has used koffi already, which fixes its settings.
  }
  return koffi;
}

/** RTLD_NOW and RTLD_LOCAL on macOS. */
const OPEN_AGAIN = 2 | 4;

/** @param loadPin With no pin, asynchronous calls run on this thread. */
export function openLibrary(path: string, loadPin?: LoadPin): NativeLibrary {
  const { config, load } = requireKoffi();
  const handle = explained(
    'cannot load the compiled library',
    () => load(path),
    MissingToolchainError,
  );
  // Apple's linker has no `nodelete`, but a reference that is never given back does the same.
  if (process.platform === 'darwin')
    load(null).func('void *dlopen(const char *, int)')(path, OPEN_AGAIN);
  const start = config().async_stack_size >= STACK_BYTES.least ? onAnotherThread : onThisThread;
  return {
    function(prototype) {
      const native = explained(`cannot bind ${prototype}`, () => handle.func(prototype));
      const async: NativeFunction['async'] = (...parameters) => {
        const done = parameters.pop() as (error: Error | null, result?: unknown) => void;
        start(native, parameters, loadPin).then((result) => done(null, result), done);
      };
      return Object.assign((...parameters: unknown[]) => native(...parameters), { async });
    },
  };
}

/** Each call in progress has a stack, and koffi refuses more than 256 of them. */
const threads = new Turns<unknown[]>(64);

/**
 * koffi holds no reference to the arrays of an asynchronous call, so they could be collected while
 * it runs. As the key of a turn, they stay alive until it ends.
 */
async function onAnotherThread(
  native: NativeFunction,
  parameters: unknown[],
  loadPin?: LoadPin,
): Promise<unknown> {
  const views = parameters.flat().filter((parameter) => ArrayBuffer.isView(parameter));
  const lengths = views.map(({ byteLength }) => byteLength);
  const buffers = views
    .map(({ buffer }) => buffer)
    .filter((buffer) => !isSharedArrayBuffer(buffer) && !isUnshared(buffer));
  const pin = await loadPin?.();
  return threads.take(parameters, () => {
    if (views.some(({ byteLength }, n) => byteLength !== lengths[n]))
      throw new InputError('an array was transferred or resized during the call');
    if (!pin || buffers.some((buffer) => Reflect.get(buffer, 'resizable')))
      return onThisThread(native, parameters);
    for (const buffer of buffers) if (buffer.byteLength > 0) pin(buffer as ArrayBuffer);
    return new Promise((settle, fail) =>
      native.async(...parameters, (error, result) => (error ? fail(error) : settle(result))),
    );
  });
}

/** Blocks the event loop, which is better than overflowing a small stack, or losing an array. */
async function onThisThread(native: NativeFunction, parameters: unknown[]): Promise<unknown> {
  return native(...parameters);
}

function explained<Result>(
  problem: string,
  action: () => Result,
  Kind: new (message: string, options: ErrorOptions) => Error = ToolchainError,
): Result {
  try {
    return action();
  } catch (cause) {
    throw new Kind(`${problem}: ${(cause as Error).message}`, { cause });
  }
}
