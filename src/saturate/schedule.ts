// Phases, as in AOG: groups of rules that run one after another, with simplification between them.

import { InputError } from '../errors.js';
import type { Rule } from '../rule.js';
import { rootComponents } from '../syntax/pattern.js';

export interface Phase {
  /** Takes the rules of this phase, and those that name no phase. */
  readonly name?: string;
  /** Takes only the rules whose left-hand side starts with this component. */
  readonly component?: string;
  /** By default a phase runs until its rules add nothing. */
  readonly iterations?: number;
}

export interface Schedule {
  readonly phases: readonly (string | Phase)[];
  /** A phase that runs before the first of the others, and after each. */
  readonly between?: string | Phase;
}

/** @internal */
export function inPhase<Data>({ phases, left }: Rule<Data>, { name, component }: Phase): boolean {
  if (name !== undefined && phases.length > 0 && !phases.includes(name)) return false;
  return component === undefined || (rootComponents(left)?.includes(component) ?? true);
}

/** With no schedule, there is one phase of all rules. */
export function phasesOf<Data>(
  schedule: Schedule | undefined,
  rules: readonly Rule<Data>[],
): Phase[] {
  if (!schedule) return [{}];
  if (!Array.isArray(schedule.phases))
    throw new InputError('a schedule needs an array of "phases"');
  const between = schedule.between === undefined ? [] : [schedule.between];
  return [
    ...between,
    ...schedule.phases.flatMap((phase: string | Phase) => [phase, ...between]),
  ].map((entry) => {
    const phase = typeof entry === 'string' ? { name: entry } : entry;
    const { name, component } = phase;
    if (name !== undefined && !rules.some(({ phases }) => phases.includes(name))) {
      throw new InputError(`the schedule names the phase "${name}", which no rule has`);
    }
    if (component !== undefined && !rules.some((rule) => inPhase(rule, { component }))) {
      throw new InputError(
        `the schedule names the component "${component}", which no rule starts with`,
      );
    }
    return phase;
  });
}
