// npm run bench -- limits [refused | commands | within] [PART OF A NAME]
// How soon input beyond a limit is refused, and how long the worst input within the limits takes.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { EggwrightError, InputError } from 'eggwright';
import { type Case, REFUSED, WITHIN } from './limit-cases.js';
import type { Row, Suite } from './suite.js';
import { once } from './turns.js';

const MAIN = fileURLToPath(new URL('../cli/main.js', import.meta.url));

/** Lines for a shell, in which `eggwright` is the command. */
const COMMANDS = [
  ['yes | eggwright optimize -', 'larger than 32 MiB'],
  ['yes | eggwright extract -', 'larger than 256 MiB'],
  ['eggwright simplify /dev/zero x', 'larger than 32 MiB'],
  ['eggwright optimize huge', 'larger than 32 MiB'],
  ['eggwright run sum.tensor --inputs huge', 'larger than 2048 MiB'],
  ['eggwright run sum.tensor --inputs /dev/zero', 'not a .npz archive'],
];

export const suite: Suite = async function* ([table, part = '']) {
  const chosen = (cases: readonly Case[]): Case[] =>
    cases.filter(({ name }) => name.includes(part));
  const judged = (row: Row): Row => ({ ...row, 'under a second': Number(row.seconds) < 1 });
  if (!table || table === 'refused')
    yield { title: 'Refusals', rows: (await timeAll(chosen(REFUSED))).map(judged) };
  if (!table || table === 'commands')
    yield {
      title: 'Refusals by the command, with its start',
      rows: (await timeCommands()).map(judged),
    };
  if (!table || table === 'within')
    yield { title: 'The worst input within the limits', rows: await timeAll(chosen(WITHIN)) };
};

async function timeAll(cases: readonly Case[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const { name, prepare, refusal } of cases) {
    const read = prepare();
    let message: string | undefined;
    const { seconds } = await once(async () => {
      try {
        await read();
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        message = error.message;
      }
    });
    rows.push({ name, seconds });
    check(name, message, refusal);
  }
  return rows;
}

async function timeCommands(): Promise<Row[]> {
  const cwd = mkdtempSync(join(tmpdir(), 'eggwright-limits-'));
  try {
    writeFileSync(join(cwd, 'sum.tensor'), 's = x[i]');
    writeFileSync(join(cwd, 'huge'), '');
    truncateSync(join(cwd, 'huge'), 3 * 2 ** 30);
    const rows: Row[] = [];
    for (const [name, refusal] of COMMANDS) {
      const line = name.replace('eggwright', '"$0" "$1"');
      const { result, seconds } = await once(() =>
        spawnSync('sh', ['-c', line, process.execPath, MAIN], { cwd }),
      );
      check(name, String(result.stderr), refusal);
      rows.push({ name, seconds });
    }
    return rows;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function check(name: string, message: string | undefined, refusal: string | undefined): void {
  if (refusal === undefined ? message === undefined : message?.includes(refusal)) return;
  throw new EggwrightError(
    `${name}: expected ${refusal ?? 'an answer'}, but got ${message ?? 'an answer'}`,
  );
}
