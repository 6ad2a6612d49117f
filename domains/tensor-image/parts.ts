// Each stage as a part of the joint search, by the rules and the costs of its own domain.
import type { SearchRequest } from '../../driver/specializer.js';
import type { FloatType } from '../../emit/distributed/compiled.js';
import { boundaryElements, simulatedSeconds } from '../../emit/distributed/demands.js';
import { product } from '../../emit/distributed/layout.js';
import { lowerToLoops } from '../../emit/distributed/loops/lower.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { validateProgram } from '../../emit/distributed/validate.js';
import type { Machine } from '../../emit/machine.js';
import { depthFirst } from '../../src/depth-first.js';
import type { Deadline } from '../../src/extract/deadline.js';
import type { Domain, SearchReport, Term } from '../../src/index.js';
import { type Joint, jointNode, ownRoots, qualified } from '../../src/part.js';
import { plainSummary } from '../../src/result/summary.js';
import { lowerImage } from '../image/lower/index.js';
import type { Node, Picture } from '../image/pipeline.js';
import { choiceOf as imageChoice } from '../image/plan.js';
import type { Schedule } from '../image/schedule.js';
import { imageDomain, type PricedSchedule } from '../image/search/domain.js';
import type { Layout } from '../tensor/components.js';
import type { Equations } from '../tensor/equations.js';
import { lower, nodeOfStep } from '../tensor/lower.js';
import { readOptions, type TensorOptions } from '../tensor/options.js';
import { PlainPlan } from '../tensor/plain.js';
import { choiceOf as tensorChoice } from '../tensor/plan.js';
import { rivals } from '../tensor/schedule.js';
import { prepare } from '../tensor/search.js';
import { inCOrder, type Piece } from './link.js';
import { pipelineOf } from './pipeline.js';
import type { Stage } from './stages.js';

/** A stage whose rules are ready. */
export interface Part {
  readonly domain: Pick<Domain, 'name' | 'parse'>;
  readonly terms: readonly Term[];
  /** What was done and left out on the way to them. */
  readonly rules: SearchReport['rules'];
  readonly dropped: Iterable<string>;
  /** Nodes of a choice for its terms that cannot stand together. */
  conflict?(chosen: Joint): Joint['roots'] | undefined;
  /** With the node of each of its steps. */
  piece(chosen: Joint): { readonly piece: Piece; readonly nodes: readonly Term[] };
}

export interface Planner {
  /** It needs no search. */
  plain(): Piece;
  /** Throws to `unlessLate` at the deadline. */
  part(deadline: Deadline): Promise<Part>;
}

/** Only the steps of a stage's own plan are read, and what it says of a search is not. */
const NO_SEARCH = plainSummary(0, 'saturated');

export function tensorPlanner(
  stage: Stage,
  options: TensorOptions,
  request: SearchRequest,
): Planner {
  const outputs = stage.results.map(({ name }) => name);
  const equations: Equations = {
    inputs: stage.sources.map(
      ({ name, shape, input }) => input ?? { name, shape, constant: false },
    ),
    equations: [...stage.members.values()].flatMap((form) =>
      'equation' in form ? form.equation : [],
    ),
    outputs,
  };
  const { task, settings } = readOptions(equations, options, request);
  return {
    plain: () => tensorPiece(new PlainPlan(task).after('time-limit').program),
    async part(deadline) {
      const { algebra, problem, domain, outputs: roots } = await prepare(task, settings, deadline);
      const own = (chosen: Joint): ReturnType<typeof ownRoots<Layout>> =>
        ownRoots(domain, chosen, roots.length);
      return {
        domain,
        terms: roots.map((root) => qualified(domain, root)),
        rules: algebra.report.rules,
        dropped: algebra.dropped,
        conflict: (chosen) => rivals(own(chosen))?.map(jointNode),
        piece(chosen) {
          const program = lower(problem, own(chosen), task.inspect);
          const nodes = task.inspect ? program.steps.map(nodeOfStep).map(jointNode) : [];
          return { piece: tensorPiece(program), nodes };
        },
      };
    },
  };
}

