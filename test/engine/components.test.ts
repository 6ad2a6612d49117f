// Typed components. The last test gives this file to the type checker, so each expected error and
// each `expectTypeOf` in it is a test too.
import { fileURLToPath } from 'node:url';
import { match } from 'ts-pattern';
import ts from 'typescript';
import { expect, expectTypeOf, test } from 'vitest';
import {
  checkSoundness,
  component,
  defineComponents,
  defineDomain,
  type Domain,
  EGraph,
  formatTerm,
  type ImplementationOf,
  optimize,
  type Term,
} from '../../src/index.js';

type Method = 'shifts' | 'table';

/** The data of a class is its degree, and the context is the price of a product. */
const node = component<number, { product: number }>();
const powers = defineComponents({
  x: node.operands(0).free(),
  power: node.attribute<number>().operands(1).interface(),
  times: node.operands(2).cost((_, { product }) => product),
  raise: node
    .attribute<{ exponent: number; method: Method }>()
    .operands(1)
    .cost(({ attribute }) => 10 + attribute.exponent / 100),
  by: node.attribute<Method>().operands(1).free(),
  all: node.free(),
});
const { rewrite, terms } = powers;

const domainFor = (product: number): Domain<number> =>
  defineDomain({
    components: powers.priced({ product }),
    analysis: powers.analysis({
      make: ({ component, attribute, inputs }) => {
        if (component === 'x') return 1;
        if (component === 'power') return attribute * inputs[0];
        if (component === 'raise') return attribute.exponent * inputs[0];
        return inputs.reduce((a, b) => a + b, 0);
      },
    }),
    rules: [
      rewrite('first', '(power[1] ?a)', '?a'),
      rewrite(
        'halve',
        '(power[?n] ?a)',
        ({ n }, { classes: { a } }) =>
          terms.times(terms.power(n >> 1, a), terms.power(n - (n >> 1), a)),
        { when: ({ n }) => n > 1, produces: ['times', 'power'] },
      ),
      rewrite(
        'raise',
        '(power[?exponent] ?a)',
        ({ exponent }, { classes }) => terms.raise({ exponent, method: 'table' }, classes.a),
        { produces: ['raise'] },
      ),
    ],
    evaluator: powers.evaluator<number>({
      evaluate({ component, attribute, inputs: [a, b] }, random) {
        if (component === 'x') return 1 + Math.floor(3 * random('x'));
        if (component === 'power') return a ** attribute;
        if (component === 'raise') return a ** attribute.exponent;
        return component === 'times' ? a * b : undefined;
      },
    }),
    labels: powers.labels({
      attribute: ({ component, attribute }) =>
        component === 'raise' ? `to ${attribute.exponent}` : undefined,
      class: ({ output }) => `degree ${output}`,
    }),
  });

const eighth = terms.power(8, terms.x());

const code = (chosen: ImplementationOf<typeof powers>): string =>
  match(chosen)
    .with({ component: 'x' }, () => 'x')
    .with({ component: 'times' }, ({ children }) => `(${children.map(code).join('*')})`)
    .with({ component: 'raise' }, (it) => `pow(${code(it.children[0])}, ${it.attribute.exponent})`)
    .with({ component: 'power' }, { component: 'by' }, { component: 'all' }, () => '')
    .exhaustive();

test('constructors give the terms that the text spells', () => {
  const term = terms.all(eighth, terms.by('table', terms.x()));
  expect(term).toEqual(domainFor(1).parse('(all (power[8] x) (by[table] x))'));
});

test('one declaration serves several contexts', async () => {
  const [cheap, dear] = await Promise.all([1, 5].map((it) => optimize(domainFor(it), eighth)));
  expect([cheap.cost, cheap.implementation.data]).toEqual([3, 8]);
  expect(code(powers.read(cheap.implementation))).toBe('(((x*x)*(x*x))*((x*x)*(x*x)))');
  expect(code(powers.read(dear.implementation))).toBe('pow(x, 8)');
  expect(powers.read(dear.implementation, 'raise').attribute.method).toBe('table');
  expect(() => powers.read(dear.implementation, 'times', 'x')).toThrow(
    'expected a node of times or x, but found "raise"',
  );
  expect(() => powers.read({ ...dear.implementation, component: 'other' })).toThrow(/"other"/);
});

test('e-nodes are told apart by a guard', async () => {
  const egraph = await EGraph.create(domainFor(1));
  egraph.add(eighth);
  await egraph.saturate();
  const nodes = egraph.classes().flatMap((it) => it.nodes);
  egraph.dispose();
  const exponents = nodes.flatMap((it) => (powers.is(it, 'power') ? it.attribute : []));
  expectTypeOf(exponents).toEqualTypeOf<number[]>();
  expect(exponents.toSorted()).toEqual([1, 2, 4, 8]);
});

