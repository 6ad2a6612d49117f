import type { Command } from 'commander';
import { profileRows, profileRules, unsaturated } from '../../../src/tools/profile.js';
import {
  addStudyOptions,
  RULES_HELP,
  study,
  type StudyOptions,
  TERMS_HELP,
} from '../../rule-studies/study.js';

export function define(command: Command): void {
  addStudyOptions(command.argument('<rules>', RULES_HELP).argument('<terms>', TERMS_HELP)).action(
    (path: string, terms: string, options: StudyOptions) =>
      study({ rules: [path], terms }, options, async ([domain], all) => {
        const profile = await profileRules(domain, all, options);
        const [rows, remark] = [profileRows(profile), unsaturated(profile)];
        const heading = 'What each rule did, the slowest first';
        return { fields: profile, sheets: [{ heading, rows, figures: [2, 3, 4, 5], remark }] };
      }),
  );
}
