// From the form to a report: what `simplify` and `optimize` do on the command line.
import { match } from 'ts-pattern';
import type { EgglogError, EgglogResult } from '../../../egglog/result.js';
import type { DistributedTarget, SourceFile } from '../../../driver/emit.js';
import { defaultProfile, type MachineProfile } from '../../../emit/profile/profile.js';
import { targetNamed } from '../../../emit/targets/index.js';
import { counted } from '../../../report/html/figures.js';
import { htmlReport, type ReportSubject } from '../../../report/index.js';
import { proofOf } from '../../../src/explain/proof.js';
import { formatTerm, InputError, parseRules } from '../../../src/index.js';
import type { InspectedGraph } from '../../../src/inspect/inspection.js';
import { withEGraph } from '../../../src/optimize.js';
import type { ExtractionOptions, InspectOption, Limits } from '../../../src/options.js';
import { cleanLayout, cleanText } from '../../../src/text.js';
import { describeProgress } from '../../progress.js';
import { readCount, readGrid, readPositive, readRanges } from '../../values.js';
import {
  type Answer,
  type Field,
  type Figure,
  PAGE_TARGETS,
  type Problem,
  type Update,
} from './messages.js';
import { snapshotsOf } from './snapshots.js';
import { watch } from './watch.js';

type Search = Limits & ExtractionOptions & InspectOption & { readonly profile?: MachineProfile };
type Tell = (update: Omit<Update, 'type'>) => void;

interface Solution {
  readonly subject: ReportSubject;
  readonly title: string;
  readonly headline: string;
  readonly code?: SourceFile[];
  readonly snapshots?: InspectedGraph[];
  readonly figure?: Figure;
  /** If the plan is for a picture: runs it on that. */
  readonly picture?: (signal?: AbortSignal) => Promise<Figure>;
}

export class FieldError extends InputError {
  constructor(
    readonly field: Field,
    message: string,
  ) {
    super(message);
  }
}

function refuse(field: Field, message: string): never {
  throw new FieldError(field, message);
}

export async function solve(
  problem: Problem,
  picture: File | undefined,
  signal: AbortSignal,
  tell: Tell,
): Promise<Answer> {
  const search: Search = {
    extractor: problem.extractor,
    timeLimit:
      readPositive(problem.timeLimit) ?? refuse('timeLimit', 'Seconds: give a number above 0.'),
    ...profileOf(problem),
    inspect: true,
    signal,
    onProgress: (progress) => tell({ activity: describeProgress(progress) }),
  };
  const solution = await match(problem.kind)
    .with('rules', () => simplify(problem, search, tell))
    .with('egg', () => runProgram(problem, search, tell))
    .with('tensor', 'image', () => planAndRun(problem, picture, search, tell))
    .exhaustive();
  tell({ activity: 'drawing the report', best: solution.headline });
  return answerOf(solution, problem, signal.aborted ? 'Stopped, with the best so far.' : '');
}

/** A check that fails is when one most wants to see the e-graph. */
export async function reportUpTo(
  { result, place }: EgglogError,
  problem: Problem,
): Promise<string | undefined> {
  if (!result.inspection?.graphs.length) return undefined;
  const title = `egglog program, up to its error on line ${place?.line}`;
  return (await answerOf({ ...programSolution(result, problem), title }, problem, '')).html;
}

async function answerOf(solution: Solution, problem: Problem, remark: string): Promise<Answer> {
  const { subject, title, headline, code, figure, snapshots, picture } = solution;
  const settings = settingsOf(problem, picture !== undefined);
  const html = await htmlReport(subject, { title, code, snapshots, settings });
  return { type: 'answer', headline, remark, figure, html };
}

function settingsOf(problem: Problem, hasPicture: boolean): string {
  const { kind, extractor, timeLimit, nodeLimit, target, grid } = problem;
  const ranges = hasPicture ? '' : problem.ranges;
  const own = {
    rules: { 'node limit': nodeLimit },
    egg: {},
    tensor: { target, grid, ranges },
    image: { target, ranges, cores: profileOf(problem).profile?.cores },
  }[kind];
  return Object.entries({ ...own, extractor, seconds: timeLimit })
    .flatMap(([name, value]) => (value ? `${name} ${value}` : []))
    .join(' · ');
}

/** The targets that a page runs know how many threads it has. */
function profileOf({ kind, cores: text, target }: Problem): { profile?: MachineProfile } {
  if (kind !== 'image' || (text.trim() === '' && PAGE_TARGETS.includes(target))) return {};
  const cores =
    readCount(text.trim() || String(navigator.hardwareConcurrency)) ??
    refuse('cores', 'Cores: give a whole number of at least 1.');
  return { profile: { ...defaultProfile, cores } };
}

