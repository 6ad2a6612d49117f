import type { Command } from 'commander';
import { InputError } from '../../src/errors.js';
import { emitCode, placeCode, standAlone } from '../code.js';
import { checkWritable, writeAtomically } from '../files.js';
import { readInputs } from '../inputs.js';
import { addPlanOptions, findPlan, type PlanOptions, readSpecification } from '../planning.js';
import { describePlan, planAsJson } from '../summary.js';

const EXAMPLES = `
Examples:
  eggwright optimize ccsd.tensor --grid 4x4 --range virtual=80,occupied=8
  eggwright optimize ccsd.tensor --grid 8x8x8x8 --target rote -o ccsd.cpp`;

export function define(command: Command): void {
  addPlanOptions(command, 'write code for this target: to -o, or else to standard output')
    .description('Find the cheapest implementation of a specification, and write its code.')
    .addHelpText('after', EXAMPLES)
    .action(optimize);
}

async function optimize(path: string, options: PlanOptions): Promise<void> {
  const { target, output, json } = options;
  if (output !== undefined && !target) {
    throw new InputError('-o names the file for the code. Add --target js, mpi or rote.');
  }
  const specification = await readSpecification(path);
  const inputs = await readInputs(options.inputs ?? [], specification.inputs);
  if (output !== undefined) await checkWritable(output, [path, ...inputs.paths]);

  const plan = await findPlan(specification, inputs.arrays, options);
  const sources = target && (await emitCode(plan, target, path));
  const files = sources && output !== undefined ? await placeCode(sources, output) : [];
  await writeAtomically(files);

  const code = sources && output === undefined ? standAlone(sources) : undefined;
  const written = files.map((file) => file.path);
  if (json) {
    process.stdout.write(`${JSON.stringify({ ...planAsJson(plan), files: written, code })}\n`);
  } else if (code !== undefined) {
    process.stdout.write(code);
    process.stderr.write(describePlan(plan));
  } else {
    process.stdout.write(describePlan(plan));
    if (written.length > 0) process.stdout.write(`\nWrote ${written.join(', ')}\n`);
  }
}
