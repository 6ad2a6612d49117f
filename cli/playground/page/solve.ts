// From the form to a report: what `simplify` and `optimize` do on the command line.
import { match } from 'ts-pattern';
import type { DistributedTarget, SourceFile } from '../../../driver/emit.js';
import { defaultProfile, type MachineProfile } from '../../../emit/profile/profile.js';
import { targetNamed } from '../../../emit/targets/index.js';
import { counted } from '../../../report/html/figures.js';
import { htmlReport, type ReportSubject } from '../../../report/index.js';
import { proofOf } from '../../../src/explain/proof.js';
import { formatTerm, InputError, optimize, parseRules } from '../../../src/index.js';
import type { InspectedGraph } from '../../../src/inspect/inspection.js';
import type { ExtractionOptions, InspectOption, Limits } from '../../../src/options.js';
import { cleanLayout, cleanText } from '../../../src/text.js';
import { describeProgress } from '../../progress.js';
import { readCount, readGrid, readPositive, readRanges } from '../../values.js';
import { type Answer, type Field, type Figure, PAGE_TARGETS, type Problem } from './messages.js';
import { snapshotsOf } from './snapshots.js';

type Search = Limits & ExtractionOptions & InspectOption & { readonly profile?: MachineProfile };
type Tell = (activity: string, best?: string) => void;

/** A large search cannot hand in its best at once, so a small one goes first. */
const EARLY = { seconds: 0.25, nodes: 5000 };

interface Solution {
  readonly subject: ReportSubject;
  readonly title: string;
  readonly headline: string;
  readonly code?: SourceFile[];
  readonly snapshots?: InspectedGraph[];
  readonly figure?: Figure;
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
    onProgress: (progress) => tell(describeProgress(progress)),
  };
  const { subject, title, headline, code, figure, snapshots } = await match(problem.kind)
    .with('rules', () => simplify(problem, search, tell))
    .with('egg', () => runProgram(problem, search, tell))
    .with('tensor', () => plan(problem, search))
    .with('image', () =>
      picture ? planForPicture(problem, picture, search, tell) : plan(problem, search),
    )
    .exhaustive();
  const remark = signal.aborted ? 'Stopped, with the best so far.' : '';
  tell('drawing the report', headline);
  return {
    type: 'answer',
    headline,
    remark,
    figure,
    html: await htmlReport(subject, {
      title,
      code,
      snapshots,
      settings: settingsOf(problem, figure?.pixels !== undefined),
    }),
  };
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
  const early = await optimize(domain, term, {
    scheduler: 'backoff',
    extractor: 'greedy',
    timeLimit: EARLY.seconds,
    nodeLimit: Math.min(nodeLimit, EARLY.nodes),
  }).catch(() => undefined); // The full search says what is wrong, if anything is.
  if (early) tell('searching', formatTerm(early.implementation));
  const result = await optimize(domain, term, {
    ...search,
    nodeLimit,
    scheduler: 'backoff',
    explain: true,
  });
  const headline = formatTerm(result.implementation);
  tell('finding the rewrites', headline);
  const proof = proofOf(term, result.implementation, result.explain());
  const subject = { ...result, proof: proof?.steps.length ? proof : undefined };
  const snapshots = await snapshotsOf(domain, term, result.report.iterations, nodeLimit);
  return { subject, title: formatTerm(term), headline, snapshots };
}

async function runProgram({ source }: Problem, search: Search, tell: Tell): Promise<Solution> {
  const { runEgglog } = await import('../../../egglog/index.js');
  const { extractor, timeLimit, signal } = search;
  let printed = '';
  const subject = await runEgglog(source, {
    ...{ extractor, timeLimit, signal, inspect: true, file: 'program', files: new Map() },
    onOutput: (text) => tell('running', (printed += `${text}\n`)),
  });
  const headline = subject.outputs.join('\n') || 'The program ran to its end, and printed nothing.';
  return {
    subject,
    title: 'egglog program',
    headline,
    code: [{ name: 'program.egg', text: source }],
  };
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
async function planForPicture(
  problem: Problem,
  file: File,
  search: Search,
  tell: Tell,
): Promise<Solution> {
  const { openPicture } = await import('./picture.js');
  const picture = await openPicture(file, problem);
  if (typeof picture === 'string')
    return { ...(await plan(problem, search)), figure: { caption: `Not run: ${picture}` } };
  const subject = await picture.plan(search);
  const headline = `${picture.title} in ${counted(subject.steps.length, 'pass', 'passes')}`;
  tell('running on the picture');
  const figure = search.signal?.aborted ? undefined : await picture.run(subject, search.signal);
  return {
    subject,
    title: picture.title,
    headline,
    figure,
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
