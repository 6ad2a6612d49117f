// The implementations that a report shows, each as a list of steps: a plan's own, and the choice
// from each e-graph on the way to it.

import type { Implementation } from '../../src/index.js';
import type { InspectedGraph } from '../../src/inspect/inspection.js';
import { operandsOf } from '../../src/inspect/read.js';
import { formatHead } from '../../src/syntax/format.js';
import { foldTerm } from '../../src/term.js';
import type { Search, Stage, Step } from './contents.js';
import { counted } from './figures.js';
import { splitLabel } from './label.js';
import type { ReportSubject, SubjectStep } from './subject.js';

type Undrawn = Omit<Stage, 'drawing'>;

/** The result comes first, and then the earlier searches, the latest first. */
export function stagesOf({ inspection, steps, roots, report }: ReportSubject): Undrawn[] {
  const [last, ...earlier] = (inspection?.graphs ?? [])
    .map((graph, at): Undrawn => {
      const { name, unit, search } = graph;
      return { name, unit, graph: at, search, steps: chosenSteps(graph) };
    })
    .reverse();
  const search: Search | undefined = report && {
    ...report,
    iterations: report.growth.map((iteration) => ({ ...iteration, rules: [] })),
  };
  if (!steps?.length)
    return last ? [last, ...earlier] : [{ name: 'result', search, steps: termSteps(roots ?? []) }];

  const planned = planSteps(steps, inspection?.stepClasses ?? []);
  if (!last) return [{ name: 'plan', search, steps: planned }];
  // Steps with equations say all that the chosen nodes do, and in the names of the emitted code.
  const hasEquations = steps.every(({ equation }) => equation);
  return [hasEquations ? { ...last, steps: planned } : last, ...earlier];
}

function chosenSteps(graph: InspectedGraph): Step[] {
  const { classes, nodes, roots, texts } = graph;
  const steps: Step[] = [];
  const stepOf = new Map<number, number>();
  const pending = roots.filter((root) => classes.chosen[root] >= 0).reverse();
  for (let id = pending.at(-1); id !== undefined; id = pending.at(-1)) {
    if (stepOf.has(id)) {
      pending.pop();
      continue;
    }
    const node = classes.chosen[id];
    const operands = operandsOf(graph, node);
    const missing = operands.filter((operand) => !stepOf.has(operand));
    for (const operand of missing.toReversed()) pending.push(operand);
    if (missing.length > 0) continue;
    const [[title, rest], value] = [splitLabel(graph, node), texts[classes.label[id]] ?? ''];
    stepOf.set(id, steps.length);
    steps.push({
      title,
      detail: rest || (value === title ? '' : value),
      cost: nodes.cost[node],
      inputs: operands.flatMap((operand) => stepOf.get(operand) ?? []),
      class: id,
    });
  }
  return steps;
}

function termSteps(roots: readonly Implementation[]): Step[] {
  const steps: Step[] = [];
  const known = new Map<Implementation, number>();
  for (const root of roots) {
    foldTerm<number>(
      root,
      (node, inputs) => {
        const { cost } = node as Implementation;
        return steps.push({ title: formatHead(node), detail: '', cost, inputs, class: -1 }) - 1;
      },
      known,
    );
  }
  return steps;
}

/** A step reads what was last written under a name. Steps that name nothing follow each other. */
function planSteps(planned: readonly SubjectStep[], classes: readonly number[]): Step[] {
  const steps: Step[] = [];
  const writers = new Map<string, number>();
  const writerOf = (name: string): number => {
    const input = { title: name, detail: '', cost: 0, inputs: [], class: -1, given: true };
    const writer = writers.get(name) ?? steps.push(input) - 1;
    writers.set(name, writer);
    return writer;
  };
  planned.forEach(({ op, name, equation, tasks, cost, inputs, output, outputs }, at) => {
    const written = (outputs ?? (output ? [output] : [])).map(({ name }) => name);
    const reads = inputs?.map(({ name }) => writerOf(name)) ?? (at > 0 ? [steps.length - 1] : []);
    for (const result of written) {
      // It also follows the step that allocated its result, or last wrote to it.
      const earlier = writers.get(result);
      if (earlier !== undefined && !reads.includes(earlier)) reads.push(earlier);
      writers.set(result, steps.length);
    }
    steps.push({
      title: op ?? name ?? `step ${at + 1}`,
      detail: equation ?? (tasks === undefined ? written.join(', ') : counted(tasks, 'task')),
      cost,
      inputs: reads,
      class: classes[at] ?? -1,
    });
  });
  return steps;
}
