// The numbers by which one e-graph's core knows components and attributes.

import type { Component, Domain } from '../domain.js';
import { InputError } from '../errors.js';
import { Attributes } from './attributes.js';

export class Vocabulary<Data> {
  readonly names: string[] = [];
  readonly components: Component<Data>[] = [];
  readonly attributes = new Attributes();
  private readonly numbers = new Map<string, number>();
  /** For each component, the numbers of operands that it has been used with. */
  private readonly arities: number[][] = [];

  constructor(private readonly domain: Domain<Data>) {
    for (const name of domain.components.keys()) this.number(name);
  }

  number(name: string): number {
    const known = this.numbers.get(name);
    if (known !== undefined) return known;
    const component = this.domain.language.component(name);
    if (!component) throw new InputError(this.domain.misuse(name) ?? name);
    this.numbers.set(name, this.names.length);
    this.components.push(component);
    this.arities.push([]);
    return this.names.push(name) - 1;
  }

  /** The number of a component, which must accept this many operands. */
  component(name: string, operands: number): number {
    const number = this.number(name);
    const arities = this.arities[number];
    if (arities[0] === operands || arities.includes(operands)) return number;
    const cause = this.domain.misuse(name, operands);
    if (cause) throw new InputError(cause);
    arities.push(operands);
    return number;
  }

  /** Every node of this component has one of these numbers of operands. */
  aritiesOf(name: string): readonly number[] {
    return this.arities[this.number(name)];
  }
}
