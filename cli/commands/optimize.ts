import type { Command } from 'commander';
import { InputError } from '../../src/errors.js';
import { emitCode, placeCode, standAlone } from '../code.js';
import { checkWritable, writeAtomically } from '../files.js';
import { readInputs } from '../inputs.js';
import { count } from '../options.js';
import {
  addPlanOptions,
  findFront,
  findPlan,
  type PlanOptions,
  readSpecification,
  sourcesOf,
} from '../planning.js';
import { describeFront, describePlan, planAsJson } from '../summary.js';

interface OptimizeOptions extends PlanOptions {
  readonly pareto?: boolean;
}

const EXAMPLES = `
Examples:
  eggwright optimize ccsd.tensor --grid 4x4 --range virtual=80,occupied=8
  eggwright optimize ccsd.tensor --grid 8x8x8x8 --target rote -o ccsd.cpp
  eggwright optimize ccsd.tensor --processes 4096 --memory-limit 98e6`;

export function define(command: Command): void {
  addPlanOptions(command, 'write code for this target: to -o, or else to standard output')
    .option('--pareto', 'also list the plans that trade cost for peak memory')
    .optionsGroup('Problem:')
    .option('--calls <count>', 'how many calls share the work on constants (default: 20)', count)
    .description('Find the cheapest implementation of a specification, and write its code.')
    .addHelpText('after', EXAMPLES)
    .action(optimize);
}

async function optimize(path: string, options: OptimizeOptions): Promise<void> {
  const { target, output, json } = options;
  if (output !== undefined && !target) {
    throw new InputError('-o names the file for the code. Add --target js, openmp, mpi or rote.');
  }
  const specification = await readSpecification(path);
  const inputs = await readInputs(options.inputs ?? [], specification.inputs);
  if (output !== undefined)
    await checkWritable(output, [...sourcesOf(path, options), ...inputs.paths]);

  const front = options.pareto ? await findFront(specification, inputs.arrays, options) : undefined;
  const plan = front?.[0] ?? (await findPlan(specification, inputs.arrays, options));
  const summary =
    describePlan(plan, options.cost) + (front ? describeFront(front, options.cost) : '');
  const sources = target && (await emitCode(plan, target, path));
  const files = sources && output !== undefined ? await placeCode(sources, output) : [];
  await writeAtomically(files);

  const code = sources && output === undefined ? standAlone(sources) : undefined;
  const written = files.map((file) => file.path);
  if (json) {
    const pareto = front?.map(({ cost, peakMemory }) => ({ cost, peakMemory }));
    const result = { ...planAsJson(plan), pareto, files: written, code };
    process.stdout.write(`${JSON.stringify(result)}\n`);
  } else if (code !== undefined) {
    process.stdout.write(code);
    process.stderr.write(summary);
  } else {
    process.stdout.write(summary);
    if (written.length > 0) process.stdout.write(`\nWrote ${written.join(', ')}\n`);
  }
}
