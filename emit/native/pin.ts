// Keeps the memory of a buffer in place while another thread works on it. A reference to the buffer
// does not: a transfer hands the memory to a new owner, which may be collected at once.
import type { Step } from './build.js';
import { libraryStep } from './compiler.js';
import type { Pin } from './foreign.js';
import { readInstalledText } from './machine.js';

export function pinStep(): Step {
  const text = readInstalledText(new URL('twin.cpp', import.meta.url));
  return libraryStep([{ name: 'twin.cpp', text }], { libraries: ['-ldl'] });
}

/** A buffer is pinned for as long as it lives. There is no pin where this runtime has no way to do so. */
export function openPin(path: string): { pin?: Pin } {
  const addon: { exports: unknown } = { exports: {} };
  process.dlopen(addon, path);
  const twinOf = addon.exports;
  if (typeof twinOf !== 'function') return {};
  const twins = new WeakMap<ArrayBuffer, unknown>();
  const pin: Pin = (buffer) => {
    if (!twins.has(buffer)) twins.set(buffer, twinOf(buffer));
  };
  return { pin };
}
