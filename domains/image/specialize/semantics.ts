// The meaning of grids and points. Each loop over points is read once, for a point that stands for
// them all, and leaves a sweep: a term for each array that it writes.
import { product } from '../../../emit/distributed/layout.js';
import {
  type Cell,
  type Choices,
  describe,
  Flow,
  Opaque,
  refuse,
  type Semantics,
  Symbolic,
  type Unreadable,
  type Value,
} from '../../../emit/reader/index.js';
import type { Pipeline } from '../pipeline.js';
import { Formulas } from './formulas.js';
import { callGrid, gridProperty } from './methods.js';
import { Numbers } from './numbers.js';
import { type Given, settle } from './scalars.js';
import {
  EitherPoint,
  GridSymbol,
  Point,
  Points,
  Quantity,
  type Region,
  Storage,
  Truth,
} from './symbols.js';
import type { Term } from './terms.js';

export interface Sweep {
  readonly region: Region;
  /** By array, its new value at a point of the region. A `load` is a value from before the sweep. */
  readonly writes: ReadonlyMap<number, Term>;
}

interface Loop {
  readonly region: Region;
  /** What each array holds at the loop's point. */
  readonly cells: Map<Storage, Cell>;
  readonly written: Set<Storage>;
  readonly readNearby: Set<Storage>;
}

const isPoint = (value: Value): boolean => value instanceof Point || value instanceof EitherPoint;

export class StencilSemantics implements Semantics, Choices {
  readonly flow: Flow = new Flow(this);
  readonly terms: Formulas;
  readonly numbers: Numbers;
  readonly sweeps: Sweep[] = [];
  /** Whether both ways were followed at a test that the call's numbers would have settled. */
  hedged = false;
  private loop?: Loop;
  private readonly tables = new Set<Storage>();
  private readonly written = new Set<Storage>();

  /** @param decides Whether a test on scalars follows only the way that this call takes. */
  constructor(
    given: Given,
    precision: Pipeline['precision'],
    private readonly decides: boolean,
  ) {
    this.terms = new Formulas(precision);
    this.numbers = new Numbers(this.terms, given);
  }

  operate(operator: string, operands: readonly Value[]): Value {
    const [a, b] = operands;
    const opaque = operands.find((operand) => operand instanceof Opaque);
    if (opaque) refuse(opaque.description);
    if (operator === '+' && b instanceof Point && !(a instanceof Point))
      return this.operate('+', [b, a]);
    if (a instanceof Point && (operator === '+' || operator === '-')) {
      const isFixed = b instanceof Quantity && this.numbers.isSettled(b.term);
      const step = isFixed ? this.constant(b, 'an offset') : b;
      if (typeof step === 'number' && Number.isSafeInteger(step))
        return new Point(operator === '+' ? a.distance + step : a.distance - step);
    }
    if (a instanceof Point && b instanceof Point) {
      if (operator === '===' || operator === '==') return a.distance === b.distance;
      if (operator === '!==' || operator === '!=') return a.distance !== b.distance;
    }
    const numbers = operands.map((operand) => this.asNumber(operand));
    return this.numbers.operate(operator, numbers);
  }

  test(value: Symbolic): boolean | Symbolic {
    if (value instanceof GridSymbol || value instanceof Storage) return true;
    const test = this.numbers.test(this.asNumber(value) as Symbolic);
    if (typeof test === 'boolean' || test.term.varies) return test;
    if (!this.decides) this.hedged = true;
    else if (this.numbers.isSettled(test.term)) return Boolean(this.constant(test, 'a test'));
    return test;
  }

  choose(test: Symbolic, a: Value, b: Value): Value | Unreadable {
    if (isPoint(a) && isPoint(b)) return new EitherPoint(test as Truth, a, b);
    return this.numbers.choose(test as Truth, a, b);
  }

