// Contractions and element-wise steps as calls to our own loops, which both C++ targets can use.
import { match, P } from 'ts-pattern';
import { summedIndices } from '../layout.js';
import type { Contraction, Elementwise, Formula, Indexed } from '../program.js';
import type { Namer } from './dialect.js';
import { braces, doubleLiteral } from './text.js';

const LINE_WIDTH = 98;

/** A call statement, wrapped between its arguments. */
export function call(callee: string, ...parameters: readonly string[]): string {
  const lines = [`${callee}(`];
  parameters.forEach((parameter, position) => {
    const text = position + 1 < parameters.length ? `${parameter},` : parameter;
    const last = lines.length - 1;
    if (position === 0) lines[last] += text;
    else if (lines[last].length + text.length + 3 <= LINE_WIDTH) lines[last] += ` ${text}`;
    else lines.push(`    ${text}`);
  });
  return `${lines.join('\n')});`;
}

export const update = (accumulate: boolean): string =>
  accumulate ? 'ew::accumulate' : 'ew::overwrite';

const at = ({ tensor, indices }: Indexed, name: Namer): string =>
  `ew::at(${name(tensor)}, ${braces(indices)})`;

export const printContraction = (step: Contraction, name: Namer): string =>
  call(
    'ew::contract',
    at(step.target, name),
    update(step.accumulate),
    doubleLiteral(step.coefficient),
    at(step.left, name),
    at(step.right, name),
  );

const PRECEDENCE = { '+': 1, '-': 1, '*': 2, '/': 2 } as const;

/** Brackets keep the formula's order of evaluation, since floating point is not associative. */
const expression = (formula: Formula, context = 0): string =>
  match(formula)
    .with({ constant: P.select() }, doubleLiteral)
    .with({ operand: P.select() }, (operand) => `x${operand}`)
    .with({ operator: P._ }, ({ operator, left, right }) => {
      const level = PRECEDENCE[operator];
      const text = `${expression(left, level)} ${operator} ${expression(right, level + 1)}`;
      return level < context ? `(${text})` : text;
    })
    .exhaustive();

export function printElementwise({ formula, operands, target }: Elementwise, name: Namer): string {
  const body = expression(formula);
  const used = new Set(body.match(/\bx\d+\b/g));
  const parameters = operands.map((_, n) => (used.has(`x${n}`) ? `double x${n}` : 'double'));
  return call(
    summedIndices(operands, target).length > 0 ? 'ew::sum' : 'ew::assign',
    at(target, name),
    `[](${parameters.join(', ')}) EGGWRIGHT_INLINE { return ${body}; }`,
    ...operands.map((operand) => at(operand, name)),
  );
}
