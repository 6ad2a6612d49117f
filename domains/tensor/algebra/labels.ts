// How an inspection names the algebra's tensors and nodes, whose attributes are numbers in its tables.
import type { Labels, NodeOf } from '../../../src/index.js';
import { numbering } from '../../../src/inspect/labels.js';
import { distinctNames } from '../equations.js';
import { formatKernel, indexed } from '../statements.js';
import { algebra } from './components.js';
import type { Addend, Mapping, Tensor } from './forms.js';
import type { Increment } from './steps.js';

/** Tensors go by their ids, which are also the families of their values. */
export class TensorNames {
  private readonly names: string[] = [];
  private readonly numbered = numbering();

  /** @param tensors It may still grow. */
  constructor(private readonly tensors: readonly Tensor[]) {}

  /** The algebra gives many tensors one name, so the later ones are numbered, as in `W_product#2`. */
  name(id: number): string {
    const { names, tensors } = this;
    while (names.length <= id) names.push(this.numbered(tensors[names.length].name));
    return names[id];
  }

  /** Nothing for an input. */
  equation(id: number): string | undefined {
    const { addends, mapping, slice, stack } = this.tensors[id];
    if (mapping) return this.formula(id, mapping);
    if (stack) return `${this.name(id)} = all of ${this.name(stack.block.factors[0].tensor.id)}`;
    if (slice) return this.block(id);
    return addends.length > 0 ? this.statement(id, '=', addends) : undefined;
  }

  block(id: number): string {
    return `${this.name(id)} = a block of ${this.name(this.tensors[id].slice?.of.id ?? id)}`;
  }

  formula(id: number, { frame: { factors, axes, order }, ...own }: Mapping): string {
    const indexNames = distinctNames(axes.map(({ name }) => name));
    const kernel = { ...own, monomials: [], indexNames, operands: factors, order };
    return formatKernel(
      kernel,
      this.name(id),
      factors.map(({ tensor }) => this.name(tensor.id)),
      false,
    );
  }

  /** Addends from different equations may name one mode differently, so the first gives the names. */
  statement(id: number, sign: string, addends: readonly Addend[]): string {
    const namesOf = (axes: Addend['axes']): string[] => axes.map(({ name }) => name);
    const free = distinctNames(namesOf(addends[0].axes.slice(0, addends[0].order)));
    const terms = addends.map(({ coefficient, factors, axes }, position) => {
      const letters = distinctNames([...free, ...namesOf(axes.slice(free.length))]);
      const parts = factors.map(({ tensor, indices, divides }) => {
        const own = indices.map((index) => letters[index]);
        return ` ${divides ? '/' : '*'} ${indexed(this.name(tensor.id), own)}`;
      });
      const size = Math.abs(coefficient);
      const signs = position > 0 ? ['+ ', '- '] : ['', '-'];
      return signs[Number(coefficient < 0)] + `${size}${parts.join('')}`.replace(/^1 \* /, '');
    });
    return `${indexed(this.name(id), free)} ${sign} ${terms.join(' ')}`;
  }
}

export function algebraLabels(
  names: TensorNames,
  increments: readonly Increment[],
): Labels<undefined> {
  const stated = ({ component, attribute: id }: NodeOf<typeof algebra>): string => {
    if (component === 'plus') {
      const { sum, addends, mapping } = increments[id];
      return mapping ? names.formula(sum.id, mapping) : names.statement(sum.id, '+=', addends);
    }
    if (component === 'zero') return `${names.name(id)} = 0`;
    return component === 'slice' ? names.block(id) : names.name(id);
  };
  return algebra.labels({
    attribute: stated,
    node: stated,
    class(node) {
      if (node.component === 'plus') return `the partial sum after ${stated(node)}`;
      return node.component === 'tensor' ? names.equation(node.attribute) : undefined;
    },
  });
}
