import type { Command } from 'commander';
import { InputError } from '../../src/errors.js';
import { emitCode, placeCode, standAlone } from '../code.js';
import { checkWritable, writeAtomically } from '../files.js';
import { readInputs } from '../inputs.js';
import { count } from '../options.js';
import { addPlanOptions, openJob, type PlanOptions, sourcesOf } from '../planning.js';

const EXAMPLES = `
Examples:
  eggwright optimize ccsd.tensor --grid 4x4 --range virtual=80,occupied=8
  eggwright optimize ccsd.tensor --grid 8x8x8x8 --target rote -o ccsd.cpp
  eggwright optimize ccsd.tensor --processes 4096 --memory-limit 98e6
  eggwright optimize sobel.image --range rows=4096,columns=4096 --target cuda -o sobel.cu`;

export function define(command: Command): void {
  addPlanOptions(command, 'write code for this target: to -o, or else to standard output')
    .optionsGroup('Tensors only:')
    .option('--pareto', 'also list the plans that trade cost for peak memory')
    .option('--calls <count>', 'how many calls share the work on constants (default: 20)', count)
    .description('Find the cheapest implementation of a specification, and write its code.')
    .addHelpText('after', EXAMPLES)
    .action(optimize);
}

async function optimize(path: string, options: PlanOptions): Promise<void> {
  const { target, output, json } = options;
  if (output !== undefined && !target) {
    throw new InputError('-o names the file for the code. Add --target, such as js or openmp.');
  }
  const job = await openJob(path, options);
  const inputs = await readInputs(options.inputs ?? [], job.inputs);
  if (output !== undefined)
    await checkWritable(output, [...sourcesOf(path, options), ...inputs.paths]);

  const plan = await job.search(inputs.arrays);
  const { summary, fields } = plan;
  const sources = target && (await emitCode(plan, target, path));
  const files = sources && output !== undefined ? await placeCode(sources, output) : [];
  await writeAtomically(files);

  const code = sources && output === undefined ? standAlone(sources) : undefined;
  const written = files.map((file) => file.path);
  if (json) {
    process.stdout.write(`${JSON.stringify({ ...fields, files: written, code })}\n`);
  } else if (code !== undefined) {
    process.stdout.write(code);
    process.stderr.write(summary);
  } else {
    process.stdout.write(summary);
    if (written.length > 0) process.stdout.write(`\nWrote ${written.join(', ')}\n`);
  }
}
