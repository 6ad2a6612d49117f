import type { Command } from 'commander';
import { findDerivableRules } from '../../../src/tools/derive.js';
import {
  addStudyOptions,
  derivationRows,
  fromOption,
  RULES_HELP,
  study,
  type StudyOptions,
} from '../../rule-studies/study.js';

export function define(command: Command): void {
  addStudyOptions(command.argument('<rules>', RULES_HELP).addOption(fromOption())).action(
    (path: string, options: StudyOptions) =>
      study({ rules: [path] }, options, async ([domain]) => {
        const fields = await findDerivableRules(domain, options);
        const remark = `Rules that can all go at once: ${fields.droppable.join(', ') || 'none'}`;
        const [heading, rows] = ['Each rule against the others', derivationRows(fields.rules)];
        return { fields, sheets: [{ heading, rows, figures: [], remark }] };
      }),
  );
}
