// Local steps as calls to our own loops, which both C++ targets can use.
import { braces, doubleLiteral } from '../../text.js';
import { factorsOfPower, IDENTITIES, nodesOf, type Notation, printFormula } from '../formula.js';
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

export const passName = (depth: number): string => (depth > 0 ? `pass${depth + 1}` : 'pass');

export const printCut = (cut: Slice | Insertion, name: Namer, pass: string): string =>
  call(
    `ew::${cut.op}`,
    `ew::blockOf(${name(cut.target)})`,
    ...(cut.op === 'insert' ? [update(cut.accumulate)] : []),
    `ew::blockOf(${name(cut.source)})`,
    String(cut.mode),
    cut.op === 'slice' && cut.digit ? `${pass} / ${cut.digit.every} % ${cut.digit.blocks}` : pass,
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

const CPP: Notation = {
  constant: doubleLiteral,
  operand: (position) => `x${position}`,
  pass: (depth) => `double(${passName(depth)})`,
  call(formula, part) {
    const { apply, to } = formula;
    const factors = factorsOfPower(formula);
    if (factors) return `ew::power<${factors}>(${part(to[0])})`;
    const callee = apply === 'max' || apply === 'min' ? `${apply}imum` : apply;
    return `ew::${callee}(${to.map((it) => part(it)).join(', ')})`;
  },
};

export function printElementwise(step: Elementwise, name: Namer): string[] {
  const { formula, operands, target, extreme } = step;
  function sweep(callee: string, own: Formula, read: readonly Indexed[]): string {
    const body = printFormula(own, CPP);
    const used = new Set(body.match(/\bx\d+\b/g));
    const parameters = read.map((_, n) => (used.has(`x${n}`) ? `double x${n}` : 'double'));
    const capture = nodesOf(own).some((node) => 'pass' in node) ? '=' : '';
    return call(
      callee,
      at(target, name),
      `[${capture}](${parameters.join(', ')}) EGGWRIGHT_INLINE { return ${body}; }`,
      ...read.map((operand) => at(operand, name)),
    );
  }
  const sums = summedIndices(operands, target).length > 0;
  if (!sums || !extreme) return [sweep(sums ? 'ew::sum' : 'ew::assign', formula, operands)];
  const better = { apply: extreme, to: [{ operand: operands.length }, formula] };
  return [
    sweep('ew::assign', { constant: IDENTITIES[extreme] }, []),
    sweep('ew::assign', better, [...operands, target]),
  ];
}
