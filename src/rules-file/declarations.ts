// The lines that are not rules, and the domain that they describe.

import { foldNumbers } from '../analysis/fold.js';
import { spellRational } from '../analysis/rational.js';
import { anySubsumption, type Subsumption } from '../analysis/subsumption.js';
import { type Component, Domain } from '../domain.js';
import { formatHead } from '../syntax/format.js';
import type { Line, Piece } from '../syntax/line.js';
import { parsePattern } from '../syntax/parse.js';
import { isComponentName, NUMBER, NUMERAL } from '../syntax/pattern.js';
import { type Attribute, term } from '../term.js';
import { evaluate, numberIn, readExpression } from './expression.js';
import { takeSubsumption } from './subsume.js';

const DEFAULT_COST = 1;
/** Sums of costs stay finite, and the integer program keeps its precision. */
const LARGEST_COST = 1e15;

const FORMS = new Map([
  ['cost', 'cost OP N'],
  ['arity', 'arity OP N'],
  ['interface', 'interface OP'],
  ['phase', 'phase NAME'],
  ['fold', 'fold numbers'],
]);

type Formula = (attribute: Attribute | undefined) => number | undefined;

interface Declared<Value> {
  readonly value: Value;
  readonly line: Line;
}

/** Keywords are not reserved: `cost => price` is a rule, while `cost => 2` prices an operator. */
export function isDeclaration({ pieces }: Line): boolean {
  const [keyword, , third] = pieces.map(({ text }) => text);
  if (!FORMS.has(keyword)) return false;
  if (pieces.length <= 2 || !pieces.some(({ text }) => /=>|[⇒⟹⇔⟺]/.test(text))) return true;
  return ['cost', 'arity'].includes(keyword) && pieces.length === 3 && NUMERAL.test(third);
}

export class Declarations {
  /** That of the rules which come next. */
  phase: string | undefined;
  /** For each `fold numbers`, what it subsumes from. */
  private readonly folds: Subsumption[] = [];
  private readonly costs = new Map<string, Declared<number | 'interface'>>();
  private readonly arities = new Map<string, Declared<number>>();
  /** By the head that they price, such as `tile[8]`. */
  private readonly headCosts = new Map<string, Declared<number>>();
  private readonly formulas = new Map<string, Declared<Formula>>();
  private readonly pricedByAttribute = new Set<string>();

  read(line: Line): void {
    const [keyword, ...operands] = line.pieces;
    const subsume = keyword.text === 'fold' && takeSubsumption(operands, 1);
    const form = FORMS.get(keyword.text) ?? '';
    const wanted = form.split(' ').length - 1;
    const [subject, amount] = operands;
    const misfit = keyword.text === 'fold' && subject?.text !== 'numbers' ? 0 : wanted;
    if (operands.length !== wanted || misfit < wanted)
      throw line.error(`expected "${form}"`, operands[misfit]?.start ?? line.end);

    if (keyword.text === 'fold') this.folds.push(subsume);
    else if (keyword.text === 'phase') this.phase = nameIn(line, subject, 'a phase');
    else if (keyword.text === 'arity')
      declare(this.arities, nameIn(line, subject), { value: readArity(line, amount), line });
    else if (keyword.text === 'interface')
      declare(this.costs, nameIn(line, subject), { value: 'interface', line });
    else if (/^[^(?].*\]$/.test(subject.text)) this.readAttributeCost(line, subject, amount);
    else {
      const name = NUMERAL.test(subject.text) ? subject.text : nameIn(line, subject);
      declare(this.costs, name, { value: readCost(line, amount), line });
    }
  }

  private readAttributeCost(line: Line, subject: Piece, amount: Piece): void {
    const [head] = parsePattern(line.source([subject]), 'the cost').nodes;
    if (!('component' in head) || !head.attribute)
      throw line.error('expected OP[?name] or OP[ATTRIBUTE]', subject.start);
    const { component, attribute } = head;
    this.pricedByAttribute.add(component);
    if ('variable' in attribute)
      declare(this.formulas, component, {
        value: readFormula(line, amount, attribute.variable),
        line,
      });
    else if (component === NUMBER)
      throw line.error('to price a numeral, write it bare, as in "cost 0 5"', subject.start);
    else
      declare(this.headCosts, formatHead(term(component, [], attribute.value)), {
        value: readCost(line, amount),
        line,
      });
  }

