// A theory as one of our domains.
import { defineDomain, type Domain, rewrite, type Rule } from 'eggwright';
import type { Theory } from './theories.js';

export const domainOf = (
  { name, laws }: Theory,
  rules: readonly Rule[] = laws.map((law) => rewrite(...law)),
): Domain => defineDomain({ name, rules, otherComponents: { cost: () => 1 } });
