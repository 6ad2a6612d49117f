// What the search hands to the lowering: a pipeline cut into passes over the image. It is plain data.
import type { Node, Pipeline } from './pipeline.js';

/**
 * One loop nest over all points. Its lists hold positions in the round's nodes. The nodes between
 * its results and its sources that are in no list are *inlined*: computed where they are used, once
 * for each offset that they are used at. An inlined `conv` is a loop over its mask.
 */
export interface Pass {
  /** Written whole: to each output that they are the node of, or else to a temporary image. */
  readonly results: readonly number[];
  /** Read from memory: inputs, and results of earlier passes. */
  readonly sources: readonly number[];
  /**
   * Computed once for each point of a tile and its halo, and kept for just the few rows that are
   * still needed (planes in three dimensions, and the whole tile in one or on a GPU). Ascending.
   * If there are any, every `shift` and `conv` of the pass has the same boundary, and each extent
   * is more than twice the pass's reach along it.
   */
  readonly rows: readonly number[];
  /** Whether the interior has loops of its own, with no test for the border. */
  readonly split: boolean;
  /** Cache blocking: the extents of a tile. Tiles are what runs in parallel. */
  readonly tile: readonly number[];
  /** Register blocking: how many neighbouring rows the innermost loop computes, sharing their loads. */
  readonly jam: number;
}

/** One or more time steps as one graph, which runs `repeat` times with the pipeline's feeds. */
export interface Round {
  readonly repeat: number;
  /** They stand in for the pipeline's: masks may be unrolled or separated, and steps joined. */
  readonly nodes: readonly Node[];
  /** For each output of the pipeline, its node, which is the result of exactly one pass. */
  readonly outputs: readonly number[];
  /** In running order. An output that is an input has a pass that copies it. */
  readonly passes: readonly Pass[];
}

export interface Schedule {
  readonly pipeline: Pipeline;
  /** Each round feeds the next as it feeds itself. Without time steps there is one, and it runs once. */
  readonly rounds: readonly Round[];
}
