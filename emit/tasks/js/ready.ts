// The tasks that could begin now, and which of them does.
import type { Task } from './records.js';

export class ReadyTasks {
  /** A binary heap, unless there is a seed. */
  private readonly tasks: Task[] = [];

  /** @param seed With it any task may be next, and otherwise the oldest of the highest priority. */
  constructor(private seed?: number) {}

  add(task: Task): void {
    const { tasks } = this;
    let place = tasks.push(task) - 1;
    if (this.seed !== undefined) return;
    for (; place > 0 && this.goesFirst(task, tasks[(place - 1) >> 1]); place = (place - 1) >> 1)
      tasks[place] = tasks[(place - 1) >> 1];
    tasks[place] = task;
  }

  take(): Task | undefined {
    const { tasks } = this;
    let place = this.seed === undefined ? 0 : Math.floor(this.random(this.seed) * tasks.length);
    const taken = tasks[place];
    const last = tasks.pop();
    if (!last || taken === last) return last;
    for (let child = 1; this.seed === undefined && child < tasks.length; child = 2 * place + 1) {
      if (child + 1 < tasks.length && this.goesFirst(tasks[child + 1], tasks[child])) child++;
      if (this.goesFirst(last, tasks[child])) break;
      tasks[place] = tasks[child];
      place = child;
    }
    tasks[place] = last;
    return taken;
  }

  private goesFirst(one: Task, other: Task): boolean {
    return one.priority === other.priority ? one.id < other.id : one.priority > other.priority;
  }

  /** The mulberry32 generator. */
  private random(seed: number): number {
    const state = (this.seed = (seed + 0x6d2b79f5) | 0);
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }
}
