// The page's end of the worker: one run at a time, and a Stop that always works.
import {
  type Answer,
  type Outcome,
  type Problem,
  type Request,
  UNREACHABLE,
  type Update,
} from './messages.js';

/** How long a stopped search has to hand in its report. */
const GRACE_MILLISECONDS = 10_000;

interface Run {
  readonly tell: (update: Update) => void;
  readonly resolve: (outcome: Outcome) => void;
  grace?: number;
  best?: string;
  fallback?: Answer;
}

export class Runner {
  private worker: Worker | undefined;
  private current: Run | undefined;

  /** A run that is still going is given up. */
  run(
    problem: Problem,
    picture: File | undefined,
    tell: (update: Update) => void,
  ): Promise<Outcome> {
    if (this.current) this.terminate({ type: 'stopped' });
    this.post({ type: 'run', problem, picture });
    return new Promise((resolve) => (this.current = { tell, resolve }));
  }

  /** Asks for the best so far. A second call, or a long wait, ends the worker. */
  stop(): void {
    if (!this.current) return;
    if (this.current.grace !== undefined) return this.terminate({ type: 'stopped' });
    this.current.grace = window.setTimeout(() => this.stop(), GRACE_MILLISECONDS);
    this.post({ type: 'stop' });
  }

  private post(request: Request): void {
    (this.worker ??= this.start()).postMessage(request);
  }

  private start(): Worker {
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<Update | Outcome>) => {
      if (worker !== this.worker) return;
      if (data.type === 'update') this.note(data);
      // A browser remembers a module that failed to load, for as long as the worker lives.
      else if (data.type === 'failure' && data.field === undefined) this.terminate(data);
      else this.finish(data);
    };
    worker.onerror = ({ message }) => {
      if (worker !== this.worker) return;
      this.terminate({
        type: 'failure',
        message: message ? `internal error: ${message}` : UNREACHABLE,
      });
    };
    return worker;
  }

  private note(update: Update): void {
    if (!this.current) return;
    this.current.tell(update);
    this.current.best = update.best ?? this.current.best;
    this.current.fallback = update.fallback ?? this.current.fallback;
  }

  private terminate(outcome: Outcome): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.finish(outcome);
  }

  private finish(outcome: Outcome): void {
    const { grace, resolve, best, fallback } = this.current ?? {};
    clearTimeout(grace);
    resolve?.(outcome.type === 'stopped' ? (fallback ?? { ...outcome, best }) : outcome);
    this.current = undefined;
  }
}
