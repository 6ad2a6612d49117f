// Seeded random loop programs, in which each statement reads what others have just written, from other
// lanes. Their values are small whole numbers, so every order of a sum gives the same bits.
import {
  assign,
  binary,
  branch,
  compare,
  convert,
  declare,
  element,
  type Index,
  index,
  literal,
  loops,
  math,
  plus,
  remainder,
  select,
  times,
  variable,
} from '../../emit/loops/build.js';
import type {
  ArrayVariable,
  Element,
  Expression,
  LoopProgram,
  Procedure,
  Statement,
  Variable,
} from '../../emit/loops/program.js';
import { Random } from './random-programs.js';

/** Of each array of the entry. */
export const LENGTH = 6000;

export const array = (name: string, writable = true): ArrayVariable => ({
  kind: 'array',
  name,
  type: 'f64',
  writable,
});

/** Elements that no other pass of a parallel loop writes. */
interface Region {
  readonly array: ArrayVariable;
  readonly start: Index;
  readonly length: number;
}

interface Scope {
  readonly read: readonly Region[];
  readonly written: readonly Region[];
  readonly values: readonly Variable[];
  /** Those of the values that may be assigned to. */
  readonly sums: readonly Variable[];
  readonly counters: readonly Variable[];
  readonly inParallel: boolean;
  readonly depth: number;
}

const real = (value: number): Expression => literal('f64', value);
const at = ({ array: whole, start }: Region, offset: Index): Element =>
  element(whole, plus(start, offset));
/** Keeps a whole number between -64 and 64. */
const folded = (value: Expression): Expression =>
  binary('-', value, binary('*', real(64), math('trunc', binary('/', value, real(64)))));

