// Local steps as calls to our own loops, which both C++ targets can use.
import { match, P } from 'ts-pattern';
import { braces, doubleLiteral } from '../../text.js';
import { largestExtents, summedIndices } from '../layout.js';
import { isGram, mappingOf } from '../matrix-product.js';
import type {
  Contraction,
  Elementwise,
  FoldedPair,
  Formula,
  Grid,
  Indexed,
  Insertion,
  Repacking,
  Slice,
} from '../program.js';
import type { Namer } from './dialect.js';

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

export function printContraction(step: Contraction, name: Namer, grid: Grid): string {
  const { left, right, target } = step;
  const runs = mappingOf(step, largestExtents(grid, [left, right]));
  const { swapped, rows, columns, summed } = runs;
  return call(
    'ew::contract',
    at(target, name),
    update(step.accumulate),
    doubleLiteral(step.coefficient),
    ...(swapped ? [right, left] : [left, right]).map((factor) => at(factor, name)),
    ...[rows, columns, summed].map(braces),
    ...(isGram(step, runs) ? ['ew::gram'] : []),
  );
}

export const printCut = (cut: Slice | Insertion, name: Namer): string =>
  call(
    `ew::${cut.op}`,
    `ew::blockOf(${name(cut.target)})`,
    ...(cut.op === 'insert' ? [update(cut.accumulate)] : []),
    `ew::blockOf(${name(cut.source)})`,
    String(cut.mode),
    cut.op === 'slice' && cut.digit ? `pass / ${cut.digit.every} % ${cut.digit.blocks}` : 'pass',
  );

const printPair = ({ modes, sign, folds = false, halves = false }: FoldedPair): string =>
  braces([...modes, sign, ...(folds || halves ? [folds, halves].map(String) : [])]);

export const printRepacking = (step: Repacking, name: Namer): string =>
  call(
    'ew::repack',
    `ew::blockOf(${name(step.target)})`,
    update(step.accumulate),
    `ew::blockOf(${name(step.source)})`,
    braces(step.shape),
    ...[step.from, step.to].map((pairs) => braces(pairs.map(printPair))),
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
