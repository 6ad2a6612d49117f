// Tasks on their workers over time, in Chrome's trace format, which Perfetto opens.

/** Times are in seconds. */
export interface Span {
  readonly name: string;
  readonly process: number;
  readonly worker: number;
  readonly start: number;
  readonly end: number;
}

export const kindOf = (task: string): string => task.split('(')[0] || task;

const nanoseconds = (seconds: number): number => Math.round(seconds * 1e9);

/** JSON text, for the spans of a traced run or of a characterization. */
export function taskTimeline(spans: readonly Span[]): string {
  // As on Linux, processes and threads share one run of numbers, in which 0 is taken.
  const firstThread = spans.reduce((most, { process }) => Math.max(most, process), 0) + 2;
  const threads = new Map<string, number>();
  const processes = new Set<number>();
  const labels: object[] = [];
  const slices = spans.map(({ name, process, worker, start, end }) => {
    const pid = process + 1;
    if (!processes.has(pid)) {
      processes.add(pid);
      labels.push({ ph: 'M', name: 'process_name', pid, args: { name: `process ${process}` } });
    }
    let tid = threads.get(`${process} ${worker}`);
    if (tid === undefined) {
      threads.set(`${process} ${worker}`, (tid = firstThread + threads.size));
      labels.push({ ph: 'M', name: 'thread_name', pid, tid, args: { name: `worker ${worker}` } });
    }
    // Both ends are rounded alike, so that tasks in a row never overlap. The format has microseconds.
    const [ts, dur] = [nanoseconds(start) / 1000, (nanoseconds(end) - nanoseconds(start)) / 1000];
    // Viewers colour and sum slices by name, so that is the kind, and the arguments go apart.
    return { ph: 'X', name: kindOf(name), pid, tid, ts, dur, args: { task: name } };
  });
  const events = labels.concat(slices).map((event) => JSON.stringify(event));
  return `{"traceEvents":[\n${events.join(',\n')}\n],"displayTimeUnit":"ns","version":1}\n`;
}
