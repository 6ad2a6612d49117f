// Where the reader is, and the way back. It is kept in the address, where the page has one.

import type { Contents } from '../html/contents.js';

export interface Place {
  readonly stage: number;
  readonly tab: string;
  /** What the side panel shows: a step, its class or any other, and a node of that class. */
  readonly step?: number;
  readonly class?: number;
  readonly node?: number;
}

/** In a frame's `srcdoc`, a hash would resolve against the address of the page around it. */
const hasAddress = location.protocol !== 'about:';

export class Trail {
  private readonly earlier: Place[] = [];
  place: Place;

  constructor(
    private readonly contents: Contents,
    private readonly onMove: () => void,
  ) {
    this.place = this.read();
    addEventListener('hashchange', () => {
      this.place = this.read();
      this.earlier.length = 0;
      onMove();
    });
  }

  get canGoBack(): boolean {
    return this.earlier.length > 0;
  }

  go(change: Partial<Place>): void {
    const next = { ...this.place, ...change };
    if (hashOf(next) === hashOf(this.place)) return;
    this.earlier.push(this.place);
    this.arrive(next);
  }

  /** With nothing, it clears the selection. */
  select({ step, class: id, node }: Partial<Place>): void {
    this.go({ step, class: id, node });
  }

  back(): void {
    this.arrive(this.earlier.pop() ?? this.place);
  }

  private arrive(place: Place): void {
    this.place = place;
    try {
      if (hasAddress) history.pushState(null, '', `#${hashOf(place)}`);
    } catch {
      // A sandbox may forbid it, and the page works without.
    }
    this.onMove();
  }

  /** An address may come from another report, so what is out of range is dropped. */
  private read(): Place {
    const given = new URLSearchParams(location.hash.slice(1));
    const below = (name: string, count = 0): number | undefined => {
      const text = given.get(name) ?? '';
      return /^\d+$/.test(text) && Number(text) < count ? Number(text) : undefined;
    };
    const stage = below('stage', this.contents.stages.length) ?? 0;
    const { steps, graph: at = -1 } = this.contents.stages[stage];
    const classes = this.contents.graphs[at]?.classes;
    const id = below('class', classes?.label.length);
    const node = id === undefined ? id : below('node', classes.firstNode[id + 1]);
    return {
      stage,
      tab: given.get('tab') ?? '',
      step: below('step', steps.length),
      class: id,
      node:
        id !== undefined && node !== undefined && node >= classes.firstNode[id] ? node : undefined,
    };
  }
}

function hashOf({ stage, tab, step, class: id, node }: Place): string {
  const parts = { stage: stage || undefined, tab: tab || undefined, step, class: id, node };
  const given = Object.entries(parts).filter(([, value]) => value !== undefined);
  return String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
}
