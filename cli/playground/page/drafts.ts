// The user's edits to each example, kept in the browser so that they survive a reload.
// A tab reads its own edits first, and writes only the fields that were changed in it.
// An edit that would replace another tab's goes into a copy of the draft.
import { example, EXAMPLES } from './examples.js';
import type { Kind, Problem } from './messages.js';

const PREFIX = 'eggwright-playground/';

/** What this visit wrote. It is all there is where storage is full or forbidden. */
const written = new Map<string, string>();

function attempt<Result>(use: () => Result | null): Result | undefined {
  try {
    return use() ?? undefined;
  } catch {
    return undefined;
  }
}

const shared = (key: string): string | undefined =>
  attempt(() => localStorage.getItem(PREFIX + key));

const read = (key: string): string | undefined =>
  written.get(key) ?? attempt(() => sessionStorage.getItem(PREFIX + key)) ?? shared(key);

function write(key: string, value: string, isShared = true): void {
  written.set(key, value);
  attempt(() => sessionStorage.setItem(PREFIX + key, value));
  if (isShared) attempt(() => localStorage.setItem(PREFIX + key, value));
}

/** Their names. Only a copy stores its kind, since that is never edited. */
export const copies = (): string[] =>
  (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(PREFIX) && key.endsWith('/kind'))
    .map((key) => key.slice(PREFIX.length, -'/kind'.length))
    .sort();

const fieldsOf = (problem: Problem): (keyof Problem)[] => Object.keys(problem) as (keyof Problem)[];

export class Draft {
  private current: Problem;
  /** What this tab last saw or left in the storage that all tabs share. */
  private readonly seen = new Map<keyof Problem, string | undefined>();

  /** @param key Where its edits are stored. */
  constructor(
    readonly name: string,
    private readonly original: Problem,
    private readonly key = name,
  ) {
    for (const field of fieldsOf(original)) this.seen.set(field, read(`${key}/${field}`));
    const fields = [...this.seen].map(([field, value]) => [field, value ?? original[field]]);
    this.current = Object.fromEntries(fields) as Problem;
  }

  /** With no name, the one that was open last. */
  static open(name = read('example') ?? ''): Draft {
    const kind = read(`${name}/kind`) as Kind | undefined;
    const usual = kind ? example(kind, '') : EXAMPLES.get(name);
    const draft = usual ? new Draft(name, usual) : new Draft(...[...EXAMPLES][0]);
    write('example', draft.name);
    return draft;
  }

  load(): Problem {
    return this.current;
  }

  /** @returns The draft that now holds the problem: this one, or a copy. */
  save(problem: Problem): Draft {
    const changed = fieldsOf(problem).filter((field) => problem[field] !== this.current[field]);
    if (changed.some((field) => this.isOvertaken(field))) return this.copy(problem);
    for (const field of changed) this.store(field, problem[field]);
    this.current = problem;
    return this;
  }

  /** Spares what another tab has typed. @returns What to show next. */
  discard(): Draft {
    const fields = fieldsOf(this.original);
    if (this.isCopy && !fields.some((field) => this.isOvertaken(field))) {
      for (const key of fields.map((field) => `${this.key}/${field}`)) {
        written.delete(key);
        attempt(() => [sessionStorage, localStorage].forEach((it) => it.removeItem(PREFIX + key)));
      }
    }
    if (this.isCopy) return Draft.open(this.stem);
    for (const field of fields.filter((it) => this.current[it] !== this.original[it]))
      this.store(field, this.original[field]);
    this.current = this.original;
    return this;
  }

  get isEdited(): boolean {
    return this.isCopy || !areSame(this.current, this.original);
  }

  private get isCopy(): boolean {
    return this.seen.get('kind') !== undefined;
  }

  private get stem(): string {
    return this.name.replace(/, copy \d+$/, '');
  }

  /** Whether another tab has changed the field since, or discarded the copy. */
  private isOvertaken(field: keyof Problem): boolean {
    const stored = shared(`${this.key}/${field}`);
    if (stored !== undefined) return stored !== this.seen.get(field);
    return this.isCopy && shared(`${this.key}/kind`) === undefined;
  }

  private store(field: keyof Problem, value: string): void {
    const [key, isOurs] = [`${this.key}/${field}`, !this.isOvertaken(field)];
    write(key, value, isOurs);
    // Where storage is full, the old value stays there.
    if (isOurs) this.seen.set(field, shared(key));
  }

  private copy(problem: Problem): Draft {
    const nameOf = (number: number): string => `${this.stem}, copy ${number}`;
    let number = 1;
    while (shared(`${nameOf(number)}/kind`) !== undefined) number++;
    for (const field of fieldsOf(problem)) write(`${nameOf(number)}/${field}`, problem[field]);
    return Draft.open(nameOf(number));
  }
}

export const areSame = (one: Problem, other: Problem): boolean =>
  fieldsOf(one).every((field) => one[field] === other[field]);
