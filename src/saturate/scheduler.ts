// Schedulers decide which rules run in an iteration. They change how an e-graph grows, and never
// what it saturates to.

import { InputError } from '../errors.js';

export interface Scheduler {
  /** A rule with more matches than this is left out of the iteration. 0 spares its search too. */
  matchLimit(rule: string, iteration: number): number;
  exceeded?(rule: string, iteration: number): void;
  /**
   * Called when an iteration has changed nothing, but has left rules out. Without this method, the
   * next iteration runs every rule in full.
   */
  stalled?(iteration: number): void;
}

/** A function makes a scheduler for each search, which may then keep state. */
export type SchedulerChoice = 'simple' | 'backoff' | (() => Scheduler);

export interface BackoffOptions {
  /** The default is 1000. */
  readonly matchLimit?: number;
  /** In iterations. The default is 5. */
  readonly banLength?: number;
}

/** Bans a rule that has too many matches. Each ban doubles its limit and the length of its next. */
export function backoff({
  matchLimit = 1000,
  banLength = 5,
}: BackoffOptions = {}): () => Scheduler {
  if (!(matchLimit >= 1 && banLength >= 0)) {
    throw new InputError(
      'backoff needs a matchLimit of at least 1, and a banLength that is not negative',
    );
  }
  return () => {
    const bans = new Map<string, { count: number; until: number }>();
    return {
      matchLimit(rule, iteration) {
        const { count = 0, until = 0 } = bans.get(rule) ?? {};
        return iteration < until ? 0 : matchLimit * 2 ** count;
      },
      exceeded(rule, iteration) {
        const { count = 0 } = bans.get(rule) ?? {};
        bans.set(rule, { count: count + 1, until: iteration + banLength * 2 ** count });
      },
      stalled(iteration) {
        // Skip ahead to the end of the shortest ban.
        const active = [...bans.values()].filter(({ until }) => until > iteration);
        const wait = Math.min(...active.map(({ until }) => until - iteration));
        for (const ban of active) ban.until -= wait;
      },
    };
  };
}

export function startScheduler(choice: SchedulerChoice): Scheduler {
  if (choice === 'simple') return { matchLimit: () => Infinity };
  const scheduler =
    choice === 'backoff' ? backoff()() : typeof choice === 'function' ? choice() : undefined;
  if (typeof scheduler?.matchLimit === 'function') return scheduler;
  throw new InputError(
    'a scheduler is "simple", "backoff", or a function that returns an object with "matchLimit"',
  );
}
