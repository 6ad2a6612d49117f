// The equations that a plan prints, read back by a parser of this file's own, compute its specification.
import { expect, test } from 'vitest';
import type { DenseArray } from 'eggwright/emit';
import { optimizeTensors, type TensorPlan } from 'eggwright/tensor';
import { expectClose } from './agreement.js';
import { DOUBLES, evaluate, Random, randomProblem, type Tensor } from './random.js';

function accessOf(text: string) {
  const [, tensor, indices] = /^([^[]+)(?:\[(.*)\])?$/.exec(text)!;
  return { tensor, indices: indices ? indices.split(',') : [] };
}

/** A sum of products of numbers and tensors. */
const sumOf = (text: string) => ({
  addends: ` + ${text}`.match(/ [+-] (?:(?! [+-] ).)+/g)!.map((addend) => ({
    negated: addend[1] === '-',
    factors: ` * ${addend.slice(3)}`.match(/ [*/] \S+/g)!.map((factor) => ({
      divides: factor[1] === '/',
      operand: /^-?\d/.test(factor.slice(3)) ? Number(factor.slice(3)) : accessOf(factor.slice(3)),
    })),
  })),
});

function follow({ steps }: TensorPlan, inputs: Record<string, DenseArray>, outputs: string[]) {
  const values = new Map<string, Tensor<number>>(
    Object.entries(inputs).map(([name, { shape, data }]) => [name, { shape, data: [...data] }]),
  );
  for (const { op, equation, output } of steps) {
    if (op === 'allocate') continue;
    const [, target, adds, source] = /^(\S+) (\+?)= (?:sum of )?(.*?)(?:, stored in .*)?$/.exec(
      equation,
    )!;
    // The brackets of a step that moves data hold distributions, and every element keeps its place.
    // Partial sums are taken for whole ones from the start.
    const own = output.shape.map((_, mode) => `m${mode}`).join();
    const indexed = (text: string) =>
      op === 'contract' || op === 'elementwise'
        ? text
        : text.replace(/(\[.*\])?$/, own && `[${own}]`);
    const left = accessOf(indexed(target));
    const right = sumOf(adds ? `${indexed(source)} + ${indexed(target)}` : indexed(source));
    const extents = new Map(left.indices.map((index, mode) => [index, output.shape[mode]]));
    for (const { operand } of right.addends.flatMap(({ factors }) => factors)) {
      if (typeof operand === 'number') continue;
      const { shape } =
        values.get(operand.tensor) ?? expect.fail(`nothing has set what ${equation} reads`);
      expect(
        operand.indices.map((index, mode) => extents.get(index) ?? shape[mode]),
        equation,
      ).toEqual(shape);
      operand.indices.forEach((index, mode) => extents.set(index, shape[mode]));
    }
    values.set(
      left.tensor,
      evaluate({ left, right }, values, (index) => extents.get(index)!, DOUBLES),
    );
  }
  const dense = ({ shape, data }: Tensor<number>) => ({ shape, data: Float64Array.from(data) });
  return Object.fromEntries(outputs.map((name) => [name, dense(values.get(name)!)]));
}

test('on random problems and grids', async () => {
  for (let seed = 0; seed < 60 * Number(process.env.SAMPLES ?? 1); seed++) {
    const { text, grid, inputs, expected } = randomProblem(700_000 + seed, {
      maxRanks: seed % 2 ? 1 : 6,
    });
    const cost = seed % 3 ? 'multiplications' : 'machine';
    const plan = await optimizeTensors(text, {
      grid,
      cost,
      expand: seed % 5 === 0,
      extractor: 'greedy',
      timeLimit: seed % 7 ? 60 : 0,
    });
    const context = `seed ${seed}:\n${text}\n${plan.steps.map(({ equation }) => equation).join('\n')}`;
    try {
      expectClose(follow(plan, inputs, Object.keys(expected)), expected, 1e-9);
    } catch (cause) {
      throw new Error(context, { cause });
    }
  }
});

test('where factoring brings two indices of one name together, also in the comments of the code', async () => {
  const text = `range n = 3 : i j k l c d
    R[i,j] = g[k,l,c,d] * t[c,k] * T[d,l,i,j] + g[l,k,d,c] * u[c,k] * U[d,l,i,j] + g[k,l,c,d] * t[c,i] * t[d,l] * u[k,j]`;
  const random = new Random(1);
  const array = (rank: number) => ({
    shape: Array<number>(rank).fill(3),
    data: Float64Array.from({ length: 3 ** rank }, () => random.next()),
  });
  const inputs = { g: array(4), t: array(2), u: array(2), T: array(4), U: array(4) };
  const plan = await optimizeTensors(text, { cost: 'multiplications' });
  const asWritten = await (await optimizeTensors(text, { algebra: false })).compile('js');
  expectClose(follow(plan, inputs, ['R']), await asWritten.run(inputs), 1e-9);
  const [{ text: code }] = await plan.emit('mpi');
  for (const { op, equation } of plan.steps)
    if (op === 'contract') expect(code).toContain(equation);
});
