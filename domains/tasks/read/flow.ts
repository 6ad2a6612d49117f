// Variables and control flow as statements. The value of each variable is followed along the path
// that is being read, so most need no storage. Where paths with different values meet, the value is
// lost, and a variable that is read after that is stored from the next reading on.
import { assign, compare, declare, variable } from '../../../emit/loops/build.js';
import type { Variable } from '../../../emit/loops/program.js';
import {
  type Cell,
  type Condition,
  type Content,
  type Control,
  describe,
  Opaque,
  refuse,
  Symbolic,
  Unreadable,
  type Value,
} from '../../../emit/reader/index.js';
import {
  choose,
  conditionOf,
  isNumeric,
  real,
  Scalar,
  scalar,
  test,
  truthOf,
} from '../../../emit/reader/scalars.js';
import type { Label, TaskStatement } from '../../../emit/tasks/program.js';
import type { Body } from './body.js';
import { Join } from './join.js';
import { type Linear, negation } from './knowledge.js';
import { leaves, withoutLastLeaves } from './leaves.js';
import type { Site, VariableNotes } from './sites.js';
import { asScalar, Either, mapParts, settled } from './values.js';

/** A number that only the variable's storage has. */
const LOST = new Unreadable('whose value depends on the path');

export interface Slot extends Cell {
  readonly name: string;
  readonly notes: VariableNotes;
  storage?: Variable;
}

interface Path {
  readonly contents: Map<Slot, Content>;
  readonly facts: readonly Linear[];
}

interface Exit extends Label {
  readonly paths: Path[];
}

/** The variables that were used while it was open. */
export interface Watch {
  readonly read: Set<Slot>;
  /** Only those that were declared before. */
  readonly written: Set<Slot>;
}

const holdsNumber = (content: Content): boolean =>
  content === LOST || (!(content instanceof Unreadable) && isNumeric(content));

export class StatementFlow implements Control {
  private contents = new Map<Slot, Content>();
  private slots = 0;
  private readonly latest = new Map<VariableNotes, Slot>();
  private readonly watches: (Watch & { readonly since: number })[] = [];

  constructor(
    private readonly body: Body,
    public site: Site,
  ) {}

  get reachable(): boolean {
    return this.body.reachable;
  }

  cell(initial: Content, given: string): Slot {
    const name = given === 'return' ? 'result' : given;
    const notes = this.site.variable(given);
    const isValue = !(initial instanceof Unreadable);
    const content = isValue && !notes.stored ? this.named(name, initial) : initial;
    const slot: Slot = { initial: content, serial: this.slots++, name, notes, storage: undefined };
    if (!isValue) return slot;
    this.latest.set(notes, slot);
    this.admit(slot, initial);
    if (!notes.stored) return slot;
    slot.storage = variable(name, notes.bounds ? 'index' : 'f64');
    const first = isNumeric(initial) ? asScalar(initial) : scalar(0);
    this.body.emit(declare(slot.storage, notes.bounds ? first.expression : real(first)));
    if (initial instanceof Scalar) this.contents.set(slot, LOST);
    return slot;
  }

  read(slot: Slot, name: string): Value {
    for (const { read } of this.watches) read.add(slot);
    const content = this.contentOf(slot, this.contents);
    if (!(content instanceof Unreadable)) return content;
    if (content !== LOST) return refuse(`${name}, ${content.reason}`);
    const { notes } = slot;
    if (!slot.storage) this.body.revised = notes.stored = true;
    // Until the next reading, the storage may be missing or of the wrong type.
    const type = notes.bounds ? 'index' : 'f64';
    const storage = slot.storage?.type === type ? slot.storage : variable(slot.name, type);
    const current = new Scalar(storage, notes.bounds, notes.type);
    const value = this.body.snapshot(slot.name, current, notes.isSize);
    this.contents.set(slot, value);
    return value;
  }

