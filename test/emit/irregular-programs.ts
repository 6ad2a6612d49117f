// One program with an entry for each construct that depends on data, so that one compile serves all.
import * as build from './nodes.js';
import type {
  ArrayType,
  ArrayVariable,
  Entry,
  LoopProgram,
  Procedure,
  Statement,
} from '../../emit/loops/program.js';

const { assign, atomic, bitAnd, bitOr, branch, breakLoop, compare, convert, declare, element } =
  build;
const { index, literal, loadIndex, loops, math, minus, plus, quotient, remainder } = build;
const { shiftLeft, shiftRight, storeIndex, times, variable, whileLoop } = build;

export const array = (name: string, type: ArrayType, writable = true): ArrayVariable => ({
  kind: 'array',
  name,
  type,
  writable,
});

const entry = (name: string, parameters: ArrayVariable[], body: Statement[]): Entry => ({
  name,
  comment: [],
  parameters,
  body,
});

const size = array('size', 'i32', false);
const [given, out] = [array('given', 'i32', false), array('out', 'i32')];
const [n, k, old] = ['n', 'k', 'old'].map((name) => variable(name));

const each = (body: Statement[], balance?: 'dynamic'): Statement[] =>
  loops([{ counter: n, end: loadIndex(size, 0), schedule: 'parallel', balance }], body);

export const BIT_RESULTS = 4;

function bits(): Entry {
  const [word, shift] = [loadIndex(given, n), bitAnd(n, 31)];
  const results = [
    bitOr(bitAnd(word, plus(n, 1)), shiftLeft(1, shift)),
    plus(bitAnd(shiftRight(word, shift), 255), 1),
    quotient(shiftLeft(word, shift), 2),
    build.select([compare(bitAnd(word, 4), '!=', 0)], bitOr(n, 1), -1),
  ];
  const stores = results.map((it, at) => storeIndex(out, plus(times(n, BIT_RESULTS), at), it));
  return entry('bits', [size, given, out], each(stores));
}

/** The steps from each number to 1, up to 50. A second loop finds its least factor. */
function collatz(): Entry {
  const [x, steps, factor] = ['x', 'steps', 'factor'].map((name) => variable(name));
  const pass = [
    declare(x, loadIndex(given, n)),
    declare(steps, index(0)),
    whileLoop(
      [compare(x, '!=', 1)],
      [
        ...branch([compare(steps, '==', 50)], [breakLoop]),
        assign(
          x,
          '=',
          build.select([compare(bitAnd(x, 1), '==', 0)], shiftRight(x, 1), plus(times(x, 3), 1)),
        ),
        assign(steps, '+=', index(1)),
      ],
    ),
    declare(factor, index(0)),
    ...loops(
      [{ counter: k, start: 2, end: loadIndex(given, n) }],
      branch(
        [compare(remainder(loadIndex(given, n), k), '==', 0)],
        [assign(factor, '=', k), breakLoop],
      ),
    ),
    storeIndex(out, n, plus(times(factor, 100), steps)),
  ];
  return entry('collatz', [size, given, out], each(pass, 'dynamic'));
}

function rowSums(): Entry {
  const [starts, x, y] = [
    array('starts', 'i32', false),
    array('x', 'f64', false),
    array('y', 'f64'),
  ];
  const sum = variable('sum', 'f64');
  const row = { counter: k, start: loadIndex(starts, n), end: loadIndex(starts, plus(n, 1)) };
  const pass = [
    declare(sum, literal('f64', 0)),
    ...loops(
      [{ ...row, schedule: 'vector' }],
      [assign(sum, '+=', element(x, loadIndex(given, k)))],
    ),
    assign(element(y, n), '=', sum),
  ];
  return entry('rowSums', [size, starts, given, x, y], each(pass, 'dynamic'));
}

