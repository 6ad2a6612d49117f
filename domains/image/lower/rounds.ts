// The kernel around the passes: its parameters, the temporary images, and the loop over time steps.
// A target gives the body of each pass.
import { append, recordProcedure } from '../../../emit/loops/builder/recording.js';
import { type ArrayView, code, type LoopKernel } from '../../../emit/loops/index.js';
import { lengthOf } from '../../../emit/arrays/checks.js';
import type { Kernel, KernelParameter } from '../../../emit/kernel.js';
import type { Pipeline } from '../pipeline.js';
import type { Pass, Round, Schedule } from '../schedule.js';
import type { Memory, Store } from './translate.js';

export type PassLowering = (pass: Pass, memory: Memory) => void;

/** Maps an array of the first step to the one that has its part in another. */
type Roles = ReadonlyMap<ArrayView, ArrayView>;

interface Step {
  readonly kernel: LoopKernel;
  readonly arrays: readonly ArrayView[];
}

/** The arrays of the entry. */
class Signature {
  readonly parameters = new Map<ArrayView, KernelParameter>();
  readonly inputs: readonly ArrayView[];
  readonly tables: readonly ArrayView[];
  /** For each, its array and its position there. */
  readonly scalars: readonly (readonly [ArrayView, number])[];
  readonly outputs: readonly ArrayView[];
  readonly temporaries = new Set<ArrayView>();
  private shared?: ArrayView;

  constructor(readonly pipeline: Pipeline) {
    const { shape, inputs, tables, parameters, outputs, nodes } = pipeline;
    this.inputs = inputs.map(({ name, type }) => this.add({ name, type, shape, role: 'input' }));
    this.tables = tables.map(({ name, type, length }) =>
      this.add({ name, type, shape: [length], role: 'input' }),
    );
    const list = (name: string, type: 'f32' | 'f64', length: number): ArrayView =>
      this.add({ name, type, shape: [length], role: 'input' });
    let all: ArrayView | undefined;
    this.scalars = parameters.map((name, at) =>
      pipeline.hasScalarsApart
        ? [list(name, pipeline.precision, 1), 0]
        : [(all ??= list('scalars', 'f64', parameters.length)), at],
    );
    this.outputs = outputs.map(({ name, type, box }, at) => {
      const isRead = nodes.some((node) => node.op === 'previous' && node.output === at);
      return this.add({ name, type, shape, role: box || isRead ? 'update' : 'output' });
    });
  }

  image(name: string): ArrayView {
    const { shape, precision: type } = this.pipeline;
    return this.add({ name, type, shape, role: 'workspace' });
  }

  temporary(busy: ReadonlySet<ArrayView>): ArrayView {
    const free = [...this.temporaries].find((held) => !busy.has(held));
    const temporary = free ?? this.image(`temporary_${this.temporaries.size + 1}`);
    this.temporaries.add(temporary);
    return temporary;
  }

  /** All passes share one, as long as the longest that is asked for. */
  workspace(length: number): ArrayView {
    const { precision: type } = this.pipeline;
    this.shared ??= code.array('workspace', type);
    const shape = [Math.max(length, this.parameters.get(this.shared)?.shape[0] ?? 0)];
    this.parameters.set(this.shared, { name: 'workspace', type, shape, role: 'workspace' });
    return this.shared;
  }

  private add(parameter: KernelParameter): ArrayView {
    const { name, type, role } = parameter;
    const added = code[role === 'input' ? 'input' : 'array'](name, type);
    this.parameters.set(added, parameter);
    return added;
  }
}

function describe({ results, sources, rows, tile, jam, split }: Pass, { nameOf }: Memory): string {
  const list = (nodes: readonly number[]): string => nodes.map(nameOf).join(', ');
  return [
    `${list(results)}${sources.length > 0 ? ` from ${list(sources)}` : ''}`,
    ...(rows.length > 0 ? [`keeping rows of ${list(rows)}`] : []),
    `in tiles of ${tile.join(' x ')}`,
    ...(jam > 1 ? [`${jam} rows at once`] : []),
    ...(split ? ['the interior apart from the border'] : []),
  ].join('; ');
}

