import type { Command } from 'commander';
import { InputError } from '../../src/errors.js';
import { standAlone } from '../code.js';
import { writeAtomically } from '../files.js';
import { count } from '../options.js';
import { addPlanOptions, emitCode, filesOf, type PlanOptions, readProblem } from '../planning.js';
import { planAsJson } from '../summary.js';
import { describeWritten, print, printJson, tell } from '../terminal.js';

const EXAMPLES = String.raw`
Examples:
  printf 'range n = 4000 : i j k\nC[i,j] = A[i,k] * B[k,j]\n' > product.tensor
  eggwright optimize product.tensor --grid 4x4 --target mpi -o product.cpp --report plan.html

With files of your own:
  eggwright optimize ccsd.tensor --grid 4x4 --range virtual=80,occupied=8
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
  const found = await (await readProblem(path, options)).search();
  const { plan, summary, fields } = found;
  const sources = target && (await emitCode(found, target, path, options));
  const files = await writeAtomically(await filesOf(found, sources, path, options));

  const code = sources && output === undefined ? standAlone(sources) : undefined;
  if (json) return printJson({ ...planAsJson(plan, fields), files, code });
  const account = files.length > 0 ? `${summary}\n${describeWritten(files)}` : summary;
  await print(code ?? account);
  if (code !== undefined) tell(account);
}
