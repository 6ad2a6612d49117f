import type { Job, Report } from './highs.js';

export function runJob(job: Job, report: (report: Report) => void): Promise<void>;
