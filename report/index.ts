// eggwright/report: results as tables and pictures.

export { comparisonCsv } from './comparison-csv.js';
export { comparisonPlot } from './comparison-plot.js';
export { comparisonTable } from './comparison-table.js';
export { htmlReport } from './html/index.js';
export type { HtmlReportOptions, ReportSubject } from './html/subject.js';
export { taskPlots } from './task-plots.js';
export { taskTimeline } from './task-timeline.js';
