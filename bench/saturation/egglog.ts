// A workload as the input of egglog/src/main.rs. Analyses are rules of their own set, which is
// saturated after each iteration, as egg's rebuild and ours finish theirs.
import { isNumeral, readWith, TOKEN } from './read.js';
import type { Law } from './theories.js';
import { analysisOf, lawsOf, type Workload } from './workloads.js';

const leafOf = (token: string): string => (isNumeral(token) ? 'Number' : 'Leaf');

/** A row for each distinct node: its constructor, then its name or the positions of its operands. */
function tabulate(texts: readonly string[]): string[][] {
  const rows: string[][] = [];
  const positions = new Map<string, string>();
  readWith<string>(texts.join(' '), (head, operands) => {
    const row = operands.length > 0 ? [`op${head}`, ...operands] : [leafOf(head), head];
    const position = positions.get(row.join(' ')) ?? String(rows.push(row) - 1);
    positions.set(row.join(' '), position);
    return position;
  });
  return rows;
}

const translate = (pattern: string): string =>
  pattern.replace(TOKEN, (token) => {
    if (token.startsWith('(')) return `(op${token.slice(1)}`;
    if (/^[)?]/.test(token)) return token;
    return leafOf(token) === 'Leaf' ? `(Leaf "${token}")` : `(Number ${token}.0)`;
  });

/** The one member of a name's own free variables is its spelling. */
const spelling = (name: string): string => `(set-get (free ${name}) 0)`;

const GUARDS: Readonly<Record<string, (a: string, b: string) => string>> = {
  constant: (a) => `(= ${a} (Number ${a}-value))`,
  'maybe-nonzero': (a) => `(!= ${a} (Number 0.0))`,
  distinct: (a, b) => `${GUARDS.constant(a, a)} ${GUARDS.constant(b, b)} (!= ${a} ${b})`,
  symbol: (a) => `(= ${a} (Leaf ${a}-name))`,
  'different-symbols': (a, b) =>
    `${GUARDS.symbol(a, a)} ${GUARDS.symbol(b, b)} (!= ${a}-name ${b}-name)`,
  free: (name, a) => `(set-contains (free ${a}) ${spelling(name)})`,
  'not-free': (name, a) => `(set-not-contains (free ${a}) ${spelling(name)})`,
  'prime-not-free': (name, a) => `(set-not-contains (free ${a}) (+ ${spelling(name)} "'"))`,
};

const clauses = (side: string, verb: string): string =>
  side
    .split(', ')
    .map((clause) => `(${verb} ${clause.split(' = ').map(translate).join(' ')})`)
    .join(' ');

const isBare = ([, left]: Law): boolean => /^\?\w+$/.test(left);

function ruleOf(law: Law): string {
  const [, left, right, ...guards] = law;
  if (left.includes(' = ')) return `(rule (${clauses(left, '=')}) (${clauses(right, 'union')}))`;
  if (isBare(law)) return `(rule ((Class ${left})) ((union ${left} ${translate(right)})))`;
  const facts = guards.map((guard) => {
    const [name, a, b] = guard.slice(1, -1).split(' ');
    return GUARDS[name](a, b);
  });
  return `(rewrite ${translate(left)} ${translate(right)} :when (${facts.join(' ')}))`;
}

function freeVariables(constructor: string, operands: readonly string[]): string {
  const [first, second] = operands;
  const inBody = `(set-remove (free ${operands.at(-1)}) ${spelling(first)})`;
  const special: Record<string, string | undefined> = {
    Number: '(set-empty)',
    Leaf: `(set-of ${first})`,
    opprime: `(set-of (+ ${spelling(first)} "'"))`,
    oplambda: inBody,
    opfix: inBody,
    oplet: `(set-union (free ${second}) ${inBody})`,
  };
  const sets = operands.map((operand) => `(free ${operand})`);
  return special[constructor] ?? sets.reduce((a, b) => `(set-union ${a} ${b})`);
}

/** The rules that keep what is known of one constructor's classes up to date. */
function analysing(workload: Workload, constructor: string, operands: readonly string[]): string[] {
  const analysis = analysisOf(workload);
  const node = `(= class (${constructor} ${operands.join(' ')}))`;
  const rules = [];
  if (lawsOf(workload).some(isBare)) rules.push(`(${node}) ((Class class))`);
  if (analysis && /^op[-+*/]$/.test(constructor)) {
    const numerals = `(= class (${constructor} (Number a) (Number b)))`;
    rules.push(`(${numerals} (= c (${constructor.at(-1)} a b))) ((union class (Number c)))`);
  }
  if (analysis === 'scopes')
    rules.push(
      `(${node} (= names ${freeVariables(constructor, operands)})) ((set (free class) names))`,
    );
  return rules.map((rule) => `(rule ${rule} :ruleset analysis)`);
}

export function toEgglog(workload: Workload): string[][] {
  const { terms, iterations, runs = 1 } = workload;
  const laws = lawsOf(workload);
  const nodes = tabulate(terms);
  const patterns = tabulate(laws.flatMap(([, left, right]) => [left, right]));
  const arities = new Map([...patterns, ...nodes].map(([name, ...rest]) => [name, rest.length]));
  const variants = [...arities].map(([name, arity]) => {
    const sort = { Leaf: 'String', Number: 'f64' }[name] ?? 'Term';
    return `(${name}${` ${sort}`.repeat(arity)})`;
  });
  const analysis = [...arities].flatMap(([name, arity]) =>
    analysing(workload, name, ['a', 'b', 'c'].slice(0, arity)),
  );
  const declarations = [
    `(datatype Term ${variants.join(' ')})`,
    ...(analysis.length > 0 ? ['(ruleset analysis)'] : []),
    ...(laws.some(isBare) ? ['(relation Class (Term))'] : []),
    ...(analysisOf(workload) === 'scopes'
      ? [
          '(sort Names (Set String))',
          '(function free (Term) Names :merge (set-intersect old new))',
          ...['true', 'false'].map(
            (name) =>
              `(rule ((= class (Leaf "${name}"))) ((set (free class) (set-empty))) :ruleset analysis)`,
          ),
        ]
      : []),
    ...analysis,
    ...laws.map(ruleOf),
  ];
  const settle = analysis.length > 0 ? '(saturate (run analysis))' : '';
  const loop = iterations === undefined ? 'saturate' : `repeat ${iterations}`;
  return [
    ...declarations.map((command) => ['declare', command]),
    ...nodes.map((row) => ['node', ...row]),
    ['prepare', `(run-schedule ${settle})`],
    ['run', `(run-schedule (${loop} (run) ${settle}))`],
    ['runs', String(runs)],
  ];
}
