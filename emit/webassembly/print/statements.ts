// The statements of a function.
import { compare, minus, variable } from '../../loops/build.js';
import { assignedVariables, holdsVectorLoop } from '../../loops/inspect.js';
import {
  BYTES,
  type Call,
  type Expression,
  type For,
  type Scratch,
  type Statement,
  type Variable,
} from '../../loops/program.js';
import { JOB } from '../layout.js';
import { atomic } from './atomics.js';
import { type Frame, JOB_POINTER, typeOfLocal } from './frame.js';
import { productCall } from './product.js';
import {
  access,
  block,
  branch,
  branchIf,
  call,
  choose,
  type Code,
  constant,
  get,
  i32,
  loop,
  op,
  set,
} from './instructions.js';
import { LaneStatements, scalarAssignment } from './lane-statements.js';
import { Lanes } from './lanes.js';
import { outline } from './outline.js';
import { jobWord, Scalars } from './scalars.js';
import { Strides } from './strides.js';

/** A stopped run ends in a trap, which its caller expects. */
const TRAP_IF_STOPPED = choose(
  access('i32.atomic_load', jobWord(JOB.stop), [], 'i32'),
  op('unreachable'),
);

interface Place {
  /** The labels between here and the end of the innermost loop. */
  readonly exit: number;
  /** Within a vector loop. */
  readonly lanes?: LaneStatements;
}

export class Statements {
  private readonly scalars: Scalars;

  constructor(private readonly frame: Frame) {
    this.scalars = new Scalars(frame);
  }

  block(body: readonly Statement[], place: Place = { exit: 0 }): Code {
    return this.frame.scope(() => body.map((it) => this.statement(it, place)));
  }

  private statement(it: Statement, place: Place): Code {
    const { scalars } = this;
    const { exit, lanes } = place;
    switch (it.kind) {
      case 'let':
        return lanes?.declaration(it) ?? this.declare(it.variable, it.value);
      case 'assign':
        return lanes?.assignment(it) ?? scalarAssignment(it, scalars);
      case 'if': {
        const inner = { exit: exit + 1, lanes };
        const test = scalars.test(it.when);
        return choose(test, this.block(it.body, inner), this.block(it.otherwise, inner));
      }
      case 'for':
        return it.schedule === 'parallel' ? this.fork(it) : this.count(it, lanes);
      case 'while': {
        const leave = it.when.length ? branchIf(1, op('i32.eqz', scalars.test(it.when))) : [];
        return block(loop(leave, this.block(it.body, { exit: 1 }), branch(0)));
      }
      case 'break':
        return branch(exit);
      case 'atomic':
        return atomic(it, scalars);
      case 'call':
        return this.call(it);
      case 'gemm':
        return this.block(productCall(it));
      case 'scratch':
        return set(this.frame.declare(it.array), this.roomFor(it));
      case 'prefetch':
        return [];
    }
  }

  private declare(own: Variable, value: Expression): Code {
    const code = this.scalars.value(value);
    return set(this.frame.declare(own), code);
  }

  private roomFor(it: Scratch): Code {
    const { frame } = this;
    if (it.values) return op('i32.add', JOB_POINTER, i32(frame.module.constants(it)));
    return frame.reserve(it.length * BYTES[it.array.type]);
  }

  /** A vector loop runs its widest passes first, and what is left over one at a time. */
  private count(it: For, outer?: LaneStatements): Code {
    const { counter, start, end, step, body } = it;
    const strides = it.schedule === 'vector' && !holdsVectorLoop(it) && new Strides(it);
    const bound = end.kind === 'literal' ? end : variable('end');
    const code = [bound.kind === 'variable' ? this.declare(bound, end) : []];
    code.push(this.declare(counter, start));
    const isKnown = start.kind === 'literal' && end.kind === 'literal';
    let left = isKnown ? Math.max(0, Math.ceil((end.value - start.value) / step)) : NaN;

    const passes = (width: number, lanes?: LaneStatements): Code => {
      const slot = this.frame.slotOf(counter);
      const goesOn = this.scalars.test([compare(counter, '<', minus(bound, (width - 1) * step))]);
      const pass = this.block(body, { exit: 1, lanes });
      const advance = set(slot, op('i64.add', get(slot), constant('index', width * step)));
      const isSingle = left < 2 * width;
      left %= width;
      return choose(goesOn, loop(pass, advance, isSingle ? [] : branchIf(0, goesOn)));
    };
    for (const width of strides ? strides.widths() : []) {
      if (!strides || left < width) continue;
      const lanes = new LaneStatements(new Lanes(width, strides, this.scalars), this.scalars);
      code.push(lanes.summing(assignedVariables(body), () => passes(width, lanes)));
    }
    return left === 0 ? code : [code, passes(1, outer)];
  }

  private call({ callee, arguments: given }: Call): Code {
    const { frame, scalars } = this;
    const kernel = frame.module.kernel(callee);
    const values = given.map((it, n) => {
      if (callee.parameters[n].kind === 'variable' || it.kind !== 'element')
        return scalars.value(it);
      const { pointer, offset } = scalars.address(it);
      return op('i32.add', pointer, i32(offset));
    });
    return [TRAP_IF_STOPPED, call(kernel.number, frame.contextFor(kernel), ...values)];
  }

  private fork(it: For): Code {
    const { frame, scalars } = this;
    const { bounds, passes, task } = outline(it);
    const [callee, taken] = [frame.module.task(task), task.parameters.slice(0, -2)];
    return frame.scope(() => {
      const prepared = bounds.map((bound) => this.declare(bound.variable, bound.value));
      const pointer = frame.reserve(8 * taken.length);
      const stores = taken.map((named, n) =>
        access(`${typeOfLocal(named)}.store`, { pointer, offset: 8 * n }, frame.read(named)),
      );
      const count = op('f64.from_i64', scalars.value(passes));
      const given = [pointer, i32(callee.number), count, i32(Number(it.balance === 'dynamic'))];
      const fork = call(frame.module.imported('fork'), frame.contextFor(callee), ...given);
      return [prepared, stores, fork];
    });
  }
}
