// The properties and methods of a grid, on points that stand for all those of a loop.
import { describe, isList, refuse, refuseKey, type Value } from '../../../emit/reader/index.js';
import type { StencilSemantics } from './semantics.js';
import { type GridSymbol, Point, Points, Quantity, type Region } from './symbols.js';

const MOST_NEIGHBOURS = 4096;

export function gridProperty(symbol: GridSymbol, key: Value): Value {
  if (key === 'data') return symbol.data;
  if (key === 'shape' || key === 'strides' || key === 'ghost') return symbol.grid[key];
  return refuseKey(symbol, key);
}

export function callGrid(
  semantics: StencilSemantics,
  symbol: GridSymbol,
  method: string,
  values: readonly Value[],
): Value {
  const { grid } = symbol;
  const { shape } = grid;
  const [first, second] = values;
  const count = (value: Value, role: string): number => {
    const known = semantics.whole(value, role);
    return known >= 0 ? known : refuse(`a negative number as ${role}`);
  };
  const points = (part: Region['part'], depth: Value = grid.ghost): Points =>
    new Points({ shape, part, depth: count(depth, 'a depth') });
  const moved = (distance: number): Value => semantics.operate('+', [point(), distance]);
  const point = (): Point =>
    first instanceof Point ? first : refuse(`${describe(first)} in place of a point`);
  const neighbor = (offsets: Value): Value => {
    if (!isList(offsets)) refuse(`${describe(offsets)} in place of offsets`);
    const [i, j = 0, k = 0] = offsets;
    const [a, b, c] = [i, j, k].map((offset) => semantics.whole(offset, 'an offset'));
    return moved(grid.neighbor(0, a, b, c));
  };
  const squaredDistance = (): number => {
    const [from, to] = [first, second].map((end) => semantics.offsetIn(symbol, end));
    return from.reduce((sum, offset, axis) => sum + (offset - to[axis]) ** 2, 0);
  };

  switch (method) {
    case 'points':
      return points('interior', 0);
    case 'interiorPoints':
      return points('interior', first);
    case 'borderPoints':
      return points('border', first);
    case 'neighbor':
      return neighbor(values.slice(1));
    case 'neighbors':
      if (isList(second)) return second.map(neighbor);
      return grid.neighbors(0, count(second === undefined ? 1 : second, 'a distance')).map(moved);
    case 'window': {
      const radius = count(second, 'a radius');
      if ((2 * radius + 1) ** shape.length > MOST_NEIGHBOURS)
        refuse(`a window of over ${MOST_NEIGHBOURS} points`);
      return grid.window(0, radius).map(moved);
    }
    case 'coordinate': {
      const axis = count(second, 'an axis');
      if (axis >= shape.length) refuse('an axis that the grid does not have');
      const offset = semantics.offsetIn(symbol, first)[axis];
      const position = semantics.terms.make({ op: 'position', axis });
      return new Quantity(offset === 0 ? position : semantics.terms.plus(position, offset));
    }
    case 'squaredDistance':
      return squaredDistance();
    case 'distance':
      return Math.sqrt(squaredDistance());
    default:
      return refuse(`the method ${method} of a grid`);
  }
}
