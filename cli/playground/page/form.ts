// The left side of the page: the editors and the settings, as one `Problem`.
import { EXTRACTOR_NAMES } from '../../../src/extract/extractor.js';
import { cleanLayout, cleanText, cleanWords } from '../../../src/text.js';
import { Editor } from './editor.js';
import { element } from './elements.js';
import { KINDS } from './examples.js';
import type { Failure, Field, Kind, Problem } from './messages.js';

type Control = Editor | HTMLInputElement | HTMLSelectElement;

const CLEANERS = { rules: cleanWords, egg: String, tensor: cleanText, image: cleanText };

export class Form {
  private kind: Kind = 'rules';
  private readonly target = element('target', HTMLSelectElement);
  private readonly controls: Readonly<Record<Field, Control>>;

  constructor(onEdit: () => void) {
    const editor = (id: string, numbered: boolean): Editor =>
      new Editor(element(id, HTMLElement), { labelId: `${id}-label`, numbered, onEdit });
    const extractor = element('extractor', HTMLSelectElement);
    extractor.append(...EXTRACTOR_NAMES.map((name) => new Option(name)));
    element('settings', HTMLElement).addEventListener('input', onEdit);
    element('cores', HTMLInputElement).placeholder = String(navigator.hardwareConcurrency);
    this.controls = {
      source: editor('source', true),
      term: editor('term', false),
      grid: element('grid', HTMLInputElement),
      ranges: element('ranges', HTMLInputElement),
      extractor,
      target: this.target,
      cores: element('cores', HTMLInputElement),
      timeLimit: element('time-limit', HTMLInputElement),
      nodeLimit: element('node-limit', HTMLInputElement),
    };
  }

  read(): Problem {
    const fields = Object.entries(this.controls).map(([field, { value }]) => [field, value]);
    return { kind: this.kind, ...Object.fromEntries(fields) } as Problem;
  }

  fill(problem: Problem): void {
    const { kind } = problem;
    this.kind = kind;
    this.target.replaceChildren(...KINDS[kind].targets.map((name) => new Option(name)));
    for (const [field, control] of Object.entries(this.controls)) {
      control.value = problem[field as Field];
      if (control instanceof Editor)
        control.clean = field === 'term' ? cleanLayout : CLEANERS[kind];
    }
    for (const part of Array.from(document.querySelectorAll<HTMLElement>('[data-kinds]')))
      part.hidden = !part.dataset.kinds?.split(' ').includes(kind);
  }

  mark({ field, marks = [] }: Failure): void {
    const control = field && this.controls[field];
    if (!(control instanceof Editor)) control?.setAttribute('aria-invalid', 'true');
    else control.mark(marks);
  }

  unmark(): void {
    for (const control of Object.values(this.controls)) {
      if (control instanceof Editor) control.unmark();
      else control.removeAttribute('aria-invalid');
    }
  }

  goTo({ field, marks: [place] = [] }: Failure): void {
    const control = field && this.controls[field];
    if (!(control instanceof Editor)) control?.focus();
    else if (place) control.goTo(place);
  }
}
