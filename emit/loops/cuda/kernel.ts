// Makes a kernel of a loop nest: how many blocks and threads run it, and where its scratch arrays lie.
import { InputError } from '../../../src/errors.js';
import {
  branch,
  compare,
  declare,
  element,
  index,
  least,
  loops,
  plus,
  quotient,
  times,
  variable,
} from '../build.js';
import { pruned } from '../builder/prune.js';
import {
  allStatements,
  assignedBy,
  declaredArrays,
  type Named,
  nestOf,
  overflowOf,
  rewritten,
  scratchOf,
  takenBy,
} from '../inspect.js';
import {
  type ArrayVariable,
  BYTES,
  type Expression,
  type For,
  type Scratch,
  type Statement,
} from '../program.js';
import { barrier, Block, isVector } from './block.js';
import { countersAt, countOf, mostPasses } from './nests.js';
import { withCallsInlined } from './simplify.js';
import { Substitution } from './substitute.js';

/** What every device gives a block without being asked, less the room that sums need. */
export const SHARED_BYTES = 48 * 1024 - 1024;

const WARP = 32;
const MOST_THREADS = 256;
const MOST_BLOCKS = 2 ** 31 - 1;
/** Where the number of passes is not known, blocks take several each beyond this many. */
const LOOPING_BLOCKS = 2 ** 16;
/** The most scratch that a pass may have if it is to run on one thread. */
const THREAD_BYTES = 1024;
/** The same for a pass that cannot run on a block. A device reserves this much for every thread. */
const IRREGULAR_BYTES = 16 * 1024;
/** Limits on the blocks whose scratch lies in global memory, and on all of that scratch. */
const SPILLING = { blocks: 1024, bytes: 2 ** 28 };

/** In the body of a kernel, these hold `blockIdx.x` and `threadIdx.x`. */
export const [block, thread] = [variable('block'), variable('thread')];
const pass = variable('pass');

export interface DeviceKernel {
  readonly blocks: Expression;
  readonly threads: number;
  /** What one thread runs. */
  readonly body: readonly Statement[];
  /** The arrays of the body that lie in shared memory. */
  readonly shared?: ReadonlySet<ArrayVariable>;
  /** Arrays that the host must make, with a part for each block. */
  readonly spilled?: readonly Scratch[];
}

const bytesOf = ({ array, length }: Scratch): number =>
  Math.ceil((BYTES[array.type] * length) / 8) * 8;

const threadsFor = (passes: number): number =>
  Math.min(Math.max(Math.ceil(passes / WARP), 1) * WARP, MOST_THREADS);

/** @param nest Loops with independent passes around `given`. With none, one block runs it. */
export function deviceKernel(nest: readonly For[], given: readonly Statement[]): DeviceKernel {
  const body = withCallsInlined(given);
  const bytes = scratchOf(body).reduce((sum, scratch) => sum + bytesOf(scratch), 0);
  // The threads of a block must all take one path, and make no update twice.
  const irregular = allStatements(body).find(({ kind }) =>
    ['while', 'break', 'atomic'].includes(kind),
  );
  if (irregular && bytes > IRREGULAR_BYTES) {
    throw new InputError(
      `the cuda target cannot run a pass that has both ${irregular.kind} statements and ${bytes} bytes ` +
        `of scratch (at most ${IRREGULAR_BYTES}). Use another target`,
    );
  }
  const needsBlock = !irregular && (allStatements(body).some(isVector) || bytes > THREAD_BYTES);
  const kernel = needsBlock ? blockForEachPass(nest, body) : threadForEachPass(nest, body);
  return { ...kernel, body: pruned(kernel.body, new Set()) };
}

function threadForEachPass(nest: readonly For[], body: readonly Statement[]): DeviceKernel {
  if (nest.length === 0) return { blocks: index(1), threads: 1, body };
  const [count, threads] = [countOf(nest), threadsFor(mostPasses(nest))];
  const start = plus(times(block, threads), thread);
  const needed = quotient(plus(count, threads - 1), threads);
  const work = [...countersAt(nest, pass), ...body];
  // With no loop around it, nvcc sees how small the number of a pass is, and divides it in 32 bits.
  if (needed.kind === 'literal' && needed.value <= MOST_BLOCKS) {
    const guarded = branch([compare(pass, '<', count)], work);
    return { blocks: needed, threads, body: [declare(pass, start), ...guarded] };
  }
  return {
    blocks: least(needed, LOOPING_BLOCKS),
    threads,
    body: loops([{ counter: pass, start, end: count, step: LOOPING_BLOCKS * threads }], work),
  };
}

function blockForEachPass(nest: readonly For[], body: readonly Statement[]): DeviceKernel {
  const widths = allStatements(body).map((it) => (isVector(it) ? mostPasses(nestOf(it)) : 1));
  const threads = threadsFor(widths.reduce((a, b) => Math.max(a, b), 1));
  const { statements, open } = new Block(thread, threads, fixedIn(body)).share(body);

  const tooLarge = overflowOf(body, SHARED_BYTES, bytesOf);
  const count = nest.length > 0 ? countOf(nest) : index(1);
  const spilledBytes = tooLarge.reduce((sum, scratch) => sum + bytesOf(scratch), 0);
  const limit =
    spilledBytes > 0
      ? Math.min(SPILLING.blocks, Math.ceil(SPILLING.bytes / spilledBytes))
      : count.kind === 'literal'
        ? MOST_BLOCKS
        : LOOPING_BLOCKS;
  const blocks = least(count, limit);

  const moved = new Substitution();
  const spilled = tooLarge.map(({ array, length }): Scratch => {
    const whole = { ...array };
    moved.arrays.set(array, element(whole, times(block, length)));
    const parts = blocks.kind === 'literal' ? Math.max(blocks.value, 1) : limit;
    return { kind: 'scratch', array: whole, length: parts * length };
  });
  const work = moved.block(
    rewritten(statements, (it) =>
      it.kind === 'scratch' && moved.arrays.has(it.array) ? [] : [it],
    ),
  );
  const shared = new Set(scratchOf(work).map(({ array }) => array));
  const kernel = { blocks, threads, shared, spilled };
  if (count.kind === 'literal' && count.value <= limit)
    return { ...kernel, body: [...countersAt(nest, block), ...work] };

  // The block's next pass uses the same scratch.
  const own = declaredArrays(body).filter(({ writable }) => writable);
  const reuses = open.some(({ array }) => own.includes(array));
  return {
    ...kernel,
    body: loops(
      [{ counter: pass, start: block, end: count, step: limit }],
      [...countersAt(nest, pass), ...work, ...(reuses ? [barrier] : [])],
    ),
  };
}

/** The variables that keep one value throughout a pass. */
function fixedIn(body: readonly Statement[]): Set<Named> {
  const outer = takenBy(body).filter(({ kind }) => kind === 'variable');
  const own = body.flatMap((it) => (it.kind === 'let' ? it.variable : []));
  const assigned: Set<Named> = assignedBy(body);
  return new Set([...outer, ...own].filter((it) => !assigned.has(it)));
}
