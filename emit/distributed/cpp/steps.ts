// Prints steps as C++ statements, with the loops around them and the lives of their temporaries.
import { hasNaturalOrder, writtenTensor } from '../layout.js';
import type { PlacedStep, Stretch } from '../lifetimes.js';
import type { DistributedTensor, Grid } from '../program.js';
import type { Dialect, Namer } from './dialect.js';
import { printCut } from './local-steps.js';
import { braces, comment, costText, indent } from '../../text.js';

export function declaration(
  tensor: DistributedTensor,
  dialect: Dialect,
  name: Namer,
  allocation: 'now' | 'later',
): string {
  const layout = [braces(tensor.shape), dialect.distribution(tensor)];
  if (allocation === 'later') layout.push(braces(tensor.order), 'ew::later');
  else if (!hasNaturalOrder(tensor)) layout.push(braces(tensor.order));
  // Braces, because a name before a parenthesis could be a macro's.
  return `${dialect.temporaryType} ${name(tensor)}${braces([...dialect.temporaryContext, ...layout])};`;
}

/** The body of a member function, in which the residents are declared already. */
export function printStretches(
  stretches: readonly Stretch[],
  residents: readonly DistributedTensor[],
  grid: Grid,
  dialect: Dialect,
  name: Namer,
): string[] {
  const free = (tensor: DistributedTensor): string => dialect.free(tensor, name);

  function printStep(
    { step, allocates, frees }: PlacedStep,
    scope: Set<DistributedTensor>,
  ): string[] {
    const target = writtenTensor(step);
    const lines = ['', comment(`${step.equation}  (cost ${costText(step.cost)})`)];
    if (allocates) {
      lines.push(
        scope.has(target)
          ? dialect.reallocate(target, name)
          : declaration(target, dialect, name, 'now'),
      );
      scope.add(target);
    }
    if (step.op === 'slice' || step.op === 'insert') lines.push(printCut(step, name));
    else lines.push(...dialect.statements(step, name, grid));
    return [...lines, ...frees.map(free)];
  }

  const declared = new Set(residents);
  return stretches.flatMap(({ loop, steps, frees }) => {
    const scope = loop ? new Set(declared) : declared;
    const body = steps.flatMap((step) => printStep(step, scope));
    if (!loop) return body;
    const header = `for (ew::Size pass = 0; pass < ${loop.count}; ++pass) {`;
    return ['', header, ...indent(body.slice(1)), '}', ...frees.map(free)];
  });
}
