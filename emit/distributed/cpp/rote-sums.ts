// Recognizes the element-wise steps that are one of ROTE's sums.
import { match, P } from 'ts-pattern';
import { ascending, equalLists, hasNaturalOrder } from '../layout.js';
import type { Elementwise, Formula, Indexed } from '../program.js';
import type { Namer } from './dialect.js';
import { call } from './local-steps.js';
import { braces, doubleLiteral } from '../../text.js';

interface Term extends Indexed {
  readonly scale: number;
}

/** The formula as a sum of scaled operands, if it is written as one. */
function linearTerms(formula: Formula, operands: readonly Indexed[]): Term[] | undefined {
  const scaled = (scale: number, term: Formula): Term[] | undefined =>
    'operand' in term ? [{ ...operands[term.operand], scale }] : undefined;
  return match(formula)
    .with({ operand: P._ }, (operand) => scaled(1, operand))
    .with({ operator: '*', left: { constant: P._ } }, (f) => scaled(f.left.constant, f.right))
    .with({ operator: '*', right: { constant: P._ } }, (f) => scaled(f.right.constant, f.left))
    .with({ operator: P.union('+', '-') }, ({ operator, left, right }) => {
      const [first, second] = [linearTerms(left, operands), linearTerms(right, operands)];
      const sign = operator === '+' ? 1 : -1;
      return first && second && [...first, ...second.map((t) => ({ ...t, scale: sign * t.scale }))];
    })
    .otherwise(() => undefined);
}

export function printRoteSum(step: Elementwise, name: Namer): string[] | undefined {
  const { formula, operands, target } = step;
  const result = name(target.tensor);
  const everyIndex = ascending(target.indices);
  if (target.indices.length < target.tensor.shape.length) return undefined;
  if (!operands.every(({ indices }) => equalLists(ascending(indices), everyIndex)))
    return undefined;
  if ('constant' in formula && Object.is(formula.constant, 0)) return [call('rote::Zero', result)];

  // ROTE does not read an operand whose factor is 0, and would lose its NaNs.
  const terms = linearTerms(formula, operands);
  if (!terms || terms.length > 2 || terms.some(({ scale }) => scale === 0)) return undefined;
  const own = terms.filter(({ tensor }) => tensor === target.tensor);
  const others = terms.filter((term) => !own.includes(term));
  const aligned = others.filter(({ indices }) => equalLists(indices, target.indices));
  const transposed = others.filter((term) => !aligned.includes(term));
  const pair = ({ scale, tensor }: Term): string => `${doubleLiteral(scale)}, ${name(tensor)}`;

  const [[y], [x, second], [w]] = [own, aligned, transposed];
  return match([own.length, aligned.length, transposed.length])
    .with([1, 0, 0], () => [call('rote::Scal', pair(y))])
    .with([0, 1, 0], () => [call('rote::YAxpBy', pair(x), '0.0', result)])
    .with([1, 1, 0], () =>
      // YAxpBy drops an alpha other than 1 unless beta is 0 or 1.
      x.scale === 1 || y.scale === 1
        ? [call('rote::YAxpBy', pair(x), pair(y))]
        : [call('rote::Scal', pair(y)), call('rote::YAxpy', pair(x), result)],
    )
    .with([0, 2, 0], () => [call('rote::ZAxpBy', pair(x), pair(second), result)])
    .with([0, 1, 1], () => {
      if (!hasNaturalOrder(w.tensor)) return undefined;
      const modes = braces(w.indices.map((index) => target.indices.indexOf(index)));
      return [call('rote::YAxpPx', pair(x), pair(w), `rote::Permutation${modes}`, result)];
    })
    .otherwise(() => undefined);
}
