// The lines that are not rules, and the domain that they describe.

import { foldNumbers } from '../analysis/fold.js';
import { anySubsumption, type Subsumption } from '../analysis/subsumption.js';
import { type Component, Domain } from '../domain.js';
import type { Line, Piece } from '../syntax/line.js';
import { isComponentName, NUMBER, NUMERAL } from '../syntax/pattern.js';
import type { Attribute } from '../term.js';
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
    else {
      const name = NUMERAL.test(subject.text) ? subject.text : nameIn(line, subject);
      declare(this.costs, name, { value: readCost(line, amount), line });
    }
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
      if (name !== NUMBER) return { cost: () => price, arity };
      return { cost: ({ attribute }) => numeralCosts.get(attribute) ?? price, arity };
    };
    const names = [NUMBER, ...this.costs.keys(), ...this.arities.keys()].filter(isComponentName);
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
      `line ${earlier.line.number} says otherwise of "${name}". Keep one of the two`,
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
