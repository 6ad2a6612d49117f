// Keeps the memory of a buffer in place while another thread works on it. A reference to the buffer
// does not: a transfer hands the memory to a new owner, which may be collected at once.
import { readFile } from 'node:fs/promises';
import { compileLibrary, findRecipe } from './compiler.js';
import { type Build, loadBuilt } from './library.js';

export type Pin = (buffer: ArrayBuffer) => void;

/** A buffer is pinned for as long as it lives. Nothing, where this runtime has no way to do so. */
export async function loadPin(): Promise<Pin | undefined> {
  const text = await readFile(new URL('twin.cpp', import.meta.url), 'utf8');
  const recipe = findRecipe({});
  const build: Build = (workspace) =>
    compileLibrary(recipe, [{ name: 'twin.cpp', text }], workspace, undefined, ['-ldl']);
  const { exports: twinOf } = await loadBuilt([text, recipe], build, undefined, (path) => {
    const addon: { exports: unknown } = { exports: {} };
    process.dlopen(addon, path);
    return addon;
  });
  if (typeof twinOf !== 'function') return undefined;
  const twins = new WeakMap<ArrayBuffer, unknown>();
  return (buffer) => {
    if (!twins.has(buffer)) twins.set(buffer, twinOf(buffer));
  };
}
