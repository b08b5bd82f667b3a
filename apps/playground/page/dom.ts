// Users' text reaches the page only as text nodes, never as HTML.

import type { Note } from "../../analysis/inputs.js";

export function find<Found extends Element = HTMLElement>(selector: string, root: ParentNode = document): Found {
  const found = root.querySelector<Found>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function appendTemplate(parent: Element, selector: string): void {
  parent.append(find<HTMLTemplateElement>(selector).content.cloneNode(true));
}

/** Leaves equal content alone, so that a screen reader does not say it again. */
export function show(parent: Element, ...children: (Node | string)[]): void {
  const next = element("div", "", ...children);
  if (next.innerHTML !== parent.innerHTML) parent.replaceChildren(...next.childNodes);
}

export function figure(label: string, value: string): HTMLElement {
  return element("div", "", element("dt", "", label), element("dd", "", value));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showNotes(list: Element, notes: readonly Note[]): void {
  show(list, ...notes.map(({ file, text }) => element("li", "", `${file}: ${text}`)));
}
