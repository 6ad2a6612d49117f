// Names, and where a jump goes.
import type { AnyNode, Pattern } from 'acorn';
import type { Cell, Label } from './flow.js';

export interface Variable {
  readonly cell: Cell;
  readonly constant?: boolean;
}

export class Scope {
  readonly variables = new Map<string, Variable>();
  /** By `break`, `continue` or `return`, and for the first two also with a space and a label. */
  readonly labels = new Map<string, Label>();

  constructor(private readonly parent?: Scope) {}

  variable(name: string): Variable | undefined {
    return this.variables.get(name) ?? this.parent?.variable(name);
  }

  label(name: string): Label | undefined {
    return this.labels.get(name) ?? this.parent?.label(name);
  }
}

export function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'ObjectPattern':
      return pattern.properties.flatMap((p) => namesIn(p.type === 'Property' ? p.value : p));
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    case 'RestElement':
      return namesIn(pattern.argument);
    default:
      return [];
  }
}

/** The names that `var` declares in a statement, which belong to the whole function. */
export function hoistedNames(node: AnyNode | null | undefined): string[] {
  if (node?.type === 'VariableDeclaration')
    return node.kind === 'var' ? node.declarations.flatMap(({ id }) => namesIn(id)) : [];
  if (!node?.type.endsWith('Statement')) return [];
  const parts = ['init', 'left', 'body', 'consequent', 'alternate'];
  return parts.flatMap((part) => Reflect.get(node, part) as AnyNode).flatMap(hoistedNames);
}
