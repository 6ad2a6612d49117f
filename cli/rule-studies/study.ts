// What the commands that study a rule set share: their options, their files, and their output.
import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import { type Curve, type Sheet, studyPage, studyText } from '../../report/rule-study.js';
import { InputError } from '../../src/errors.js';
import type { Derivation, Domain, Term } from '../../src/index.js';
import type { ExtractionOptions, SaturateOptions } from '../../src/options.js';
import { checkDestinations, outputPath } from '../destinations.js';
import { readText, writeAtomically } from '../files.js';
import { count, positive } from '../options.js';
import { withProgress } from '../progress.js';
import { readRules } from '../rewriting/include.js';
import { describeWritten, print, printJson, tell } from '../terminal.js';

export interface StudyOptions extends SaturateOptions, ExtractionOptions {
  readonly from?: 'left' | 'both';
  readonly report?: string;
  readonly json?: boolean;
}

export interface Findings {
  /** For `--json`. */
  readonly fields: object;
  readonly sheets: readonly Sheet[];
  readonly curves?: readonly Curve[];
}

export const RULES_HELP = 'a .rules file';
export const TERMS_HELP = 'a file with a term on each line, or - for standard input';

export const fromOption = (): Option =>
  new Option('--from <side>', 'with both, the two sides of a rule may meet').choices([
    'left',
    'both',
  ]);

/** There is a search for each term or rule, so the limits of one are low. */
export const addStudyOptions = (command: Command): Command =>
  command
    .option('--time-limit <seconds>', 'for each search', positive, 1)
    .option('--node-limit <count>', 'for each search', count, 10_000)
    .option('--iteration-limit <count>', 'for each search', count)
    .option('--report <file.html>', 'write the findings as a page', outputPath)
    .option('--json', 'print the findings as one JSON object');

export async function study(
  { rules, terms: termsPath }: { readonly rules: readonly string[]; readonly terms?: string },
  { report, json }: StudyOptions,
  find: (domains: Domain[], terms: Term[]) => Promise<Findings>,
): Promise<void> {
  const paths = [...rules, ...(termsPath === undefined ? [] : [termsPath])];
  if (paths.filter((path) => path === '-').length > 1)
    throw new InputError('only one argument can be standard input.');
  const domains: Domain[] = [];
  for (const path of rules) domains.push(await readRules(path, paths));
  await checkDestinations({ '--report': report }, paths);
  const terms = termsPath === undefined ? [] : await readTerms(termsPath, domains[0]);
  const { fields, sheets, curves } = await withProgress('searching', () => find(domains, terms));
  const title = rules.map((path) => basename(path)).join(' and ');
  const files = await writeAtomically(
    report === undefined ? [] : [{ path: report, content: studyPage(title, sheets, curves) }],
  );
  if (json) return printJson({ ...fields, files });
  await print(studyText(sheets));
  tell(describeWritten(files));
}

async function readTerms(path: string, domain: Domain): Promise<Term[]> {
  const { text: all, file } = await readText(path);
  const terms = all
    .split(/\r\n?|\n/)
    .flatMap((text, n) =>
      /^\s*(#|$)/.test(text)
        ? []
        : domain.read({ text, within: { file, line: n + 1, column: 1 } }, 'the term'),
    );
  if (terms.length === 0) throw new InputError(`${file} has no terms. Write one on each line.`);
  return terms;
}

export const derivationRows = (rules: readonly Derivation[]): string[][] => [
  ['Rule', 'Verdict', 'Why'],
  ...rules.map((it) => [
    it.name,
    it.verdict,
    it.verdict === 'unknown'
      ? it.reason
      : it.verdict === 'derivable'
        ? [...new Set(it.steps.map(({ rule }) => rule))].join(', ')
        : '',
  ]),
];
