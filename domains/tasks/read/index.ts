// Reads the functions of a task graph into the bodies of a `TaskProgram`.
import {
  attempted,
  type FunctionSource,
  OutsideSubset,
  type ParsedFunction,
  parseFunction,
  sourceOf,
  Symbolic,
  type Value,
} from '../../../emit/reader/index.js';
import type { TaskKind, TaskProgram } from '../../../emit/tasks/program.js';
import { InputError } from '../../../src/errors.js';
import { contextOf, givenTo, makesEmptyBlocks } from './context.js';
import { needsBodies } from './create.js';
import { withFusibleLoops } from './fusible.js';
import { TaskReader, TaskSemantics } from './reader.js';
import { Site } from './sites.js';
import { tidy } from './tidy.js';
import { mapParts, Mistake } from './values.js';

/** A function as it was when the graph was defined. Its description is what messages call it. */
export class Source extends Symbolic {
  /** What the readings of it have learned. */
  readonly site = new Site();
  private readonly source: FunctionSource;
  private parsed?: ParsedFunction;

  constructor(code: object, description: string) {
    super(description);
    this.source = sourceOf(code);
  }

  parse(): ParsedFunction {
    if (this.parsed) return this.parsed;
    const [parsed, file] = [parseFunction(this.source), this.description];
    return (this.parsed = { ...parsed, placeOf: (node) => ({ ...parsed.placeOf(node), file }) });
  }
}

/** Each reading but the last teaches some site something, and most teach many. */
const MOST_READINGS = 200;

/** Makes the functions among the constants callable. */
const bound = (constant: Value, reader: TaskReader): Value =>
  constant instanceof Source
    ? reader.foreign(() => constant.parse())
    : mapParts(constant, (part) => bound(part, reader));

function readKind(
  program: TaskProgram,
  kind: TaskKind,
  source: Source,
  constants: Value,
): TaskKind {
  for (let reading = 0; reading < MOST_READINGS; reading++) {
    const task = new TaskSemantics(program, kind, source.site);
    const { body } = task;
    try {
      const reader = new TaskReader(source.parse(), task);
      const context = contextOf(task, bound(constants, reader));
      reader.read(kind === program.kinds[0] ? [context] : [givenTo(task), context]);
    } catch (error) {
      // A hope that has already proved wrong may be the cause.
      if (!(error instanceof OutsideSubset && body.revised)) throw error;
    }
    if (!body.revised)
      return { ...kind, body: tidy([...body.tables, ...body.statements], body.temporaries) };
  }
  throw new OutsideSubset(
    `a function whose variables have no settled types after ${MOST_READINGS} readings`,
  );
}

function explained(error: OutsideSubset, task: string): InputError {
  const cause = error instanceof Mistake ? error.construct : `cannot compile ${error.construct}`;
  const hint = /from outside the function$/.test(cause) ? '; give it in `constants`' : '';
  const named = error.place?.file === task ? '' : `in ${task}: `;
  return new InputError(named + cause + hint, error.place);
}

/** Fills in the empty bodies of a draft. Throws an `InputError` with the task and the place. */
export function readProgram(
  draft: TaskProgram,
  sources: readonly Source[],
  constants: Value,
): TaskProgram {
  const read = (program: TaskProgram, place: number): TaskKind => {
    const kind = attempted(() =>
      readKind(program, program.kinds[place], sources[place], constants),
    );
    if (kind instanceof OutsideSubset) throw explained(kind, sources[place].description);
    return kind;
  };
  const first = { ...draft, kinds: draft.kinds.map((_, place) => read(draft, place)) };
  const kinds = first.kinds.map((it, place) =>
    makesEmptyBlocks(first) || needsBodies(it, first) ? read(first, place) : it,
  );
  return withFusibleLoops({ ...draft, kinds });
}
