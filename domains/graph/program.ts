// What both styles come to. In a step, each active vertex sends along its edges, the messages for one
// vertex are combined, and that vertex receives the result and says whether it is active next.

export type Values = Float64Array | Int32Array | Uint8Array;

export type FieldType = 'f64' | 'i32' | 'u8';

export const typeOfField = (values: Values): FieldType =>
  values instanceof Float64Array ? 'f64' : values instanceof Int32Array ? 'i32' : 'u8';

/** What every vertex has besides its fields. */
export const VERTEX_FACTS = ['id', 'outDegree', 'inDegree'] as const;

/** What a step can hand to an operator. `a` and `b` are two messages. */
type Subject = 'source' | 'target' | 'weight' | 'a' | 'b' | 'message' | 'context' | 'parameters';

/** A subject, or one of its properties. */
export type Operand = readonly [subject: Subject, property?: string];

export interface Operator {
  /** As the user knows it. */
  readonly name: string;
  readonly code: (...operands: never[]) => unknown;
  readonly operands: readonly Operand[];
}

export interface Program {
  readonly send: Operator;
  readonly combine: Operator;
  readonly receive: Operator;
  readonly listens?: Operator;
  readonly priority?: Operator;
  /** The message of an active vertex that got none. */
  readonly otherwise?: number;
  readonly fields: readonly (readonly [name: string, type: FieldType])[];
  readonly parameters: readonly string[];
  /** Without weights, each is the constant 1. */
  readonly weighted: boolean;
}

/** What the reading of a program has proved. The rules depend on nothing else of it. */
export interface Traits {
  /** `combine` gives one of its operands, always the same one, so any message will do. */
  readonly takesAny: boolean;
  /** `send` reads no field of its source that `receive` writes. */
  readonly independent: boolean;
  /** A vertex that has received never listens again. */
  readonly settles: boolean;
  readonly hasOtherwise: boolean;
  readonly hasPriority: boolean;
  /** Of one vertex, in all fields. */
  readonly stateBytes: number;
}

/** For work that is no program of a user's. */
export const NO_TRAITS: Traits = {
  takesAny: false,
  independent: false,
  settles: false,
  hasOtherwise: false,
  hasPriority: false,
  stateBytes: 0,
};

/** Step numbers then stay within 32 bits, even after some arithmetic. */
export const MOST_STEPS = 2 ** 30;
export const MOST_VERTICES = 2 ** 30;
export const MOST_ENTRIES = 2 ** 31 - 1;
