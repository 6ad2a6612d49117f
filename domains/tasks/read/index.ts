// Reads the functions of a task graph into the kinds of a `TaskProgram`.
import {
  attempted,
  type FunctionSource,
  OutsideSubset,
  type ParsedFunction,
  parseFunction,
  sourceOf,
  type Value,
} from '../../../emit/reader/index.js';
import { allStatements, viewsOfCall } from '../../../emit/tasks/inspect.js';
import type { TaskKind, TaskParameter, TaskStatement } from '../../../emit/tasks/program.js';
import { InputError } from '../../../src/errors.js';
import { contextOf, type Declarations, givenTo } from './context.js';
import type { Signature } from './create.js';
import { TaskReader, TaskSemantics } from './reader.js';
import { Site } from './sites.js';
import { tidy } from './tidy.js';
import { Mistake } from './values.js';

/** A function as it was when the graph was defined, and what messages call it. */
export class Source {
  private readonly source: FunctionSource;
  private parsed?: ParsedFunction;

  constructor(
    code: object,
    private readonly file: string,
  ) {
    this.source = sourceOf(code);
  }

  parse(): ParsedFunction {
    if (this.parsed) return this.parsed;
    const parsed = parseFunction(this.source);
    this.parsed = { ...parsed, placeOf: (node) => ({ ...parsed.placeOf(node), file: this.file }) };
    return this.parsed;
  }
}

export type Constant =
  | undefined
  | null
  | boolean
  | number
  | string
  | Source
  | readonly Constant[]
  | ReadonlyMap<string, Constant>;

export interface Unread extends Omit<TaskKind, 'body'> {
  readonly source: Source;
}

/** Each reading but the last teaches some site something, and most teach many. */
const MOST_READINGS = 200;

function valueOf(constant: Constant, reader: TaskReader): Value {
  if (constant instanceof Source) return reader.foreign(() => constant.parse());
  if (typeof constant !== 'object' || constant === null) return constant;
  if (!('get' in constant)) return constant.map((part) => valueOf(part, reader));
  return new Map([...constant].map(([key, part]) => [key, valueOf(part, reader)]));
}

function readBody(
  source: Source,
  site: Site,
  place: number,
  signatures: readonly Signature[],
  declarations: Declarations,
  constants: Constant,
): readonly TaskStatement[] {
  const own = signatures[place];
  const elements = new Set(own.parameters.flatMap((it) => (it.kind === 'view' ? it.elements : [])));
  for (let reading = 0; reading < MOST_READINGS; reading++) {
    const task = new TaskSemantics(site, elements);
    const { body } = task;
    try {
      const reader = new TaskReader(source.parse(), task);
      const context = contextOf(task, declarations, signatures, own, valueOf(constants, reader));
      reader.read(place === 0 ? [context] : [givenTo(task, own), context]);
    } catch (error) {
      // A hope that has already proved wrong may be the cause.
      if (!(error instanceof OutsideSubset && body.revised)) throw error;
    }
    if (!body.revised) return tidy([...body.tables, ...body.statements], body.temporaries);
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

/** The parameters that a BLAS call, which the task always makes, reads and writes. */
const apartIn = ({ parameters, body }: TaskKind): [number, number][] =>
  body.flatMap((it) => {
    const places =
      it.kind === 'blas' ? viewsOfCall(it).map((view) => parameters.indexOf(view)) : [];
    const output = places.pop() ?? -1;
    return places.flatMap((input): [number, number][] =>
      input < 0 || output < 0 ? [] : [[input, output]],
    );
  });

/** The parameters that an input or a gathered array can reach, by way of any tasks. */
function frozenIn(kinds: readonly TaskKind[]): Map<TaskParameter, string> {
  const given = kinds
    .flatMap(({ body }) => allStatements(body))
    .flatMap((it) =>
      it.kind === 'create'
        ? it.arguments.map((argument, at) => ({ argument, to: kinds[it.task].parameters[at] }))
        : [],
    );
  const frozen = new Map<TaskParameter, string>();
  for (const { argument, to } of given)
    if (argument.kind === 'all-of') frozen.set(to, `all of the array ${argument.array.name}`);
    else if (argument.kind === 'tile-of' && argument.array.role === 'input')
      frozen.set(to, `a tile of the input ${argument.array.name}`);
  for (const [view, what] of frozen)
    for (const { argument, to } of given)
      if (argument === view && !frozen.has(to)) frozen.set(to, what);
  return frozen;
}

/** The first is `main`. Throws an `InputError` with the task and the place. */
export function readKinds(
  unread: readonly Unread[],
  declarations: Declarations,
  constants: Constant,
): TaskKind[] {
  const sites = unread.map(() => new Site());
  const read = (place: number, signatures: readonly Signature[]): TaskKind => {
    const { source, ...head } = unread[place];
    const body = attempted(() =>
      readBody(source, sites[place], place, signatures, declarations, constants),
    );
    if (body instanceof OutsideSubset)
      throw explained(body, place === 0 ? 'main' : `task ${head.name}`);
    return { ...head, body };
  };
  const hopeful = unread.map((kind): Signature => ({ ...kind, apart: [], frozen: new Map() }));
  const kinds = unread.map((_, place) => read(place, hopeful));
  // Some checks of a creation need the bodies of other tasks.
  const frozen = frozenIn(kinds);
  const signatures = kinds.map((kind): Signature => ({ ...kind, apart: apartIn(kind), frozen }));
  const needsChecks = ({ body }: TaskKind): boolean =>
    allStatements(body).some(
      (it) =>
        it.kind === 'create' &&
        (signatures[it.task].apart.length > 0 ||
          it.arguments.some((given) => given.kind === 'view' && frozen.has(given))),
    );
  return kinds.map((kind, place) => (needsChecks(kind) ? read(place, signatures) : kind));
}
