// The tables of the bridge between tensors and images.
import type { Table } from '../suite.js';
import { blurredProduct } from './blur.js';
import { independentParts } from './parts.js';

export async function* bridgeTables(): AsyncIterable<Table> {
  yield await blurredProduct();
  yield await independentParts();
}