  /** Without rules. */
  toDomain(): Domain {
    const subsume = anySubsumption(this.folds);
    const analysis = this.folds.length > 0 ? foldNumbers({ subsume }) : undefined;
    const numeral = analysis?.numeral ?? asWritten;
    const numeralCosts = new Map<Attribute | undefined, number>();
    for (const [name, { value }] of this.costs) {
      if (NUMERAL.test(name) && value !== 'interface') numeralCosts.set(numeral(name), value);
    }

    const describe = (name: string): Component => {
      const price = this.costs.get(name)?.value ?? DEFAULT_COST;
      const arity = this.arities.get(name)?.value;
      if (price === 'interface') return { interface: true, arity };
      if (name !== NUMBER && !this.pricedByAttribute.has(name)) return { cost: () => price, arity };
      const formula = this.formulas.get(name)?.value;
      const listed: Formula = (attribute) =>
        name === NUMBER
          ? numeralCosts.get(attribute)
          : this.headCosts.get(formatHead(term(name, [], attribute)))?.value;
      return { cost: ({ attribute }) => listed(attribute) ?? formula?.(attribute) ?? price, arity };
    };
    const names = [
      NUMBER,
      ...this.costs.keys(),
      ...this.arities.keys(),
      ...this.pricedByAttribute,
    ].filter(isComponentName);
    const components = new Map(names.map((name) => [name, describe(name)]));
    const other = { cost: () => DEFAULT_COST };
    return new Domain<unknown>(undefined, components, [], analysis, {
      component: (name) => components.get(name) ?? (isComponentName(name) ? other : undefined),
      numeral,
    });
  }
}

/** A number only if it prints back the same, so that `1.0` is not `1` and no digit is lost. */
function asWritten(numeral: string): Attribute {
  return String(Number(numeral)) === numeral ? Number(numeral) : numeral;
}

function declare<Value>(
  table: Map<string, Declared<Value>>,
  name: string,
  declared: Declared<Value>,
): void {
  const earlier = table.get(name);
  if (earlier && earlier.value !== declared.value) {
    const { line } = declared;
    throw line.error(
      `${earlier.line.seenFrom(line)} says otherwise of "${name}". Keep one of the two`,
      line.pieces[1].start,
    );
  }
  table.set(name, declared);
}

function nameIn(line: Line, { text, start }: Piece, what = 'an operator'): string {
  if (isComponentName(text)) return text;
  throw line.error(`expected the name of ${what}, but found "${text}"`, start);
}

function readArity(line: Line, { text, start }: Piece): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw line.error(`an arity is a whole number such as 2, but this is "${text}"`, start);
}

/** It gives nothing for an attribute that is not a number. */
function readFormula(line: Line, piece: Piece, variable: string): Formula {
  const expression = readExpression(line, piece, (name, offset) => {
    if (name !== variable) throw line.error(`this cost can use only ?${variable}`, offset);
  });
  return (attribute) => {
    const given = numberIn(attribute);
    if (!given) return undefined;
    const value = evaluate(expression, () => given);
    const cost = value ? Number(value.numerator) / Number(value.denominator) : NaN;
    if (cost >= 0 && cost <= LARGEST_COST) return cost;
    const outcome = `${value ? `is ${spellRational(value)}` : 'has no value'} for ?${variable} = ${spellRational(given)}`;
    throw line.error(`a cost is a number from 0 to 1e15, but this ${outcome}`, piece.start);
  };
}

function readCost(line: Line, { text, start }: Piece): number {
  const [numerator, denominator = 1] = text.split('/');
  const cost = NUMERAL.test(text) ? Number(numerator) / Number(denominator) : NaN;
  if (cost >= 0 && cost <= LARGEST_COST) return Math.abs(cost);
  const hint = /^inf|^∞/i.test(text) ? '. To rule an operator out, write "interface OP"' : '';
  throw line.error(
    `a cost is a number from 0 to 1e15, such as 3 or 0.5, but this is "${text}"${hint}`,
    start,
  );
}
