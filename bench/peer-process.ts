// A peer in a Python process, which keeps its arrays and works on request.
//
// Its script gets a folder as its argument, and answers each line `[method, ...parameters]` of JSON
// with one line. `serve` in peer_process.py does that. Arrays pass through the folder as NAME.raw.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { EggwrightError } from 'eggwright';

export interface PythonPeer {
  readonly pid: number;
  readonly folder: string;
  /** Wait for each answer before the next request. */
  ask<Answer>(method: string, ...parameters: unknown[]): Promise<Answer>;
  /** Writes NAME.raw. */
  send(name: string, array: NodeJS.ArrayBufferView): void;
  /** Reads NAME.raw. */
  receive<Data>(name: string, Type: new (buffer: ArrayBuffer) => Data): Data;
  dispose(): Promise<void>;
}

/** Scripts are not copied to dist/. */
export const inRepository = (path: string): string =>
  fileURLToPath(new URL(`../../${path}`, import.meta.url));

const toolchains = (word: string): { status: number | null; stdout: string; stderr: string } =>
  spawnSync(process.execPath, [inRepository('scripts/toolchains/main.mjs'), word], {
    encoding: 'utf8',
  });

const installed = new Map<string, boolean>();

/** Installs a group of toolchains that is missing, or says once that it is skipped. */
export function isAvailable(group: string): boolean {
  if (!installed.has(group)) {
    const { status, stderr } = toolchains(group);
    if (status !== 0)
      console.error(`${stderr}Skipping ${group}, which is missing and could not be installed.`);
    installed.set(group, status === 0);
  }
  return installed.get(group) === true;
}

/** Loads a package from the folder of a group that `isAvailable`. */
export const requireFrom = (group: string, name: string): unknown =>
  createRequire(join(toolchains('--home').stdout.trim(), group, 'package.json'))(name);

/**
 * Gives nothing if the group of toolchains cannot be installed.
 * @param script An absolute path, or one from the root of the repository.
 */
export function startPython(script: string, group: string): PythonPeer | undefined {
  if (!isAvailable(group)) return undefined;
  const environment = { ...process.env, PATH: toolchains('--path').stdout.trim() };
  return startScript(script, group, { program: 'python3', environment });
}

/** @param title Names the peer in errors. */
export function startScript(
  script: string,
  title: string,
  { program, environment }: { readonly program: string; readonly environment: NodeJS.ProcessEnv },
): PythonPeer {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-peer-'));
  const child = spawn(program, [isAbsolute(script) ? script : inRepository(script), folder], {
    env: {
      ...environment,
      PYTHONPATH: [inRepository('bench'), process.env.PYTHONPATH].filter(Boolean).join(delimiter),
      PYTHONDONTWRITEBYTECODE: '1',
    },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  // If the process fails to start or has gone, the missing answer reports it.
  const ended = once(child, 'close').catch(() => undefined);
  child.stdin.on('error', () => undefined);
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const pathOf = (name: string): string => join(folder, `${name}.raw`);

  return {
    pid: child.pid ?? 0,
    folder,
    async ask<Answer>(method: string, ...parameters: unknown[]) {
      child.stdin.write(`${JSON.stringify([method, ...parameters])}\n`);
      const answer = await answers.next();
      if (answer.done) throw new EggwrightError(`${title} ended before it answered "${method}"`);
      return JSON.parse(answer.value) as Answer;
    },
    send: (name, array) => writeFileSync(pathOf(name), array),
    // A small Buffer is part of a pool, so the bytes are copied.
    receive: (name, Type) => new Type(new Uint8Array(readFileSync(pathOf(name))).buffer),
    async dispose() {
      child.stdin.end();
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Shapes = Record<string, number[]>;

/** The arrays that `write_arrays` of peer_process.py has written, given its answer. */
export const received = <Data = Float64Array>(
  peer: PythonPeer,
  shapes: Shapes,
  Type = Float64Array as unknown as new (buffer: ArrayBuffer) => Data,
): Record<string, { shape: number[]; data: Data }> =>
  Object.fromEntries(
    Object.entries(shapes).map(([name, shape], position) => [
      name,
      { shape, data: peer.receive(String(position), Type) },
    ]),
  );
