import type { Command } from 'commander';
import { table } from '../../src/columns.js';
import { emitCode, placeCode } from '../code.js';
import { interruptibly, warn } from '../exit.js';
import { checkWritable, writeAtomically } from '../files.js';
import { readInputs, requireAll } from '../inputs.js';
import { checkFormat, encode } from '../outputs.js';
import { addPlanOptions, openJob, type PlanOptions, sourcesOf } from '../planning.js';
import { withProgress } from '../progress.js';

interface RunOptions extends PlanOptions {
  readonly out?: string;
}

const EXAMPLES = `
Examples:
  eggwright run ccsd.tensor --grid 2x2 --inputs water.npz --out next.npz
  eggwright run product.tensor --target js --inputs A=a.npy --inputs B=b.npy --out c.npy
  eggwright run sobel.image --inputs a=photo.png --out edges.png`;

export function define(command: Command): void {
  addPlanOptions(command, 'what runs the plan (default: the fastest that is installed)')
    .option(
      '--out <file>',
      'write the outputs to FILE.npz, or the only one to FILE.npy or FILE.png',
    )
    .description('Optimize a specification, and run it on NumPy arrays or PNG pictures.')
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(path: string, options: RunOptions): Promise<void> {
  const { out, output } = options;
  const job = await openJob(path, options, 1);
  if (out !== undefined) checkFormat(out, job.outputs);
  const inputs = await readInputs(options.inputs ?? [], job.inputs);
  requireAll(inputs, job.inputs);
  job.check?.(inputs);
  for (const file of [out, output]) {
    if (file !== undefined)
      await checkWritable(file, [...sourcesOf(path, options), ...inputs.paths]);
  }

  const plan = await job.search(inputs.arrays);
  const { target, runtime, results, countedPeak } = await interruptibly((signal) =>
    withProgress('compiling', (show) =>
      plan.execute(inputs.arrays, signal, (chosen) => show(`running on ${chosen}`)),
    ),
  );
  const files = [
    ...(out === undefined ? [] : [{ path: out, content: encode(out, results) }]),
    ...(output === undefined ? [] : await placeCode(await emitCode(plan, target, path), output)),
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
    process.stdout.write(`${JSON.stringify(result)}\n`);
    return;
  }
  const rows = outputs.map(({ name, shape, value }) => [
    name,
    value === undefined ? `shape (${shape.join(', ')})` : String(value),
  ]);
  process.stdout.write(
    `${plan.summary}\nOutputs from ${target}${runtime ? ` (${runtime})` : ''}:\n${table(rows, [])}`,
  );
  if (written.length > 0) process.stdout.write(`\nWrote ${written.join(', ')}\n`);
  if (out === undefined && outputs.some(({ value }) => value === undefined)) {
    warn('the output arrays were not kept. Add --out FILE.npz.');
  }
}
