// The sort example of the DxTer paper (its Figure 2): the interface `sort` is refined to a
// map-reduce, which splits a list, sorts the halves and merges them. Costs count comparisons.

import { defineDomain, rewrite } from 'eggwright';

/** What is known of every list, however it is computed. */
export interface List {
  readonly length: number;
}

export const sorting = defineDomain<List>({
  name: 'sorting',
  components: {
    sort: { interface: true, arity: 1 },
    list: { arity: 1, cost: () => 0 },
    left: { arity: 1, cost: () => 0 },
    right: { arity: 1, cost: () => 0 },
    merge: { arity: 2, cost: ({ output }) => output.length },
    insertionSort: { arity: 1, cost: ({ output: { length } }) => (length * (length - 1)) / 4 },
    quicksort: {
      arity: 1,
      cost: ({ output: { length } }) => 2 * length * Math.log(Math.max(1, length)),
    },
  },
  analysis: {
    make({ component, attribute, inputs: [first, second] }) {
      if (component === 'number') return { length: Number(attribute) };
      if (component === 'left') return { length: Math.floor(first.length / 2) };
      if (component === 'right') return { length: Math.ceil(first.length / 2) };
      if (component === 'merge') return { length: first.length + second.length };
      return first;
    },
  },
  rules: [
    rewrite('sort-by-insertion', '(sort ?xs)', '(insertionSort ?xs)'),
    rewrite('sort-by-pivots', '(sort ?xs)', '(quicksort ?xs)'),
    // Each half is a task of its own, which a short list does not repay.
    rewrite('sort-halves', '(sort ?xs)', '(merge (sort (left ?xs)) (sort (right ?xs)))', {
      when: ({ xs }) => xs.length > 1024,
    }),
    rewrite('sort-once', '(sort (sort ?xs))', '(sort ?xs)'),
  ],
});