function lowerRound(round: Round, signature: Signature, lowerPass: PassLowering): Step[] {
  const { nodes, passes } = round;
  const { pipeline } = signature;
  const nameOf = (id: number): string => {
    const node = nodes[id];
    if (node.op === 'input') return pipeline.inputs[node.input].name;
    return node.name ?? pipeline.outputs[round.outputs.indexOf(id)]?.name ?? `stage_${id}`;
  };
  const homes = new Map<number, ArrayView>();
  const lastReads = new Map(
    passes.flatMap(({ sources }, at) => sources.map((node) => [node, at] as const)),
  );
  const isReadFrom = (node: number, first: number): boolean => (lastReads.get(node) ?? -1) >= first;

  return passes.map((pass, position) => {
    const own = new Map<ArrayView, ArrayView>();
    const take = (given: ArrayView, writable = false, name = given.array.name): ArrayView => {
      const taken = own.get(given) ?? code[writable ? 'array' : 'input'](name, given.type);
      own.set(given, taken);
      return taken;
    };
    for (const node of homes.keys()) if (!isReadFrom(node, position)) homes.delete(node);
    const earlier = new Map(homes);
    const busy = new Set(earlier.values());
    const stores = pass.results.flatMap((node): Store[] => {
      const outputs = [...round.outputs.keys()].filter((at) => round.outputs[at] === node);
      const isRead = nodes[node].op !== 'input' && isReadFrom(node, position + 1);
      const whole = outputs.find(
        (at) => !pipeline.outputs[at].box && pipeline.outputs[at].type === pipeline.precision,
      );
      const toOutputs = outputs.map((at) => ({
        node,
        array: take(signature.outputs[at], true),
        box: pipeline.outputs[at].box,
      }));
      if (whole !== undefined) homes.set(node, signature.outputs[whole]);
      if (whole !== undefined || (!isRead && outputs.length > 0)) return toOutputs;
      const temporary = signature.temporary(busy);
      busy.add(temporary);
      homes.set(node, temporary);
      return [...toOutputs, { node, array: take(temporary, true, nameOf(node)) }];
    });
    const memory: Memory = {
      pipeline,
      nodes,
      stores,
      nameOf,
      image(id) {
        const node = nodes[id];
        if (node.op === 'input') return take(signature.inputs[node.input]);
        if (node.op === 'previous') return take(signature.outputs[node.output]);
        const home = pass.sources.includes(id) ? earlier.get(id) : undefined;
        return home && take(home, false, nameOf(id));
      },
      table: (table) => take(signature.tables[table]),
      scalar(parameter) {
        const [array, at] = signature.scalars[parameter];
        return take(array).at(at);
      },
      workspace: (length) => take(signature.workspace(length), true),
    };
    // The parameters are known only after the body.
    const { statements } = recordProcedure(() => lowerPass(pass, memory));
    const taken = [...own].sort(
      ([, a], [, b]) => Number(a.array.writable) - Number(b.array.writable),
    );
    const parameters = taken.map(([, parameter]) => parameter);
    const kernel = code.kernel(`compute_${nameOf(pass.results[0])}`, parameters, () => {
      code.describe(describe(pass, memory));
      statements.forEach(append);
    });
    return { kernel, arrays: taken.map(([given]) => given) };
  });
}

/**
 * Steps write in turn to the outputs and to one spare image for each that is fed back, so that the
 * last ends in the outputs.
 */
function runRounds(rounds: readonly Round[], steps: readonly Step[][], signature: Signature): void {
  const { inputs, outputs, pipeline } = signature;
  const total = rounds.reduce((sum, { repeat }) => sum + repeat, 0);
  const feeds = total > 1 ? (pipeline.steps?.feeds ?? []) : [];
  const fed = new Set(feeds.map(({ output }) => outputs[output]));
  const spares: Roles = new Map(
    [...fed].map((held) => [held, signature.image(`${held.array.name}_spare`)]),
  );
  const writtenAt = (time: number, output: ArrayView): ArrayView =>
    (total - time) % 2 === 1 ? output : (spares.get(output) ?? output);
  const calls = (round: number, time: number): void => {
    const roles: Roles = new Map(
      (time > 0 ? feeds : []).map(({ input, output }) => [
        inputs[input],
        writtenAt(time - 1, outputs[output]),
      ]),
    );
    for (const { kernel, arrays } of steps[round])
      kernel(...arrays.map((given) => roles.get(given) ?? writtenAt(time, given)));
  };

  let time = 0;
  rounds.forEach(({ repeat }, round) => {
    const end = time + repeat;
    while (time < end) {
      const pairs = time > 0 ? Math.floor((end - time) / 2) : 0;
      if (pairs > 1) {
        code.for('pair', pairs, () => [time, time + 1].forEach((at) => calls(round, at)));
        time += 2 * pairs;
      } else calls(round, time++);
    }
  });
}

export function lowerRounds({ pipeline, rounds }: Schedule, lowerPass: PassLowering): Kernel {
  const signature = new Signature(pipeline);
  const steps = rounds.map((round) => lowerRound(round, signature, lowerPass));
  // This adds the spare images to the signature.
  const { statements } = recordProcedure(() => runRounds(rounds, steps, signature));
  const { shape, precision, parameters: scalars } = pipeline;
  const entry = code.entry('pipeline', [...signature.parameters.keys()], () => {
    code.describe(
      `Images are ${shape.join(' x ')}, in C order. No array that is written may overlap another.`,
    );
    if (scalars.length > 0) code.describe(`The scalars are ${scalars.join(', ')}.`);
    statements.forEach(append);
  });
  const parameters = [...signature.parameters.values()];
  const sizes = parameters
    .filter(({ role }) => role === 'workspace')
    .map((it) => ({ name: `${it.name}_length`, value: lengthOf(it.shape) }));
  const comment = [`An image pipeline in ${precision}.`];
  return { parameters, program: code.program([entry], { comment, sizes }) };
}
