import type { Command } from 'commander';
import { targetNamed } from '../../emit/targets/index.js';
import { table } from '../../src/columns.js';
import { outputPath } from '../destinations.js';
import { interruptibly, warn } from '../exit.js';
import { writeAtomically } from '../files.js';
import { requireAll } from '../inputs.js';
import { addPlacementOptions } from '../options.js';
import { checkFormat, encode } from '../outputs.js';
import { addPlanOptions, emitCode, filesOf, type PlanOptions, readProblem } from '../planning.js';
import { withProgress } from '../progress.js';
import { planAsJson } from '../summary.js';
import { describeWritten, print, printJson } from '../terminal.js';

const EXAMPLES = String.raw`
Examples:
  printf 'range n = 100 : i\ny[i] = 2 * x\ntotal = y[i] * y[i]\noutput y, total\n' > sum.tensor
  eggwright run sum.tensor --inputs x=1.5 --out sum.npz

With files of your own:
  eggwright run ccsd.tensor --grid 2x2 --inputs water.npz --out next.npz
  eggwright run product.tensor --target js --inputs A=a.npy --inputs B=b.npy --out c.npy
  eggwright run sobel.image --inputs a=photo.png --out edges.png`;

export function define(command: Command): void {
  addPlanOptions(command, 'what runs the plan; by default the fastest that is installed')
    .option(
      '--out <file>',
      'write the outputs to FILE.npz, or the only one to FILE.npy or FILE.png',
      outputPath,
    )
    .description('Optimize a specification, and run it on NumPy arrays or PNG pictures.');
  addPlacementOptions(command.optionsGroup('Several machines:'))
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(path: string, options: PlanOptions): Promise<void> {
  const { out, output, report } = options;
  const { job, inputs, search } = await readProblem(path, options);
  if (out !== undefined) checkFormat(out, job.outputs);
  requireAll(inputs, job.inputs);
  job.check?.(inputs);

  const found = await search(1);
  const { plan, summary, fields } = found;
  const program = await withProgress('compiling', () =>
    interruptibly((signal) => plan.compile(options.target, { signal })),
  );
  const { target, runtime } = program;
  const execute = found.run.bind(found, program);
  // With no ranks to end, a signal is left to stop the process, even within a long product.
  const { results, countedPeak } = await withProgress(`running on ${target}`, () =>
    targetNamed(target).traits.ranks ? interruptibly(execute) : execute(),
  );
  const code = (output ?? report) === undefined ? [] : await emitCode(found, target, path, options);
  const arrays = out === undefined ? [] : [{ path: out, content: encode(out, results, inputs) }];
  const files = await writeAtomically([...arrays, ...(await filesOf(found, code, path, options))]);

  for (const [name, { data }] of Object.entries(results)) {
    if (data.every(Number.isFinite)) continue;
    warn(`${name} holds NaN or infinity. Look for such inputs, or for a division by zero.`);
  }
  const outputs = Object.entries(results).map(([name, { shape, data }]) => ({
    name,
    shape,
    value: shape.length === 0 ? data[0] : undefined,
  }));
  if (options.json)
    return printJson({ ...planAsJson(plan, fields), target, runtime, countedPeak, outputs, files });
  const rows = outputs.map(({ name, shape, value }) => [
    name,
    value === undefined ? `shape (${shape.join(', ')})` : String(value),
  ]);
  await print(
    `${summary}\nOutputs from ${target}${runtime ? ` (${runtime})` : ''}:\n${table(rows, [])}`,
  );
  if (files.length > 0) await print(`\n${describeWritten(files)}`);
  if (out === undefined && outputs.some(({ value }) => value === undefined)) {
    warn('the output arrays were not kept. Add --out FILE.npz.');
  }
}