  write(slot: Slot, value: Value): void {
    if (!this.reachable) return;
    for (const { since, written } of this.watches) if (slot.serial < since) written.add(slot);
    this.admit(slot, value);
    if (!slot.storage) return void this.contents.set(slot, this.named(slot.name, value));
    if (value instanceof Either)
      return void this.branch(
        this.test(value.test),
        () => void this.write(slot, value.yes),
        () => void this.write(slot, value.no),
      );
    if (!isNumeric(value))
      refuse(`${describe(value)} in the variable ${slot.name}, which holds numbers on other paths`);
    const stored = slot.storage.type === 'index' ? asScalar(value).expression : real(scalar(value));
    this.body.emit(assign(slot.storage, '=', stored));
    this.contents.set(slot, value instanceof Scalar ? LOST : value);
  }

  /** Gives a variable a value, as no assignment of the user's. */
  place(slot: Slot, value: Value): void {
    this.admit(slot, value);
    this.contents.set(slot, this.named(slot.name, value));
  }

  /** For a counter after its loop. */
  lose(slot: Slot): void {
    for (const { since, written } of this.watches) if (slot.serial < since) written.add(slot);
    this.contents.set(slot, LOST);
  }

  test(value: Value): Condition {
    if (value instanceof Opaque) refuse(value.description);
    if (value instanceof Either) {
      const [yes, no] = [value.yes, value.no].map((side) => (): Value => this.test(side));
      return this.test(this.branch(this.test(value.test), yes, no));
    }
    if (!(value instanceof Scalar)) return Boolean(value);
    if (value.expression.kind === 'literal') return Boolean(value.expression.value);
    if (!value.bounds) return test(value);
    if (this.body.knowledge.proves(compare(value.expression, '!=', 0))) return true;
    return !this.body.knowledge.proves(compare(value.expression, '==', 0)) && test(value);
  }

  not(value: Value): Condition {
    const truth = this.test(value);
    if (!(truth instanceof Scalar)) return !truth;
    const when = conditionOf(truth.expression);
    const opposite = when.length === 1 && negation(when[0]);
    return opposite ? truthOf(opposite) : choose(truth, scalar(false), scalar(true));
  }

  branch(truth: Condition, consequent: () => Value, alternate: () => Value): Value {
    if (!(truth instanceof Scalar)) return truth ? consequent() : alternate();
    if (!this.reachable) return undefined;
    const { body } = this;
    const entry = this.path;
    const [yes, no] = [consequent, alternate].map((run, which) => {
      this.enter({ ...entry, contents: new Map(entry.contents) });
      body.knowledge.assumeTruth(truth.expression, which === 0);
      let value: Value;
      const statements = body.nested(() => (value = run()));
      if (value === truth) value = which === 0;
      return { value, statements, path: this.path, goesOn: body.reachable };
    });
    const when = conditionOf(truth.expression);
    this.enter(entry);
    if (!yes.goesOn || !no.goesOn) {
      // The arm that goes on needs no block, so all that it knows stays known.
      const [open, closed] = no.goesOn ? [no, yes] : [yes, no];
      const [first, second] = [yes, no].map((arm) => (arm === closed ? arm.statements : []));
      body.emit({ kind: 'if', when, body: first, otherwise: second });
      body.append(open.statements);
      this.enter(open.path);
      body.reachable = open.goesOn;
      return open.value;
    }
    const join = new Join(body, truth, [yes.statements, no.statements]);
    this.contents = this.merged(entry, [yes.path, no.path], (a, b) => join.values(a, b));
    const value = join.selection(yes.value, no.value) ?? join.values(yes.value, no.value);
    if (yes.statements.length + no.statements.length > 0)
      body.emit({ kind: 'if', when, body: yes.statements, otherwise: no.statements });
    return value instanceof Scalar ? settled(value) : value;
  }

  jump(label: Exit): void {
    if (!this.reachable) return;
    label.paths.push({ ...this.path, contents: new Map(this.contents) });
    this.body.emit({ kind: 'leave', label });
    this.body.reachable = false;
  }