  constant(value: Symbolic, role: string): number | boolean {
    if (value instanceof Truth) return this.numbers.pin(value.term, role) !== 0;
    if (!(value instanceof Quantity)) refuse(`${value.description} as ${role}`);
    // An `undefined` comes as NaN, which is as useless for an index or a count.
    return this.numbers.pin(value.term, role);
  }

  get(object: Symbolic, key: Value): Value {
    if (object instanceof GridSymbol) return gridProperty(object, key);
    if (!(object instanceof Storage)) return refuse(`a property of ${object.description}`);
    if (key === 'length') return object.length;
    if (key instanceof Point) return this.load(object, key);
    if (key instanceof EitherPoint)
      return this.flow.branch(
        key.test,
        () => this.get(object, key.yes),
        () => this.get(object, key.no),
      ) as Value;
    if (typeof key === 'string') refuse(`the property ${key} of a typed array`);
    this.tables.add(object);
    this.checkUse(object);
    return object.length === 0 ? undefined : this.numbers.lookup(object.array, object.length, key);
  }

  set(object: Symbolic, key: Value, value: Value): void {
    if (!(object instanceof Storage)) refuse(`a change to ${object.description}`);
    if (!(key instanceof Point) || key.distance !== 0)
      refuse(`a write to ${object.name} anywhere but at the point of a loop over points`);
    const cell = this.cellOf(object);
    this.current.written.add(object);
    this.written.add(object);
    this.checkUse(object);
    const term = this.numbers.term(this.asNumber(value), 'storing');
    this.flow.write(cell, new Quantity(this.terms.rounded(term, object.rounding)));
  }

  call(object: Symbolic, method: string, values: readonly Value[]): Value {
    if (object instanceof GridSymbol) return callGrid(this, object, method, values);
    const [source] = values;
    const isWhole = method === 'fill' || (method === 'set' && source instanceof Storage);
    if (!(object instanceof Storage) || !isWhole || values.length !== 1 || object.length === 0)
      return refuse(`the method ${method} of ${object.description}`);
    const shape = object.shape ?? [object.length];
    this.iterate(new Points({ shape, depth: 0, part: 'interior' }), (x) =>
      this.set(object, x, method === 'set' ? this.get(source as Storage, x) : source),
    );
    return method === 'fill' ? object : undefined;
  }

  iterate(object: Symbolic, body: (element: Value) => void): void {
    if (!(object instanceof Points)) refuse(`a loop over ${object.description}`);
    if (this.loop) refuse('a loop over points within another');
    if (this.flow.condition !== true) refuse('a loop over points that depends on data to run');
    const { shape, depth, part } = object.region;
    const hasInterior = shape.every((extent) => extent > 2 * depth);
    if (part === 'interior' ? !hasInterior : depth === 0) return;
    const region: Region = hasInterior ? object.region : { shape, depth: 0, part: 'interior' };
    const writes = this.flow.independently(
      () => {
        this.loop = { region, cells: new Map(), written: new Set(), readNearby: new Set() };
        body(new Point(0));
      },
      () =>
        [...this.current.written].map((storage): [number, Term] => [
          storage.array,
          (this.load(storage, new Point(0)) as Quantity).term,
        ]),
    );
    this.loop = undefined;
    if (writes.length > 0) this.sweeps.push({ region, writes: new Map(writes) });
  }

  /** How far a point lies from that of the loop along each axis of a grid. */
  offsetIn({ grid }: GridSymbol, point: Value): number[] {
    if (!(point instanceof Point)) refuse(`${describe(point)} in place of a point`);
    if (grid.shape.join() !== this.current.region.shape.join())
      refuse('the coordinates of a point in a grid of another shape');
    return this.offsetOf(point);
  }

  /** A whole number, which the kernel is compiled for. */
  whole(value: Value, role: string): number {
    const known = value instanceof Symbolic ? this.constant(value, role) : value;
    if (typeof known === 'number' && Number.isSafeInteger(known)) return known;
    return refuse(
      `${typeof known === 'number' ? 'what is no whole number' : describe(known)} as ${role}`,
    );
  }

