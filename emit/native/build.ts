// Runs any compiler. A step is plain data that holds all that is written and run, and so it is also
// the key of its result in the cache.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { type Outcome, runCommand } from './commands.js';
import { compilerIdentity, librariesIdentity, type Linkage } from './installed.js';
import { MissingToolchainError } from './toolchain.js';
import { noRoom, Workspace } from './workspace.js';

/** Something that machines provide in different ways, or not at all. */
export interface Need {
  /** Flags for each way, the best first. */
  readonly ways: readonly (readonly string[])[];
  /** A tiny source that builds if a way works. */
  readonly probe: string;
  /** Follows the compiler's name if none does. */
  readonly problem: string;
  readonly advice: string;
}

export interface Step extends Linkage {
  /** The program, and its first words. */
  readonly compiler: readonly string[];
  /** The first is compiled, with the others beside it. Our own have a `+`, which no source's name has. */
  readonly files: readonly SourceFile[];
  readonly output: string;
  readonly needs: readonly Need[];
  /** They come last, and so win. */
  readonly userFlags: readonly string[];
}

/** The ways that probes have chosen, which spares later builds a failure. */
const chosen = new Map<string, readonly string[]>();

/**
 * Leaves the output in the workspace. Probes take time, so they run only after a failure, to find
 * other ways, or to tell a missing part from a fault in the source.
 * @returns Whether every need was met in the best way.
 */
export async function build(
  { compiler, files, output, needs, userFlags, flags = [], libraries = [] }: Step,
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<boolean> {
  const [program, ...words] = compiler;
  const write = async ({ name, text }: SourceFile): Promise<void> => {
    await mkdir(dirname(workspace.path(name)), { recursive: true });
    await writeFile(workspace.path(name), text);
  };
  const compile = (source: string, more: readonly string[]): Promise<Outcome> => {
    const parameters = [...words, ...flags, `./${source}`, '-o', output, ...more, ...userFlags];
    return runCommand(program, parameters, workspace, signal);
  };
  const keyOf = (need: Need): string =>
    JSON.stringify([compilerIdentity(compiler), librariesIdentity(compiler), userFlags, need]);
  const choice = (): string[] => needs.flatMap((need) => chosen.get(keyOf(need)) ?? need.ways[0]);
  const source = files[0].name;

  async function choose(need: Need, settled: readonly string[]): Promise<readonly string[]> {
    const name = source.endsWith('.cu') ? 'probe+.cu' : 'probe+.cpp';
    await write({ name, text: need.probe });
    let said: string | undefined;
    for (const way of need.ways) {
      const outcome = await compile(name, [...settled, ...way]);
      if (outcome.succeeded) return way;
      said ??= outcome.output || outcome.ending;
    }
    throw new MissingToolchainError(`${program} ${need.problem}`, { advice: need.advice, said });
  }

  for (const file of files) await write(file);
  let ways = choice();
  let outcome = await compile(source, [...libraries, ...ways]);
  if (!outcome.succeeded) {
    const tried = ways.join();
    ways = [];
    for (const need of needs) {
      const way = await choose(need, ways);
      chosen.set(keyOf(need), way);
      ways.push(...way);
    }
    if (ways.join() !== tried) outcome = await compile(source, [...libraries, ...ways]);
  }
  if (!outcome.succeeded)
    throw new ToolchainError(
      `${program} failed on ${source}:\n${outcome.output || outcome.ending}`,
    );
  return ways.join() === needs.flatMap((need) => need.ways[0]).join();
}

/** Runs the steps in a workspace, which lasts until `take` has had the last output. */
export async function buildAll<Result>(
  steps: readonly Step[],
  take: (path: string, isBest: boolean) => Result,
  signal?: AbortSignal,
): Promise<Result> {
  for (const avoidsTemporary of [false, true]) {
    const workspace = new Workspace(avoidsTemporary);
    try {
      let isBest = true;
      for (const step of steps) isBest = (await build(step, workspace, signal)) && isBest;
      return take(workspace.path(steps[steps.length - 1].output), isBest);
    } catch (error) {
      // Node or a compiler may have said it.
      if (!/no space left on device|quota exceeded|EDQUOT/i.test(String(error))) throw error;
    } finally {
      workspace.close();
    }
  }
  throw noRoom();
}
