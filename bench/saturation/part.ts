// What a part of the suite is.
import type { Table } from '../suite.js';
import type { Workload } from './workloads.js';

export type Part = (
  chosen: readonly Workload[],
  rounds: number,
) => Table | Promise<Table | Table[]>;

/** One after another, since measurements must not share the machine. */
export async function rowsOf<Item, Result>(
  items: readonly Item[],
  measure: (item: Item) => Promise<Result | Result[]>,
): Promise<Result[]> {
  let rows: Result[] = [];
  for (const item of items) rows = rows.concat(await measure(item));
  return rows;
}
