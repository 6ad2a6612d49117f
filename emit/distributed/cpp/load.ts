// A program for the ranks of a grid, as source files or as running processes.
import { InputError } from '../../../src/errors.js';
import { readHeader } from '../../headers.js';
import type { Launching } from '../../targets/target.js';
import { fileStem } from '../../text.js';
import type { Runner, SourceFile } from '../compiled.js';
import { withNaturalBoundary } from '../loops/mirror.js';
import type { DistributedProgram } from '../program.js';
import { mpi } from './mpi.js';
import { Source } from './print.js';
import { rote, roteOverflow } from './rote.js';

const DIALECTS = { mpi, rote };
const SHARED_HEADERS = [
  'eggwright_contract.hpp',
  'eggwright_loops.hpp',
  'eggwright_packing.hpp',
  'eggwright_block.hpp',
  'eggwright_math.hpp',
  'eggwright_driver.hpp',
  'eggwright_files.hpp',
  'eggwright_caller.hpp',
  'eggwright_channel.hpp',
];

export async function printRanks(
  program: DistributedProgram,
  name: keyof typeof DIALECTS,
  title: string,
): Promise<SourceFile[]> {
  const text = new Source(withNaturalBoundary(program), DIALECTS[name], title).text();
  const headers = await Promise.all([...DIALECTS[name].headers, ...SHARED_HEADERS].map(readHeader));
  return [{ name: `${fileStem(title)}.cpp`, text }, ...headers];
}

export function checkRote(program: DistributedProgram): void {
  const overflow = roteOverflow(withNaturalBoundary(program));
  if (overflow) throw new InputError(overflow);
}

export async function loadRanks(
  given: DistributedProgram,
  name: keyof typeof DIALECTS,
  launching: Launching,
): Promise<Runner> {
  const program = withNaturalBoundary(given);
  const { compileRunner } = await import('../../native/mpi-runner.js');
  return compileRunner(
    program,
    await printRanks(program, name, 'plan'),
    name === 'rote',
    launching,
  );
}
