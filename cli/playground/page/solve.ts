// From the form to a report: what `simplify` and `optimize` do on the command line.
import { match } from 'ts-pattern';
import type { DistributedTarget, LoopTarget, SourceFile } from '../../../emit/index.js';
import { htmlReport } from '../../../report/index.js';
import { formatTerm, optimize, parseRules, type Progress } from '../../../src/index.js';
import type { ExtractionOptions, Limits, OptimizeResult } from '../../../src/index.js';
import { cleanText } from '../../../src/text.js';
import { FieldError, readGrid, readNodeLimit, readRanges, readSeconds } from './fields.js';
import type { Answer, Problem, Update } from './messages.js';

type Search = Limits & ExtractionOptions & { readonly inspect: true };

interface Solution {
  readonly subject: Parameters<typeof htmlReport>[0] &
    Pick<OptimizeResult, 'optimal' | 'stopReason' | 'seconds'>;
  readonly title: string;
  readonly headline: string;
  readonly cost: string;
  readonly code?: SourceFile[];
}

const STOPS: Readonly<Record<string, string>> = {
  aborted: 'Stopped, with the best so far',
  'time-limit': 'Reached the time limit',
  'node-limit': 'Reached the node limit',
  'search-memory': 'Reached the memory limit',
  saturated: 'Saturated',
};

export async function solve(
  problem: Problem,
  signal: AbortSignal,
  tell: (update: Update) => void,
): Promise<Answer> {
  const search: Search = {
    extractor: problem.extractor,
    timeLimit: readSeconds(problem.timeLimit),
    inspect: true,
    signal,
    onProgress: (progress: Progress) => tell({ type: 'progress', progress }),
  };
  const { subject, title, headline, cost, code } = await match(problem.kind)
    .with('rules', () => simplify(problem, search))
    .with('tensor', () => planTensors(problem, search))
    .with('image', () => planImage(problem, search))
    .exhaustive();
  // Stop may also come during extraction, after the search has ended for another reason.
  const stop = STOPS[signal.aborted ? 'aborted' : subject.stopReason] ?? 'Done';
  const proof = subject.optimal ? 'proven cheapest in this e-graph' : 'not proven cheapest';
  const remark = `${stop}. ${cost}, ${proof}. Took ${subject.seconds.toFixed(1)} s.`;
  tell({ type: 'reporting' });
  return { type: 'answer', headline, remark, html: await htmlReport(subject, { title, code }) };
}

async function simplify(problem: Problem, search: Search): Promise<Solution> {
  const nodeLimit = readNodeLimit(problem.nodeLimit);
  const domain = parseRules(problem.source, { file: 'rules' });
  const text = cleanText(problem.term);
  const within = { file: 'term', line: 1, column: 1, text: text.split('\n', 1)[0] };
  const term = domain.read({ text, within }, 'the term');
  const subject = await optimize(domain, term, { ...search, nodeLimit, scheduler: 'backoff' });
  const headline = formatTerm(subject.implementation);
  const cost = `Cost ${Number(subject.cost.toPrecision(12))}`;
  return { subject, title: formatTerm(term), headline, cost };
}

async function planTensors(problem: Problem, search: Search): Promise<Solution> {
  const [grid, ranges] = [readGrid(problem.grid), readRanges(problem.ranges)];
  const target = problem.target as DistributedTarget;
  if (!['js', 'mpi', 'rote'].includes(target) && grid.some((side) => side > 1)) {
    const advice = 'Choose mpi, or set the grid to 1.';
    throw new FieldError('target', `Target: ${target} runs on one process. ${advice}`);
  }
  const { optimizeTensors, parseTensors } = await import('../../../domains/tensor/index.js');
  const specification = parseTensors(problem.source, { file: 'specification' });
  const plan = await optimizeTensors(specification, { ...search, grid, ranges, target });
  const title = specification.outputs.join(', ');
  return {
    subject: plan,
    title,
    headline: `${title} in ${counted(plan.steps.length, 'step', 'steps')} on a grid of ${grid.join('x')}`,
    cost: predicted(plan.cost),
    code: await plan.emit(target),
  };
}

async function planImage(problem: Problem, search: Search): Promise<Solution> {
  const sizes = readRanges(problem.ranges);
  const target = problem.target as LoopTarget;
  const { optimizeImage, parseImage } = await import('../../../domains/image/index.js');
  const specification = parseImage(problem.source, { file: 'specification' });
  const plan = await optimizeImage(specification, { ...search, sizes, target });
  const title = specification.outputs.map(({ name }) => name).join(', ');
  return {
    subject: plan,
    title,
    headline: `${title} in ${counted(plan.steps.length, 'pass', 'passes')}`,
    cost: predicted(plan.cost),
    code: await plan.emit(target),
  };
}

const counted = (count: number, one: string, many: string): string =>
  `${count} ${count === 1 ? one : many}`;

function predicted(seconds: number): string {
  const [amount, unit] = seconds < 1 ? [1000 * seconds, 'ms'] : [seconds, 's'];
  return `Predicted to run in ${Number(amount.toPrecision(3))} ${unit}`;
}
