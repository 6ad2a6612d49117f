// From the form to a report: what `simplify` and `optimize` do on the command line.
import { match } from 'ts-pattern';
import type { DistributedTarget, LoopTarget, SourceFile } from '../../../driver/emit.js';
import { targetNamed } from '../../../emit/targets/index.js';
import { htmlReport, type ReportSubject } from '../../../report/index.js';
import { formatTerm, optimize, parseRules } from '../../../src/index.js';
import type { ExtractionOptions, Limits } from '../../../src/index.js';
import { cleanLayout } from '../../../src/text.js';
import { FieldError, readGrid, readNodeLimit, readRanges, readSeconds } from './fields.js';
import type { Answer, Problem, Update } from './messages.js';

type Search = Limits & ExtractionOptions & { readonly inspect: true };

interface Solution {
  readonly subject: ReportSubject;
  readonly title: string;
  readonly headline: string;
  readonly code?: SourceFile[];
}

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
    onProgress: (progress) => tell({ type: 'progress', progress }),
  };
  const { subject, title, headline, code } = await match(problem.kind)
    .with('rules', () => simplify(problem, search))
    .with('tensor', () => planTensors(problem, search))
    .with('image', () => planImage(problem, search))
    .exhaustive();
  const remark = signal.aborted ? 'Stopped, with the best so far.' : '';
  tell({ type: 'reporting' });
  return { type: 'answer', headline, remark, html: await htmlReport(subject, { title, code }) };
}

async function simplify(problem: Problem, search: Search): Promise<Solution> {
  const nodeLimit = readNodeLimit(problem.nodeLimit);
  const domain = parseRules(problem.source, { file: 'rules' });
  const text = cleanLayout(problem.term);
  const within = { file: 'term', line: 1, column: 1, text: text.split('\n', 1)[0] };
  const term = domain.read({ text, within }, 'the term');
  const subject = await optimize(domain, term, { ...search, nodeLimit, scheduler: 'backoff' });
  const headline = formatTerm(subject.implementation);
  return { subject, title: formatTerm(term), headline };
}

async function planTensors(problem: Problem, search: Search): Promise<Solution> {
  const [grid, ranges] = [readGrid(problem.grid), readRanges(problem.ranges)];
  const target = problem.target as DistributedTarget;
  if (!targetNamed(target).distributed && grid.some((side) => side > 1)) {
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
    code: await plan.emit(target),
  };
}

async function planImage(problem: Problem, search: Search): Promise<Solution> {
  const ranges = readRanges(problem.ranges);
  const target = problem.target as LoopTarget;
  const { optimizeImage, parseImage } = await import('../../../domains/image/index.js');
  const specification = parseImage(problem.source, { file: 'specification' });
  const plan = await optimizeImage(specification, { ...search, ranges, target });
  const title = specification.outputs.map(({ name }) => name).join(', ');
  return {
    subject: plan,
    title,
    headline: `${title} in ${counted(plan.steps.length, 'pass', 'passes')}`,
    code: await plan.emit(target),
  };
}

const counted = (count: number, one: string, many: string): string =>
  `${count} ${count === 1 ? one : many}`;
