import { table } from '../../src/columns.js';
import type { Command } from 'commander';
import type { TensorPlan } from '../../domains/tensor/index.js';
import { type DenseArray, type DistributedTarget, writeNpy, writeNpz } from '../../emit/index.js';
import { InputError } from '../../src/errors.js';
import { emitCode, placeCode } from '../code.js';
import { interruptibly, warn } from '../exit.js';
import { checkWritable, writeAtomically } from '../files.js';
import { readInputs, requireAll } from '../inputs.js';
import {
  addPlanOptions,
  findPlan,
  type PlanOptions,
  readSpecification,
  sourcesOf,
} from '../planning.js';
import { withProgress } from '../progress.js';
import { describePlan, planAsJson } from '../summary.js';

interface RunOptions extends PlanOptions {
  readonly out?: string;
}

type Arrays = Record<string, DenseArray>;

const EXAMPLES = `
Examples:
  eggwright run ccsd.tensor --grid 2x2 --inputs water.npz --out next.npz
  eggwright run product.tensor --target js --inputs A=a.npy --inputs B=b.npy --out c.npy`;

export function define(command: Command): void {
  addPlanOptions(command, 'what runs the plan (default: the fastest that is installed)')
    .option('--out <file>', 'write the outputs to FILE.npz, or the only one to FILE.npy')
    .description('Optimize a specification, and run it on NumPy arrays.')
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(path: string, options: RunOptions): Promise<void> {
  const { out, output } = options;
  const specification = await readSpecification(path);
  if (out?.endsWith('.npy') && specification.outputs.length > 1) {
    throw new InputError(
      `${out} can hold one array, but the outputs are ${specification.outputs.join(', ')}. Write a .npz file.`,
    );
  }
  const inputs = await readInputs(options.inputs ?? [], specification.inputs);
  requireAll(inputs, specification.inputs);
  for (const file of [out, output]) {
    if (file !== undefined)
      await checkWritable(file, [...sourcesOf(path, options), ...inputs.paths]);
  }

  const plan = await findPlan(specification, inputs.arrays, { ...options, calls: 1 });
  const { target, results, countedPeak } = await execute(plan, options.target, inputs.arrays);
  const files = [
    ...(out === undefined ? [] : [{ path: out, content: encode(results, out) }]),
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
    const result = { ...planAsJson(plan), target, countedPeak, outputs, files: written };
    process.stdout.write(`${JSON.stringify(result)}\n`);
    return;
  }
  const rows = outputs.map(({ name, shape, value }) => [
    name,
    value === undefined ? `shape (${shape.join(', ')})` : String(value),
  ]);
  process.stdout.write(
    `${describePlan(plan, options.cost)}\nOutputs from ${target}:\n${table(rows, [])}`,
  );
  if (written.length > 0) process.stdout.write(`\nWrote ${written.join(', ')}\n`);
  if (out === undefined && outputs.some(({ value }) => value === undefined)) {
    warn('the output arrays were not kept. Add --out FILE.npz.');
  }
}

async function execute(
  plan: TensorPlan,
  target: DistributedTarget | undefined,
  arrays: Arrays,
): Promise<{ target: DistributedTarget; results: Arrays; countedPeak?: number }> {
  return interruptibly((signal) =>
    withProgress('compiling', async (show) => {
      const program = await plan.compile(target, { signal });
      try {
        show(`running on ${program.target}`);
        const results = await program.run(arrays, { signal });
        return { target: program.target, results, countedPeak: program.peakMemory };
      } finally {
        await program.dispose();
      }
    }),
  );
}

function encode(results: Arrays, path: string): Uint8Array {
  return path.endsWith('.npy') ? writeNpy(Object.values(results)[0]) : writeNpz(results);
}
