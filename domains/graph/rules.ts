// The ways to run a step. A direction, a form of the frontier, threads and fusion are separate rules.
import { rewrite, type Rule } from '../../src/index.js';
import type { Situation, Spread } from './components.js';
import type { Traits } from './program.js';

/** The first message to arrive is the last that matters, and no later `send` can see its effect. */
export const fusesPush = ({ takesAny, settles, independent }: Traits): boolean =>
  takesAny && settles && independent;

/** A fused pull leaves a bitmap, and only a list can be divided by priority. */
export const fusesPull = ({ independent, hasPriority }: Traits): boolean =>
  independent && !hasPriority;

/** Whoever claims a target writes its whole message. */
export const claims = ({ takesAny, hasOtherwise }: Traits): boolean => takesAny && !hasOtherwise;

/** With any message enough, a pull stops too early to gain from a sweep. */
export const sweeps = ({ takesAny }: Traits): boolean => !takesAny;

interface Bound {
  readonly f: Situation;
  readonly spread: Spread;
}

const rule = (
  name: string,
  left: string,
  right: string,
  when?: (bound: Bound) => boolean,
): Rule<Situation> => rewrite<Situation, Bound>(name, left, right, { when });

const hasCores = ({ f }: Bound): boolean => f.machine.cores > 1;

export const rules: readonly Rule<Situation>[] = [
  // y = ⊕ over the frontier of its rows, or for each listener ⊕ over its column.
  rule('push', '(step ?f)', '(receive[serial] (push[serial] (sparse ?f)))'),
  rule('pull', '(step ?f)', '(receive[serial] (pull[serial] (dense ?f)))'),

  rule('keep-list', '(sparse ?f)', '?f', ({ f }) => f.held === 'list'),
  rule('keep-bitmap', '(dense ?f)', '?f', ({ f }) => f.held === 'bitmap'),
  rule('list-bits', '(sparse ?f)', '(list-bits ?f)', ({ f }) => f.held === 'bitmap'),
  rule('set-bits', '(dense ?f)', '(set-bits ?f)', ({ f }) => f.held === 'list'),
  // Every bit is set.
  rule(
    'sweep',
    '(pull[?spread] (dense ?f))',
    '(sweep[?spread] ?f)',
    ({ f }) => f.isEveryone && sweeps(f.traits),
  ),

  // One writer for each target, so any `combine` runs without a lock.
  rule(
    'divide-targets',
    '(receive[serial] (push[serial] ?f))',
    '(receive[owners] (push[owners] ?f))',
    hasCores,
  ),
  rule(
    'divide-listeners',
    '(receive[serial] (pull[serial] ?f))',
    '(receive[blocks] (pull[blocks] ?f))',
    hasCores,
  ),
  rule(
    'divide-frontier',
    '(receive[owners] (push[owners] ?f))',
    '(receive[atomic] (push[atomic] ?f))',
    ({ f }) => claims(f.traits),
  ),

  rule(
    'fuse-push',
    '(receive[?spread] (push[?spread] ?f))',
    '(push-receive[?spread] ?f)',
    ({ f, spread }) => fusesPush(f.traits) && spread !== 'atomic',
  ),
  rule(
    'fuse-pull',
    '(receive[?spread] (pull[?spread] ?f))',
    '(pull-receive[?spread] ?f)',
    ({ f }) => fusesPull(f.traits),
  ),
  rule(
    'fuse-sweep',
    '(receive[?spread] (sweep[?spread] ?f))',
    '(sweep-receive[?spread] ?f)',
    ({ f }) => fusesPull(f.traits),
  ),

  rule('intersect-by-merging', '(triangles ?f)', '(merge[serial] ?f)'),
  rule('divide-vertices', '(merge[serial] ?f)', '(merge[blocks] ?f)', hasCores),
  // One list of each pair stays the same for a whole vertex, so it can be scattered once.
  rule('intersect-by-marks', '(merge[?spread] ?f)', '(mark[?spread] ?f)'),
];
