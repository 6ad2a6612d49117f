// A CodeMirror editor for our text formats, which can point at the place of an error.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import {
  bracketMatching,
  HighlightStyle,
  StreamLanguage,
  syntaxHighlighting,
} from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { Place } from '../../../src/errors.js';
import type { Mark } from './messages.js';

const DECLARATION =
  /^(range|output|constant|symmetry|input|boundary|mask|scalar|fold|cost|arity|interface|phase)(?=\s+[^\s=:])/;
const NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_]*/u;
const WORD_OR_SIGN = /^.(?:(?<=[?\p{L}\p{N}_])[\p{L}\p{M}\p{N}_]*)?/u;

const language = StreamLanguage.define({
  languageData: { commentTokens: { line: '#' } },
  token(stream) {
    if (stream.sol() && stream.match(/^\s*;.*/)) return 'comment';
    if (stream.sol() && stream.match(DECLARATION)) return 'keyword';
    if (stream.sol() && stream.match(/^[^\s#(]+:(?=\s)/)) return 'labelName';
    if (stream.match(/^#.*/)) return 'comment';
    if (stream.match(/^\?[^\s()[\]]+/)) return 'variableName';
    if (stream.match(/^(<=>|==?>|if(?= \())/)) return 'keyword';
    if (stream.match(/^\d+\.?\d*(e[+-]?\d+)?/)) return 'number';
    if (!stream.match(NAME)) stream.next();
    return null;
  },
});

/** The colours are in style.css, for light and dark. */
const highlighting = HighlightStyle.define([
  { tag: tags.keyword, class: 'keyword' },
  { tag: tags.labelName, class: 'rule-name' },
  { tag: tags.comment, class: 'comment' },
  { tag: tags.variableName, class: 'variable' },
  { tag: tags.number, class: 'number' },
]);

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  /** What the reader does to a text before it counts columns. */
  clean = (text: string): string => text;

  constructor(
    parent: HTMLElement,
    { labelId, numbered, onEdit }: { labelId: string; numbered: boolean; onEdit: () => void },
  ) {
    this.extensions = [
      numbered ? lineNumbers() : [],
      EditorView.lineWrapping,
      history(),
      bracketMatching(),
      language,
      syntaxHighlighting(highlighting),
      // Ctrl-Enter belongs to the page.
      keymap.of([...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'), ...historyKeymap]),
      EditorView.contentAttributes.of({ 'aria-labelledby': labelId }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit()),
    ];
    this.view = new EditorView({ parent, extensions: this.extensions });
  }

  get value(): string {
    return this.view.state.doc.toString();
  }

  /** Opens another text, with a history of its own. */
  set value(doc: string) {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
  }

  /** Underlines the word at each place, and scrolls to the first. */
  mark(marks: readonly Mark[]): void {
    const { state } = this.view;
    const errors = marks.map(({ message, ...place }) => {
      const from = this.offsetOf(place);
      const rest = state.sliceDoc(from, state.doc.lineAt(from).to);
      const to = from + (WORD_OR_SIGN.exec(rest)?.[0].length ?? 0);
      return { from, to, message, severity: 'error' as const };
    });
    const effects = errors.slice(0, 1).map(({ from }) => EditorView.scrollIntoView(from));
    this.view.dispatch(setDiagnostics(state, errors), { effects });
  }

  unmark(): void {
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }

  goTo(place: Place): void {
    this.view.dispatch({ selection: { anchor: this.offsetOf(place) }, scrollIntoView: true });
    this.view.focus();
  }

  /** The text may have become shorter since the run. */
  private offsetOf({ line, column }: Place): number {
    const { doc } = this.view.state;
    const { from, to, text } = doc.line(Math.min(line, doc.lines));
    let counted = 0;
    for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
      counted += this.clean(letter).length;
      if (counted >= column) return from + index;
    }
    return to;
  }
}
