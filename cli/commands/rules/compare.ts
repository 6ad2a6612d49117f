import { basename } from 'node:path';
import type { Command } from 'commander';
import type { Sheet } from '../../../report/rule-study.js';
import { compareRuleSets } from '../../../src/tools/compare.js';
import {
  addStudyOptions,
  derivationRows,
  fromOption,
  RULES_HELP,
  study,
  type StudyOptions,
  TERMS_HELP,
} from '../../rule-studies/study.js';
import { figure } from '../../terminal.js';

export function define(command: Command): void {
  command
    .argument('<rules>', RULES_HELP)
    .argument('<other>', 'another')
    .argument('[terms]', TERMS_HELP)
    .addOption(fromOption());
  addStudyOptions(command).action(
    (one: string, other: string, terms: string | undefined, options: StudyOptions) =>
      study({ rules: [one, other], terms }, options, async ([a, b], all) => {
        const standings = await compareRuleSets([a, b], all, options);
        const sets = standings.map((it, n) => ({ file: [one, other][n], ...it }));
        const sheets = sets.map(({ file, derives }, n): Sheet => {
          const found = derives.filter(({ verdict }) => verdict === 'derivable').length;
          const heading = `${file} derives ${found} of ${derives.length} in ${sets[1 - n].file}`;
          return { heading, rows: derivationRows(derives), figures: [] };
        });
        const points = sets.flatMap(({ file, progress }) =>
          progress.map(({ iterations, seconds, cost, stopReasons }) => [
            file,
            ...[String(iterations), (1000 * seconds).toFixed(2), String(figure(cost))],
            [...new Set(stopReasons)].join(', '),
          ]),
        );
        const rows = [['Rules', 'Iterations', 'ms', 'Cost', 'Stopped by'], ...points];
        if (points.length > 0)
          sheets.push({ heading: 'Cost reached against time', rows, figures: [1, 2, 3] });
        const curves = sets.map(({ file, progress }) => ({
          name: basename(one) === basename(other) ? file : basename(file),
          points: progress,
        }));
        return { fields: { sets }, sheets, curves };
      }),
  );
}
