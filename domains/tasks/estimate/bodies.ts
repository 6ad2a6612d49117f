// The work of the tasks that create nothing. Most tasks of a kind do the same, so it is remembered.
import { memoized } from '../../../emit/memoized.js';
import type { TaskKind } from '../../../emit/tasks/program.js';
import { controlOf } from './control.js';
import type { Known } from './values.js';
import { type Given, type Piece, type Setting, Walk } from './walk.js';

type Walks = Record<'equal' | 'alike', Map<string, Walk>>;

export class Bodies {
  private readonly walksOf = memoized((): Walks => ({ equal: new Map(), alike: new Map() }));

  /** @param mostWalks After so many of a kind, a task counts as an earlier one that is like it. */
  constructor(
    private readonly setting: Setting,
    private readonly mostWalks = Infinity,
  ) {}

  of(kind: TaskKind, given: readonly Given[]): Walk {
    const { equal, alike } = this.walksOf(kind);
    const { deciding } = controlOf(kind);
    let [shapes, others] = ['', ''];
    kind.parameters.forEach((parameter, n) => {
      if (parameter.kind === 'variable' && deciding.has(parameter))
        others += ` ${given[n] as Known}`;
      if (parameter.kind !== 'view') return;
      const { shape, start, name } = given[n] as Piece;
      shapes += `${name}${shape.join()};`;
      if (parameter.start.some((it) => deciding.has(it))) others += ` ${start.join()}`;
    });
    const key = `${shapes}:${others}`;
    const isFull = equal.size >= this.mostWalks;
    const known =
      equal.get(key) ?? (isFull && ((others && alike.get(others)) || alike.get(shapes)));
    if (known) return known;
    const walk = new Walk(this.setting, kind, given).run();
    equal.set(key, walk);
    for (const trait of [shapes, others]) if (!alike.has(trait)) alike.set(trait, walk);
    return walk;
  }
}
