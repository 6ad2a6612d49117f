// The kernel around the passes: its parameters, the temporary images, and the loop over time steps.
// A target gives the body of each pass.
import { element, loops, variable } from '../../../emit/loops/build.js';
import type {
  ArrayType,
  ArrayVariable,
  Procedure,
  Statement,
} from '../../../emit/loops/program.js';
import type { Kernel, KernelParameter } from '../../../emit/specializer/kernel.js';
import type { Box, Pipeline } from '../pipeline.js';
import type { Pass, Round, Schedule } from '../schedule.js';
import type { Memory } from './translate.js';

/** One array that a result is written to. */
export interface Store {
  readonly node: number;
  readonly array: ArrayVariable;
  readonly box?: Box;
}

/** The arrays of one pass. It takes as parameters just those that it asks for. */
export interface PassMemory extends Memory {
  readonly stores: readonly Store[];
  nameOf(node: number): string;
  /** Undefined elements in the precision, which are the pass's own while it runs. Ask only once. */
  workspace(length: number): ArrayVariable;
}

export type PassLowering = (pass: Pass, memory: PassMemory) => Statement[];

/** Maps an array of the first step to the one that has its part in another. */
type Roles = ReadonlyMap<ArrayVariable, ArrayVariable>;

interface Step {
  readonly callee: Procedure;
  readonly arrays: readonly ArrayVariable[];
}

const array = (name: string, type: ArrayType, writable: boolean): ArrayVariable => ({
  kind: 'array',
  name,
  type,
  writable,
});

/** The arrays of the entry. */
class Signature {
  readonly parameters = new Map<ArrayVariable, KernelParameter>();
  readonly inputs: readonly ArrayVariable[];
  readonly tables: readonly ArrayVariable[];
  readonly scalars: readonly ArrayVariable[];
  readonly outputs: readonly ArrayVariable[];
  readonly temporaries: ArrayVariable[] = [];
  private shared?: ArrayVariable;

  constructor(readonly pipeline: Pipeline) {
    const { shape, inputs, tables, parameters, outputs, nodes } = pipeline;
    this.inputs = inputs.map(({ name, type }) => this.add({ name, type, shape, role: 'input' }));
    this.tables = tables.map(({ name, type, length }) =>
      this.add({ name, type, shape: [length], role: 'input' }),
    );
    this.scalars = parameters
      .slice(0, 1)
      .map(() =>
        this.add({ name: 'scalars', type: 'f64', shape: [parameters.length], role: 'input' }),
      );
    this.outputs = outputs.map(({ name, type, box }, at) => {
      const isRead = nodes.some((node) => node.op === 'previous' && node.output === at);
      return this.add({ name, type, shape, role: box || isRead ? 'update' : 'output' });
    });
  }

  image(name: string): ArrayVariable {
    const { shape, precision: type } = this.pipeline;
    return this.add({ name, type, shape, role: 'workspace' });
  }

  temporary(busy: ReadonlySet<ArrayVariable>): ArrayVariable {
    const free = this.temporaries.find((held) => !busy.has(held));
    if (free) return free;
    this.temporaries.push(this.image(`temporary_${this.temporaries.length + 1}`));
    return this.temporaries[this.temporaries.length - 1];
  }

  /** All passes share one, as long as the longest that is asked for. */
  workspace(length: number): ArrayVariable {
    const { precision: type } = this.pipeline;
    this.shared ??= array('workspace', type, true);
    const shape = [Math.max(length, this.parameters.get(this.shared)?.shape[0] ?? 0)];
    this.parameters.set(this.shared, { name: 'workspace', type, shape, role: 'workspace' });
    return this.shared;
  }

  private add(parameter: KernelParameter): ArrayVariable {
    const added = array(parameter.name, parameter.type, parameter.role !== 'input');
    this.parameters.set(added, parameter);
    return added;
  }
}

