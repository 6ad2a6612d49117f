// The page, its workers and all that they load, bundled by Vite in memory.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError, messageOf, ToolchainError } from '../../src/errors.js';

/** Contents by the path of their URL. */
export type Site = ReadonlyMap<string, string | Uint8Array>;

export async function bundlePage(folder = new URL('page', import.meta.url)): Promise<Site> {
  const { build } = await import('vite').catch((error: unknown) => {
    throw new ToolchainError(
      `the playground needs Vite, and so Node 20.19 or later. Run npm install. (${String(error)})`,
    );
  });
  const built = await build({
    root: fileURLToPath(folder),
    base: './',
    configFile: false,
    envDir: false,
    publicDir: false,
    logLevel: 'error',
    worker: { format: 'es' },
    build: { write: false, minify: false, reportCompressedSize: false, assetsInlineLimit: 0 },
  });
  const files = [built].flat().flatMap((result) => ('output' in result ? result.output : []));
  return new Map(
    files.map((file) => [
      file.fileName === 'index.html' ? '/' : `/${file.fileName}`,
      file.type === 'chunk' ? file.code : file.source,
    ]),
  );
}

/** Other files in the folder stay. */
export async function writeSite(site: Site, folder: string): Promise<void> {
  try {
    for (const [path, content] of site) {
      const file = join(folder, path === '/' ? 'index.html' : path);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, content);
    }
  } catch (error) {
    throw new InputError(`cannot write to ${folder}. Choose another folder. (${messageOf(error)})`);
  }
}
