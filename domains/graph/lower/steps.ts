// The loop over steps, with a kernel for every variant that the rules allow. It runs in the compiled
// code, so a step with a tiny frontier costs nanoseconds. Sizes and the plan are data: one compile of a
// program serves all graphs and machines.
import { code, type LoopProgram, type Place, type Value } from '../../../emit/loops/index.js';
import type { Traits } from '../../../emit/targets/target.js';
import type { Reading } from '../operators/read.js';
import { CONVERTS, EDGE_BANDS, LONG, PARTS, SIZE_BANDS, TRAVERSALS } from '../plan.js';
import { claims, fusesPull, fusesPush, sweeps } from '../rules.js';
import { control, CONTROL, degree, eachVertex, into, out, tally, WORKSPACE } from './frame.js';
import { Operators } from './operators.js';
import { overParts, parts } from './parts.js';
import { postpone } from './postpone.js';
import { listBitsKernel, pullKernel, setBitsKernel } from './pull.js';
import { claimKernel, pushKernel, receiveKernel, shareClaims } from './push.js';

const { list, staged, trace } = WORKSPACE;
const { vertices, size, step, current, next, frontierEdges, openEdges, isBitmap } = CONTROL;
const { limit, budget, isBrief, missing, traced, stride } = CONTROL;

export const TOO_LONG = -2;
export const TRACE_LENGTH = 2 ** 12;
export const [START, ADVANCE] = [0, 1];

/** What a step costs besides its edges, in edges. */
const STEP_WORK = 16;

const table = code.input('plan', 'i32');

/** Counts the digits of `value`, each of so many bits. */
function digits(name: string, value: Value, bits: number): Value {
  const count = code.let(name, 0);
  code.while(value.operate('>>', count.times(bits)).gt(0), () => count.add(1));
  return count;
}

/** The band of the step at hand, as `plan.ts` reads it. */
function bandOf(openBits: Place): Value {
  // The open edges only ever get fewer.
  const topBit = openEdges.operate('>>', openBits.minus(1));
  code.while([openBits.gt(0), topBit.eq(0)], () => openBits.add(-1));
  const edgeBits = digits('edge_bits', frontierEdges, 1);
  const sizeDigits = digits('size_digits', size.operate('>>', 2), 2);
  const form = isBitmap.plus(code.select(size.eq(vertices), 2, 0));
  const outer = form.times(SIZE_BANDS).plus(sizeDigits).times(EDGE_BANDS).plus(edgeBits);
  return code.let('band', outer.times(EDGE_BANDS).plus(openBits));
}

function record(band: Value): void {
  const repeat = (): void => trace.at(traced.minus(1)).add(1);
  code.if([traced.gt(0), trace.at(traced.minus(2)).eq(band)], repeat, () => {
    trace.at(traced).set(band);
    trace.at(traced.plus(1)).set(1);
    traced.add(2);
  });
}

/** Sums the tallies, and joins the lists of the parts. */
function collect(): void {
  size.set(0);
  frontierEdges.set(0);
  code.for('other', parts, (other) => {
    const count = code.let('count', tally(other, 'found'));
    code.if(isBitmap.eq(0), () => {
      const own = staged.from(tally(other, 'start')).held('start');
      code.for('at', count, (at) => list.at(size.plus(at)).set(own.at(at)));
    });
    size.add(count);
    frontierEdges.add(tally(other, 'edges'));
    openEdges.set(openEdges.minus(tally(other, 'closed')).max(0));
  });
}

function traverse(operators: Operators, traversal: Value): void {
  const { traits } = operators.reading;
  const receive = receiveKernel(operators);
  const allowed = { push: true, pull: true, sweep: sweeps(traits), claim: claims(traits) };
  TRAVERSALS.forEach((name, at) => {
    const [walk, isFused] = [name.split('-')[0] as keyof typeof allowed, name.endsWith('-receive')];
    const fuses = walk === 'push' ? fusesPush(traits) : fusesPull(traits);
    code.if([allowed[walk], !isFused || fuses, traversal.eq(1 + at)], () => {
      if (walk === 'claim') {
        tally(0, 'found').set(0);
        overParts(claimKernel(operators));
        shareClaims();
      } else if (walk === 'push') overParts(pushKernel(operators, isFused));
      else overParts(pullKernel(operators, isFused, walk === 'pull'));
      if (!isFused) overParts(receive);
      if (!isFused || walk === 'push') return isBitmap.set(0);
      const spent = code.let('spent', current);
      current.set(next);
      next.set(spent);
      isBitmap.set(1);
    });
  });
}

function advance(operators: Operators): void {
  code.describe('Runs steps, each by the variant that the plan has for its band.');
  const [listBits, setBits] = [listBitsKernel(), setBitsKernel()];
  const stop = (cause: Value | number) => (): void => {
    missing.set(cause);
    code.break();
  };
  const openBits = code.let('open_bits', EDGE_BANDS - 1);
  code.while([size.gt(0), step.lt(limit), budget.gt(0), traced.lt(TRACE_LENGTH)], () => {
    const band = bandOf(openBits);
    const variant = code.let('variant', table.at(band));
    code.if(variant.eq(0), stop(band));
    code.if([isBrief.eq(1), variant.operate('&', LONG).ne(0)], stop(TOO_LONG));
    record(band);
    budget.set(budget.minus(frontierEdges.plus(size).plus(STEP_WORK)));
    code.if(variant.operate('&', CONVERTS).ne(0), () => code.if(isBitmap.eq(0), setBits, listBits));
    code.let(parts, variant.over(PARTS));
    traverse(operators, code.let('traversal', variant.remainder(CONVERTS)));
    collect();
    if (operators.reading.traits.hasPriority) postpone(operators);
    step.add(1);
  });
  code.if([step.eq(limit), size.gt(0), isBitmap.eq(1)], listBits);
}

function start(operators: Operators): void {
  code.describe('Counts the edges out of the frontier, and into the vertices that listen.');
  eachVertex(list, size, (vertex) => frontierEdges.add(degree(out, vertex)));
  const allEdges = into.starts.at(vertices);
  if (!operators.reading.program.listens) return openEdges.set(allEdges);
  const count = (vertex: Value): void =>
    openEdges.add(operators.listens(vertex).times(degree(into, vertex)));
  const countAll = (): void => code.for('vertex', vertices, count);
  code.if(stride.eq(1), countAll, () => {
    code.for('at', vertices.over(stride), (at) => count(code.let('vertex', at.times(stride))));
    openEdges.set(openEdges.times(stride).min(allEdges));
  });
}

export function lowerSteps(reading: Reading, { native }: Traits): LoopProgram {
  const operators = new Operators(reading, native);
  const fields = reading.program.fields.map(([name]) => operators.fields[name]);
  const arrays = [control, table, ...[out, into, WORKSPACE].flatMap(Object.values), ...fields];
  const entries = [
    code.entry('start', arrays, () => start(operators)),
    code.entry('advance', arrays, () => advance(operators)),
  ];
  return code.program(entries, { comment: ['The steps of a vertex program.'] });
}
