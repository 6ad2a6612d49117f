import type { Command } from 'commander';
import { ablateRules } from '../../../src/tools/ablate.js';
import { collect, splitNames } from '../../options.js';
import {
  addStudyOptions,
  RULES_HELP,
  study,
  type StudyOptions,
  TERMS_HELP,
} from '../../rule-studies/study.js';
import { figure } from '../../terminal.js';

interface Options extends StudyOptions {
  readonly without?: readonly string[];
}

export function define(command: Command): void {
  command
    .argument('<rules>', RULES_HELP)
    .argument('<terms>', TERMS_HELP)
    .option('--without <name,...>', 'leave out these rules together; may be repeated', collect);
  addStudyOptions(command).action((path: string, terms: string, options: Options) =>
    study({ rules: [path], terms }, options, async ([domain], all) => {
      const without = options.without?.map(splitNames);
      const ablations = await ablateRules(domain, all, { ...options, without });
      const [whole] = ablations;
      const rows = ablations.map(({ without: names, cost, costs, exact }) => [
        names.join(', ') || '(nothing)',
        String(figure(cost)),
        String(costs.filter((own, n) => own > whole.costs[n]).length),
        exact ? 'yes' : 'no',
      ]);
      const remark = ablations.every(({ exact }) => exact)
        ? undefined
        : 'A cost that is not exact was reached within the limits, and a longer search may lower it.';
      const [heading, columns] = [
        'The cost without each rule',
        ['Without', 'Cost', 'Dearer terms', 'Exact'],
      ];
      return {
        fields: { ablations },
        sheets: [{ heading, rows: [columns, ...rows], figures: [1, 2], remark }],
      };
    }),
  );
}
