// Reads a function for one call, and gives what to do for every call that is like it.
import {
  attempted,
  describe,
  isList,
  OutsideSubset,
  type ParsedFunction,
  readFunction,
  refuse,
  Symbolic,
  type Value,
} from '../../../emit/reader/index.js';
import type { Pipeline } from '../pipeline.js';
import type { Call, Symbols } from './call.js';
import { Grid } from './grid.js';
import { scalarProgram } from './scalars.js';
import { StencilSemantics } from './semantics.js';
import { type Phase, phasesFor } from './stages.js';
import { Quantity, Truth } from './symbols.js';
import { below, type Term } from './terms.js';

/** Beyond this many guards, as from a loop over time, the arguments in them are compared instead. */
const MOST_GUARDS = 16;
/** With more pipelines than this, it is worth trying whether they differ only in scalars. */
const FEW_PIPELINES = 4;
const MOST_PIPELINES = 24;
const TOO_MANY = `loops that need over ${MOST_PIPELINES} different kernels`;

export interface Program {
  readonly phases: readonly Phase[];
  /** What the function returns. It depends on no array that is written. */
  readonly result: (call: Call) => unknown;
}

export interface Translation {
  /** Whether it holds for another call of the same signature. */
  readonly holds: (call: Call) => boolean;
  readonly outcome: Program | OutsideSubset;
}

export function translate(
  source: ParsedFunction,
  call: Call,
  wanted: Pipeline['precision'],
): Translation {
  const isDouble = (object: unknown): boolean =>
    object instanceof Grid && object.data instanceof Float64Array;
  const precision = call.objects.some(isDouble) ? 'f64' : wanted;
  const attempt = (semantics: StencilSemantics): Program | OutsideSubset =>
    attempted(() => {
      const symbols = call.symbols(semantics.terms, source.parameters);
      const result = resultOf(readFunction(source, semantics, symbols.values), symbols, new Set());
      return { phases: phasesOf(semantics, symbols), result };
    });
  // A test on scalars is first left to the kernel, so that one kernel serves for both outcomes.
  let semantics = new StencilSemantics(call, precision, false);
  let outcome = attempt(semantics);
  if (outcome instanceof OutsideSubset && semantics.hedged) {
    semantics = new StencilSemantics(call, precision, true);
    outcome = attempt(semantics);
  }
  return { holds: guard([...semantics.numbers.guards.keys()], call), outcome };
}

function phasesOf({ terms, sweeps }: StencilSemantics, symbols: Symbols): Phase[] {
  const stage = (liftsScalars: boolean, most: number): [Phase[], number] | undefined => {
    const keys = new Set<string>();
    const watch = (key: string): unknown => keys.add(key).size > most && refuse(TOO_MANY);
    const phases = attempted(() => phasesFor({ ...symbols, terms, liftsScalars, watch }, sweeps));
    return phases instanceof OutsideSubset ? undefined : [phases, keys.size];
  };
  const [phases, count] = stage(false, MOST_PIPELINES) ?? [undefined, MOST_PIPELINES + 1];
  const lifted = count > FEW_PIPELINES ? stage(true, count - 1) : undefined;
  return lifted?.[0] ?? phases ?? refuse(TOO_MANY);
}

function guard(guards: readonly Term[], call: Call): Translation['holds'] {
  const valuesFor = scalarProgram(
    guards.length <= MOST_GUARDS
      ? guards
      : below(guards).filter(({ head }) => head.op === 'argument'),
  );
  const expected = valuesFor(call);
  return (other) => valuesFor(other).every((value, at) => Object.is(value, expected[at]));
}

function resultOf(value: Value, symbols: Symbols, seen: Set<Value>): Program['result'] {
  const origin = symbols.origins.get(value);
  if (origin !== undefined) return ({ objects }) => objects[origin];
  if (typeof value !== 'object' || value === null) return () => value;
  if (value instanceof Truth) {
    const compute = scalarProgram([value.term]);
    return (call) => compute(call)[0] !== 0;
  }
  if (value instanceof Quantity) {
    const compute = scalarProgram(value.missing ? [value.term, value.missing] : [value.term]);
    return (call) => {
      const [number, isMissing] = compute(call);
      return isMissing ? undefined : number;
    };
  }
  // A copy of a grid's shape, or two copies of one array, could be told from the real thing.
  if (value instanceof Symbolic || Object.isFrozen(value) || seen.has(value))
    refuse(`${describe(value)} as the result`);
  seen.add(value);
  if (isList(value)) {
    const parts = value.map((part) => resultOf(part, symbols, seen));
    return (call) => parts.map((part) => part(call));
  }
  if (!(value instanceof Map)) return refuse(`${describe(value)} as the result`);
  const parts = [...value].map(([key, part]) => [key, resultOf(part, symbols, seen)] as const);
  return (call) => Object.fromEntries(parts.map(([key, part]) => [key, part(call)]));
}