function tensorPiece(program: DistributedProgram): Piece {
  const { steps, peakMemory } = tensorChoice(program, NO_SEARCH);
  return {
    key: program,
    inputs: program.inputs,
    outputs: program.outputs,
    steps,
    scratch: peakMemory - boundaryElements(program),
    simulatedSeconds: simulatedSeconds(program),
    lower(type, traits) {
      validateProgram(program);
      const { loops, workspaceLength } = lowerToLoops(program, type, 'stage', traits);
      return { loops, workspaces: [workspaceLength] };
    },
  };
}

/** @param isLate Once it holds, nests take in no more. */
export function imagePlanner(stage: Stage, machine: Machine, isLate: () => boolean): Planner {
  const { domain, root, scheduleOf, plain } = imageDomain(
    pipelineOf(stage.members, stage.sources),
    machine,
    isLate,
  );
  return {
    plain: () => imagePiece(stage, plain()),
    part: async () => ({
      domain,
      terms: [qualified(domain, root)],
      rules: [],
      dropped: [],
      piece(chosen) {
        const priced = scheduleOf(ownRoots(domain, chosen, 1)[0]);
        return { piece: imagePiece(stage, priced), nodes: priced.nodes.map(jointNode) };
      },
    }),
  };
}

/** What the `js` target takes for one operation of a pass, by the measure of `simulatedSeconds`. */
const OPERATION_SECONDS = 2e-9;

function imagePiece({ sources, results: [result] }: Stage, priced: PricedSchedule): Piece {
  const { schedule } = priced;
  const [{ nodes, passes }] = schedule.rounds;
  const { steps, peakMemory } = imageChoice(priced, NO_SEARCH);
  const inputs = sources.toSorted(
    (a, b) => Number(a.shape.length === 0) - Number(b.shape.length === 0),
  );
  const operand = ({ name }: { name: string }): ReturnType<typeof inCOrder> =>
    inCOrder({ name, shape: result.shape });
  const described = steps.map(({ cost, inputs: read, output }, at) => {
    const { results, sources: loaded } = passes[at];
    const before = (node: number): readonly number[] =>
      loaded.includes(node) ? [] : nodes[node].operands;
    const own = depthFirst(results, before).filter((node) => !loaded.includes(node));
    const from = read.map(({ name }) => name).join(', ') || 'nothing';
    return {
      op: 'pass',
      cost,
      equation: `${output.name} from ${from}`,
      inputs: read.map(operand),
      output: operand(output),
      operations:
        product(result.shape) * own.reduce((sum, node) => sum + operationsOf(nodes[node]), 0),
    } as const;
  });
  return {
    key: schedule,
    inputs,
    outputs: [result],
    steps: described,
    scratch: [...inputs, result].reduce((rest, { shape }) => rest - product(shape), peakMemory),
    simulatedSeconds: described.reduce((sum, it) => sum + it.operations * OPERATION_SECONDS, 0),
    lower(type, traits) {
      const { program, parameters } = lowerImage(inPrecision(schedule, type), traits);
      const workspaces = parameters.filter(({ role }) => role === 'workspace');
      return { loops: program, workspaces: workspaces.map(({ shape }) => product(shape)) };
    },
  };
}

function operationsOf(node: Node): number {
  if (node.op === 'conv') return 2 * node.mask.weights.length;
  return node.op === 'multiplyAdd' ? 2 : Number(node.operands.length > 0 && node.op !== 'shift');
}

function inPrecision({ pipeline, rounds }: Schedule, type: FloatType): Schedule {
  const typed = <Own extends Picture>(pictures: readonly Own[]): Own[] =>
    pictures.map((it) => ({ ...it, type }));
  const { inputs, outputs } = pipeline;
  return {
    rounds,
    pipeline: { ...pipeline, precision: type, inputs: typed(inputs), outputs: typed(outputs) },
  };
}
