// What `simplify` and `prove` are given: their options, a .rules file and terms.
import { type Command, Option } from 'commander';
import { type Domain, InputError, type Term } from '../../src/index.js';
import type { ExtractionOptions, SaturateOptions } from '../../src/options.js';
import { componentsOf, type Pattern, toTerm } from '../../src/syntax/pattern.js';
import { foldTerm } from '../../src/term.js';
import { cleanText } from '../../src/text.js';
import { checkDestinations, outputPath } from '../destinations.js';
import { warn } from '../exit.js';
import { exists, readText } from '../files.js';
import { addSearchOptions, collect, splitNames } from '../options.js';
import { reportOption } from '../report.js';
import { hasVariables, readGoal } from './goal.js';
import { readRules } from './include.js';

/** Most options have the names that the library gives them, and are handed on as they are. */
export interface RewritingOptions extends SaturateOptions, ExtractionOptions {
  readonly explain?: boolean;
  readonly goal?: string;
  readonly assume?: readonly string[];
  readonly phases?: readonly string[];
  readonly egraph?: string;
  readonly graphviz?: string;
  readonly report?: string;
  readonly statistics?: boolean;
  readonly json?: boolean;
}

export const TERM_HELP = 'an s-expression, @FILE, or - for standard input';
export const DEFAULT_SECONDS = 10;

/** Leaves the group of options about output open, for the command to add its own. */
export function addRewritingOptions(command: Command): Command {
  acceptLeadingMinus(command);
  const scheduler = new Option('--scheduler <name>', 'backoff rests rules that match very often');
  return addSearchOptions(command, DEFAULT_SECONDS)
    .addOption(scheduler.choices(['simple', 'backoff']).default('backoff'))
    .option('--assume <fact>', 'such as "(nonzero x)" or "x = 2"; may be repeated', collect)
    .option('--phases <name,...>', 'run these phases of the file one after another', (value) =>
      splitNames(cleanText(value)),
    )
    .option('--no-pruning', 'also try rules that cannot match')
    .option('--no-incremental', 'look at old matches again in each iteration')
    .optionsGroup('Output:')
    .option('--egraph <file>', 'write the e-graph as egraph-serialize JSON', outputPath)
    .option('--graphviz <file>', 'write the e-graph for Graphviz', outputPath)
    .addOption(reportOption())
    .option('--statistics', 'show what each rule did, the partitions and the pruned rules')
    .option('--json', 'print the result as one JSON object');
}

/** A second term is the goal, which may be a pattern. Also checks the paths of the outputs, so that a search is not wasted. */
export async function readProblem(
  rulesPath: string,
  termArguments: readonly string[],
  { egraph, graphviz, report }: RewritingOptions,
): Promise<{ domain: Domain; terms: Term[]; pattern?: Pattern }> {
  const termPaths = termArguments.map(pathOf);
  const paths = [rulesPath, ...termPaths.filter((path) => path !== undefined)];
  if (paths.filter((path) => path === '-').length > 1)
    throw new InputError('only one argument can be standard input. Use @FILE for a term.');

  if (rulesPath.startsWith('(') && !(await exists(rulesPath)))
    throw new InputError(
      'the .rules file comes first, and then the term. For rules on standard input, write -.',
    );
  for (const term of termArguments)
    if (/\.[a-z]+$/i.test(term) && (await exists(term)))
      warn(`${term} is taken for a symbol. To read the term from that file, write @${term}.`);

  const domain = await readRules(rulesPath, paths);
  const terms: Term[] = [];
  let pattern: Pattern | undefined;
  for (const [position, path] of termPaths.entries()) {
    const label = termPaths.length === 1 ? '<term>' : `<term ${position + 1}>`;
    const { text, file } =
      path === undefined ? { text: termArguments[position], file: label } : await readText(path);
    const source = { text, within: { file, line: 1, column: 1 } };
    const goal = position === 0 ? undefined : readGoal(domain, source, 'the term');
    if (goal && hasVariables(goal)) pattern = goal;
    else terms.push(goal ? toTerm(goal, 'the term') : domain.read(source, 'the term'));
  }
  warnOfLookAlikes(domain, terms);
  await checkDestinations(
    { '--egraph': egraph, '--graphviz': graphviz, '--report': report },
    paths,
  );
  return { domain, terms, pattern };
}

/** × and * are two operators, which someone who pastes from a paper may not expect. */
function warnOfLookAlikes({ rules }: Domain, terms: readonly Term[]): void {
  const named = new Set(
    rules.flatMap(({ left, produces }) => [...componentsOf(left), ...produces]),
  );
  const twins = new Map([...named].map((name) => [cleanText(name), name]));
  const used = new Set<string>();
  for (const term of terms) foldTerm(term, ({ component }) => used.add(component));
  for (const sign of used) {
    const twin = named.has(sign) ? undefined : twins.get(cleanText(sign));
    if (twin) warn(`no rule names ${sign}. The rules have ${twin}, which is another operator.`);
  }
}

function pathOf(argument: string): string | undefined {
  if (argument === '-') return argument;
  return argument.length > 1 && argument.startsWith('@') ? argument.slice(1) : undefined;
}

/** These commands have no short option but -h, so `-1/2` and `-x` can only be terms. */
function acceptLeadingMinus(command: Command): void {
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (parameters) => {
    const { operands, unknown } = parseOptions(parameters);
    const end = unknown.includes('--') ? unknown.indexOf('--') : unknown.length;
    const options = unknown.slice(0, end).filter((word) => word.startsWith('--') || word === '-h');
    if (options.length > 0) return { operands, unknown: options };
    return { operands: [...operands, ...unknown.toSpliced(end, 1)], unknown: [] };
  };
}
