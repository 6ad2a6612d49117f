// A program for the ranks of a grid, as source files or as running processes.
import { InputError } from '../../../src/errors.js';
import { withHeaders } from '../../headers.js';
import type { Launching } from '../../targets/target.js';
import { fileStem } from '../../text.js';
import type { Runner, SourceFile } from '../compiled.js';
import { withNaturalBoundary } from '../loops/mirror.js';
import type { DistributedProgram } from '../program.js';
import { mpi } from './mpi.js';
import { Source } from './print.js';
import { rote, roteOverflow } from './rote.js';

const DIALECTS = { mpi, rote };

export async function printRanks(
  program: DistributedProgram,
  name: keyof typeof DIALECTS,
  title: string,
): Promise<SourceFile[]> {
  const text = new Source(withNaturalBoundary(program), DIALECTS[name], title).text();
  return withHeaders({ name: `${fileStem(title)}.cpp`, text });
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
