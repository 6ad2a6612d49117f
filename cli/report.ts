// `--report`: the page that shows why a result won. Its code is loaded only when it is asked for.
import { basename } from 'node:path';
import { Option } from 'commander';
import type { HtmlReportOptions, ReportSubject } from '../report/index.js';
import { outputPath } from './destinations.js';
import type { OutputFile } from './files.js';

export const reportOption = (): Option =>
  new Option(
    '--report <file.html>',
    'write a page that shows the search, and why this result won',
  ).argParser(outputPath);

/** @param source The file that the command read, which gives the page its title. */
export async function reportFiles(
  path: string | undefined,
  source: string,
  subject: () => ReportSubject,
  options?: HtmlReportOptions,
): Promise<OutputFile[]> {
  if (path === undefined) return [];
  const { htmlReport } = await import('../report/index.js');
  const title = source === '-' ? undefined : basename(source);
  return [{ path, content: await htmlReport(subject(), { ...options, title }) }];
}
