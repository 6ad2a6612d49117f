// One vector of points. Its table look-ups are taken out of its loop and done together beforehand, in
// a loop of a shape that the C++ printers turn into permutations instead of gathers.
import { append, fill, freshName, openBlock } from '../../../emit/loops/builder/recording.js';
import { type ArrayView, code } from '../../../emit/loops/index.js';
import { bind } from './numbering.js';
import type { Coordinate, Point } from './points.js';
import type { Sweep } from './stage.js';
import { lookUp, Translator, type Override } from './translate.js';

/** The keys for one table, which become its entries. */
interface Batch {
  readonly array: ArrayView;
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
  sweep: Sweep,
  first: Coordinate,
  compute: (translator: Translator, x: Coordinate) => void,
): void {
  const { memory, lanes } = sweep;
  const { nodes, pipeline } = memory;
  const range = { end: lanes, lanes };
  const outside = openBlock();
  const batches: Batch[] = [];

  function lookUpAll({ array, table, truncates, keys }: Batch): void {
    const length = keys.length * lanes;
    append({ kind: 'scratch', array: array.array, length });
    code.vector('lane', range, (lane) => {
      const translator = new Translator(memory, sweep.override);
      const base = bind(first.base.plus(lane), 'x');
      keys.forEach(({ node, point }, slot) => {
        const key = translator.value(node, point.with(-1, { ...point[point.length - 1], base }));
        array.at(lane.plus(slot * lanes)).set(key);
      });
    });
    code.vector('n', { end: length, lanes }, (n) => {
      const key = truncates ? code.math('trunc', array.at(n)) : array.at(n);
      array.at(n).set(lookUp(memory, table, key));
    });
  }

  code.vector('lane', range, (lane) => {
    const override: Override = (id, point) => {
      const node = nodes[id];
      if (node.op !== 'lookup' || sweep.isLoaded(id)) return sweep.override(id, point);
      const [table, key] = [node.table, node.operands[0]];
      const truncates = nodes[key].op === 'trunc' && !sweep.isLoaded(key);
      let batch = batches.findLast(
        (other) => other.table === table && other.truncates === truncates,
      );
      if (!batch || (batch.keys.length + 1) * lanes > BATCH_ELEMENTS) {
        if (batches.length === MOST_BATCHES) return undefined;
        const name = `${pipeline.tables[table].name}_entries`;
        const array = code.array(freshName(name), pipeline.precision);
        batch = { array, table, truncates, keys: [] };
        batches.push(batch);
      }
      const slot = batch.keys.push({ node: truncates ? nodes[key].operands[0] : key, point }) - 1;
      return batch.array.at(lane.plus(slot * lanes));
    };
    const base = bind(first.base.plus(lane), 'x');
    compute(new Translator(memory, override), { ...first, base });
    // This loop joins the block only now, so these come before it.
    fill(outside, () => batches.forEach(lookUpAll));
  });
}
