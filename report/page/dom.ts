// Makes elements. Text only ever becomes a text node, so no name can turn into markup.

import { whole } from '../html/figures.js';

export type Child = Node | string | false | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

function fill<Made extends Element>(element: Made, attributes: Attributes, children: Child): Made {
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) element.setAttribute(name, String(value));
  const add = (child: Child): void => {
    if (typeof child === 'string' || child instanceof Node) element.append(child);
    else if (child) child.forEach(add);
  };
  add(children);
  return element;
}

/** `look` is a class name, or all attributes. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  look: string | Attributes,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const attributes = typeof look === 'string' ? { class: look || undefined } : look;
  return fill(document.createElement(tag), attributes, children);
}

export const svg = <Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes,
  ...children: Child[]
): SVGElementTagNameMap[Tag] =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function button(
  look: string | Attributes,
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const made = html('button', look, ...children);
  made.addEventListener('click', (event) => {
    event.stopPropagation();
    onClick();
  });
  return made;
}

export function meter(part: number, all: number): HTMLElement {
  const made = html('span', { class: 'meter', 'aria-hidden': true });
  made.style.setProperty('--share', String(all > 0 ? Math.min(1, part / all) : 0));
  return made;
}

export const section = (title: string, ...children: Child[]): HTMLElement =>
  html('section', '', html('h3', '', title), children);

export const note = (...children: Child[]): HTMLElement => html('p', 'note', children);

/** Those whose value is false are left out. */
export function facts(look: string, list: readonly (readonly [string, Child])[]): HTMLElement {
  const pairs = list.map(
    ([name, value]) =>
      value !== false && html('div', '', html('dt', '', name), html('dd', '', value)),
  );
  return html('dl', look, pairs);
}

/**
 * Fills `holder` with the first few items, and gives a button for more. With `endless`, scrolling
 * to the button presses it.
 */
export function lazily<Item>(
  holder: Element,
  items: readonly Item[],
  render: (item: Item) => Node,
  first: number,
  endless = false,
): HTMLElement {
  let shown = 0;
  const watcher = new IntersectionObserver((entries) => {
    if (entries.some(({ isIntersecting }) => isIntersecting)) extend(100);
  });
  const more = button('more', () => extend(Math.max(first, 30)));
  const extend = (count: number): void => {
    holder.append(...items.slice(shown, (shown += count)).map(render));
    more.hidden = shown >= items.length;
    more.textContent = more.hidden ? '' : `Show more (${whole(items.length - shown)} left)`;
    watcher.disconnect();
    if (endless && !more.hidden) watcher.observe(more);
  };
  extend(first);
  return more;
}

export function list<Item>(
  look: string,
  items: readonly Item[],
  render: (item: Item) => Child,
  first: number,
): Child {
  const holder = html('ol', look);
  return [holder, lazily(holder, items, (item) => html('li', '', render(item)), first)];
}

/** A section of rows, or nothing if there are none. */
export const rowsOf = <Item>(
  title: string,
  items: readonly Item[],
  render: (item: Item) => Child,
  first: number,
): Child => items.length > 0 && section(title, list('rows', items, render, first));
