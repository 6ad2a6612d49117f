// A workload as egglog programs. The terms arrive as tables of numbered nodes, because egglog takes
// minutes to check the types of large literal terms. The tables are emptied before the clock starts.
import { lawsOf, type Workload } from './workloads.js';

export interface EgglogWorkload {
  readonly declarations: string;
  /** By relation, its rows with tabs between their cells. */
  readonly tables: Readonly<Record<string, string>>;
  /** Builds the terms, and states the rules. */
  readonly setup: string;
  /** Fills the relation `Class`. */
  readonly census: string;
  readonly constructors: readonly string[];
}

const TOKEN = /\(?[^\s()]+|\)/g;

/** For each operator, a row for each distinct node: its number, then its operands' or its name. */
function tabulate(texts: readonly string[]): Map<string, string[][]> {
  const rows = new Map<string, string[][]>();
  const numbers = new Map<string, string>();
  const number = ([operator, ...operands]: readonly string[]): string => {
    const key = `${operator} ${operands.join(' ')}`;
    const known = numbers.get(key);
    if (known) return known;
    const fresh = String(numbers.size);
    numbers.set(key, fresh);
    if (!rows.has(operator)) rows.set(operator, []);
    rows.get(operator)?.push([fresh, ...operands]);
    return fresh;
  };
  const open: string[][] = [];
  for (const [token] of texts.join(' ').matchAll(TOKEN)) {
    if (token.startsWith('(')) {
      open.push([token.slice(1)]);
    } else {
      const finished = number(token === ')' ? (open.pop() ?? []) : ['Leaf', token]);
      open.at(-1)?.push(finished);
    }
  }
  return rows;
}

const translate = (pattern: string): string =>
  pattern.replace(TOKEN, (token) => (/^[()?]/.test(token) ? token : `(Leaf "${token}")`));

/** The commands that concern one constructor. */
function commandsFor(name: string, arity: number): Record<string, string> {
  const isLeaf = name === 'Leaf';
  const each = (text: (position: number) => string): string =>
    Array.from({ length: arity }, (_, position) => text(position)).join(' ');
  const given = `(Given-${name} node ${each((at) => `n${at}`)})`;
  const operands = isLeaf ? '' : each((at) => `(= x${at} (Built n${at}))`);
  const built = `(${name} ${each((at) => (isLeaf ? `n${at}` : `x${at}`))})`;
  return {
    variant: `(${name} ${each(() => (isLeaf ? 'String' : 'Term'))})`,
    relation: `(relation Given-${name} (i64 ${each(() => (isLeaf ? 'String' : 'i64'))}))`,
    build: `(rule (${given} ${operands}) ((set (Built node) ${built})) :ruleset build)`,
    forget: `(rule (${given}) ((delete ${given}) (delete (Built node))) :ruleset forget)`,
    count: `(rule ((= class ${built})) ((Class class)) :ruleset census)`,
  };
}

export function toEgglog(workload: Workload): EgglogWorkload {
  const laws = lawsOf(workload);
  const rows = tabulate(workload.terms);
  const shapes = new Map([...tabulate(laws.flatMap(([, ...sides]) => sides)), ...rows]);
  const commands = [...shapes].map(([name, [row]]) => commandsFor(name, row.length - 1));
  const all = (kind: string): string => commands.map((each) => each[kind]).join('\n');
  return {
    declarations: `(datatype Term ${all('variant')}) ${all('relation')}`,
    tables: Object.fromEntries(
      [...rows].map(([name, table]) => [
        `Given-${name}`,
        table.map((row) => row.join('\t')).join('\n'),
      ]),
    ),
    setup: [
      '(function Built (i64) Term :no-merge) (ruleset build) (ruleset forget)',
      all('build'),
      all('forget'),
      '(run-schedule (saturate (run build)) (run forget))',
      ...laws.map(([, left, right]) => `(rewrite ${translate(left)} ${translate(right)})`),
    ].join('\n'),
    census: `(relation Class (Term)) (ruleset census) ${all('count')} (run census 1)`,
    constructors: [...shapes.keys()],
  };
}
