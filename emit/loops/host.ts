// What differs between Node and a page: whether there is native code, and where our headers are.
import { ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';

export const inNode = (): boolean =>
  typeof process === 'object' && process.versions?.node !== undefined;

export async function readHeader(url: URL): Promise<SourceFile> {
  const name = url.pathname.slice(url.pathname.lastIndexOf('/') + 1);
  if (url.protocol === 'file:' && inNode()) {
    const { readInstalledText } = await import('../native/machine.js');
    return { name, text: readInstalledText(url) };
  }
  const response = await fetch(url);
  if (!response.ok) throw new ToolchainError(`cannot load ${url}: status ${response.status}`);
  return { name, text: await response.text() };
}
