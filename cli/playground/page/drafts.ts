// The user's edits to each example, kept in the browser so that they survive a reload.
// A tab reads its own edits first, and writes only the fields that were changed in it.
import { EXAMPLES } from './examples.js';
import type { Problem } from './messages.js';

const PREFIX = 'eggwright-playground/';

/** What this visit wrote. It is all there is where storage is full or forbidden. */
const written = new Map<string, string>();

function read(key: string): string | undefined {
  try {
    const own = written.get(key) ?? sessionStorage.getItem(PREFIX + key);
    return own ?? localStorage.getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

function write(key: string, value: string): void {
  written.set(key, value);
  try {
    sessionStorage.setItem(PREFIX + key, value);
    localStorage.setItem(PREFIX + key, value);
  } catch {
    // The edit lasts until the page is closed.
  }
}

export class Draft {
  private current: Problem;

  /** @param key Where its edits are stored. */
  constructor(
    readonly name: string,
    readonly original: Problem,
    private readonly key = name,
  ) {
    const fields = Object.entries(original).map(([field, usual]) => [
      field,
      read(`${key}/${field}`) ?? usual,
    ]);
    this.current = Object.fromEntries(fields) as Problem;
  }

  /** With no name, the example that was open last. */
  static open(name = read('example')): Draft {
    const examples = [...EXAMPLES];
    const draft = new Draft(...(examples.find(([known]) => known === name) ?? examples[0]));
    write('example', draft.name);
    return draft;
  }

  load(): Problem {
    return this.current;
  }

  save(problem: Problem): void {
    for (const field of Object.keys(problem) as (keyof Problem)[])
      if (problem[field] !== this.current[field]) write(`${this.key}/${field}`, problem[field]);
    this.current = problem;
  }

  get isEdited(): boolean {
    return !areSame(this.current, this.original);
  }
}

export const areSame = (one: Problem, other: Problem): boolean =>
  Object.entries(one).every(([field, value]) => other[field as keyof Problem] === value);
