// The matching work on mixed parts that share nothing, with and without independence.
import { optimizeTensors, type TensorOptions } from 'eggwright/tensor';
import type { Row, Table } from '../suite.js';

const PARTS = 8;
const USES = [
  (n: number) => `Y${n}[i${n},j${n}] = conv(X${n}, blur)[i${n},j${n}]`,
  (n: number) =>
    `Y${n}[i${n},j${n}] = sqrt(conv(X${n}, slope)[i${n},j${n}]^2 + conv(X${n}, blur)[i${n},j${n}]^2)`,
  (n: number) => `Y${n}[i${n}] = conv(X${n}, blur)[i${n},j${n}] * w${n}[j${n}]`,
  (n: number) => `Y${n}[i${n},j${n}] = tanh(X${n}[i${n},j${n}] - conv(X${n}, blur)[i${n},j${n}])`,
];

const specificationOf = (parts: readonly number[]): string =>
  [
    'mask blur = [[1, 2, 1], [2, 4, 2], [1, 2, 1]] / 16',
    'mask slope = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]',
    ...parts.flatMap((n) => [
      `range side${n} = ${500 + 200 * n} : i${n} j${n}`,
      `range rank${n} = ${4 + 8 * n} : k${n}`,
      `X${n}[i${n},j${n}] = U${n}[i${n},k${n}] * V${n}[k${n},j${n}]`,
      USES[n % USES.length](n),
    ]),
  ].join('\n');

/** The rules of the joint e-graph's domains, for one search or the sum of several. */
async function measure(
  name: string,
  groups: readonly (readonly number[])[],
  options: TensorOptions,
): Promise<Row> {
  const row = { name, searches: 0, matches: 0, predicted: 0 };
  for (const parts of groups) {
    const { report, cost } = await optimizeTensors(specificationOf(parts), options);
    for (const rule of report.rules.filter((it) => it.name.includes('.'))) {
      row.searches += rule.searches;
      row.matches += rule.matches;
    }
    row.predicted += 1000 * cost;
  }
  return row;
}

export async function independentParts(): Promise<Table> {
  const all = [...Array(PARTS).keys()];
  return {
    title: `Matching work on ${PARTS} mixed parts that share nothing, and the milliseconds of the plan.`,
    rows: [
      await measure('pruning on', [all], {}),
      await measure('pruning off', [all], { pruning: false }),
      await measure(
        'each part in a search of its own',
        all.map((n) => [n]),
        {},
      ),
      await measure('incremental matching off', [all], { incremental: false }),
    ],
  };
}
