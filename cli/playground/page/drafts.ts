// The user's edits to each example, kept in the browser so that they survive a reload.
import { EXAMPLES } from './examples.js';
import type { Problem } from './messages.js';

const PREFIX = 'eggwright-playground/';

/** What this visit wrote. It is all there is where storage is full or forbidden. */
const written = new Map<string, string>();

function read(key: string): string | undefined {
  try {
    return written.get(key) ?? localStorage.getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

function write(key: string, value: string): void {
  written.set(key, value);
  try {
    localStorage.setItem(PREFIX + key, value);
  } catch {
    // The edit lasts until the page is closed.
  }
}

export class Draft {
  private constructor(
    readonly name: string,
    readonly original: Problem,
  ) {}

  /** With no name, the example that was open last. */
  static open(name = read('example')): Draft {
    const examples = [...EXAMPLES];
    const draft = new Draft(...(examples.find(([known]) => known === name) ?? examples[0]));
    write('example', draft.name);
    return draft;
  }

  load(): Problem {
    const fields = Object.entries(this.original).map(([field, usual]) => [
      field,
      read(`${this.name}/${field}`) ?? usual,
    ]);
    return Object.fromEntries(fields) as Problem;
  }

  save(problem: Problem): void {
    for (const [field, value] of Object.entries(problem)) write(`${this.name}/${field}`, value);
  }

  get isEdited(): boolean {
    return JSON.stringify(this.load()) !== JSON.stringify(this.original);
  }
}
