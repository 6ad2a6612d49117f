// The numbers by which one e-graph's core knows components and attributes.

import { type Component, type Domain, misuse } from '../domain.js';
import { InputError } from '../errors.js';
import { Attributes } from './attributes.js';

export class Vocabulary<Data> {
  readonly names: readonly string[];
  readonly components: readonly Component<Data>[];
  readonly attributes = new Attributes();
  private readonly numbers: ReadonlyMap<string, number>;
  private readonly arities: readonly number[];

  constructor(private readonly domain: Domain<Data>) {
    this.names = [...domain.components.keys()];
    this.components = [...domain.components.values()];
    this.numbers = new Map(this.names.map((name, number) => [name, number]));
    this.arities = this.components.map(({ arity }) => arity ?? -1);
  }

  /** The number of a component, which must accept this many operands. */
  component(name: string, operands: number): number {
    const number = this.numbers.get(name);
    if (number !== undefined && (this.arities[number] < 0 || this.arities[number] === operands)) {
      return number;
    }
    throw new InputError(misuse(this.domain, name, operands) ?? name);
  }
}