export function randomLoops(seed: number): LoopProgram {
  const random = new Random(seed);
  const kernels: Procedure[] = [];

  const anyIndex = ({ counters }: Scope, length: number): Expression =>
    remainder(
      counters.reduce<Expression>(
        (sum, counter) => plus(sum, times(counter, random.pick([0, 1, 1, 7]))),
        index(random.below(length)),
      ),
      length,
    );

  function value(scope: Scope, without?: Region): Expression {
    const readable = [...scope.read, ...scope.written, ...scope.written].filter(
      (region) => region !== without,
    );
    const term = (): Expression => {
      if (scope.values.length > 0 && random.chance(0.3)) return random.pick(scope.values);
      const region = random.pick(readable);
      const loaded = at(region, anyIndex(scope, region.length));
      if (index(region.start).kind !== 'literal' || random.chance(0.85)) return loaded;
      const key = math('abs', loaded);
      const found: Expression = { kind: 'lookup', table: region.array, length: 4, key };
      return select([compare(found, '==', found)], found, real(1));
    };
    return binary(random.pick(['+', '-', '+'] as const), term(), term());
  }

  const counting = (scope: Scope, ...counters: Variable[]): Scope => ({
    ...scope,
    counters: [...scope.counters, ...counters],
    depth: scope.depth + 1,
  });

  function fill(scope: Scope, target: Region, whole = false): Statement[] {
    const [i, j] = [variable('i'), variable('j')];
    const { length } = target;
    if (!whole && length >= 35 && random.chance(0.25)) {
      const end = random.pick([index(7), plus(i, 1)]);
      return loops(
        [
          { counter: i, end: 5, schedule: 'vector' },
          { counter: j, start: 1, end, step: random.pick([1, 2]), schedule: 'vector' },
        ],
        [
          assign(
            at(target, plus(times(i, 7), j)),
            '=',
            folded(value(counting(scope, i, j), target)),
          ),
        ],
      );
    }
    const own = at(target, i);
    const fresh = value(counting(scope, i), target);
    const range = whole ? {} : { start: random.pick([0, 0, 1]), step: random.pick([1, 1, 1, 3]) };
    return loops(
      [{ counter: i, end: length, ...range, schedule: 'vector' }],
      [assign(own, '=', folded(whole ? fresh : binary('+', own, fresh)))],
    );
  }

  function sum(scope: Scope, total: Variable): Statement[] {
    const i = variable('i');
    const values = scope.values.filter((other) => other !== total);
    const term = value({ ...counting(scope, i), values });
    const end = random.pick([0, 20, 70, 300]);
    return [
      ...loops([{ counter: i, end, schedule: 'vector' }], [assign(total, '+=', term)]),
      assign(total, '=', folded(total)),
    ];
  }

  function parallel(scope: Scope, target: Region): Statement[] {
    const [p, q] = [variable('p'), variable('q')];
    const length = Math.min(Math.floor(target.length / 6), random.pick([8, 100, 300]));
    if (length < 4) return [];
    const own = {
      ...target,
      start: plus(target.start, times(plus(times(p, 3), q), length)),
      length,
    };
    // The count of passes may lie on the device.
    const known = convert('index', math('abs', at(scope.read[0], 0)));
    const end = random.pick([index(3), index(3), remainder(known, 4)]);
    const read = [...scope.read, ...scope.written.filter((other) => other !== target)];
    return loops(
      [
        { counter: p, end: 2, schedule: 'parallel' },
        { counter: q, end, schedule: 'parallel' },
      ],
      block({
        ...counting(scope, p, q),
        read,
        written: [own],
        sums: [],
        inParallel: true,
        depth: 1,
      }),
    );
  }

  function call(scope: Scope, target: Region): Statement[] {
    const [from, to, given] = [array('from', false), array('to'), variable('given', 'f64')];
    const source = random.pick(scope.read);
    const body = block({
      read: [{ ...source, array: from, start: 0 }],
      written: [{ ...target, array: to, start: 0 }],
      ...{ values: [given], sums: [], counters: [], inParallel: false, depth: scope.depth + 1 },
    });
    const callee = { name: 'part', comment: [], parameters: [from, to, given], body };
    kernels.push(callee);
    return [{ kind: 'call', callee, arguments: [at(source, 0), at(target, 0), value(scope)] }];
  }

  function block(outer: Scope): Statement[] {
    let scope = outer;
    const kinds = ['fill', 'fill', 'store', 'let', 'sum', 'sum', 'scratch', 'constant'] as const;
    const nested = ['serial', 'serial', 'if', 'call', 'parallel', 'parallel'] as const;
    const next = (): Statement[] => {
      const target = random.pick(scope.written);
      const kind = random.pick(scope.depth < 2 ? [...kinds, ...nested] : kinds);
      if (kind === 'parallel' && !scope.inParallel) return parallel(scope, target);
      if (kind === 'call') return call(scope, target);
      if (kind === 'store')
        return [assign(at(target, anyIndex(scope, target.length)), '=', folded(value(scope)))];
      if (kind === 'sum' && scope.sums.length > 0) return sum(scope, random.pick(scope.sums));
      if (kind === 'let' || kind === 'sum') {
        const [made, first] = [variable('value', 'f64'), value(scope)];
        scope = { ...scope, values: [...scope.values, made], sums: [...scope.sums, made] };
        return [declare(made, first), ...(kind === 'sum' ? sum(scope, made) : [])];
      }
      if (kind === 'scratch') {
        const made = { array: array('own'), start: 0, length: random.pick([5, 64, 300, 7000]) };
        const filled = fill(scope, made, true);
        scope = { ...scope, written: [...scope.written, made] };
        return [{ kind: 'scratch', array: made.array, length: made.length }, ...filled];
      }
      if (kind === 'constant') {
        const made = { array: array('table', false), start: 0, length: 4 };
        scope = { ...scope, read: [...scope.read, made] };
        return [{ kind: 'scratch', array: made.array, length: 4, values: [3, -1, 4, seed % 9] }];
      }
      if (kind === 'if')
        return branch(
          [compare(value(scope), '<', real(0))],
          block(counting(scope)),
          block(counting(scope)),
        );
      if (kind !== 'serial') return fill(scope, target);
      const counter = variable('turn');
      return loops([{ counter, end: random.pick([0, 2, 3, 3]) }], block(counting(scope, counter)));
    };
    const statements = Array.from(
      { length: outer.depth > 0 ? 2 + random.below(2) : 5 },
      next,
    ).flat();
    return [...statements, ...fill(scope, outer.written[0])];
  }

  const parameters = [array('input', false), array('a'), array('b')];
  const [input, ...written] = parameters.map((whole) => ({
    array: whole,
    start: 0,
    length: LENGTH,
  }));
  const scope = { read: [input], written, values: [], sums: [], counters: [] };
  const body = block({ ...scope, inParallel: false, depth: 0 });
  return {
    comment: [],
    sizes: [],
    kernels,
    entries: [{ name: 'run', comment: [], parameters, body }],
  };
}
