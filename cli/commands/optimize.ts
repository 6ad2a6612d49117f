import type { Command } from 'commander';
import { InputError } from '../../src/errors.js';
import { emitCode, placeCode, standAlone } from '../code.js';
import { checkDestinations } from '../destinations.js';
import { writeAtomically } from '../files.js';
import { readInputs } from '../inputs.js';
import { count } from '../options.js';
import { addPlanOptions, openJob, type PlanOptions, sourcesOf } from '../planning.js';
import { reportFiles } from '../report.js';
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
  const { target, output, report, json } = options;
  if (output !== undefined && !target) {
    throw new InputError('-o names the file for the code. Add --target, such as js or openmp.');
  }
  const job = await openJob(path, options);
  const inputs = await readInputs(options.inputs ?? [], job.inputs, options.grey);
  await checkDestinations({ '-o': output, '--report': report }, [
    ...sourcesOf(path, options),
    ...inputs.paths,
  ]);

  const plan = await job.search(inputs);
  const { summary, fields } = plan;
  const sources = target && (await emitCode(plan, target, path));
  const files = [
    ...(sources && output !== undefined ? await placeCode(sources, output) : []),
    ...(await reportFiles(report, path, () => ({ ...plan.shown, code: sources }))),
  ];
  await writeAtomically(files);

  const code = sources && output === undefined ? standAlone(sources) : undefined;
  const written = files.map((file) => file.path);
  if (json) return printJson({ ...fields, files: written, code });
  const account = written.length > 0 ? `${summary}\n${describeWritten(written)}` : summary;
  await print(code ?? account);
  if (code !== undefined) tell(account);
}
