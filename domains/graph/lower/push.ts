// Steps that walk the edges out of a list of vertices. They cost only their frontier.
import { code, type LoopKernel, type Value } from '../../../emit/loops/index.js';
import { BYTES } from '../../../emit/loops/program.js';
import { CONTROL, eachVertex, out, tally, WORKSPACE } from './frame.js';
import type { Operators } from './operators.js';
import { found, ownRange, part, parts, tallied } from './parts.js';

const { list, staged, inbox, marks } = WORKSPACE;
const { size, vertices } = CONTROL;

/** How many vertices ahead the edges are fetched. Where they start is fetched twice as early. */
const AHEAD = 8;
/** Two cache lines. Where rows are short, the second is for the rows of the next steps. */
const AHEAD_BYTES = 128;

/**
 * Delivers the messages from some of the frontier to those that listen.
 * @param targets The only vertices that get any.
 */
function sendFrom(
  operators: Operators,
  sources: { start?: Value; end: Value },
  targets: [low: Value, high: Value] | undefined,
  deliver: (target: Value, message: Value) => void,
): void {
  code.for('at', sources, (at) => {
    code.if(at.plus(2 * AHEAD).lt(sources.end), () => {
      out.starts.at(list.at(at.plus(2 * AHEAD))).prefetch();
      const row = code.let('row', out.starts.at(list.at(at.plus(AHEAD))));
      for (const array of operators.sent(out, true).streams)
        array.at(row).prefetch(AHEAD_BYTES / BYTES[array.type]);
    });
    const source = code.let('source', list.at(at));
    const first = code.let('first', out.starts.at(source));
    const last = code.let('last', out.starts.at(source.plus(1)));
    if (targets) {
      const [low, high] = targets;
      code.if(low.gt(0), () => first.set(firstFrom(low, first, last)));
      code.if(high.lt(vertices), () => last.set(firstFrom(high, first, last)));
    }
    code.for('edge', { start: first, end: last }, (edge) => {
      const target = code.let('target', out.neighbors.at(edge));
      operators.ifListens(target, () =>
        operators.send(source, target, out.weights.at(edge), (sent) => deliver(target, sent)),
      );
    });
  });
}

/** The first of these edges whose target is not below a vertex, or else their end. */
function firstFrom(vertex: Value, start: Value, end: Value): Value {
  const [below, above] = [code.let('below', start), code.let('above', end)];
  code.while(below.lt(above), () => {
    const middle = code.let('middle', below.plus(above).over(2));
    code.if(
      out.neighbors.at(middle).lt(vertex),
      () => below.set(middle.plus(1)),
      () => above.set(middle),
    );
  });
  return below;
}

/** Each part delivers only to its own range, so no two write to one vertex. */
export const pushKernel = (operators: Operators, isFused: boolean): LoopKernel =>
  code.kernel(isFused ? 'push_receive' : 'push', [part], () => {
    if (isFused)
      code.describe('Each vertex of a range receives the first message that reaches it.');
    else code.describe('Combines the messages from the frontier to a range of vertices.');
    const { reading, otherwise } = operators;
    const [low, high] = ownRange();
    function deliver(target: Value, message: Value, combines = !reading.traits.takesAny): void {
      const stage = (): void => staged.at(low.plus(found)).set(target);
      if (isFused) return operators.receive(target, message, stage);
      const held = inbox.at(target);
      const post = (): void => {
        marks.at(target).set(1);
        held.set(message);
        stage();
        found.add(1);
      };
      code.if(marks.at(target).eq(0), post, () => {
        if (combines) held.set(operators.combine(held.to(reading.messageType), message));
      });
    }
    tallied(low, () => {
      sendFrom(operators, { end: size }, [low, high], deliver);
      if (!otherwise) return;
      eachVertex(list, size, (vertex) =>
        code.if([vertex.ge(low), vertex.lt(high)], () =>
          operators.ifListens(vertex, () => deliver(vertex, otherwise, false)),
        ),
      );
    });
  });

/** Claimed vertices join the shared list so many at a time. */
const BATCH = 256;

/** Each part takes a share of the frontier. The first tally counts the vertices in `staged`. */
export const claimKernel = (operators: Operators): LoopKernel =>
  code.kernel('claim', [part], () => {
    code.describe('The first message to claim a vertex goes to its inbox.');
    const batch = code.scratch('batch', 'i32', BATCH);
    const count = code.let('found', 0);
    const flush = (): void => {
      const place = staged.from(tally(0, 'found').atomic('add', count));
      code.for('at', count, (at) => place.at(at).set(batch.at(at)));
    };
    const { start, end } = code.share(size, part, parts);
    sendFrom(operators, { start, end: code.let('end', end) }, undefined, (target, message) =>
      code.if(marks.at(target).eq(0), () =>
        code.if(marks.at(target).atomic('swap-if', 1, 0).eq(0), () => {
          inbox.at(target).set(message);
          batch.at(count).set(target);
          count.add(1);
          code.if(count.eq(BATCH), () => {
            flush();
            count.set(0);
          });
        }),
      ),
    );
    flush();
  });

/** Deals the one list that the claims have made out to the parts. */
export function shareClaims(): void {
  const claimed = code.let('claimed', tally(0, 'found'));
  const share = code.let('share', claimed.over(parts).plus(1));
  code.for('other', parts, (other) => {
    const start = code.let('start', other.times(share).min(claimed));
    tally(other, 'start').set(start);
    tally(other, 'found').set(share.min(claimed.minus(start)));
  });
}

/** It keeps the active vertices of the part's list, in place. */
export const receiveKernel = (operators: Operators): LoopKernel =>
  code.kernel('receive', [part], () => {
    code.describe('Hands each message in the inbox to its vertex.');
    const start = code.let('start', tally(part, 'start'));
    const end = code.let('end', start.plus(tally(part, 'found')));
    tallied(start, () =>
      code.for('at', { start, end }, (at) => {
        const vertex = code.let('vertex', staged.at(at));
        marks.at(vertex).set(0);
        const message = inbox.at(vertex).to(operators.reading.messageType);
        operators.receive(vertex, message, () => staged.at(start.plus(found)).set(vertex));
      }),
    );
  });
