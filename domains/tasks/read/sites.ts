// What one reading of a function learns for the next. Reading is hopeful: a variable is taken to need
// no storage, a number to be a small index, and a loop to be short. Where that proves wrong, the site
// notes it and the function is read again. Notes only grow, so this ends.
import { type Bounds, hull, INT32, type Scalar } from '../../../emit/reader/scalars.js';
import { MOST_COUNTED } from './body.js';
import { MOST_TRUSTED } from './knowledge.js';

/** The bounds that a variable may have. */
const LOWS = [0, INT32[0], -MOST_COUNTED];
const HIGHS = [1, INT32[1], 2 ** 32 - 1, MOST_COUNTED];
/** What a count may grow by in one step, if that is data. */
const SMALL_STEP = 256;

export class VariableNotes {
  /** Whether paths that assign different values meet before it is read. */
  stored = false;
  /** Nothing for an `f64`. */
  bounds?: Bounds = [0, 1];
  isSize = true;
  type?: Scalar['type'];

  /** Makes room for a value, and says whether that changed anything. */
  admit({ bounds, type }: Scalar, isSize: boolean): boolean {
    const before = this.text();
    this.type = this.type === undefined || this.type === type ? type : 'either';
    this.isSize &&= isSize;
    if (bounds && this.bounds) {
      // Steps of a count would take hours to lead beyond the last bounds.
      const step = isSize ? MOST_TRUSTED : SMALL_STEP;
      const reach = (limit: number): number =>
        Math.abs(limit) === MOST_COUNTED ? limit + Math.sign(limit) * step : limit;
      const [least, most] = hull(bounds, this.bounds);
      const low = LOWS.find((it) => reach(it) <= least);
      const high = HIGHS.find((it) => most <= reach(it));
      this.bounds = low === undefined || high === undefined ? undefined : [low, high];
    } else this.bounds = undefined;
    return this.text() !== before;
  }

  private text(): string {
    return `${this.type} ${this.bounds?.join()} ${this.bounds && this.isSize}`;
  }
}

/** A place in the text, as reached through one chain of calls. */
export class Site {
  /** For a loop. Each form is tried before the next. */
  form: 'unrolled' | 'counted' | 'general' = 'unrolled';
  /** For a loop, the variables from outside that it assigns to. */
  readonly assigned = new Set<VariableNotes>();
  private children?: Map<object, Site>;
  private variables?: Map<string, VariableNotes>;

  child(node: object): Site {
    const site = (this.children ??= new Map()).get(node) ?? new Site();
    this.children.set(node, site);
    return site;
  }

  variable(name: string): VariableNotes {
    const notes = (this.variables ??= new Map()).get(name) ?? new VariableNotes();
    this.variables.set(name, notes);
    return notes;
  }
}
