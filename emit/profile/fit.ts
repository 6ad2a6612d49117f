// From measured probes to the times of a profile.
import type { Probe } from './probes.js';
import { defaultProfile, TIME_NAMES, type TimeName, type Times } from './profile.js';

export interface Measurement {
  readonly probe: Probe;
  readonly seconds: number;
}

export interface Fit {
  readonly times: Times;
  /** The times that no measurement depends on, which keep their defaults. */
  readonly assumed: readonly TimeName[];
}

/** Noise may push a small time to zero, which would make some work free. */
const LEAST_SHARE_OF_DEFAULT = 0.01;
const SWEEPS = 5000;

const timesOf = (time: (name: TimeName, position: number) => number): Times =>
  Object.fromEntries(TIME_NAMES.map((name, at) => [name, time(name, at)])) as Record<
    TimeName,
    number
  >;

/** Minimizes the sum of squared relative errors over positive times, by coordinate descent. */
export function fitTimes(measurements: readonly Measurement[]): Fit {
  const usable = measurements.filter(({ seconds }) => seconds > 0 && Number.isFinite(seconds));
  // Predictions are linear, so a time of 1 among zeros gives that time's weight in each.
  const columns = TIME_NAMES.map((name) => {
    const unit = timesOf((other) => Number(other === name));
    return usable.map(({ probe, seconds }) => probe.predict(unit) / seconds);
  });
  const solution = TIME_NAMES.map((name) => defaultProfile[name]);
  const errors = usable.map(({ probe, seconds }) => probe.predict(defaultProfile) / seconds - 1);
  const norms = columns.map((column) => dot(column, column));

  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    columns.forEach((column, at) => {
      if (norms[at] === 0) return;
      const least = LEAST_SHARE_OF_DEFAULT * defaultProfile[TIME_NAMES[at]];
      const change = Math.max(least - solution[at], -dot(column, errors) / norms[at]);
      solution[at] += change;
      column.forEach((weight, row) => (errors[row] += change * weight));
    });
  }
  return {
    times: timesOf((_, at) => Number(solution[at].toPrecision(3))),
    assumed: TIME_NAMES.filter((_, at) => norms[at] === 0),
  };
}

const dot = (one: readonly number[], other: readonly number[]): number =>
  one.reduce((sum, value, at) => sum + value * other[at], 0);
