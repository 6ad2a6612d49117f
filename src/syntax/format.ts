// Prints terms so that they read back. A shared subterm is printed once, so the text stays linear.

import { foldTerm, type Attribute, type Term } from '../term.js';
import { cleanWords } from '../text.js';
import { readNumeral, spellNumber } from './numerals.js';
import { NUMBER, NUMERAL } from './pattern.js';

const BARE_STRING = /^(?!true$|false$|null$)[^\s"[\]{?][^\s"[\]]*$/;

/** What reading would change stays as it is only in quotes. */
const isBare = (text: string): boolean =>
  BARE_STRING.test(text) && (NUMERAL.test(text) ? readNumeral(text) : cleanWords(text)) === text;

const formatAttribute = (attribute: Attribute): string =>
  typeof attribute === 'string' && isBare(attribute) ? attribute : formatJson(attribute);

/** `JSON.stringify` refuses a `bigint`, and prints -0 as 0 and NaN as null. */
function formatJson(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return spellNumber(value);
  if (Array.isArray(value)) return `[${value.map((each) => formatJson(each ?? null)).join()}]`;
  const fields = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{${fields.map(([key, each]) => `${JSON.stringify(key)}:${formatJson(each)}`).join()}}`;
}

/** A node without its operands, such as `tile[8]` or `1/3`. */
export function formatHead({ component, attribute }: Omit<Term, 'children'>): string {
  if (attribute === undefined) return component;
  const isNumeral =
    component === NUMBER && typeof attribute !== 'object' && NUMERAL.test(String(attribute));
  return isNumeral ? spellNumber(attribute) : `${component}[${formatAttribute(attribute)}]`;
}

/** An s-expression. A subterm with operands that occurs twice becomes `(let $1 TERM BODY)`. */
export function formatTerm(root: Term): string {
  const nodes: { head: string; children: number[]; uses: number }[] = [];
  const positions = new Map<string, number>();
  const top = foldTerm<number>(root, (node, children) => {
    const head = formatHead(node);
    const key = `${children.join()} ${head}`;
    const known = positions.get(key);
    if (known !== undefined) return known;
    for (const child of children) nodes[child].uses++;
    positions.set(key, nodes.length);
    return nodes.push({ head, children, uses: 0 }) - 1;
  });

  const names = new Map<number, string>();
  const pieces: string[] = [];
  const print = (position: number): void => {
    const pending: (number | string)[] = [position];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const known = typeof next === 'string' ? next : names.get(next);
      if (known !== undefined || typeof next === 'string') {
        pieces.push(known ?? '');
        continue;
      }
      const { head, children } = nodes[next];
      pieces.push(children.length > 0 ? `(${head}` : head);
      if (children.length > 0) pending.push(')');
      for (const child of children.toReversed()) pending.push(child, ' ');
    }
  };
  nodes.forEach(({ children, uses }, position) => {
    if (uses < 2 || children.length === 0) return;
    const name = `$${names.size + 1}`;
    pieces.push(`(let ${name} `);
    print(position);
    pieces.push(' ');
    names.set(position, name);
  });
  print(top);
  return pieces.join('') + ')'.repeat(names.size);
}
