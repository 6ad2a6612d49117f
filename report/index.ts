// eggwright/report: results as tables and pictures.

export { comparisonCsv } from './comparison-csv.js';
export { comparisonPlot } from './comparison-plot.js';
export { comparisonTable } from './comparison-table.js';
export { taskPlots } from './task-plots.js';
export { taskTimeline } from './task-timeline.js';
