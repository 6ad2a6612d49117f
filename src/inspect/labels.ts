// How a domain names its nodes and classes for people, and the names that they get if it does not.

import { formatHead } from '../syntax/format.js';
import { spellNumber } from '../syntax/numerals.js';
import { NUMBER } from '../syntax/pattern.js';
import type { Attribute } from '../term.js';

export interface LabelledNode<Data = unknown> {
  readonly component: string;
  readonly attribute: Attribute | undefined;
  /** The analysis data of its operands, and of its class. */
  readonly inputs: readonly Data[];
  readonly output: Data;
}

/** Only an inspection asks for these. A function that gives nothing leaves the default. */
export interface Labels<Data = unknown> {
  /** What costs count, such as `seconds`. */
  readonly unit?: string;
  /** By default, its fields. */
  attribute?(attribute: Attribute, component: string): string | undefined;
  /** By default, its component with its attribute in brackets. */
  node?(node: LabelledNode<Data>): string | undefined;
  /** The value of a class, given its oldest node. By default, the start of its oldest term. */
  class?(oldest: LabelledNode<Data>): string | undefined;
}

/** A class is named by its term up to this length, and any label is cut at the next. */
const LONGEST_TERM = 60;
const LONGEST_LABEL = 240;

/** Each text once, so that columns hold numbers. */
export class Texts {
  readonly all: string[] = [];
  private readonly numbers = new Map<string, number>();

  number(text: string): number {
    let number = this.numbers.get(text);
    if (number === undefined) this.numbers.set(text, (number = this.all.push(text) - 1));
    return number;
  }

  label(text: string): number {
    if (text.length <= LONGEST_LABEL) return this.number(text);
    return this.number(`${text.slice(0, LONGEST_LABEL - 1).replace(/[\uD800-\uDBFF]$/, '')}…`);
  }
}

/** Tells apart things that have one name: the second `x` that it is given becomes `x#2`. */
export function numbering(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}#${count}`;
  };
}

export function attributeLabel<Data>(
  labels: Labels<Data>,
  attribute: Attribute | undefined,
  component: string,
): string {
  if (attribute === undefined) return '';
  return labels.attribute?.(attribute, component) ?? fieldsOf(attribute);
}

export function headLabel<Data>(
  labels: Labels<Data>,
  attribute: Attribute | undefined,
  component: string,
): string {
  if (component === NUMBER) return formatHead({ component, attribute });
  const text = attributeLabel(labels, attribute, component);
  return text === '' ? component : `${component}[${text}]`;
}

/** An s-expression, whose longest operands give way to dots until it is short. */
export function termLabel(head: string, operands: readonly string[]): string {
  if (operands.length === 0) return head;
  const shown = operands.slice(0, LONGEST_TERM / 2);
  const spell = (): string =>
    `(${head} ${shown.join(' ')}${shown.length < operands.length ? ' …' : ''})`;
  while (spell().length > LONGEST_TERM) {
    const longest = shown.reduce((a, b) => (b.length > a.length ? b : a));
    if (longest.length <= 1) break;
    shown[shown.indexOf(longest)] = '…';
  }
  return spell();
}

function fieldsOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return spellNumber(value);
  const inner = (part: unknown): string =>
    typeof part === 'object' && part !== null ? `(${fieldsOf(part)})` : spellNumber(part);
  if (Array.isArray(value)) return value.map(inner).join(', ');
  return Object.entries(value)
    .flatMap(([name, part]) => (part === undefined ? [] : `${name} ${inner(part)}`))
    .join(', ');
}
