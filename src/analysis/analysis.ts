// Analyses: facts about classes that follow from their nodes.

import type { Attribute, Term } from '../term.js';
import { sharing, spellFields } from './sharing.js';
import { anySubsumption, type Subsumption } from './subsumption.js';

export interface MemberNode {
  readonly component: string;
  readonly attribute: Attribute | undefined;
  readonly arity: number;
}

export interface AnalysedNode<Data> {
  readonly component: string;
  readonly attribute: Attribute | undefined;
  readonly inputs: readonly Data[];
}

/**
 * A fact about each class, such as a shape or a constant value, that rules and costs can read. Where
 * data is no object or has a `key`, the answers of these functions are remembered.
 */
export interface Analysis<Data> {
  make(node: AnalysedNode<Data>): Data;
  /**
   * Joins what is known of two equal terms, without changing either argument. Leave it out if
   * equal terms always have the same data.
   */
  merge?(a: Data, b: Data): Data;
  /** Terms that a class with this data equals. It is asked of each new class and after each change. */
  modify?(data: Data, self: Term): Term | readonly Term[] | undefined;
  /** Every component that `modify` may use. */
  readonly produces?: readonly string[];
  /** Which nodes of a class with this data to retire, once `modify` has added its terms. */
  subsume?(data: Data, node: MemberNode): Subsumption | undefined;
  /** For data that is an object: the same for two only if either can stand for the other. */
  key?(data: Data): string | number | undefined;
  /** @internal Reads the numerals in terms and rules, in place of the nearest double. */
  readonly numeral?: (text: string) => Attribute;
}

/** @internal A term from `modify` that says how an explanation should account for it. */
export interface Justified extends Term {
  readonly because: { readonly rule: string; readonly before: Term };
}

/** Several analyses at once. The data of a class is an object with one field for each. */
export function analyses<Data extends Record<string, unknown>>(parts: {
  readonly [Name in keyof Data]: Analysis<Data[Name]>;
}): Analysis<Data> {
  const entries = Object.entries(parts) as [string, Analysis<unknown>][];
  const each = (field: (name: string, part: Analysis<unknown>) => unknown): Data =>
    Object.fromEntries(entries.map(([name, part]) => [name, field(name, part)])) as Data;
  const some = (feature: keyof Analysis<unknown>): boolean =>
    entries.some(([, part]) => part[feature]);
  const whole: Analysis<Data> = {
    make: (node) =>
      each((name, part) => part.make({ ...node, inputs: node.inputs.map((input) => input[name]) })),
    merge: some('merge')
      ? (a, b) => each((name, part) => (part.merge ? part.merge(a[name], b[name]) : a[name]))
      : undefined,
    modify: some('modify')
      ? (data, self) => entries.flatMap(([name, part]) => part.modify?.(data[name], self) ?? [])
      : undefined,
    subsume: some('subsume')
      ? (data, node) =>
          anySubsumption(entries.map(([name, part]) => part.subsume?.(data[name], node)))
      : undefined,
    produces: entries.flatMap(([, part]) => part.produces ?? []),
    numeral: entries.find(([, part]) => part.numeral)?.[1].numeral,
  };
  return sharing(whole, spellFields(entries));
}
