// Runs the built command in a folder of its own. EGGWRIGHT_MAIN names another build to test.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect } from 'vitest';

export const MAIN =
  process.env.EGGWRIGHT_MAIN ?? fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export function shellWith(files: Readonly<Record<string, string | Uint8Array>>) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'eggwright café '));
  afterAll(() => fs.rmSync(folder, { recursive: true }));
  const at = (file: string) => join(folder, file);
  for (const [file, content] of Object.entries(files)) fs.writeFileSync(at(file), content);

  const eggwright = (line: string, options: { env?: NodeJS.ProcessEnv; input?: Buffer } = {}) =>
    spawnSync(process.execPath, [MAIN, ...line.split(' ')], {
      cwd: folder,
      encoding: 'utf8',
      input: options.input,
      env: { ...process.env, ...options.env },
    });
  function succeed(line: string, input?: Buffer): string {
    const { status, stdout, stderr } = eggwright(line, { input });
    expect(status, stderr).toBe(0);
    return stdout;
  }
  function refuse(line: string, message: string): void {
    const { status, stdout, stderr } = eggwright(line);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect([status, stdout]).toEqual([2, '']);
  }
  const json = (line: string) => JSON.parse(succeed(`${line} --json`));
  const read = (file: string) => fs.readFileSync(at(file));
  return { folder, at, read, eggwright, succeed, refuse, json };
}
