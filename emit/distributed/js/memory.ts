// The blocks that the simulated ranks hold, and a count of their elements.
import type { DistributedTensor } from '../program.js';
import type { Block } from './blocks.js';

export class Memory {
  private readonly live = new Map<DistributedTensor, readonly Block[]>();
  /** By rank. */
  private readonly held: Float64Array;
  /** The most elements that one rank has held. */
  peak = 0;

  constructor(rankCount: number) {
    this.held = new Float64Array(rankCount);
  }

  hold(tensor: DistributedTensor, blocks: readonly Block[]): void {
    this.live.set(tensor, blocks);
    blocks.forEach(({ data }, rank) => (this.held[rank] += data.length));
    this.count(0);
  }

  blocksOf(tensor: DistributedTensor): readonly Block[] {
    const blocks = this.live.get(tensor);
    if (!blocks) throw new Error(`${tensor.name} has no storage`);
    return blocks;
  }

  /** A buffer for one step. The ranks take turns with it, so it counts for each of them. */
  messageBuffer(elements: number): Float64Array {
    this.count(elements);
    return new Float64Array(elements);
  }

  free(tensors: readonly DistributedTensor[]): void {
    for (const tensor of tensors) {
      this.blocksOf(tensor).forEach(({ data }, rank) => (this.held[rank] -= data.length));
      this.live.delete(tensor);
    }
  }

  clear(): void {
    this.free([...this.live.keys()]);
  }

  private count(buffered: number): void {
    for (const elements of this.held) this.peak = Math.max(this.peak, elements + buffered);
  }
}
