// All that the commands print passes through here, so that a name in a file cannot steer a terminal.

/** Control characters but the line feed, and those that break or reorder a line. */
const STEERING = /[^\n -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/g;

/** The escape means the same character in a string of JSON or JavaScript. */
const escaped = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

const visible = (text: string): string => text.replace(STEERING, escaped);

/** For text that holds no line break of ours. */
export const oneLine = (text: string): string => text.replaceAll('\n', escaped);

let results: NodeJS.WriteStream | undefined;

/** For when a file is written to standard output, which then must hold nothing else. */
export function divertResults(): void {
  results = process.stderr;
}

/** Writes a result. It settles once the text has left, which a death by signal would not wait for. */
export const print = (text: string): Promise<void> =>
  new Promise((settle) => (results ?? process.stdout).write(visible(text), () => settle()));

export const printJson = (value: unknown): Promise<void> => print(`${JSON.stringify(value)}\n`);

/** Writes to standard error. */
export function tell(text: string): void {
  process.stderr.write(visible(text));
}

export const describeWritten = (paths: readonly string[]): string =>
  paths.length > 0 ? `Wrote ${oneLine(paths.join(', '))}\n` : '';

/** Without the rounding errors of a sum. */
export const figure = (cost: number): number => Number(cost.toPrecision(12));