test('labels and an evaluator reach the engine', async () => {
  const { inspection } = await optimize(domainFor(1), eighth, { inspect: true });
  expect(inspection?.graphs[0].texts).toEqual(expect.arrayContaining(['raise[to 8]', 'degree 4']));
  const soundness = await checkSoundness(domainFor(1), { examples: [eighth] });
  expect(soundness.rules.map(({ verdict }) => verdict)).toEqual(['passed', 'passed', 'passed']);
});

test('mistakes that JavaScript lets through are named', () => {
  // @ts-expect-error It is neither an interface nor priced.
  expect(() => defineComponents({ f: node.operands(1) })).toThrow(/"f": end it with interface/);
  // @ts-expect-error A cost is a function.
  expect(() => node.cost(1)).toThrow('a cost must be a function');
  // @ts-expect-error An operand is missing.
  expect(() => domainFor(1).parse(formatTerm(terms.times(eighth)))).toThrow(/takes 2 operands/);
});

/** Never run. */
export function forTheTypeChecker(chosen: ImplementationOf<typeof powers>, text: string): void {
  const none = (): Term[] => [];
  rewrite('', '(all (by[?how]\n (power[?n] (?and ?a x))) ?rest...)', (bindings, match) => {
    expectTypeOf(bindings.how).toEqualTypeOf<Method>();
    expectTypeOf(bindings.n).toEqualTypeOf<number>();
    expectTypeOf(bindings.a).toEqualTypeOf<number>();
    expectTypeOf(bindings.rest).toEqualTypeOf<readonly number[]>();
    expectTypeOf<keyof typeof bindings>().toEqualTypeOf<'how' | 'n' | 'a' | 'rest'>();
    expectTypeOf<keyof typeof match.classes>().toEqualTypeOf<'a'>();
    return terms.all(...match.lists.rest);
  });
  rewrite('', '?a = (power[?n] ?b), ?c = (by[shifts] ?b)', ({ n, c }) => {
    expectTypeOf([n, c]).toEqualTypeOf<number[]>();
    return [];
  });
  rewrite('', '(?or (power[?n] ?a) (times ?a ?a))', ({ n }) => {
    expectTypeOf(n).toEqualTypeOf<number | undefined>();
    return [];
  });
  rewrite('', text, ({ anything }) => (expectTypeOf(anything).toBeUnknown(), []));
  rewrite('', '(power[?n] (by[?how] ?a))', '(by[?how] (power[?n] ?a))');
  rewrite('', '(power[2] ?a)', '(raise[{"exponent": 2, "method": "table"}] ?a)');

  // @ts-expect-error The pattern has no such variable.
  rewrite('', '(power[?n] ?a)', ({ m }) => terms.power(m, eighth));
  // @ts-expect-error An attribute is no class.
  rewrite('', '(power[?n] ?a)', (_, { classes }) => classes.n);
  // @ts-expect-error No such component.
  rewrite('', '(powr[?n] ?a)', none);
  // @ts-expect-error No such component.
  rewrite('', '(times ?a ?b)', '(plus ?a ?b)');
  // @ts-expect-error This would never match.
  rewrite('', '(power ?a)', none);
  // @ts-expect-error A number is no method.
  rewrite('', '(power[?n] ?a)', '(by[?n] ?a)');
  // @ts-expect-error No such method.
  rewrite('', '(times ?a ?a)', '(by[magic] ?a)');
  // @ts-expect-error No such component.
  rewrite('', '(times ?a ?b)', none, { produces: ['plus'] });
  // @ts-expect-error The attribute has another type.
  terms.by(3, eighth);
  // @ts-expect-error An operand too many.
  terms.power(3, eighth, eighth);
  // @ts-expect-error The costs need their context.
  powers.priced();
  // @ts-expect-error It has one operand.
  node.operands(1).cost(({ inputs }) => inputs[1]);
  // @ts-expect-error Only some components have an exponent.
  expect(chosen.attribute.exponent);
}

test('the type checker agrees', () => {
  const file = fileURLToPath(import.meta.url);
  const program = ts.createProgram([file], {
    strict: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.NodeNext,
    types: ['node'],
  });
  const errors = program.getSemanticDiagnostics(program.getSourceFile(file));
  const host = ts.createCompilerHost({});
  expect(ts.formatDiagnostics(errors, host)).toBe('');
});
