// Congruence closure over ground terms that keeps a proof forest (Nieuwenhuis and Oliveras, 2005).
// Each union adds one edge between the two terms that caused it, so equal terms have one path.

import type { Attributes } from '../egraph/attributes.js';
import { type Attribute, term, type Term } from '../term.js';
import type { Grounds } from './grounds.js';

export interface Vertex {
  readonly id: number;
  readonly term: Term;
  /** Its component and attribute. */
  readonly head: string;
  readonly children: readonly Vertex[];
  set: VertexSet;
  /** Toward the root of its tree. */
  edge?: Edge;
}

/** With no rule, the two ends are congruent: they have one head, and their operands are equal. */
export interface Edge {
  readonly to: Vertex;
  readonly rule: string | undefined;
  /** Whether the rule rewrites this end to the other. */
  readonly forward: boolean;
  readonly grounds?: Grounds | undefined;
}

interface VertexSet {
  readonly id: number;
  readonly members: Vertex[];
  readonly parents: Vertex[];
}

export class Closure {
  private readonly vertices = new Map<string, Vertex>();
  private readonly signatures = new Map<string, Vertex>();

  constructor(private readonly attributes: Attributes) {}

  add(component: string, attribute: Attribute | undefined, children: readonly Vertex[]): Vertex {
    const head = `${component} ${this.attributes.intern(attribute)}`;
    const key = `${head} ${children.map(({ id }) => id).join()}`;
    const known = this.vertices.get(key);
    if (known) return known;
    const id = this.vertices.size;
    const built = term(
      component,
      children.map((child) => child.term),
      attribute,
    );
    const vertex: Vertex = {
      id,
      term: built,
      head,
      children,
      set: { id, members: [], parents: [] },
    };
    vertex.set.members.push(vertex);
    this.vertices.set(key, vertex);
    const twin = this.register(vertex);
    if (twin) this.unite(vertex, twin);
    else for (const child of children) child.set.parents.push(vertex);
    return vertex;
  }

  areEqual(one: Vertex, other: Vertex): boolean {
    return one.set === other.set;
  }

  unite(before: Vertex, after: Vertex, rule?: string, grounds?: Grounds): void {
    const pending = [{ before, after, rule, grounds }];
    for (const { before, after, rule, grounds } of pending) {
      if (before.set === after.set) continue;
      const weight = ({ set }: Vertex): number => set.members.length + set.parents.length;
      const forward = weight(before) <= weight(after);
      const [small, large] = forward ? [before, after] : [after, before];
      reroot(small, { to: large, rule, forward, grounds });
      const { members, parents } = small.set;
      for (const member of members) {
        member.set = large.set;
        large.set.members.push(member);
      }
      for (const parent of parents) {
        const twin = this.register(parent);
        if (twin)
          pending.push({ before: parent, after: twin, rule: undefined, grounds: undefined });
        else large.set.parents.push(parent);
      }
    }
  }

  /** Files a vertex under its head and the sets of its operands, or returns another that is there. */
  private register(vertex: Vertex): Vertex | undefined {
    const signature = `${vertex.head} ${vertex.children.map(({ set }) => set.id).join()}`;
    const twin = this.signatures.get(signature);
    if (!twin) this.signatures.set(signature, vertex);
    return twin === vertex ? undefined : twin;
  }
}

/** Hangs a vertex's tree from a new edge, by turning round the path to its old root. */
function reroot(start: Vertex, first: Edge): void {
  for (let [vertex, edge] = [start, first]; ;) {
    const old = vertex.edge;
    vertex.edge = edge;
    if (!old) return;
    [vertex, edge] = [old.to, { ...old, to: vertex, forward: !old.forward }];
  }
}