  labelled(run: (label: Exit) => void, name: string): void {
    const { body } = this;
    const entry = { ...this.path, contents: new Map(this.contents) };
    const label: Exit = { name: name === 'continue' ? 'next' : 'done', paths: [] };
    const statements = body.nested(() => run(label));
    const paths = label.paths.splice(0);
    const last = statements.at(-1);
    if (paths.length === 0) return body.append(statements);
    if (paths.length === 1 && last?.kind === 'leave' && last.label === label) {
      body.append(statements.slice(0, -1));
      return this.enter(paths[0]);
    }
    if (body.reachable) paths.push(this.path);
    this.enter({ ...entry, contents: this.merged(entry, paths) });
    // What comes before the first jump stays outside, where its guards can be hoisted.
    const inner = withoutLastLeaves(statements, label);
    const first = inner.findIndex((it) => leaves([it], label));
    body.append(first < 0 ? inner : inner.slice(0, first));
    if (first >= 0) body.emit({ kind: 'labelled', label, body: inner.slice(first) });
  }

  watch(run: () => void): Watch {
    const watch = { since: this.slots, read: new Set<Slot>(), written: new Set<Slot>() };
    this.watches.push(watch);
    run();
    this.watches.pop();
    return watch;
  }

  /** Forgets the values that an earlier pass of this loop may have changed. */
  private forget({ assigned }: Site): void {
    for (const notes of assigned) {
      const slot = this.latest.get(notes);
      if (slot) this.contents.set(slot, this.lost(slot, [this.contentOf(slot, this.contents)]));
    }
  }

  /** Reads the body of a loop once for all its passes. The path goes on as if none had run. */
  repeated(site: Site, run: () => void): { statements: TaskStatement[]; written: Set<Slot> } {
    if (!this.reachable) return { statements: [], written: new Set() };
    this.forget(site);
    const entry = { ...this.path, contents: new Map(this.contents) };
    let statements: TaskStatement[] = [];
    const { written } = this.watch(() => (statements = this.body.nested(run)));
    for (const { notes } of written) {
      this.body.revised ||= !site.assigned.has(notes);
      site.assigned.add(notes);
    }
    this.enter(entry);
    this.forget(site);
    return { statements, written };
  }

  private get path(): Path {
    return { contents: this.contents, facts: this.body.knowledge.facts };
  }

  private enter({ contents, facts }: Path): void {
    this.contents = contents;
    this.body.knowledge.facts = facts;
    this.body.reachable = true;
  }

  private contentOf(slot: Slot, contents: Path['contents']): Content {
    return contents.has(slot) ? contents.get(slot) : slot.initial;
  }

  /** @param join Gives the one value of two, where they are not both numbers. */
  private merged(
    entry: Path,
    paths: readonly Path[],
    join?: (a: Value, b: Value) => Value,
  ): Path['contents'] {
    const contents = new Map(entry.contents);
    for (const slot of new Set(paths.flatMap((path) => [...path.contents.keys()]))) {
      const all = paths.map((path) => this.contentOf(slot, path.contents));
      const [a, b] = all;
      const isOld = typeof a !== 'object' || a === this.contentOf(slot, entry.contents);
      if (isOld && all.every((content) => Object.is(content, a))) contents.set(slot, a);
      else if (!join || a instanceof Unreadable || b instanceof Unreadable)
        contents.set(slot, this.lost(slot, all));
      else contents.set(slot, all.every(holdsNumber) ? LOST : join(a, b));
    }
    return contents;
  }

  private lost({ name }: Slot, contents: readonly Content[]): Content {
    const others = contents.filter((content) => !holdsNumber(content));
    if (others.length === 0) return LOST;
    const [other] = others;
    if (other instanceof Unreadable || other instanceof Opaque) return other;
    const subject = name === 'result' ? 'the result of a function' : `the variable ${name}`;
    return new Opaque(
      others.includes(undefined)
        ? `${subject}, which has no value on some path`
        : `${subject}, which holds ${describe(other)} on only some paths or passes`,
    );
  }

  private admit({ notes }: Slot, given: Value): void {
    if (!isNumeric(given)) return;
    const value = asScalar(given);
    const grew = notes.admit(value, this.body.isSize(value.expression));
    this.body.revised ||= grew && notes.stored;
  }

  private named(name: string, value: Value): Value {
    if (value instanceof Scalar)
      return value.expression.kind === 'literal' ? settled(value) : this.body.name(name, value);
    if (value instanceof Symbolic)
      return mapParts(value, (part) => (part instanceof Scalar ? this.body.hold(part) : part));
    return mapParts(value, (part, key) =>
      this.named(part instanceof Scalar ? `${name}_${key}` : name, part),
    );
  }
}
