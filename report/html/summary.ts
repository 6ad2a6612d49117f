// The few figures at the head of a report.

import type { StopReason } from '../../src/index.js';
import type { Contents, Fact } from './contents.js';
import { amount, counted, duration, percent, whole } from './figures.js';
import type { Characterized, ReportSubject } from './subject.js';

const GOOD_STOPS: Partial<Record<StopReason, string>> = {
  saturated: 'saturated',
  goal: 'goal reached',
};

export function summarize(subject: ReportSubject): Pick<Contents, 'badges' | 'figures' | 'facts'> {
  const graph = subject.inspection?.graphs.at(-1);
  const { cost, lowerBound, optimal } = { ...graph?.choice, ...subject };
  const { stopReason, droppedCandidates } = { ...graph?.search, ...subject };
  const { implementations, implementationsExact, seconds, peakMemory, report, grid } = subject;
  const unit = graph?.unit;
  const classes = report?.classes ?? graph?.classes.label.length;
  const nodes = report?.nodes ?? graph?.nodes.label.length;
  const gap =
    cost && lowerBound && lowerBound > 0 && lowerBound < cost
      ? cost < 2 * lowerBound
        ? `${percent(cost - lowerBound, lowerBound)} above the bound`
        : `${amount(Number((cost / lowerBound).toPrecision(3)))} times the bound`
      : undefined;
  const scope = subject.leftOut ? 'under the rules' : 'in this e-graph';
  const badges = [
    subject.contradiction !== undefined && {
      text: `contradiction: ${subject.contradiction}`,
      good: false,
    },
    ...(subject.assumptions ?? []).map((text) => ({ text: `assuming ${text}`, good: false })),
    optimal !== undefined && {
      text: optimal ? `proven cheapest ${scope}` : (gap ?? 'the cheapest found'),
      good: optimal,
    },
    stopReason !== undefined && {
      text: GOOD_STOPS[stopReason] ?? `stopped: ${stopReason}`,
      good: stopReason in GOOD_STOPS,
    },
    droppedCandidates === true && { text: 'rules dropped candidates', good: false },
  ];
  return {
    badges: badges.filter((badge) => badge !== false),
    figures: [
      ...fact(unit && unit !== 'seconds' ? `Cost (${unit})` : 'Cost', cost, (c) => amount(c, unit)),
      ...fact('Lower bound', lowerBound, (bound) => amount(bound, unit)),
      ...fact('Peak elements', peakMemory, amount),
      ...fact('Implementations', implementations, (count) => huge(count, implementationsExact)),
      ...fact('Classes', classes, whole),
      ...fact('Nodes', nodes, whole),
      ...fact('Iterations', report?.iterations ?? graph?.search?.iterations.length, whole),
      ...fact('Search', seconds, duration),
    ],
    facts: [
      ...(subject.leftOut ?? []).map((what): Fact => ['left out', what]),
      ...fact('grid', grid, (sides) => sides.join(' × ')),
      ...fact('target', subject.target, String),
      ...(subject.variants ?? []).map(({ variant, steps }): Fact => [
        counted(steps, 'step'),
        variant,
      ]),
      ...leaves({ ...subject.variant, ...subject.grain }),
    ],
  };
}

export function summarizeTasks(tasks: Characterized): Contents['tasks'] {
  return {
    kinds: tasks.kinds,
    figures: [
      ['Tasks', whole(tasks.spans.length)],
      ['Work', amount(tasks.work)],
      ['Critical path', amount(tasks.criticalPath.length)],
      ['Parallelism', amount(tasks.parallelism)],
      ['Workers', whole(tasks.workers)],
    ],
  };
}

const fact = <Value>(
  name: string,
  value: Value | undefined,
  show: (value: Value) => string,
): Fact[] => (value === undefined ? [] : [[name, show(value)]]);

/** A count may have thousands of digits, which no `number` holds. */
function huge(count: bigint | number, exact = true): string {
  const text = String(count);
  const short = typeof count === 'number' || text.length < 16;
  const shown = short ? amount(Number(count)) : `${text[0]}.${text[1]}e${text.length - 1}`;
  return exact ? shown : `> ${shown}`;
}

const leaves = (record: object, prefix = ''): Fact[] =>
  Object.entries(record).flatMap(([key, value]: [string, unknown]): Fact[] => {
    if (Array.isArray(value)) return value.length > 0 ? [[prefix + key, value.join(', ')]] : [];
    if (typeof value === 'object' && value) return leaves(value, `${prefix}${key}.`);
    return fact(prefix + key, value, String);
  });
