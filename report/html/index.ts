// A result or a plan as one page of HTML that needs nothing else.

import { InputError } from '../../src/errors.js';
import { taskPlots } from '../task-plots.js';
import { answerOf } from './answer.js';
import type { Contents } from './contents.js';
import { growthPlot, paretoPlot, timelinePlot, timePlot } from './plots.js';
import { stagesOf } from './stages.js';
import type { HtmlReportOptions, ReportSubject } from './subject.js';
import { summarize, summarizeTasks } from './summary.js';

/**
 * One self-contained page that shows why an implementation won. Alternatives and rewrites need the
 * option `inspect: true` on the call that made the subject.
 */
export async function htmlReport(
  subject: ReportSubject,
  options: HtmlReportOptions = {},
): Promise<string> {
  check(subject, options);
  const { title = 'Eggwright report', code = [], pareto = [], characterization } = options;
  // Those who want only a table or a plot load neither the layout library nor the page.
  const [{ draw }, { documentOf }] = await Promise.all([
    import('./layout.js'),
    import('./document.js'),
  ]);
  const stages = stagesOf(subject).map((stage) => ({
    ...stage,
    drawing: draw(stage.steps, stage.unit),
  }));
  const contents: Contents = {
    title,
    answer: answerOf(subject),
    settings: options.settings,
    ...summarize(subject),
    stages,
    graphs: subject.inspection?.graphs.map((graph) => ({ ...graph, search: undefined })) ?? [],
    proof: subject.proof,
    pareto: pareto.map(({ cost, peakMemory }) => ({ cost, peakMemory })),
    tasks: characterization && summarizeTasks(characterization),
    code: code.map(({ name, text }) => ({ name, text })),
  };

  const plots = new Map<string, string[]>();
  stages.forEach(({ search }, at) => {
    if (search?.iterations.length)
      plots.set(`search-${at}`, [growthPlot(search), timePlot(search)]);
  });
  if (options.snapshots) {
    const { drawSnapshot } = await import('./snapshot.js');
    plots.set('snapshots', options.snapshots.map(drawSnapshot));
  }
  if (pareto.length > 0) plots.set('pareto', [paretoPlot(pareto, subject.cost, stages[0].unit)]);
  if (characterization) {
    const timeline = timelinePlot(characterization.spans);
    plots.set('tasks', [timeline, ...Object.values(taskPlots(characterization))]);
  }
  return documentOf(contents, plots);
}

function check(subject: ReportSubject, options: HtmlReportOptions): void {
  const { title = '', code = [], pareto = [], characterization } = options;
  const need = (holds: unknown, what: string): void => {
    if (!holds) throw new InputError(`htmlReport needs ${what}`);
  };
  need(
    typeof subject?.cost === 'number' ||
      (subject?.inspection?.graphs ?? subject?.report ?? subject?.variants) ||
      (subject?.proof ?? subject?.contradiction),
    'a result or a plan, such as `await optimize(...)` gives',
  );
  need(typeof title === 'string', 'a string as its title');
  need(typeof (options.settings ?? '') === 'string', 'a string as its settings');
  need(
    Array.isArray(code) &&
      code.every((file) => typeof file?.name === 'string' && typeof file.text === 'string'),
    'a list of { name, text } as its code, such as `await plan.emit(target)` gives',
  );
  need(
    Array.isArray(pareto) &&
      pareto.every((plan) => Number.isFinite(plan?.cost) && Number.isFinite(plan.peakMemory)),
    'a list of plans with a cost and a peakMemory as its Pareto front',
  );
  need(
    characterization === undefined || characterization?.plots,
    'a characterization such as `plan.estimate()` gives',
  );
}
