// A theory as one of our domains.
import {
  analyses,
  type Analysis,
  defineDomain,
  type Domain,
  foldNumbers,
  type Rational,
  rewrite,
  type Rule,
} from 'eggwright';
import type { Law, Theory } from './theories.js';

type Value = Rational | undefined;
type Names = readonly string[];
type Facts = { readonly value: Value; readonly free: Names };

/** Of the guards that are not built in, tests of the data of the first and the last variable. */
type Tests<Data> = Readonly<Record<string, ((first: Data, last: Data) => boolean) | undefined>>;

const NUMBER_TESTS: Tests<Value> = { 'maybe-nonzero': (value) => value?.numerator !== 0n };

const SCOPE_TESTS: Tests<Facts> = {
  free: ({ free: [name] }, { free }) => free.includes(name),
  'not-free': ({ free: [name] }, { free }) => !free.includes(name),
  'prime-not-free': ({ free: [name] }, { free }) => !free.includes(`${name}'`),
};

const freeVariables: Analysis<Names> = {
  make({ component, inputs }) {
    if (component === 'prime') return [`${inputs[0][0]}'`];
    if (inputs.length === 0)
      return ['number', 'true', 'false'].includes(component) ? [] : [component];
    if (!['lambda', 'fix', 'let'].includes(component)) return [...new Set(inputs.flat())].sort();
    const inBody = inputs[inputs.length - 1].filter((name) => name !== inputs[0][0]);
    return component === 'let' ? [...new Set([...inputs[1], ...inBody])].sort() : inBody;
  },
  merge: (a, b) => a.filter((name) => b.includes(name)),
  key: (names) => names.join(),
};

/** The guards of one law are all built in, or none is. */
function ruleOf<Data>([name, left, right, ...guards]: Law, tests: Tests<Data>): Rule<Data> {
  if (guards.length === 0) return rewrite(name, left, right);
  const checks = guards.flatMap((guard) => {
    const [head, first, last = first] = guard.slice(1, -1).split(' ?');
    const test = tests[head];
    return test ? [(data: Readonly<Record<string, Data>>) => test(data[first], data[last])] : [];
  });
  return rewrite<Data>(name, left, right, {
    when:
      checks.length === 0 ? guards.join(' and ') : (data) => checks.every((check) => check(data)),
  });
}

export function domainOf({ name, laws, analysis }: Theory): Domain {
  const define = <Data>(tests: Tests<Data>, analysis?: Analysis<Data>): Domain => {
    const rules = laws.map((law) => ruleOf(law, tests));
    return defineDomain({ name, rules, analysis, otherComponents: { cost: () => 1 } }) as Domain;
  };
  if (analysis === 'numbers') return define(NUMBER_TESTS, foldNumbers());
  if (analysis === 'scopes')
    return define(SCOPE_TESTS, analyses<Facts>({ value: foldNumbers(), free: freeVariables }));
  return define({});
}
