// One line on a terminal that says what is going on. Pipes and logs get nothing.
import type { Progress } from '../src/index.js';

const REDRAW_MILLISECONDS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** Runs `work`, which may replace the text of the line. The line is erased at the end. */
export async function withProgress<Result>(
  initial: string,
  work: (show: (text: string) => void) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return work(() => undefined);

  const start = performance.now();
  let text = initial;
  let drawnAt = -Infinity;
  const draw = (): void => {
    drawnAt = performance.now();
    const line = `${((drawnAt - start) / 1000).toFixed(1)} s  ${text}`;
    // A line that wrapped could not be erased.
    stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
  };
  const timer = setInterval(draw, REDRAW_MILLISECONDS);
  draw();
  try {
    return await work((update) => {
      // The timer cannot fire while the work holds the thread, so a new phase is drawn at once.
      const isNewPhase = update.split(':', 1)[0] !== text.split(':', 1)[0];
      text = update;
      if (isNewPhase || performance.now() - drawnAt >= REDRAW_MILLISECONDS) draw();
    });
  } finally {
    clearInterval(timer);
    stderr.write(CLEAR_LINE);
  }
}

export function describeProgress({ phase, iterations, classes, nodes }: Progress): string {
  const size = `${nodes.toLocaleString('en-US')} nodes in ${classes.toLocaleString('en-US')} classes`;
  return phase === 'extract' ? `extracting: ${size}` : `saturating: round ${iterations}, ${size}`;
}
