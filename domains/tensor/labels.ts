// How an inspection names the e-graph of layouts: in the user's tensors and indices, and with the
// distributions that a plan's steps show.
import { product } from '../../emit/distributed/layout.js';
import type { Labels } from '../../src/index.js';
import type { TensorNames } from './algebra/labels.js';
import type { Problem } from './candidates/problem.js';
import { type Layout, layouts } from './components.js';
import { formatDistribution } from './distribution.js';
import { memo } from './memo.js';
import { formatKernel } from './statements.js';
import type { Kernel, Value } from './values.js';

export function tensorLabels(problem: Problem, names: TensorNames): Labels<Layout> {
  const { graph, grid, setting } = problem;
  const own = new Map(graph.values.map(({ family, name }) => [family, `${name}#p${-family}`]));
  const nameOf = (family: number): string =>
    family < 0 ? `${own.get(family)}` : names.name(family);
  const spelled = new Map<Layout, string>();
  const placed = (layout: Layout): string =>
    memo(spelled, layout, () => nameOf(graph.values[layout.value].family) + where(layout));
  const where = ({ distribution, order, summed = 0 }: Layout): string => {
    const usual = problem.boundaryOrder(distribution.length);
    const spread = grid.flatMap((_, mode) => (summed & (1 << mode) ? mode : []));
    return [
      product(grid) > 1 ? formatDistribution(distribution) : '',
      order?.some((mode, at) => mode !== usual[at]) ? ` in order (${order.join(',')})` : '',
      spread.length > 0 ? ` to be summed over grid modes ${spread.join(',')}` : '',
    ].join('');
  };
  const equations = new Map<string, string>();
  const equation = (kernel: Kernel, { family }: Value, inPlace: boolean): string =>
    memo(equations, `${kernel.id} ${inPlace} ${family}`, () => {
      const name = nameOf(family);
      const sources = kernel.operands.map(({ value }) => nameOf(value.family));
      if (kernel.kind === 'slice') return `${name} = a block of ${sources[0]}`;
      if (kernel.kind !== 'insert') return formatKernel(kernel, name, sources, inPlace);
      return `a block of ${name} ${inPlace ? '+=' : '='} ${sources[0]}`;
    });
  const accumulators = new Set(
    graph.values.flatMap(({ definitions }) => definitions.map(({ accumulator }) => accumulator)),
  );
  const meaning = (value: Value, kernel: number | undefined): string => {
    if (kernel !== undefined) return equation(graph.kernels[kernel], value, false);
    if (!accumulators.has(value))
      return memo(
        equations,
        `${value.family}`,
        () => (value.family >= 0 && names.equation(value.family)) || '',
      );
    const [{ kernel: last, accumulator }] = value.definitions;
    return `the partial sum after ${equation(last, value, accumulator !== undefined)}`;
  };

  return layouts.labels({
    unit: setting.unit,
    attribute: ({ attribute }) => placed(attribute.layout),
    node({ component, attribute, inputs, output }) {
      const { kernel, assignment, inPlace = false, swapped, reading } = attribute;
      const source = inputs.at(-1);
      if (kernel !== undefined && assignment !== undefined) {
        const stated = equation(graph.kernels[kernel], graph.values[output.value], inPlace);
        const operands = inputs
          .slice(1)
          .filter((input) => placed(input) !== nameOf(graph.values[input.value].family));
        const from = operands.length > 0 ? `, from ${operands.map(placed).join(' and ')}` : '';
        const how = graph.kernels[kernel].gramRows ? ', by syrk' : swapped ? ', swapped' : '';
        return `${component} ${stated}${from}${how}`;
      }
      if (component === 'asStored' && source) return `${placed(source)} as it is stored`;
      if (source) return `${component} ${placed(output)} ${inPlace ? '+=' : '='} ${placed(source)}`;
      const read = reading ? `, read in order (${reading.order.join(',')})` : '';
      return `${component} ${placed(output)}${read}`;
    },
    class({ component, attribute, output }) {
      if (component === 'allocate' || component === 'home') return `storage for ${placed(output)}`;
      const stated = meaning(graph.values[output.value], attribute.kernel);
      const name = placed(output) + (component === 'distributed' ? ' in any order' : '');
      return stated ? `${name}: ${stated}` : name;
    },
  });
}
