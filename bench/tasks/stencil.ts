// The stencil at the grain that the search chooses, beside one task for each small block and step.
import { stencil, stencilProblem } from '../../examples/tasks/stencil.js';
import { largestError, type Table } from '../suite.js';
import { inTurn } from '../turns.js';
import { contendersOn, describeGrain, WORKERS } from './sides.js';

/** In points. The gain depends on what is called small, so there are two. */
const SMALL_BLOCKS = [256, 1024];

export async function againstSmallTasks(n: number): Promise<Table> {
  const contender = contendersOn(stencil, stencilProblem(n));
  const ours = await contender();
  const peers = [];
  for (const points of SMALL_BLOCKS)
    peers.push(
      await contender({ grain: { tiles: { n: points }, blocks: 'tile', fusion: 'none' } }),
    );
  const [{ seconds }, ...theirs] = await inTurn([ours, ...peers].map(({ side }) => side));
  const { data, tasks } = await ours.result('x');
  const rows = [];
  for (const [at, peer] of peers.entries()) {
    const result = await peer.result('x');
    rows.push({
      name: `Stencil1D ${n}, against blocks of ${SMALL_BLOCKS[at]}`,
      peer: 'small-tasks',
      speedup: theirs[at].seconds / seconds,
      maxError: largestError(data, result.data),
      seconds,
      peerSeconds: theirs[at].seconds,
      tasks,
      peerTasks: result.tasks,
      grain: describeGrain(ours),
    });
  }
  return { title: `Stencil1D on StarPU with ${WORKERS} workers`, rows };
}