  private get current(): Loop {
    return this.loop ?? refuse('a point outside its loop');
  }

  private load(storage: Storage, point: Point): Value {
    const cell = this.cellOf(storage);
    if (point.distance === 0) return this.flow.read(cell, storage.name);
    this.current.readNearby.add(storage);
    this.checkUse(storage);
    const before = this.terms.make({ op: 'load', array: storage.array });
    return new Quantity(this.terms.make({ op: 'shift', offset: this.offsetOf(point) }, before));
  }

  private cellOf(storage: Storage): Cell {
    const { cells, region } = this.current;
    const { array, length, name, type } = storage;
    let cell = cells.get(storage);
    if (cell) return cell;
    if (length !== product(region.shape))
      refuse(`${name}, of ${length} values, in a loop over ${region.shape.join('x')} points`);
    if (type === 'f64' && this.terms.precision === 'f32')
      refuse(`${name}, a Float64Array, at the precision f32`);
    cell = this.flow.cell(new Quantity(this.terms.make({ op: 'load', array })));
    cells.set(storage, cell);
    return cell;
  }

  /** Kernels visit the points in any order, so no point may see what another has written. */
  private checkUse(storage: Storage): void {
    if (this.loop?.written.has(storage) && this.loop.readNearby.has(storage))
      refuse(`an in-place stencil, which writes ${storage.name} and reads it at other points`);
    if (this.written.has(storage) && this.tables.has(storage))
      refuse(`a read of ${storage.name}, which is also written, at an index that is no point`);
  }

  /** Refuses a point that could lie beyond a face, where `data` goes on with another row. */
  private offsetOf({ distance }: Point): number[] {
    const { shape, depth, part } = this.current.region;
    const margin = part === 'interior' ? depth : 0;
    let rest = distance;
    return shape.map((extent, axis) => {
      const stride = product(shape.slice(axis + 1));
      const steps =
        extent === 1 && axis < shape.length - 1 ? 0 : Math.ceil(Math.abs(rest) / stride - 0.5);
      const offset = rest < 0 ? 0 - steps : Math.abs(steps);
      rest -= offset * stride;
      for (let inward = margin; inward < Math.min(steps, extent - margin); inward++)
        if (this.canReach(axis, offset < 0 ? inward : extent - 1 - inward))
          refuse(
            `a neighbour beyond the edge of the grid (${steps} away, with a ghost depth of ${margin})`,
          );
      return offset;
    });
  }

  /** False if tests on coordinates keep control from coming here at this coordinate. */
  private canReach(axis: number, coordinate: number): boolean {
    const { condition } = this.flow;
    if (typeof condition === 'boolean') return condition;
    const reached = (scalar: (term: Term) => number | undefined): boolean =>
      settle((condition as Truth).term, (term) => {
        if (term.head.op === 'position') return term.head.axis === axis ? coordinate : undefined;
        return term.head.op === 'argument' ? scalar(term) : undefined;
      }) !== 0;
    return reached(() => undefined) && reached((term) => this.numbers.pin(term, 'a margin'));
  }

  /** A point is its index. */
  private asNumber(value: Value): Value {
    const { terms } = this;
    if (value instanceof EitherPoint) {
      const [yes, no] = [this.asNumber(value.yes), this.asNumber(value.no)];
      return this.numbers.choose(value.test, yes, no) as Value;
    }
    if (!(value instanceof Point)) return value;
    const { shape } = this.current.region;
    if (this.terms.precision === 'f32' && product(shape) > 2 ** 24)
      refuse('a point as a number, which the precision f32 cannot hold');
    const index = shape.reduce(
      (outer, extent, axis) =>
        terms.plus(terms.times(outer, extent), terms.make({ op: 'position', axis })),
      terms.of(0),
    );
    return new Quantity(terms.plus(index, value.distance));
  }
}
