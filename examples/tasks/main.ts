// node dist/examples/tasks/main.js [FOLDER] [tiny]: runs the applications at small or tiny
// sizes, and writes their characterizations, plots and timelines to out/tasks/ or that folder.
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { taskPlots, taskTimeline } from 'eggwright/report';
import { optimizeTasks } from 'eggwright/tasks';
import { cholesky, choleskyProblem } from './cholesky.js';
import { crystal, dynamicsProblem } from './dynamics-problem.js';
import { dynamics } from './dynamics.js';
import { hull, hullProblem } from './hull.js';
import { mergeSort, sortProblem } from './merge-sort.js';
import { radar, radarProblem } from './radar.js';
import { stencil, stencilProblem } from './stencil.js';

const folder = process.argv[2] ?? join('out', 'tasks');
await mkdir(folder, { recursive: true });

/** A reader never finds half a file. */
async function save(name: string, text: string): Promise<void> {
  const partial = join(folder, `${name}.${process.pid}.part`);
  await writeFile(partial, text);
  await rename(partial, join(folder, name));
}

const isTiny = process.argv[3] === 'tiny';
const [side, cells] = isTiny ? [16, 4] : [80, 7];
const applications = [
  { graph: cholesky, ...choleskyProblem(isTiny ? 64 : 500) },
  { graph: stencil, ...stencilProblem(isTiny ? 1000 : 100_000) },
  { graph: radar, ...radarProblem({ rows: side, columns: side, pulses: 64 }) },
  { graph: dynamics, ...dynamicsProblem(crystal([cells, cells, cells]), isTiny ? 1 : 5) },
  { graph: mergeSort, ...sortProblem(isTiny ? 1000 : 200_000) },
  { graph: hull, ...hullProblem(isTiny ? 100 : 200_000) },
];

for (const { graph, ranges, inputs } of applications) {
  const plan = await optimizeTasks(graph, { ranges, workers: 2 });
  const compiled = await plan.compile();
  const { tasks, seconds, spans = [] } = await compiled.run(inputs, { trace: true });
  const [counted, estimated] = [await plan.count(inputs), plan.estimate()];

  const { name, work, parallelism } = counted;
  console.log(`${name}: ${tasks} tasks in ${seconds.toPrecision(2)} s on ${compiled.target}`);
  console.log(`  tiles ${JSON.stringify(plan.grain.tiles)}, parallelism ${parallelism.toFixed(1)}`);
  console.log(
    `  ${work.toPrecision(3)} operations counted, and ${estimated.work.toPrecision(3)} ${estimated.guessed ? 'guessed' : 'estimated'}`,
  );

  await save(`${name}.json`, JSON.stringify(counted));
  for (const [plot, svg] of Object.entries(taskPlots(counted)))
    await save(`${name}-${plot}.svg`, svg);
  await save(`${name}-modelled.trace.json`, taskTimeline(counted.spans));
  await save(`${name}-measured.trace.json`, taskTimeline(spans));
}
console.log(`Plots and timelines are in ${folder}. Perfetto opens the files *.trace.json.`);
