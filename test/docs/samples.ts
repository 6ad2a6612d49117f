// Turns the blocks of a page into samples, each with the output that the page shows for it.
// docs/internals/testing.md has the rules.
import type { Block, Page } from './markdown.js';

const KINDS = ['js', 'ts', 'sh', 'cpp', 'json', 'tensor', 'image', 'rules'] as const;
const MARKS = ['file', 'needs', 'status', 'sketch'];

export interface Part {
  readonly block: Block;
  output?: string;
}

/** One block, or the blocks of one program. */
export interface Sample {
  readonly place: string;
  readonly kind: (typeof KINDS)[number];
  readonly needs: string | undefined;
  readonly parts: Part[];
}

const isProgram = (language: string): boolean => language === 'js' || language === 'ts';

/** In running order. A program runs where its last block stands. */
export function samplesOf({ path, blocks, prose }: Page): Sample[] {
  if (/^\n {4,}\S|^ *(```|~~~)/m.test(prose))
    throw new Error(`${path} has an indented or unclosed block, which no test would run`);
  const samples = new Set<Sample>();
  let program: Sample | undefined;
  let latest: Part | undefined;
  for (const block of blocks) {
    const { language, marks, code, line } = block;
    const place = `${path}:${line}`;
    const unknown = Object.keys(marks).find((mark) => !MARKS.includes(mark));
    if (unknown) throw new Error(`${place}: there is no mark ${unknown}`);
    if (language === 'text') {
      if ('sketch' in marks) continue;
      if (!latest || latest.output !== undefined)
        throw new Error(`${place}: no sample prints this text`);
      latest.output = code;
      continue;
    }
    const kind = KINDS.find((known) => known === language);
    if (!kind) throw new Error(`${place}: no test runs a block of the kind "${language}"`);
    const part = { block };
    latest = isProgram(kind) || kind === 'sh' ? part : undefined;
    const continued = program?.kind === kind && !/^import /m.test(code) ? program : undefined;
    const sample = continued ?? { place, kind, needs: marks.needs, parts: [] };
    sample.parts.push(part);
    samples.delete(sample);
    samples.add(sample);
    if (isProgram(kind)) program = sample;
  }
  return [...samples];
}

export const codeOf = ({ parts }: Sample): string => parts.map(({ block }) => block.code).join('');

/** Whether `shown` is what was printed, where `...` stands for any text. */
export function agrees(printed: string, shown: string): boolean {
  const tidy = (text: string): string => text.replaceAll(/ +$/gm, '').trimEnd();
  const pieces = tidy(shown).split('...');
  const pattern = pieces.map((piece) => piece.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('.*');
  return new RegExp(`^${pattern}$`, 's').test(tidy(printed));
}
