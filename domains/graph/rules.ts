// The ways to run a step. A direction, a form of the frontier, threads and fusion are separate rules.
import type { Rule } from '../../src/index.js';
import { type Situation, traversals } from './components.js';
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

const { rewrite } = traversals;

const hasCores = ({ f }: { f: Situation }): boolean => f.machine.cores > 1;

export const rules: readonly Rule<Situation>[] = [
  // y = ⊕ over the frontier of its rows, or for each listener ⊕ over its column.
  rewrite('push', '(step ?f)', '(receive[serial] (push[serial] (sparse ?f)))'),
  rewrite('pull', '(step ?f)', '(receive[serial] (pull[serial] (dense ?f)))', {
    when: ({ f }) => !f.lacksTranspose,
  }),

  rewrite('keep-list', '(sparse ?f)', '?f', { when: ({ f }) => f.held === 'list' }),
  rewrite('keep-bitmap', '(dense ?f)', '?f', { when: ({ f }) => f.held === 'bitmap' }),
  rewrite('list-bits', '(sparse ?f)', '(list-bits ?f)', { when: ({ f }) => f.held === 'bitmap' }),
  rewrite('set-bits', '(dense ?f)', '(set-bits ?f)', { when: ({ f }) => f.held === 'list' }),
  // Every bit is set.
  rewrite('sweep', '(pull[?spread] (dense ?f))', '(sweep[?spread] ?f)', {
    when: ({ f }) => f.isEveryone && sweeps(f.traits),
  }),

  // One writer for each target, so any `combine` runs without a lock.
  rewrite(
    'divide-targets',
    '(receive[serial] (push[serial] ?f))',
    '(receive[owners] (push[owners] ?f))',
    { when: hasCores },
  ),
  rewrite(
    'divide-listeners',
    '(receive[serial] (pull[serial] ?f))',
    '(receive[blocks] (pull[blocks] ?f))',
    { when: hasCores },
  ),
  rewrite(
    'divide-frontier',
    '(receive[owners] (push[owners] ?f))',
    '(receive[atomic] (push[atomic] ?f))',
    { when: ({ f }) => claims(f.traits) },
  ),

  rewrite('fuse-push', '(receive[?spread] (push[?spread] ?f))', '(push-receive[?spread] ?f)', {
    when: ({ f, spread }) => fusesPush(f.traits) && spread !== 'atomic',
  }),
  rewrite('fuse-pull', '(receive[?spread] (pull[?spread] ?f))', '(pull-receive[?spread] ?f)', {
    when: ({ f }) => fusesPull(f.traits),
  }),
  rewrite('fuse-sweep', '(receive[?spread] (sweep[?spread] ?f))', '(sweep-receive[?spread] ?f)', {
    when: ({ f }) => fusesPull(f.traits),
  }),

  rewrite('intersect-by-merging', '(triangles ?f)', '(merge[serial] ?f)'),
  rewrite('divide-vertices', '(merge[serial] ?f)', '(merge[blocks] ?f)', { when: hasCores }),
  // One list of each pair stays the same for a whole vertex, so it can be scattered once.
  rewrite('intersect-by-marks', '(merge[?spread] ?f)', '(mark[?spread] ?f)'),

  // With no negative weight, every order of relaxing edges gives the same distances.
  rewrite('nearest-first', '(paths ?f)', '(dijkstra ?f)'),
  rewrite('window-first', '(paths ?f)', '(delta-stepping ?f)'),
];
