// The loop over steps, with a kernel for every variant that the rules allow. It runs in the compiled
// code, so a step with a tiny frontier costs nanoseconds. Sizes and the plan are data: one compile of a
// program serves all graphs and machines.
import {
  assign,
  bitAnd,
  branch,
  breakLoop,
  compare,
  convert,
  declare,
  element,
  index,
  loadIndex,
  minus,
  most,
  plus,
  quotient,
  remainder,
  select,
  shiftRight,
  storeIndex,
  times,
  variable,
  whileLoop,
} from '../../../emit/loops/build.js';
import { assignedVariables } from '../../../emit/loops/inspect.js';
import type {
  Element,
  Entry,
  Expression,
  LoopProgram,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import type { LoopTarget } from '../../../emit/specializer/kernel.js';
import type { Reading } from '../operators/read.js';
import {
  CONVERTS,
  EDGE_BANDS,
  LONG,
  PARTS,
  SIZE_BANDS,
  type Traversal,
  TRAVERSALS,
} from '../plan.js';
import { claims, fusesPull, fusesPush, sweeps } from '../rules.js';
import {
  current,
  degree,
  into,
  next,
  Operators,
  out,
  size,
  step,
  tallyAt,
  vertices,
  WORKSPACE,
} from './frame.js';
import { piled, postpone, threshold, window } from './postpone.js';
import { add, array, call, each, freeIn, named, overParts, parts, set } from './procedures.js';
import { listBitsKernel, pullKernel, setBitsKernel } from './pull.js';
import { claimKernel, pushKernel, receiveKernel, shareClaims } from './push.js';

const { list, staged, tallies, trace } = WORKSPACE;

const [frontierEdges, openEdges, isBitmap, limit, budget, isBrief, missing, traced, stride] = [
  'frontier_edges',
  'open_edges',
  'is_bitmap',
  'limit',
  'budget',
  'is_brief',
  'missing',
  'traced',
  'stride',
].map((name) => variable(name));

/** The scalars that last from call to call, in the order of the array `control`. Parameters follow. */
export const CONTROL = {
  vertices,
  size,
  step,
  current,
  next,
  frontierEdges,
  openEdges,
  isBitmap,
  piled,
  threshold,
  window,
  /** A call ends at this step, or after about this many edges. */
  limit,
  budget,
  /** Whether the call blocks the event loop, and so ends before a long step. */
  isBrief,
  /** The band that the table lacks, `TOO_LONG`, or -1. */
  missing,
  /** The elements of `trace`, which has pairs of a band and its number of steps in a row. */
  traced,
  /** `start` asks one in so many vertices whether it listens. */
  stride,
};

export const TOO_LONG = -2;
export const TRACE_LENGTH = 2 ** 12;
export const [START, ADVANCE] = [0, 1];

/** What a step costs besides its edges, in edges. */
const STEP_WORK = 16;

const [control, table] = [array('control', 'f64'), array('plan', 'i32', false)];

/** Counts the digits of `value`, each of so many bits. */
const digits = (
  name: string,
  value: Expression,
  bits: number,
  rest: (count: Variable) => Statement[],
): Statement[] =>
  named(name, 0, (count) => [
    whileLoop([compare(0, '<', shiftRight(value, times(count, bits)))], [add(count, 1)]),
    ...rest(count),
  ]);

/** Runs `body` with the band of the step at hand, as `plan.ts` reads it. */
function inBand(openBits: Variable, body: (band: Variable) => Statement[]): Statement[] {
  const form = plus(isBitmap, select([compare(size, '==', vertices)], 2, 0));
  return [
    // The open edges only ever get fewer.
    whileLoop(
      [compare(0, '<', openBits), compare(shiftRight(openEdges, minus(openBits, 1)), '==', 0)],
      [add(openBits, -1)],
    ),
    ...digits('edge_bits', frontierEdges, 1, (edgeBits) =>
      digits('size_digits', shiftRight(size, 2), 2, (sizeDigits) => {
        const outer = plus(times(plus(times(form, SIZE_BANDS), sizeDigits), EDGE_BANDS), edgeBits);
        return named('band', plus(times(outer, EDGE_BANDS), openBits), body);
      }),
    ),
  ];
}

const record = (band: Variable): Statement[] =>
  branch(
    [compare(0, '<', traced), compare(loadIndex(trace, minus(traced, 2)), '==', band)],
    [storeIndex(trace, minus(traced, 1), plus(loadIndex(trace, minus(traced, 1)), 1))],
    [storeIndex(trace, traced, band), storeIndex(trace, plus(traced, 1), 1), add(traced, 2)],
  );

/** Sums the tallies, and joins the lists of the parts. */
const collect = (): Statement[] => [
  set(size, 0),
  set(frontierEdges, 0),
  ...each('other', 0, parts, (other) => {
    const tally = (name: Parameters<typeof tallyAt>[1]): Expression =>
      loadIndex(tallies, tallyAt(other, name));
    return named('count', tally('found'), (count) => [
      ...branch(
        [compare(isBitmap, '==', 0)],
        named('start', tally('start'), (start) =>
          each('at', 0, count, (at) => [
            assign(element(list, plus(size, at)), '=', element(staged, plus(start, at))),
          ]),
        ),
      ),
      add(size, count),
      add(frontierEdges, tally('edges')),
      set(openEdges, most(0, minus(openEdges, tally('closed')))),
    ]);
  }),
];

export function lowerSteps(reading: Reading, target: LoopTarget): LoopProgram {
  const operators = new Operators(reading, target !== 'js');
  const { traits } = reading;
  const [listBits, setBits, receive] = [
    listBitsKernel(),
    setBitsKernel(),
    receiveKernel(operators),
  ];
  const kernels = [listBits, setBits, receive];
  const traverse = (callee: Procedure): Statement[] => (kernels.push(callee), overParts(callee));
  const toList = (...body: Statement[][]): Statement[] => [...body.flat(), set(isBitmap, 0)];
  const toBitmap = (body: Statement[]): Statement[] => [
    ...body,
    ...named('spent', current, (spent) => [set(current, next), set(next, spent)]),
    set(isBitmap, 1),
  ];
  const traversals: Record<Traversal, Statement[] | false> = {
    push: toList(traverse(pushKernel(operators, false)), overParts(receive)),
    pull: toList(traverse(pullKernel(operators, false, true)), overParts(receive)),
    sweep:
      sweeps(traits) && toList(traverse(pullKernel(operators, false, false)), overParts(receive)),
    'push-receive': fusesPush(traits) && toList(traverse(pushKernel(operators, true))),
    'pull-receive': fusesPull(traits) && toBitmap(traverse(pullKernel(operators, true, true))),
    'sweep-receive':
      fusesPull(traits) && sweeps(traits) && toBitmap(traverse(pullKernel(operators, true, false))),
    claim:
      claims(traits) &&
      toList(
        [storeIndex(tallies, tallyAt(0, 'found'), 0)],
        traverse(claimKernel(operators)),
        shareClaims(),
        overParts(receive),
      ),
  };

  const runStep = (band: Variable): Statement[] =>
    named('variant', loadIndex(table, band), (variant) => [
      ...branch([compare(variant, '==', 0)], [set(missing, band), breakLoop]),
      ...branch(
        [compare(isBrief, '==', 1), compare(bitAnd(variant, LONG), '!=', 0)],
        [set(missing, TOO_LONG), breakLoop],
      ),
      ...record(band),
      set(budget, minus(budget, plus(plus(frontierEdges, size), STEP_WORK))),
      ...branch(
        [compare(bitAnd(variant, CONVERTS), '!=', 0)],
        branch([compare(isBitmap, '==', 0)], [call(setBits)], [call(listBits)]),
      ),
      declare(parts, quotient(variant, PARTS)),
      ...named('traversal', remainder(variant, CONVERTS), (traversal) =>
        TRAVERSALS.flatMap((name, at) => {
          const body = traversals[name];
          return body ? branch([compare(traversal, '==', 1 + at)], body) : [];
        }),
      ),
      ...collect(),
      ...(traits.hasPriority ? postpone(operators, frontierEdges, budget) : []),
      add(step, 1),
    ]);
  const goesOn = [
    compare(0, '<', size),
    compare(step, '<', limit),
    compare(0, '<', budget),
    compare(traced, '<', TRACE_LENGTH),
  ];
  const advance = [
    ...named('open_bits', EDGE_BANDS - 1, (openBits) => [
      whileLoop(goesOn, inBand(openBits, runStep)),
    ]),
    ...branch(
      [compare(step, '==', limit), compare(0, '<', size), compare(isBitmap, '==', 1)],
      [call(listBits)],
    ),
  ];

  const countOpen = (vertex: Expression): Statement[] =>
    operators.listening(vertex, (listens) => [
      add(openEdges, times(listens, degree(into, vertex))),
    ]);
  const allEdges = loadIndex(into.starts, vertices);
  const start = [
    ...each('at', 0, size, (at) =>
      named('vertex', loadIndex(list, at), (vertex) => [add(frontierEdges, degree(out, vertex))]),
    ),
    ...(reading.program.listens
      ? branch([compare(stride, '==', 1)], each('vertex', 0, vertices, countOpen), [
          ...each('at', 0, quotient(vertices, stride), (at) =>
            named('vertex', times(at, stride), countOpen),
          ),
          set(
            openEdges,
            select(
              [compare(times(openEdges, stride), '<', allEdges)],
              times(openEdges, stride),
              allEdges,
            ),
          ),
        ])
      : [set(openEdges, allEdges)]),
  ];

  const scalars = [...Object.values(CONTROL), ...operators.parameters.values()];
  const arrays = [
    control,
    table,
    ...Object.values(out),
    ...Object.values(into),
    ...Object.values(WORKSPACE),
    ...operators.fields.values(),
  ];
  const entry = (name: string, comment: string, body: readonly Statement[]): Entry => {
    const [used, changed] = [new Set(freeIn(body)), new Set(assignedVariables(body))];
    const slot = (scalar: Variable): Element => element(control, index(scalars.indexOf(scalar)));
    return {
      name,
      comment: [comment],
      parameters: arrays,
      body: [
        ...scalars
          .filter((it) => used.has(it))
          .map((it) => declare(it, convert(it.type, slot(it)))),
        ...body,
        ...scalars
          .filter((it) => changed.has(it))
          .map((it) => assign(slot(it), '=', convert('f64', it))),
      ],
    };
  };
  return {
    comment: ['The steps of a vertex program.'],
    sizes: [],
    kernels,
    entries: [
      entry(
        'start',
        'Counts the edges out of the frontier, and into the vertices that listen.',
        start,
      ),
      entry('advance', 'Runs steps, each by the variant that the plan has for its band.', advance),
    ],
  };
}
