import type { Command } from 'commander';
import { targetNamed } from '../../emit/targets/index.js';
import { table } from '../../src/columns.js';
import { emitCode, placeCode } from '../code.js';
import { checkDestinations, outputPath } from '../destinations.js';
import { interruptibly, warn } from '../exit.js';
import { writeAtomically } from '../files.js';
import { readInputs, requireAll } from '../inputs.js';
import type { Found, Outcome, Program } from '../jobs/job.js';
import { checkFormat, encode } from '../outputs.js';
import { addPlanOptions, openJob, type PlanOptions, sourcesOf } from '../planning.js';
import { withProgress } from '../progress.js';
import { reportFiles } from '../report.js';
import { describeWritten, print, printJson } from '../terminal.js';

interface RunOptions extends PlanOptions {
  readonly out?: string;
}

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
    .description('Optimize a specification, and run it on NumPy arrays or PNG pictures.')
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(path: string, options: RunOptions): Promise<void> {
  const { out, output, report } = options;
  const job = await openJob(path, options, 1);
  if (out !== undefined) checkFormat(out, job.outputs);
  const inputs = await readInputs(options.inputs ?? [], job.inputs, options.grey);
  requireAll(inputs, job.inputs);
  job.check?.(inputs);
  await checkDestinations({ '--out': out, '-o': output, '--report': report }, [
    ...sourcesOf(path, options),
    ...inputs.paths,
  ]);

  const plan = await job.search(inputs);
  const { target, runtime, results, countedPeak } = await execute(plan);
  const code = (output ?? report) === undefined ? [] : await emitCode(plan, target, path);
  const files = [
    ...(out === undefined
      ? []
      : [{ path: out, content: encode(out, results, [...inputs.pictures.values()]) }]),
    ...(output === undefined ? [] : await placeCode(code, output)),
    ...(await reportFiles(report, path, () => ({ ...plan.shown, code }))),
  ];
  await writeAtomically(files);

  for (const [name, { data }] of Object.entries(results)) {
    if (data.every(Number.isFinite)) continue;
    warn(`${name} holds NaN or infinity. Look for such inputs, or for a division by zero.`);
  }
  const outputs = Object.entries(results).map(([name, { shape, data }]) => ({
    name,
    shape,
    value: shape.length === 0 ? data[0] : undefined,
  }));
  const written = files.map((file) => file.path);
  if (options.json) {
    const result = { ...plan.fields, target, runtime, countedPeak, outputs, files: written };
    return printJson(result);
  }
  const rows = outputs.map(({ name, shape, value }) => [
    name,
    value === undefined ? `shape (${shape.join(', ')})` : String(value),
  ]);
  await print(
    `${plan.summary}\nOutputs from ${target}${runtime ? ` (${runtime})` : ''}:\n${table(rows, [])}`,
  );
  if (written.length > 0) await print(`\n${describeWritten(written)}`);
  if (out === undefined && outputs.some(({ value }) => value === undefined)) {
    warn('the output arrays were not kept. Add --out FILE.npz.');
  }
}

function execute(plan: Found): Promise<Outcome & Pick<Program, 'target'>> {
  return withProgress('compiling', async (show) => {
    const { target, run } = await interruptibly((signal) => plan.compile(signal));
    show(`running on ${target}`);
    // With no ranks to end, a signal is left to stop the process, even within a long product.
    const outcome = await (targetNamed(target).traits.ranks ? interruptibly(run) : run());
    return { ...outcome, target };
  });
}
