// The right side of the page: progress, the answer or the error, and the report.
import { match } from 'ts-pattern';
import { areSame } from './drafts.js';
import { element } from './elements.js';
import type { Answer, Failure, Figure, Outcome, Problem, Update } from './messages.js';

const TICK_MILLISECONDS = 100;

export class Output {
  private readonly pane = element('output', HTMLElement);
  private readonly headline = element('headline', HTMLElement);
  private readonly remark = element('remark', HTMLElement);
  private readonly progress = element('progress', HTMLElement);
  private readonly error = element('error', HTMLElement);
  private readonly goTo = element('go-to', HTMLButtonElement);
  private readonly save = element('save', HTMLButtonElement);
  private readonly figure = element('result', HTMLElement);
  private readonly canvas = element('pixels', HTMLCanvasElement);
  private readonly caption = element('caption', HTMLElement);
  private readonly old = element('old', HTMLElement);
  /** The problem that the report is of. */
  private reported: Problem | undefined;
  private frame = element('report', HTMLIFrameElement);
  private ticker: number | undefined;
  private download: string | undefined;
  /** What the next tick shows. */
  private activity = '';
  /** Whether the last run gave the report. */
  private isFresh = false;

  constructor(private readonly onGoTo: (failure: Failure) => void) {
    this.save.onclick = () => {
      const link = { href: this.download, download: 'report.html' };
      Object.assign(document.createElement('a'), link).click();
    };
  }

  begin(): void {
    const start = performance.now();
    const tick = (): void => {
      const seconds = (performance.now() - start) / 1000;
      this.progress.textContent = `${seconds.toFixed(1)} s · ${this.activity}`;
    };
    this.pane.dataset.state = 'running';
    this.isFresh = false;
    this.headline.textContent = this.remark.textContent = '';
    this.activity = 'searching';
    clearInterval(this.ticker);
    this.ticker = window.setInterval(tick, TICK_MILLISECONDS);
    tick();
  }

  update({ activity = this.activity, best }: Update): void {
    this.activity = activity;
    if (best !== undefined) this.headline.textContent = best;
  }

  /** The best so far stands at once, however long its report takes. */
  stopping(): void {
    if (this.headline.textContent)
      this.remark.textContent = 'Stopped, with the best so far. Its report is being made.';
  }

  /** The last report stays after a run that gives none, dimmed by the style sheet. */
  end(outcome: Outcome, problem: Problem): void {
    if (outcome.type !== 'stopped' && outcome.html) this.showReport(outcome.html, problem);
    clearInterval(this.ticker);
    this.pane.dataset.state = outcome.type;
    match(outcome)
      .with({ type: 'answer' }, (answer) => this.showAnswer(answer))
      .with({ type: 'failure' }, (failure) => this.showFailure(failure))
      .with({ type: 'stopped' }, ({ best }) => this.showStop(best))
      .exhaustive();
  }

  /** Marks the report as old, and withholds it from Save, unless it is of this problem. */
  compare(problem: Problem): void {
    this.old.hidden = !this.reported || areSame(this.reported, problem);
    this.save.disabled = !this.old.hidden || !this.isFresh;
    this.pane.classList.toggle('stale', this.save.disabled);
  }

  private showStop(best: string | undefined): void {
    this.headline.textContent = best ?? '';
    this.remark.textContent = best
      ? 'Stopped, with the best so far and no report.'
      : 'Stopped, with no answer.';
  }

  private showAnswer({ headline, remark, figure }: Answer): void {
    if (figure) this.showFigure(figure);
    this.headline.textContent = headline;
    this.remark.textContent = remark;
  }

  private showReport(html: string, problem: Problem): void {
    this.reported = problem;
    this.isFresh = true;
    this.figure.hidden = true;
    // Loading into the old frame would add an entry to the browser's history for each run.
    const frame = this.frame.cloneNode() as HTMLIFrameElement;
    frame.srcdoc = html;
    this.frame.replaceWith(frame);
    this.frame = frame;
    if (this.download !== undefined) URL.revokeObjectURL(this.download);
    this.download = URL.createObjectURL(new Blob([html], { type: 'text/html' }));
  }

  private showFigure({ pixels, caption }: Figure): void {
    this.figure.hidden = false;
    this.caption.textContent = caption;
    this.canvas.hidden = !pixels;
    if (!pixels) return;
    Object.assign(this.canvas, { width: pixels.width, height: pixels.height });
    this.canvas.getContext('2d')?.putImageData(pixels, 0, 0);
  }

  private showFailure(failure: Failure): void {
    const { message, field, marks: [place] = [] } = failure;
    this.error.textContent = message;
    this.goTo.hidden = field === undefined;
    this.goTo.textContent = place ? `Go to line ${place.line}` : 'Go to the field';
    this.goTo.onclick = () => this.onGoTo(failure);
  }
}
