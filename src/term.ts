// Terms: what specifications and computed right-hand sides are made of.

/**
 * A node's fixed parameter, such as a literal, a layout or a tile size: a primitive value, or
 * plain objects and arrays of them. Attributes are compared by structure, and must not be changed.
 */
export type Attribute = string | number | bigint | boolean | null | object;

/** A graph without cycles. An object that is reached twice is one node, and is visited once. */
export interface Term {
  readonly component: string;
  readonly attribute?: Attribute | undefined;
  readonly children: readonly Term[];
}

export function term(
  component: string,
  children: readonly Term[] = [],
  attribute?: Attribute,
): Term {
  return { component, attribute, children };
}
