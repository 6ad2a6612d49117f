// Seeded random stencil functions, as text, with their arguments. All lie within the subset.
import { randomNumbers } from './random.js';
import { filled } from './specialize-oracle.js';

const GRIDS = ['a', 'b', 'c'];

export function randomFunction(seed: number): { text: string; make: () => unknown[] } {
  const random = randomNumbers(seed);
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  const pick = <T>(choices: readonly T[]): T => choices[between(0, choices.length - 1)];
  const shape = Array.from({ length: between(1, 3) }, () => pick([3, 5, 6, 7]));
  const narrow = [Float64Array, Float32Array, Uint8Array, Uint8ClampedArray];
  const isMixed = random() < 0.4;
  const types = GRIDS.map(() => (isMixed ? pick(narrow) : Float64Array));

  function loop(): string {
    const depth = pick([0, 1, 1, 1, 2]);
    const isBorder = random() < 0.15;
    const reach = isBorder ? 0 : depth;
    const written = [...new Set([pick(GRIDS), ...(random() < 0.3 ? [pick(GRIDS)] : [])])];
    const sources = GRIDS.filter((grid) => !written.includes(grid));
    const offsets = () => shape.map(() => between(-reach, reach)).join(', ');
    const nearby = () => `${pick(sources)}.data[a.neighbor(x, ${offsets()})]`;
    const leaf = (): string =>
      pick([
        nearby,
        nearby,
        () => `${pick(GRIDS)}.data[x]`,
        () => pick(['p', 'q', 'v', 'v', '0.5', '3', '(-2)']),
        () => `a.coordinate(x, ${between(0, shape.length - 1)})`,
      ])();
    const test = (size: number): string =>
      pick([
        () => `${value(size)} ${pick(['<', '<=', '>', '>=', '===', '!=='])} ${value(size)}`,
        () => `${value(size)} < ${value(size)}`,
        () => `(${test(0)} ${pick(['&&', '||'])} !(${leaf()} > 1))`,
        () => value(size),
      ])();
    const value = (size: number): string =>
      size <= 0
        ? leaf()
        : pick([
            () => `(${value(size - 1)} ${pick(['+', '-'])} ${value(size - 1)})`,
            () => `(${value(size - 1)} + 0.25 * ${value(size - 1)})`,
            () => `(${value(size - 1)} ${pick(['*', '/'])} ${leaf()})`,
            () =>
              `Math.${pick(['abs', 'floor', 'ceil', 'round', 'sign', 'fround'])}(${value(size - 1)})`,
            () => `Math.${pick(['min', 'max'])}(${value(size - 1)}, ${leaf()})`,
            () => `(${test(size - 2)} ? ${value(size - 1)} : ${leaf()})`,
            () => `(table[${value(size - 1)} | 0]${pick([' ?? 1', ' ?? 1', ' || 2', ''])})`,
          ])();
    const store = () => `${pick(written)}.data[x] ${pick(['=', '=', '+='])} ${value(2)};`;
    const statement = (size: number): string =>
      pick([
        store,
        () => `v = ${value(2)};`,
        () =>
          `for (const y of a.neighbors(x, ${reach})) { if (${test(0)}) ${pick(['break', 'continue'])}; v += ${pick(sources)}.data[y] / 8; }`,
        ...(size > 0
          ? [
              () => `if (${test(1)}) { ${statement(size - 1)} } else { ${statement(size - 1)} }`,
              () => `if (${test(1)}) { ${statement(size - 1)} continue; }`,
            ]
          : []),
      ])();
    const body = [...Array.from({ length: between(0, 2) }, () => statement(1)), store()];
    return `for (const x of a.${isBorder ? 'border' : 'interior'}Points(${depth})) { let v = 1; ${body.join(' ')} }`;
  }

  const loops = Array.from({ length: between(1, 3) }, loop).join('\n');
  const swap = pick(['[a, b] = [b, a];', '[a, b] = [b, a];', '[a, b, c] = [b, c, a];', '']);
  const steps = random() < 0.5 ? 1 : between(0, 13);
  const [p, q] = [random() * 2, between(-1, 2)];
  return {
    text: `(a, b, c, p, q, table, steps) => { for (let t = 0; t < steps; t++) {\n${loops}\n${swap} } return [a, p * q]; }`,
    make: () => [
      ...types.map((type, at) => filled(seed * 3 + at, shape, 1, type, 6)),
      ...[p, q, Float32Array.of(0.1, 0, -3, 2), steps],
    ],
  };
}