function describe(
  { results, sources, rows, tile, jam, split }: Pass,
  { nameOf }: PassMemory,
): string {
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
  const homes = new Map<number, ArrayVariable>();
  const lastReads = new Map(
    passes.flatMap(({ sources }, at) => sources.map((node) => [node, at] as const)),
  );
  const isReadFrom = (node: number, first: number): boolean => (lastReads.get(node) ?? -1) >= first;

  return passes.map((pass, position) => {
    const own = new Map<ArrayVariable, ArrayVariable>();
    const take = (given: ArrayVariable, writable = false, name = given.name): ArrayVariable => {
      const taken = own.get(given) ?? array(name, given.type, writable);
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
    const memory: PassMemory = {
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
      scalars: () => take(signature.scalars[0]),
      workspace: (length) => take(signature.workspace(length), true),
    };
    const body = lowerPass(pass, memory);
    const taken = [...own].sort(([, a], [, b]) => Number(a.writable) - Number(b.writable));
    const callee = {
      name: `compute_${nameOf(pass.results[0])}`,
      comment: [describe(pass, memory)],
      parameters: taken.map(([, parameter]) => parameter),
      body,
    };
    return { callee, arrays: taken.map(([given]) => given) };
  });
}

/**
 * Steps write in turn to the outputs and to one spare image for each that is fed back, so that the
 * last ends in the outputs.
 */
function runRounds(
  rounds: readonly Round[],
  steps: readonly Step[][],
  signature: Signature,
): Statement[] {
  const { inputs, outputs, pipeline } = signature;
  const total = rounds.reduce((sum, { repeat }) => sum + repeat, 0);
  const feeds = total > 1 ? (pipeline.steps?.feeds ?? []) : [];
  const fed = new Set(feeds.map(({ output }) => outputs[output]));
  const spares: Roles = new Map(
    [...fed].map((held) => [held, signature.image(`${held.name}_spare`)]),
  );
  const writtenAt = (time: number, output: ArrayVariable): ArrayVariable =>
    (total - time) % 2 === 1 ? output : (spares.get(output) ?? output);
  const calls = (round: number, time: number): Statement[] => {
    const roles: Roles = new Map(
      (time > 0 ? feeds : []).map(({ input, output }) => [
        inputs[input],
        writtenAt(time - 1, outputs[output]),
      ]),
    );
    return steps[round].map(({ callee, arrays }) => ({
      kind: 'call',
      callee,
      arguments: arrays.map((given) => element(roles.get(given) ?? writtenAt(time, given), 0)),
    }));
  };

  const body: Statement[] = [];
  let time = 0;
  rounds.forEach(({ repeat }, round) => {
    const end = time + repeat;
    while (time < end) {
      const pairs = time > 0 ? Math.floor((end - time) / 2) : 0;
      if (pairs > 1) {
        const both = [...calls(round, time), ...calls(round, time + 1)];
        body.push(...loops([{ counter: variable('pair'), end: pairs }], both));
        time += 2 * pairs;
      } else body.push(...calls(round, time++));
    }
  });
  return body;
}

export function lowerRounds({ pipeline, rounds }: Schedule, lowerPass: PassLowering): Kernel {
  const signature = new Signature(pipeline);
  const steps = rounds.map((round) => lowerRound(round, signature, lowerPass));
  const body = runRounds(rounds, steps, signature);
  const { shape, precision, parameters: scalars } = pipeline;
  const lengths = [...signature.parameters.values()].map(({ name, shape: own, role }) => ({
    name: `${name}_length`,
    value: role === 'workspace' ? own.reduce((a, b) => a * b) : 0,
  }));
  const comment = [
    `Images are ${shape.join(' x ')}, in C order. No array that is written may overlap another.`,
    ...(scalars.length > 0 ? [`The scalars are ${scalars.join(', ')}.`] : []),
  ];
  return {
    parameters: [...signature.parameters.values()],
    program: {
      comment: [`An image pipeline in ${precision}.`],
      sizes: lengths.filter(({ value }) => value > 0),
      kernels: steps.flat().map(({ callee }) => callee),
      entries: [{ name: 'pipeline', comment, parameters: [...signature.parameters.keys()], body }],
    },
  };
}
