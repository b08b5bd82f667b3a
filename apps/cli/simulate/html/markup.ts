// An `html` template tag that escapes every value, except markup that it made itself.

import { printable } from "../../../support/text.js";

export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | readonly Part[];

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (typeof part === "object") return part.map(sourceOf).join("");
  return printable(String(part)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...parts.map(sourceOf)));
}
