// Random equations with functions and reductions, and their values by a direct reading of each term.
import type { DenseArray } from 'eggwright/emit';
import { Random } from '../random.js';
import { elementOf, tuplesOf } from './random-symmetric.js';

type Point = Record<string, number>;

/** The text needs no brackets around it. */
interface Term {
  text: string;
  at(point: Point): number;
}

const UNARY: [(text: string) => string, (x: number) => number][] = [
  [(x) => `exp(0.25 * tanh(${x}))`, (x) => Math.exp(0.25 * Math.tanh(x))],
  [(x) => `log(1 + abs(${x}))`, (x) => Math.log(1 + Math.abs(x))],
  [(x) => `sqrt(1 + ${x} ^ 2)`, (x) => Math.sqrt(1 + x ** 2)],
  [(x) => `(tanh(${x}) ^ 3)`, (x) => Math.tanh(x) ** 3],
  [(x) => `((2 + abs(${x})) ^ -0.5)`, (x) => (2 + Math.abs(x)) ** -0.5],
  [(x) => `max(${x}, 0)`, (x) => Math.max(x, 0)],
  [(x) => `(-2 * ${x})`, (x) => -2 * x],
];

const BINARY: [(a: string, b: string) => string, (a: number, b: number) => number][] = [
  [(a, b) => `(${a} + ${b})`, (a, b) => a + b],
  [(a, b) => `(${a} - 0.3 * ${b})`, (a, b) => a - 0.3 * b],
  [(a, b) => `(${a} * ${b})`, (a, b) => a * b],
  [(a, b) => `(${a} / (2 + abs(${b})))`, (a, b) => a / (2 + Math.abs(b))],
  [(a, b) => `max(${a}, ${b})`, Math.max],
  [(a, b) => `min(${a}, -${b})`, (a, b) => Math.min(a, -b)],
];

const FOLDS = {
  sum: (all: number[]) => all.reduce((a, b) => a + b),
  max: (all: number[]) => Math.max(...all),
  min: (all: number[]) => Math.min(...all),
};

