// Reads a match, which is a run of integers in a batch, by the names of its variables.

import type { Query } from './compile.js';
import type { Store } from '../egraph/store.js';
import type { Match } from '../rule.js';
import type { Attribute, Term } from '../term.js';
import { element, type Variant } from './variants.js';

interface Slot {
  readonly name: string;
  readonly register: number;
}

export class MatchReader<Data> {
  /** The registers in one match. */
  readonly width: number;
  readonly classSlots: readonly Slot[];
  readonly attributeSlots: readonly Slot[];
  readonly listSlots: readonly { readonly name: string; readonly registers: readonly number[] }[];

  constructor(
    readonly store: Store<Data>,
    { registers, classes, attributes }: Query,
    { lengths }: Variant,
  ) {
    const slots = [...registers]
      .filter(([name]) => !name.includes(' '))
      .map(([name, register]) => ({ name, register }));
    this.width = classes + attributes;
    this.classSlots = slots.filter(({ register }) => register < classes);
    this.attributeSlots = slots.filter(({ register }) => register >= classes);
    this.listSlots = [...lengths].map(([name, length]) => ({
      name,
      registers: Array.from(
        { length },
        (_, position) => registers.get(element(name, position)) ?? 0,
      ),
    }));
  }

  attribute(number: number): Attribute | undefined {
    return this.store.vocabulary.attributes.values[number];
  }

  /** The type is the rule's own business, since only its pattern says what the names are. */
  bindings(batch: Uint32Array, at: number): never {
    const { store, classSlots, attributeSlots, listSlots } = this;
    const bindings: Record<string, unknown> = {};
    for (const { name, register } of classSlots) bindings[name] = store.data(batch[at + register]);
    for (const { name, register } of attributeSlots)
      bindings[name] = this.attribute(batch[at + register]);
    for (const { name, registers } of listSlots)
      bindings[name] = registers.map((register) => store.data(batch[at + register]));
    return bindings as never;
  }
}

/** A view of one match in a batch. Most conditions never look at it, so it builds nothing ahead. */
export class BatchMatch<Data> implements Match<Data> {
  private leaves: Record<string, Term> | undefined;

  constructor(
    private readonly reader: MatchReader<Data>,
    private readonly batch: Uint32Array,
    private readonly at: number,
    readonly dropped: Match['dropped'],
  ) {}

  get classes(): Record<string, Term> {
    if (this.leaves) return this.leaves;
    const leaves: Record<string, Term> = {};
    for (const { name, register } of this.reader.classSlots) leaves[name] = this.leaf(register);
    return (this.leaves = leaves);
  }

  get lists(): Record<string, Term[]> {
    return Object.fromEntries(
      this.reader.listSlots.map(({ name, registers }) => [
        name,
        registers.map((register) => this.leaf(register)),
      ]),
    );
  }

  get root(): Term {
    return this.leaf(0);
  }

  get data(): Data {
    return this.reader.store.data(this.batch[this.at]);
  }

  private leaf(register: number): Term {
    return this.reader.store.leaf(this.batch[this.at + register]);
  }
}
