// When an e-graph may be read or changed, and what its failures become.

import type { Lease } from '../core/load.js';
import { EggwrightError, InputError } from '../errors.js';
import { Conflict, contradictionOf } from '../explain/contradiction.js';
import type { Store } from './store.js';

export class Guard<Data> {
  state: 'settled' | 'changed' | 'saturating' | 'failed' | 'disposed' = 'settled';
  private trapped = false;

  constructor(
    private readonly store: Store<Data>,
    private readonly lease: Lease,
  ) {}

  /** Rebuilds first. */
  reading<Result>(work: (store: Store<Data>) => Result): Result {
    return this.asItIs((store) => {
      if (this.state === 'changed') {
        // The analysis is in an unknown state if it throws.
        this.state = 'failed';
        for (const slices = store.settle(); !slices.next().done;);
        this.state = 'settled';
      }
      return work(store);
    });
  }

  changing<Result>(work: (store: Store<Data>) => Result): Result {
    return this.asItIs((store) => {
      if (this.state === 'saturating')
        throw new InputError('an e-graph cannot be changed while it saturates');
      this.state = 'changed';
      return work(store);
    });
  }

  asItIs<Result>(work: (store: Store<Data>) => Result): Result {
    if (this.state === 'disposed') throw new InputError('this e-graph has been disposed');
    if (this.state === 'failed')
      throw new InputError('this e-graph cannot be used after the error that it gave');
    if (this.store.calls.isInside)
      throw new InputError(
        'an analysis cannot use its own e-graph. It has the data of a node\'s operands in "inputs"',
      );
    try {
      return work(this.store);
    } catch (error) {
      if (this.store.calls.thrown) this.state = 'failed';
      throw this.translate(error);
    }
  }

  dispose(): void {
    if (this.state === 'saturating')
      throw new InputError('an e-graph cannot be disposed while it saturates. Abort that first');
    if (this.state !== 'disposed') this.lease.release(this.trapped);
    this.state = 'disposed';
  }

  translate(error: unknown): unknown {
    if (error instanceof Conflict) {
      this.state = 'failed';
      return contradictionOf(error, this.store.lastProofs());
    }
    if (!(error instanceof WebAssembly.RuntimeError)) return error;
    this.state = 'failed';
    this.trapped = true;
    return new EggwrightError(
      'the e-graph core stopped. If it ran out of its 4 GB, lower the node or memory limit',
      { cause: error },
    );
  }
}
