// Seeded random bodies for the function of `read-oracle.ts`. Every loop in them ends.
import { Random } from '../random.js';

const VARIABLES = ['a', 'b', 'c'];

class Writer {
  private names = 0;
  private counters: string[] = [];
  private labels: string[] = [];

  constructor(private readonly random: Random) {}

  body(): string {
    return [
      `let a = ${this.random.pick(['0', 'k', 'x[0]'])}, b = 1, c = ${this.random.pick(['r', '2'])};`,
      'const bump = (by) => { if (by > 2) return b; b += 1; out[15] += by; return by; };',
      this.block(3, 4),
      'out[12] = a; out[13] = b; out[14] = c;',
    ].join('\n');
  }

  private one(...choices: (() => string)[]): string {
    return this.random.pick(choices)();
  }

  /** Mostly within an axis of 6, and sometimes just outside. */
  private subscript(): string {
    const { random, counters } = this;
    const counter = (): string => random.pick(['k', '2', ...counters, ...counters]);
    if (random.chance(0.06)) return `${counter()} ${random.pick(['+ 1', '- 1', '* 2', '+ k'])}`;
    return this.one(
      counter,
      counter,
      counter,
      () => `5 - ${counter()}`,
      () => `(${counter()} + ${counter()}) % n.extent`,
      () => `Math.min(${counter()} + 1, 5)`,
      () => `Math.floor(${counter()} / 2)`,
      () => `${this.number(1)} & 3`,
      () => `(${this.test(0)} ? ${counter()} : 0)`,
    );
  }

  private place(): string {
    return this.one(
      () => this.random.pick(VARIABLES),
      () => this.random.pick(VARIABLES),
      () => `${this.random.pick(['out', 'out', 'whole', 'bytes', 'single'])}[${this.subscript()}]`,
      () => `m[${this.subscript()}][${this.subscript()}]`,
    );
  }

  private number(depth: number): string {
    const { random } = this;
    if (depth <= 0)
      return random.pick([
        ...VARIABLES,
        ...this.counters,
        'k',
        'r',
        '1',
        '3',
        '0.5',
        '(-2)',
        'x.length',
        '1000003',
      ]);
    const part = (): string => this.number(depth - 1 - random.below(2));
    return this.one(
      part,
      () => this.place(),
      () => `x[${this.subscript()}]`,
      () => `(${part()} ${random.pick(['+', '-', '*'])} ${part()})`,
      () => `(${part()} ${random.pick(['+', '-', '*'])} ${part()})`,
      () => `(${part()} ${random.pick(['&', '|', '^', '<<', '>>', '>>>'])} ${part()})`,
      () =>
        `(${part()} ${random.pick(['/', '%'])} ${random.pick(['2', 'k', 'r', '-3', 'n.extent'])})`,
      () =>
        `Math.${random.pick(['floor', 'ceil', 'trunc', 'round'])}(${part()} / ${random.pick(['2', 'k', '-3'])})`,
      () =>
        `Math.${random.pick(['abs', 'sign', 'floor', 'round', 'sqrt', 'sin', 'fround'])}(${part()})`,
      () => `Math.${random.pick(['min', 'max', 'imul'])}(${part()}, ${part()})`,
      () => `(${random.pick(['-', '~', '+!'])} ${part()})`,
      () => `(${this.test(depth - 1)} ? ${part()} : ${part()})`,
      () => `(${part()} ${random.pick(['&&', '||'])} ${part()})`,
      () => `(${this.place()} ${random.pick(['=', '+='])} ${part()})`,
      () => `(${this.place()}${random.pick(['++', '--'])})`,
      () => `bump(${part()})`,
      () => `constants.clamp(${part()}, ${part()}, 4)`,
      () => `constants.primes[${part()} & 7]`,
    );
  }

  private test(depth: number): string {
    const { random } = this;
    if (depth > 0 && random.chance(0.4))
      return `${random.pick(['', '!'])}(${this.test(depth - 1)} ${random.pick(['&&', '||'])} ${this.test(depth - 1)})`;
    return `${this.number(depth)} ${random.pick(['<', '<=', '>', '>=', '===', '!=='])} ${this.number(depth)}`;
  }

  private block(depth: number, most = 3): string {
    return Array.from({ length: 1 + this.random.below(most) }, () => this.statement(depth)).join(
      '\n',
    );
  }

  private statement(depth: number): string {
    const { random, labels } = this;
    if (depth > 0 && random.chance(0.4)) return this.loop(depth);
    if (depth > 0 && random.chance(0.3))
      return `if (${this.test(1)}) {\n${this.block(depth - 1)}\n}${random.chance(0.5) ? ` else {\n${this.block(depth - 1)}\n}` : ''}`;
    if (labels.length > 0 && random.chance(0.2))
      return `if (${this.test(1)}) ${random.chance(0.1) ? 'return' : `${random.pick(['break', 'continue'])} ${random.pick(['', ...labels])}`};`;
    return `${this.place()} ${random.pick(['=', '=', '+=', '-=', '*='])} ${this.number(2)};`;
  }

  private loop(depth: number): string {
    const { random, counters, labels } = this;
    const [i, label] = [`i${++this.names}`, `loop${this.names}`];
    const first = random.pick(['0', '0', '1', ...counters]);
    const limit = random.pick([
      '2',
      '5',
      'k',
      'x.length',
      'n.extent - 1',
      '(whole[1] & 3)',
      'Math.min(b, 5)',
      'Math.min(c, 4.5)',
      ...counters,
    ]);
    const declare = random.pick(['let', 'let', 'var']);
    [this.counters, this.labels] = [
      [...counters, i],
      [...labels, label],
    ];
    const body = `{\n${this.block(depth - 1)}\n}`;
    [this.counters, this.labels] = [counters, labels];
    return random.pick([
      `${label}: for (${declare} ${i} = ${first}; ${i} < ${limit}; ${i}++) ${body}`,
      `${label}: for (${declare} ${i} = ${first}; ${limit} > ${i}; ${i} += 2) ${body}`,
      `${label}: for (${declare} ${i} = ${first}; ${i} <= Math.min(${limit}, 5); ++${i}) ${body}`,
      `${label}: for (${declare} ${i} = 5; ${i} >= ${first}; ${i} -= ${random.pick(['1', '2'])}) ${body}`,
      `${label}: for (var ${i} = 0; ${i} < ${limit}; ${i}++) ${body}\nout[11] += ${i};`,
      `let ${i} = -1;\n${label}: while (++${i} < ${limit}) ${body}`,
      `let ${i} = 0;\n${label}: do ${body} while (++${i} < ${limit});`,
      `${label}: for (const ${i} of [0, 3, 4]) ${body}`,
    ]);
  }
}

export const randomBody = (seed: number): string => new Writer(new Random(seed)).body();