async function simplify(problem: Problem, search: Search, tell: Tell): Promise<Solution> {
  const nodeLimit =
    readCount(problem.nodeLimit) ??
    refuse('nodeLimit', 'Nodes: give a whole number of at least 1, such as 1e5.');
  const domain = parseRules(problem.source, { file: 'rules' });
  const text = cleanLayout(problem.term);
  const within = { file: 'term', line: 1, column: 1, text: text.split('\n', 1)[0] };
  const term = domain.read({ text, within }, 'the term');
  const result = await withEGraph(domain, { inspect: true, explain: true }, (egraph) =>
    egraph.optimize(term, {
      ...search,
      nodeLimit,
      scheduler: 'backoff',
      until: watch(egraph, term, (best) => tell({ best })),
    }),
  );
  const headline = formatTerm(result.implementation);
  tell({ activity: 'finding the rewrites', best: headline });
  const proof = proofOf(term, result.implementation, result.explain());
  const subject = { ...result, proof: proof?.steps.length ? proof : undefined };
  const snapshots = await snapshotsOf(domain, term, result.report.iterations, nodeLimit);
  return { subject, title: formatTerm(term), headline, snapshots };
}

async function runProgram(problem: Problem, search: Search, tell: Tell): Promise<Solution> {
  const { runEgglog } = await import('../../../egglog/index.js');
  const { extractor, timeLimit, signal } = search;
  const run = (proofs: boolean, printed = ''): Promise<EgglogResult> =>
    runEgglog(problem.source, {
      ...{ extractor, timeLimit, signal, proofs, inspect: true, file: 'program', files: new Map() },
      onOutput: (text) => tell({ activity: 'running', best: (printed += `${text}\n`) }),
    });
  // The mode for proofs is slower and refuses some commands, so it waits until egglog asks for it.
  const result = await run(false).catch((error: unknown) => {
    if (error instanceof InputError && error.message.includes('(run with --proofs)'))
      return run(true);
    throw error;
  });
  return programSolution(result, problem);
}

const programSolution = (subject: EgglogResult, { source }: Problem): Solution => ({
  subject,
  title: 'egglog program',
  headline: subject.outputs.join('\n') || 'The program ran to its end, and printed nothing.',
  code: [{ name: 'program.egg', text: source }],
});

/** A search for a plan hands in nothing when it is stopped, so one with no time goes first. */
async function planAndRun(
  problem: Problem,
  file: File | undefined,
  search: Search,
  tell: Tell,
): Promise<Solution> {
  const planBy = (options: Search): Promise<Solution> =>
    file && problem.kind === 'image'
      ? planForPicture(problem, file, options)
      : plan(problem, options);
  const remark = 'Stopped, with the plain plan.';
  const fallback = await planBy({ ...search, timeLimit: 0, signal: undefined })
    .then((plain) => answerOf(plain, { ...problem, timeLimit: '0' }, remark))
    .catch(() => undefined); // The full search says what is wrong, if anything is.
  tell({ best: fallback?.headline, fallback });
  const found = await planBy(search);
  if (!found.picture) return found;
  tell({
    activity: 'running on the picture',
    best: found.headline,
    fallback: await answerOf(found, problem, 'Stopped, with the plan and no picture.'),
  });
  return { ...found, figure: await found.picture(search.signal) };
}

async function plan(problem: Problem, search: Search): Promise<Solution> {
  const target = problem.target as DistributedTarget;
  const grid = problem.kind === 'tensor' ? gridOf(problem) : undefined;
  const settings = cleanText(problem.ranges).split(',');
  const ranges =
    readRanges(settings.filter((setting) => setting.trim() !== '')) ??
    refuse('ranges', 'Ranges: give each a whole number, as in n=80, m=8.');
  const { openJob } = await (grid ? import('../../jobs/tensor.js') : import('../../jobs/image.js'));
  const job = openJob(problem.source, 'specification', { grid, target });
  const noInputs = { arrays: {}, pictures: new Map(), areNarrow: false };
  const { plan: subject } = await job.search(noInputs, { ...search, grid, ranges, target });
  const title = job.outputs.map(({ name }) => name).join(', ');
  const steps = grid
    ? `${counted(subject.steps.length, 'step')} on a grid of ${grid.join('x')}`
    : counted(subject.steps.length, 'pass', 'passes');
  return { subject, title, headline: `${title} in ${steps}`, code: await subject.emit(target) };
}

/** What cannot run is still planned, as if there were no picture. */
async function planForPicture(problem: Problem, file: File, search: Search): Promise<Solution> {
  const { openPicture } = await import('./picture.js');
  const picture = await openPicture(file, problem);
  if (typeof picture === 'string')
    return { ...(await plan(problem, search)), figure: { caption: `Not run: ${picture}` } };
  const subject = await picture.plan(search);
  const headline = `${picture.title} in ${counted(subject.steps.length, 'pass', 'passes')}`;
  return {
    subject,
    title: picture.title,
    headline,
    picture: (signal) => picture.run(subject, signal),
    code: await subject.emit(picture.target),
  };
}

function gridOf({ grid: text, target }: Problem): number[] {
  const grid =
    readGrid(cleanText(text).trim() || '1') ??
    refuse('grid', 'Grid: give whole numbers from 1 up, joined by x, such as 2x3.');
  if (targetNamed(target).distributed || grid.every((side) => side === 1)) return grid;
  refuse('target', `Target: ${target} runs on one process. Choose mpi, or set the grid to 1.`);
}
