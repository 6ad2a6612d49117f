// What every view of one stage needs: its steps and costs, and the ways to select something.

import type { InspectedGraph } from '../../src/inspect/inspection.js';
import type { Contents, Stage } from '../html/contents.js';
import { amount, costAlike } from '../html/figures.js';
import { button } from './dom.js';
import type { Place, Trail } from './place.js';

export interface View {
  readonly element: HTMLElement;
  /** Called when it is shown, and when the selection changes. */
  readonly update?: (place: Place) => void;
}

export class Scene {
  readonly stage: Stage;
  readonly graph: InspectedGraph | undefined;
  /** The steps but for a plan's inputs, in running order and with the heaviest first. */
  readonly order: readonly number[];
  readonly heaviest: readonly number[];
  readonly total: number;
  readonly most: number;
  readonly alike: boolean;
  private readonly stepOf = new Map<number, number>();

  constructor(
    readonly contents: Contents,
    readonly number: number,
    readonly trail: Trail,
  ) {
    const { steps, graph = -1 } = (this.stage = contents.stages[number]);
    this.graph = contents.graphs[graph];
    this.order = [...steps.keys()].filter((step) => !steps[step].given);
    this.heaviest = [...this.order].sort((a, b) => steps[b].cost - steps[a].cost);
    this.total = steps.reduce((sum, { cost }) => sum + cost, 0);
    this.most = steps[this.heaviest[0]]?.cost ?? 0;
    this.alike = costAlike(steps);
    for (const step of this.heaviest)
      if (!this.stepOf.has(steps[step].class)) this.stepOf.set(steps[step].class, step);
  }

  cost(value: number): string {
    return amount(value, this.stage.unit);
  }

  openStep(step: number): void {
    const id = this.stage.steps[step].class;
    this.trail.select({ step, class: id < 0 ? undefined : id });
  }

  /** Several steps may serve one class. Within a class, the selected one stays. */
  openClass(id: number, node?: number): void {
    const { place } = this.trail;
    const step = place.class === id ? place.step : this.stepOf.get(id);
    this.trail.select({ step, class: id, node });
  }

  stepLink(step: number): HTMLElement {
    return button('link', () => this.openStep(step), this.stage.steps[step].title);
  }
}
