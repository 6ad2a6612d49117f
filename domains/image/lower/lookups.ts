// One vector of points. Its table look-ups are taken out of its loop and done together beforehand, in
// a loop of a shape that the C++ printers turn into permutations instead of gathers.
import { assign, element, math, plus } from '../../../emit/loops/build.js';
import type { ArrayVariable } from '../../../emit/loops/program.js';
import type { Block } from './block.js';
import type { Body } from './lanes.js';
import { offsetBy, type Coordinate, type Point } from './points.js';
import { lookUp, Translator, type Override } from './translate.js';

/** The keys for one table, which become its entries. */
interface Batch {
  readonly array: ArrayVariable;
  readonly table: number;
  readonly truncates: boolean;
  readonly keys: { readonly node: number; readonly point: Point }[];
}

/** A batch of more elements than this would leave the stack on Cilk. */
const BATCH_ELEMENTS = 4096;
/** Look-ups that would need more room on the stack stay in the loop. */
const MOST_BATCHES = 8;

/** @param first The column of the first lane, with the range of all. */
export function chunkLoop(
  block: Block,
  body: Body,
  first: Coordinate,
  compute: (translator: Translator, x: Coordinate) => void,
): void {
  const { memory, lanes } = body;
  const { nodes, pipeline } = memory;
  const range = { end: lanes, schedule: 'vector', lanes } as const;
  const batches: Batch[] = [];

  function fill({ array, table, truncates, keys }: Batch): void {
    const length = keys.length * lanes;
    block.push({ kind: 'scratch', array, length });
    block.loop('lane', range, (inner, lane) => {
      const translator = new Translator(memory, inner, body.override);
      const base = inner.bind(plus(first.base, lane), 'x');
      keys.forEach(({ node, point }, slot) => {
        const key = translator.value(node, point.with(-1, { ...point[point.length - 1], base }));
        inner.push(assign(element(array, offsetBy(lane, slot * lanes)), '=', key));
      });
    });
    block.loop('n', { ...range, end: length }, (inner, n) => {
      const key = truncates ? math('trunc', element(array, n)) : element(array, n);
      inner.push(assign(element(array, n), '=', lookUp(memory, table, key)));
    });
  }

  block.loop('lane', range, (inner, lane) => {
    const override: Override = (id, point) => {
      const node = nodes[id];
      if (node.op !== 'lookup' || body.isLoaded(id)) return body.override(id, point, inner);
      const {
        table,
        operands: [key],
      } = node;
      const truncates = nodes[key].op === 'trunc' && !body.isLoaded(key);
      let batch = batches.findLast(
        (other) => other.table === table && other.truncates === truncates,
      );
      if (!batch || (batch.keys.length + 1) * lanes > BATCH_ELEMENTS) {
        if (batches.length === MOST_BATCHES) return undefined;
        const array = block.array(`${pipeline.tables[table].name}_entries`, pipeline.precision);
        batch = { array, table, truncates, keys: [] };
        batches.push(batch);
      }
      const slot = batch.keys.push({ node: truncates ? nodes[key].operands[0] : key, point }) - 1;
      return element(batch.array, offsetBy(lane, slot * lanes));
    };
    const base = inner.bind(plus(first.base, lane), 'x');
    compute(new Translator(memory, inner, override), { ...first, base });
    // This loop joins the block only now, so these come before it.
    batches.forEach(fill);
  });
}
