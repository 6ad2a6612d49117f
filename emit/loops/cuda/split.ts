// Splits a loop program between the host and the device. The host keeps the calls, the products and
// the loops around them and around parallel nests. All else that touches an array becomes a kernel.
import { memoized } from '../../memoized.js';
import { assign, convert, declare, element, index } from '../build.js';
import {
  allStatements,
  assignedVariables,
  breaksOut,
  declaredBy,
  mapBlocks,
  nestOf,
  takenBy,
  usedBy,
} from '../inspect.js';
import type { ArrayVariable, For, Gemm, LoopProgram, Procedure, Statement } from '../program.js';
import { batchOf, type Level } from './batch.js';
import { isVector } from './block.js';
import { block, type DeviceKernel, deviceKernel, thread } from './kernel.js';
import { isRectangular, mostPasses } from './nests.js';
import { simplified } from './simplify.js';
import { Substitution } from './substitute.js';

/** A shorter vector loop shares a block with its neighbours, which saves a launch. */
const LONG_LOOP = 4096;

const multiplies = (body: readonly Statement[]): boolean =>
  allStatements(body).some(
    (it) => it.kind === 'gemm' || (it.kind === 'call' && multiplies(it.callee.body)),
  );

const needsHost = (statement: Statement): boolean =>
  breaksOut([statement]) ||
  allStatements([statement]).some((it) =>
    it.kind === 'for' ? it.schedule === 'parallel' : it.kind === 'gemm' || it.kind === 'call',
  );

function fillsGrid(statement: Statement): boolean {
  if (!isVector(statement)) return false;
  const nest = nestOf(statement);
  return (
    assignedVariables([statement]).length === 0 &&
    isRectangular(nest) &&
    mostPasses(nest) > LONG_LOOP
  );
}

const isArithmetic = (statement: Statement): boolean =>
  statement.kind !== 'scratch' && [...usedBy([statement])].every(({ kind }) => kind === 'variable');

export class Split {
  readonly program: LoopProgram;
  /**
   * The procedures that run on the device. Their first two parameters are the numbers of the block
   * and the thread, for which a call gives the counts.
   */
  readonly kernels = new Map<Procedure, DeviceKernel>();
  readonly batches = new Map<Gemm, readonly Level[]>();
  /** Each after those that it calls. */
  private readonly procedures: Procedure[] = [];
  private readonly callee = memoized((given: Procedure): Procedure => {
    const callee = this.onHost(given);
    this.procedures.push(callee);
    return callee;
  });

  constructor(whole: LoopProgram) {
    const entries = whole.entries.map((entry) => this.onHost(entry));
    this.program = { ...whole, kernels: this.procedures, entries };
  }

  private onHost<Given extends Procedure>(procedure: Given): Given {
    // cuBLAS fills the device with one product, so cutting it among threads would only add calls.
    const body = simplified(procedure.body);
    const counted = new Substitution([], multiplies(body) ? 1 : undefined).block(body);
    return { ...procedure, body: this.block(counted, procedure.name) };
  }

  private block(body: readonly Statement[], name: string): Statement[] {
    const result: Statement[] = [];
    let start = 0;
    body.forEach((statement, at) => {
      if (!needsHost(statement) && !fillsGrid(statement)) return;
      result.push(...this.run(body.slice(start, at), body.slice(at), name));
      result.push(...this.statement(statement, name));
      start = at + 1;
    });
    return [...result, ...this.run(body.slice(start), [], name)];
  }

  private statement(statement: Statement, name: string): Statement[] {
    if (statement.kind === 'call') return [{ ...statement, callee: this.callee(statement.callee) }];
    if (statement.kind !== 'for') return [mapBlocks(statement, (body) => this.block(body, name))];
    const { schedule, body } = statement;
    if (schedule === 'serial' || multiplies(body))
      return (
        this.batched(statement) ?? [
          { ...statement, schedule: 'serial', body: this.block(body, name) },
        ]
      );
    const nest = nestOf(statement);
    return this.launch(deviceKernel(nest, nest[nest.length - 1].body), name);
  }

  private batched(loop: For): Statement[] | undefined {
    const batch = batchOf(loop);
    if (batch) this.batches.set(batch.first, batch.levels);
    return batch && [batch.first];
  }

  /** Statements between those of the host. One block runs them, if they do more than declare. */
  private run(given: readonly Statement[], later: readonly Statement[], name: string): Statement[] {
    if (given.every((it) => it.kind === 'let' || it.kind === 'scratch' || isArithmetic(it)))
      return [...given];
    const end = given.findLastIndex((it) => !isArithmetic(it)) + 1;
    const changed = assignedVariables(given.filter(({ kind }) => kind !== 'let'));
    const start = given.findIndex(
      (it) => !isArithmetic(it) || (it.kind === 'let' && changed.includes(it.variable)),
    );
    const needed = usedBy([...given.slice(end), ...later]);
    const outlives = (it: Statement): boolean => it.kind === 'scratch' && needed.has(it.array);
    const work = given.slice(start, end).filter((it) => !outlives(it));

    // Variables come back through an array, in which an `f64` holds every type exactly.
    const declared = work.flatMap((it) => declaredBy(it) ?? []).filter((it) => needed.has(it));
    const returned = [...declared, ...assignedVariables(work)];
    const results: ArrayVariable = { kind: 'array', name: 'results', type: 'f64', writable: true };
    const sent = returned.map((it, n) => assign(element(results, n), '=', convert('f64', it)));
    const received = returned.map((it, n) => {
      const value = convert(it.type, element(results, n));
      return declared.includes(it) ? declare(it, value) : assign(it, '=', value);
    });
    const room: Statement = { kind: 'scratch', array: results, length: returned.length };
    return [
      ...given.slice(0, start),
      ...given.filter(outlives),
      ...(returned.length > 0 ? [room] : []),
      ...this.launch(deviceKernel([], [...work, ...sent]), name),
      ...received,
      ...given.slice(end),
    ];
  }

  private launch(kernel: DeviceKernel, name: string): Statement[] {
    const { blocks, threads, body, spilled = [] } = kernel;
    const taken = takenBy(body).filter((it) => it !== block && it !== thread);
    const parameters = [block, thread, ...taken];
    const callee = { name: `${name}_kernel`, comment: [], parameters, body };
    this.procedures.push(callee);
    this.kernels.set(callee, kernel);
    const given = taken.map((it) => (it.kind === 'array' ? element(it, 0) : it));
    return [...spilled, { kind: 'call', callee, arguments: [blocks, index(threads), ...given] }];
  }
}
