// A table that sorts by any column, and makes its rows as they scroll into view.

import { whole } from '../html/figures.js';
import { button, html, lazily, type Child } from './dom.js';

export interface Column<Row> {
  readonly name: string;
  /** What it sorts by. */
  readonly value: (row: Row) => number | string;
  readonly show?: (row: Row) => Child;
  /** `number` stands to the right, and sorts with the largest first. */
  readonly look?: 'number' | 'code' | 'code wide';
}

export const figure = <Row>(
  name: string,
  value: (row: Row) => number,
  show: (value: number) => Child = whole,
): Column<Row> => ({ name, value, look: 'number', show: (row) => show(value(row)) });

interface TableOptions<Row> {
  readonly sortedBy?: string;
  /** For the mouse. A button in some cell must do the same for the keyboard. */
  readonly onRow?: (row: Row) => void;
  /** A number for each row, by which `markRow` finds it. */
  readonly keyOf?: (row: Row) => number;
}

/** Marks one row of the tables in an element as the selected one. */
export function markRow(element: Element, key: number | undefined): void {
  element.querySelector('tr.selected')?.classList.remove('selected');
  element.querySelector(`tr[data-key="${key}"]`)?.classList.add('selected');
}

/** A column that is false is left out. */
export function table<Row>(
  rows: readonly Row[],
  offered: readonly (Column<Row> | false)[],
  { sortedBy, onRow, keyOf }: TableOptions<Row> = {},
): HTMLElement {
  const columns = offered.filter((column) => column !== false);
  const body = html('tbody', '');
  let more: HTMLElement = html('span', '');
  const render = (row: Row): HTMLElement => {
    const cells = columns.map(({ value, show, look }) =>
      html('td', look ?? '', show ? show(row) : String(value(row))),
    );
    const line = html('tr', { class: onRow && 'active', 'data-key': keyOf?.(row) }, cells);
    if (onRow) line.addEventListener('click', () => onRow(row));
    return line;
  };
  const show = (sorted: readonly Row[]): void => {
    body.replaceChildren();
    more.replaceWith((more = lazily(body, sorted, render, 60, true)));
  };
  const sort = (at: number): void => {
    const { value, look } = columns[at];
    const was = heads[at].ariaSort;
    const descends = was ? was === 'ascending' : look === 'number';
    for (const head of heads) head.ariaSort = null;
    heads[at].ariaSort = descends ? 'descending' : 'ascending';
    const keyed = rows.map((row) => ({ row, key: value(row) }));
    keyed.sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0) * (descends ? -1 : 1));
    show(keyed.map(({ row }) => row));
  };
  const heads = columns.map(({ name, look }, at) =>
    html(
      'th',
      { scope: 'col', class: look === 'number' ? look : undefined },
      button('', () => sort(at), name),
    ),
  );
  const made = html(
    'div',
    'table',
    html('table', '', html('thead', '', html('tr', '', heads)), body),
    more,
  );
  const first = columns.findIndex(({ name }) => name === sortedBy);
  if (first >= 0) sort(first);
  else show(rows);
  return made;
}