/** Every pass draws a ticket from one counter, and writes itself down under it. */
function tickets(type: ArrayType): Entry {
  const [counter, ticket] = [array('counter', type), variable('ticket', type)];
  const draw = atomic('add', element(counter, 0), literal(type, 1), { old: ticket });
  return entry(
    'tickets',
    [size, counter, out],
    each([draw, storeIndex(out, convert('index', ticket), n)]),
  );
}

/** Each pass offers one less than it has seen, and counts if that lowers the cell. No drop is lost. */
function countdown(type: ArrayType, operator: 'min' | 'swap-if', reloads = false): Entry {
  const cell = array('cell', type);
  const [seen, before] = [variable('seen', type), variable('before', type)];
  const lower = convert(type, minus(convert('index', seen), 1));
  const attempt = [
    atomic(operator, element(cell, 0), lower, {
      old: before,
      expected: operator === 'min' ? undefined : seen,
    }),
    ...branch(
      [compare(before, '==', seen)],
      [storeIndex(out, convert('index', lower), n), breakLoop],
    ),
    assign(seen, '=', reloads ? element(cell, 0) : before),
  ];
  return entry(
    'countdown',
    [size, cell, out],
    each([declare(seen, element(cell, 0)), whileLoop([], attempt)]),
  );
}

/** Passes flag bits of shared words. Exactly one finds each bit clear. */
function flags(): Entry {
  const [words, bit] = [array('words', 'i32'), variable('bit')];
  const at = loadIndex(given, n);
  const pass = [
    declare(bit, shiftLeft(1, bitAnd(at, 31))),
    atomic('or', element(words, shiftRight(at, 5)), bit, { old }),
    ...branch([compare(bitAnd(old, bit), '==', 0)], [atomic('add', element(out, at), 1)]),
  ];
  return entry('flags', [size, given, words, out], each(pass, 'dynamic'));
}

const halve: Procedure = entry(
  'halve',
  [size, out],
  each([storeIndex(out, n, shiftRight(loadIndex(out, n), 1))]),
);
const halving: Statement = {
  kind: 'call',
  callee: halve,
  arguments: [element(size, 0), element(out, 0)],
};

/** Loops around parallel work: until the first element is below 100, and then until it is even. */
function rounds(): Entry {
  const isEven = compare(bitAnd(loadIndex(out, 0), 1), '==', 0);
  return entry(
    'rounds',
    [size, out],
    [
      whileLoop([compare(99, '<', loadIndex(out, 0))], [halving]),
      ...loops([{ counter: k, end: 9 }], [...branch([isEven], [breakLoop]), halving]),
    ],
  );
}

function logarithms(type: 'f64' | 'f32'): Entry {
  const [x, y] = [array('x', type, false), array('y', type)];
  const all = { counter: n, end: loadIndex(size, 0), schedule: 'vector' } as const;
  return entry(
    'logarithms',
    [size, x, y],
    loops([all], [assign(element(y, n), '=', math('log', element(x, n)))]),
  );
}

export const ENTRIES = {
  bits: bits(),
  collatz: collatz(),
  rowSums: rowSums(),
  flags: flags(),
  rounds: rounds(),
  endless: entry(
    'endless',
    [size, out],
    [whileLoop([compare(0, '<=', loadIndex(out, 0))], [halving])],
  ),
  'log f64': logarithms('f64'),
  'log f32': logarithms('f32'),
  'add i32': tickets('i32'),
  'add f64': tickets('f64'),
  'add f32': tickets('f32'),
  'min i32': countdown('i32', 'min'),
  'min f64': countdown('f64', 'min'),
  'swap-if i32': countdown('i32', 'swap-if'),
  'swap-if i32 with a plain reload': countdown('i32', 'swap-if', true),
  'swap-if f64': countdown('f64', 'swap-if'),
  'swap-if f32': countdown('f32', 'swap-if'),
};

export const IRREGULAR: LoopProgram = {
  comment: [],
  sizes: [],
  kernels: [halve],
  entries: Object.values(ENTRIES),
};