/** The inputs are matrices, so the intermediates of three indices are the largest by far. */
export function randomFunctionProblem(seed: number) {
  const random = new Random(seed);
  const n = random.pick([7, 8, 9, 12]);
  const [arrays, inputs] = [new Map<string, DenseArray>(), {} as Record<string, DenseArray>];
  const [lines, names] = [[] as string[], ['i', 'j', 'k']];
  const fresh = () => names[names.push(`s${names.length}`) - 1];
  const along = (point: Point, index: string, term: Term) =>
    Array.from({ length: n }, (_, at) => term.at({ ...point, [index]: at }));

  function access(name: string, indices: string[]): Term {
    if (!arrays.has(name)) {
      const shape = indices.map(() => n);
      const data = Float64Array.from(tuplesOf(shape), () => 2 * random.next() - 1);
      arrays.set(name, (inputs[name] = { shape, data }));
    }
    const array = arrays.get(name)!;
    return {
      text: indices.length > 0 ? `${name}[${indices}]` : name,
      at: (point) =>
        elementOf(
          array,
          indices.map((index) => point[index]),
        ),
    };
  }
  const matrix = (a: string, b: string) => access(random.pick(['A', 'B', 'C']), [a, b]);

  function join([text, at]: (typeof BINARY)[number], a: Term, b: Term): Term {
    return { text: text(a.text, b.text), at: (point) => at(a.at(point), b.at(point)) };
  }

  function reduce(name: keyof typeof FOLDS, index: string, body: Term): Term {
    return {
      text: `${name}(${index}: ${body.text})`,
      at: (point) => FOLDS[name](along(point, index, body)),
    };
  }

  /** It has all these indices, and no others. */
  function term(scope: string[], depth: number): Term {
    const known = [...arrays].filter(
      ([name, { shape }]) => !inputs[name] && shape.length === scope.length,
    );
    const choice = depth <= 0 ? 0 : random.pick([0, 1, 1, 2, 2, 3, 4]);
    if (choice === 1) {
      const [[text, at], inner] = [random.pick(UNARY), term(scope, depth - 1)];
      return { text: text(inner.text), at: (point) => at(inner.at(point)) };
    }
    if (choice === 2) {
      const some = random.shuffle(scope).slice(random.pick([0, 0, 1]));
      return join(random.pick(BINARY), term(scope, depth - 1), term(some, depth - 1));
    }
    if (choice === 3 && scope.length < 3) {
      const index = fresh();
      return reduce(
        random.pick(['sum', 'max', 'min'] as const),
        index,
        term([...scope, index], depth - 1),
      );
    }
    if (choice === 4 && scope.length > 0) {
      const index = fresh();
      const product = join(BINARY[2], term([...scope.slice(1), index], 0), matrix(index, scope[0]));
      return { ...reduce('sum', index, product), text: product.text };
    }
    if (known.length > 0 && random.next() < 0.8)
      return access(random.pick(known)[0], random.shuffle(scope));
    if (scope.length < 2) return access(scope.length > 0 ? 'x' : 'c', scope);
    const first = matrix(scope[0], scope[1]);
    return scope.length > 2 ? join(random.pick(BINARY), first, matrix(scope[2], scope[1])) : first;
  }

  function assign(indices: string[], { text, at }: Term): string {
    const [name, shape] = [`T${lines.length}`, indices.map(() => n)];
    const pointOf = (tuple: number[]) => Object.fromEntries(indices.map((it, m) => [it, tuple[m]]));
    arrays.set(name, { shape, data: Float64Array.from(tuplesOf(shape), (it) => at(pointOf(it))) });
    lines.push(`${access(name, indices).text} = ${text}`);
    return name;
  }

  const [ij, ijk] = [
    ['i', 'j'],
    ['i', 'j', 'k'],
  ];
  // Fusion alone cannot do away with a tensor that a product makes.
  const s = fresh();
  const contraction = join(
    BINARY[2],
    join(BINARY[2], matrix('i', s), matrix('j', s)),
    matrix('k', s),
  );
  const product = { ...reduce('sum', s, contraction), text: contraction.text };
  const cube = assign(ijk, random.chance(0.6) ? product : term(ijk, 2));
  const endings = [
    () => {
      const scope = ijk.slice(0, random.pick([0, 1, 2]));
      const second = assign(ijk, term(ijk, 2));
      const whole = join(random.pick(BINARY), access(second, random.shuffle(ijk)), term(ijk, 1));
      const reduced = ijk
        .slice(scope.length)
        .reduce(
          (all, index) => reduce(random.pick(['sum', 'sum', 'max'] as const), index, all),
          whole,
        );
      return assign(scope, join(random.pick(BINARY), reduced, term(scope, 2)));
    },
    // A softmax between two products.
    () => {
      const scores = access(cube, random.shuffle(ijk));
      const shifted = join(
        [(a, b) => `exp(${a} - ${b})`, (a, b) => Math.exp(a - b)],
        scores,
        reduce('max', 'k', scores),
      );
      const weights = access(assign(ijk, shifted), ijk);
      const total = reduce('sum', 'k', join(BINARY[2], weights, term(['k', 'j'], 1)));
      return assign(
        ij,
        join([(a, b) => `(${a} / ${b})`, (a, b) => a / b], total, reduce('sum', 'k', weights)),
      );
    },
    // A sum over terms that are symmetric in two or three indices, or vanish where they are equal.
    () => {
      const sign = random.pick([1, -1]);
      const even = random.pick([['ijk'], ['ijk', 'jki', 'kij']]);
      const images = even.flatMap(
        (order) =>
          [
            [order, 1],
            [order[1] + order[0] + order[2], sign],
          ] as const,
      );
      const all = images
        .map(([order, own]): [Term, number] => [access(cube, [...order]), own])
        .reduce(([a], [b, own]) => [
          {
            text: `${a.text} ${own < 0 ? '-' : '+'} ${b.text}`,
            at: (point) => a.at(point) + own * b.at(point),
          },
          1,
        ])[0];
      const symmetric = access(assign(ijk, all), ijk);
      const square = join(BINARY[2], symmetric, symmetric);
      const total = ijk.reduce((body, index) => reduce('sum', index, body), square);
      return assign([], { ...total, text: square.text });
    },
  ];
  const output = endings[seed % endings.length]();
  const text = [`range all = ${n} : ${names.join(' ')}`, ...lines, `output ${output}`].join('\n');
  return { text, inputs, expected: { [output]: arrays.get(output)! } };
}
