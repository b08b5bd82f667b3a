// Users' text and values, made safe to print in a message.

/** Characters that end a line, or that a terminal acts on. */
const CONTROL = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
/** Those, and the invisible ones that make two different names look the same. */
const CONTROL_OR_INVISIBLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Cf}]/gu;
const PLAIN_NAME = /^[\p{L}\p{N}_./:-]+$/u;
const MAX_QUOTED_LENGTH = 80;

function escapeAll(text: string, characters: RegExp): string {
  return text.replace(characters, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** The text on one line, with its control characters escaped. */
export function printable(text: string): string {
  return escapeAll(text, CONTROL);
}

/** A value from JSON, YAML or a table. Text is quoted, and cut short if it is long. */
export function show(value: unknown): string {
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "a list" : "an object";
  if (typeof value !== "string") return String(value);
  const ellipsis = value.length > MAX_QUOTED_LENGTH ? "…" : "";
  return escapeAll(JSON.stringify(value.slice(0, MAX_QUOTED_LENGTH) + ellipsis), CONTROL_OR_INVISIBLE);
}

/** A name, in quotes only if it would be hard to read without them. */
export function showName(name: string): string {
  return name.length <= MAX_QUOTED_LENGTH && PLAIN_NAME.test(name) ? name : show(name);
}
