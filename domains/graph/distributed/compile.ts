// From a program to the kernels that processes load. One that cannot be read cannot run there.
import { Recent } from '../../../driver/cache.js';
import { graphParts } from '../../../driver/forms/graph-parts.js';
import { planOf } from '../../../driver/plan.js';
import type { Actions } from '../../../driver/specializer.js';
import type { LoadedOperators } from '../../../emit/graphs/parts.js';
import type { Column } from '../../../emit/graphs/program.js';
import { BYTES } from '../../../emit/loops/program.js';
import type { Launching, Target } from '../../../emit/targets/target.js';
import { InputError } from '../../../src/errors.js';
import { keyOf } from '../compile.js';
import { readProgram, Unspecialized } from '../operators/read.js';
import type { Program } from '../program.js';
import { columnsOf, lowerParts, messageTypeOf } from './lower.js';
import type { Shape } from './traffic.js';

export interface PartCode extends Pick<Actions<never>, 'emit'> {
  readonly shape: Shape;
  load(target: Target, launching: Launching): Promise<LoadedOperators>;
}

/** Each process works out ids by itself. */
const sentBytes = (columns: readonly Column[], end: 'ofSource' | 'ofTarget'): number =>
  columns.slice(1).reduce((sum, column) => sum + (column[end] ? BYTES[column.type] : 0), 0);

function codeOf(program: Program): PartCode {
  const reading = readProgram(program);
  const columns = columnsOf(reading);
  const builder = {
    name: 'graphs',
    form: graphParts,
    lower: () => lowerParts(reading),
    bind: (operators: LoadedOperators) => operators,
  };
  const loaded = new Map<string, LoadedOperators>();
  return {
    shape: {
      traits: reading.traits,
      listens: program.listens !== undefined,
      sourceBytes: sentBytes(columns, 'ofSource'),
      targetBytes: sentBytes(columns, 'ofTarget'),
      messageBytes: BYTES[messageTypeOf(reading)],
    },
    emit: planOf(builder, {}).emit,
    async load({ name }, { hosts, launcher, signal }) {
      const key = JSON.stringify([name, hosts, launcher]);
      const operators =
        loaded.get(key) ??
        (await planOf(builder, {}, { hosts, launcher }).compile(name, { signal }));
      loaded.set(key, operators);
      return operators;
    },
  };
}

const known = new Recent<PartCode>(256);

export function partCodeOf(program: Program): PartCode {
  const key = keyOf(program);
  try {
    return known.get(key) ?? known.set(key, codeOf(program));
  } catch (error) {
    if (!(error instanceof Unspecialized)) throw error;
    throw new InputError(error.refusal.warning(error.operator, 'it cannot run on processes'));
  }
}
