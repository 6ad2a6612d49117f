// The ways to run a step on a grid of processes. The grid, the direction and the form of each packet are
// separate rules.
import type { Rule } from '../../../src/index.js';
import { exchanges } from './components.js';
import {
  type Direction,
  membersOf,
  type PacketForm,
  type Side,
  type Situation,
} from './traffic.js';

const { rewrite, terms } = exchanges;

type Along = { readonly f: Situation; readonly side: Side };

const isAlone = ({ f, side }: Along): boolean => membersOf(f, side) === 1;
const isCurrent = (it: Along): boolean => isAlone(it) || it.f.stale[it.side] === 0;

const goes =
  (direction: Direction) =>
  ({ f }: Pick<Along, 'f'>): boolean =>
    (f.direction ?? direction) === direction;

const sends =
  (form: PacketForm, isNeedless: (it: Along) => boolean) =>
  (it: Along): boolean =>
    !isNeedless(it) && (it.f.form ?? form) === form;

export const rules: readonly Rule<Situation>[] = [
  // A row of the matrix lies in one row of the grid. A push reads it as a source's, and a pull as a target's.
  rewrite(
    'push',
    '(step ?f)',
    '(receive (messages[column] (push (targets[column] (sources[row] ?f)))))',
    { when: goes('push') },
  ),
  rewrite(
    'pull',
    '(step ?f)',
    '(receive (messages[row] (pull (targets[row] (sources[column] ?f)))))',
    { when: goes('pull') },
  ),

  // On a grid of one dimension, one of the two sides is the process itself.
  rewrite('keep-sources', '(sources[?side] ?f)', '?f', { when: isAlone }),
  rewrite('keep-targets', '(targets[?side] ?f)', '?f', { when: isCurrent }),
  rewrite('keep-messages', '(messages[?side] ?f)', '?f', { when: isAlone }),

  rewrite('expand-sparse', '(sources[?side] ?f)', '(expand-sparse[?side] ?f)', {
    when: sends('sparse', isAlone),
  }),
  rewrite('expand-dense', '(sources[?side] ?f)', '(expand-dense[?side] ?f)', {
    when: sends('dense', isAlone),
  }),
  rewrite('mirror-sparse', '(targets[?side] ?f)', '(mirror-sparse[?side] ?f)', {
    when: sends('sparse', isCurrent),
  }),
  rewrite('mirror-dense', '(targets[?side] ?f)', '(mirror-dense[?side] ?f)', {
    when: sends('dense', isCurrent),
  }),
  rewrite('fold-sparse', '(messages[?side] ?f)', '(fold-sparse[?side] ?f)', {
    when: sends('sparse', isAlone),
  }),
  rewrite('fold-dense', '(messages[?side] ?f)', '(fold-dense[?side] ?f)', {
    when: sends('dense', isAlone),
  }),

  // Each way to write the number of processes as a product is a grid.
  rewrite(
    'partition',
    '(run ?frontiers...)',
    ({ frontiers }) => {
      const [{ processes, columns: held }] = frontiers;
      const counts = Array.from({ length: processes }, (_, at) => at + 1);
      return counts
        .filter((columns) => processes % columns === 0)
        .map((columns) =>
          terms[columns === held ? 'stay' : 'deal'](
            ...frontiers.map((it) => terms.step(terms.frontier({ ...it, columns }))),
          ),
        );
    },
    { produces: ['stay', 'deal', 'step', 'frontier'] },
  ),
];
