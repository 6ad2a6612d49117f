// Marks the loops whose tasks may be fused, and names them.
import { allStatements, contains, hasSlots, mapBlocks } from '../../../emit/tasks/inspect.js';
import type { TaskKind, TaskProgram, TaskStatement } from '../../../emit/tasks/program.js';
import { MIRRORED } from './loops.js';

const isLeaf = ({ parameters, body }: TaskKind): boolean =>
  parameters.every(({ kind }) => kind !== 'event') &&
  !contains(body, 'create', 'make-event', 'satisfy');

export function withFusibleLoops(program: TaskProgram): TaskProgram {
  if (program.order !== 'creation' || hasSlots(program)) return program;
  const fusible: string[] = [];
  const leaves = program.kinds.map(isLeaf);
  const mark = (kind: string, statement: TaskStatement): TaskStatement => {
    const inside = (it: TaskStatement): TaskStatement =>
      mapBlocks(it, (body) => body.map((inner) => mark(kind, inner)));
    if (statement.kind !== 'for') return inside(statement);
    const creates = allStatements(statement.body).filter((it) => it.kind === 'create');
    const allowed = creates.every(
      ({ task, after, satisfies }) => leaves[task] && after.length + satisfies.length === 0,
    );
    if (creates.length === 0 || !allowed) return inside(statement);
    const stem = `${kind}.${statement.counter.name.replace(MIRRORED, '')}`;
    let name = stem;
    for (let copy = 2; fusible.includes(name); copy++) name = `${stem}#${copy}`;
    return inside({ ...statement, fusible: fusible.push(name) - 1 });
  };
  const kinds = program.kinds.map((kind) => ({
    ...kind,
    body: kind.body.map((it) => mark(kind.name, it)),
  }));
  return { ...program, kinds, fusible };
}
