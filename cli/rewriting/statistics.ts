// What `--statistics` shows: the work of each rule, the partitions, and the rules that were idle.
import { whole } from '../../report/html/figures.js';
import { table } from '../../src/columns.js';
import type { SearchReport } from '../../src/index.js';

export function describeStatistics({ rules, partitions, prunedRules }: SearchReport): string {
  const pruned = new Set(prunedRules);
  const tried = rules.filter(({ name }) => !pruned.has(name));
  const ruleRows = tried.map(({ name, searches, matches, nodes, unions, seconds }) => [
    name,
    ...[searches, matches, nodes, unions].map(whole),
    seconds.toFixed(3),
  ]);
  const partitionRows = partitions.map(({ rules, slept, components }, position) => [
    ...[position + 1, rules.length, slept].map(String),
    components.join(' '),
  ]);
  const idle = tried.filter(({ unions }) => unions === 0).map(({ name }) => name);
  const heading = ['Rule', 'Searches', 'Matches', 'Nodes', 'Unions', 'Seconds'];
  const partitioned = [['Partition', 'Rules', 'Slept', 'Components'], ...partitionRows];
  return [
    table([heading, ...ruleRows], [1, 2, 3, 4, 5]),
    ...(partitions.length > 0 ? [table(partitioned, [0, 1, 2])] : []),
    `Pruned rules: ${listed(prunedRules)}\nOther rules that changed nothing: ${listed(idle)}\n`,
  ].join('\n');
}

function listed(names: readonly string[]): string {
  return names.length > 0 ? names.join(', ') : 'none';
}
