// One function while it is printed: its locals, and its part of the thread's stack.
import { variable } from '../../loops/build.js';
import type { Named } from '../../loops/inspect.js';
import type { Procedure, ScalarType, Scratch, Variable } from '../../loops/program.js';
import { inLines } from '../layout.js';
import { type Code, get, i32, op, set, type ValueType, valueTypeOf } from './instructions.js';

/** Every function takes these two first. */
export const [JOB_POINTER, STACK_POINTER] = [get(0), get(1)];

export interface Callee {
  readonly number: number;
  readonly stackBytes: number;
}

/** What a function may ask of the module around it. */
export interface Surroundings {
  /** Whether a product may be fused with any sum that it is added to. */
  readonly isRelaxed: boolean;
  imported(name: string): number;
  kernel(procedure: Procedure): Callee;
  /** Its last two parameters bound its passes. It reads the others from a frame, 8 bytes each. */
  task(procedure: Procedure): Callee;
  /** The bytes of a job before these constants. */
  constants(scratch: Scratch): number;
}

export const typeOfLocal = (named: Named): ValueType =>
  named.kind === 'array' ? 'i32' : valueTypeOf(named.type);

export class Frame {
  /** With the parameters. */
  readonly locals: ValueType[] = ['i32', 'i32'];
  /** The most that it and its callees use. */
  stackBytes = 0;
  private top = 0;
  private readonly slots = new Map<Named, number>();
  private readonly aliases = new Map<Named, Code>();

  constructor(readonly module: Surroundings) {}

  local(type: ValueType): number {
    return this.locals.push(type) - 1;
  }

  /** An array's local holds its address. Code that is printed twice declares anew. */
  declare(named: Named): number {
    const local = this.local(typeOfLocal(named));
    this.slots.set(named, local);
    return local;
  }

  /** What was declared further out has a lower one. */
  slotOf(named: Named): number {
    return this.slots.get(named) ?? this.locals.length;
  }

  read(named: Named): Code {
    return this.aliases.get(named) ?? get(this.slotOf(named));
  }

  /** A variable that stands for some code. */
  alias(type: ScalarType, code: Code): Variable {
    const own = variable('alias', type);
    this.aliases.set(own, code);
    return own;
  }

  /** Code whose `hold` computes a value once, ahead of the result, and gives the code that reads it. */
  holding(make: (hold: (type: ValueType, value: Code) => Code) => Code): Code {
    const steps: Code[] = [];
    const result = make((type, value) => {
      const local = this.local(type);
      steps.push(set(local, value));
      return get(local);
    });
    return [steps, result];
  }

  /** The address of room on the stack, which lasts until its `scope` ends. */
  reserve(bytes: number): Code {
    const start = op('i32.add', STACK_POINTER, i32(this.top));
    this.top += inLines(bytes);
    this.stackBytes = Math.max(this.stackBytes, this.top);
    return start;
  }

  scope(make: () => Code): Code {
    const { top } = this;
    const code = make();
    this.top = top;
    return code;
  }

  /** The first two arguments of a call. */
  contextFor({ stackBytes }: Callee): Code {
    return [JOB_POINTER, this.scope(() => this.reserve(stackBytes))];
  }
}
