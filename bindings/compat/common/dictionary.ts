// Flat dictionaries as people type them: JSON, a Python literal, or either after a shell has eaten its quotes.
// No JSON dialect reads the last, where a name such as node:10.0.0.1 holds colons.

/** A name or a value, with its quotes and escapes undone. */
export interface Token {
  readonly text: string;
  readonly isQuoted: boolean;
}

const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'`;
/** Being greedy, a bare name runs to the last colon of its entry. */
const BARE_NAME = String.raw`[^\s,{}"'][^,{}"']*(?=:)`;
const BARE_VALUE = String.raw`[^\s,:{}"']+`;
const ENTRY = new RegExp(String.raw`\s*(${QUOTED}|${BARE_NAME})\s*:\s*(${QUOTED}|${BARE_VALUE})\s*(?:,|$)`, "gy");
const WHOLLY_QUOTED = new RegExp(`^(?:${QUOTED})$`);

const ESCAPE = /\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))/g;
const ESCAPED: Readonly<Record<string, string>> = {
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  "/": "/",
  "\\": "\\",
  '"': '"',
  "'": "'",
};

function undoEscape(sequence: string, unit?: string, byte?: string, character = ""): string {
  const hex = unit ?? byte;
  return hex === undefined ? (ESCAPED[character] ?? sequence) : String.fromCharCode(Number.parseInt(hex, 16));
}

export function readToken(text: string): Token {
  const trimmed = text.trim();
  const isQuoted = WHOLLY_QUOTED.test(trimmed);
  return { text: isQuoted ? trimmed.slice(1, -1).replace(ESCAPE, undoEscape) : trimmed, isQuoted };
}

/** The entries of `{name: value, ...}` in order, repeats included, or undefined if the text is not of that form. */
export function readDictionary(text: string): [name: Token, value: Token][] | undefined {
  const trimmed = text.trim();
  if (!trimmed.startsWith("{") || !trimmed.endsWith("}")) return undefined;
  const body = trimmed.slice(1, -1).trim();
  const matches = [...body.matchAll(ENTRY)];
  if (matches.reduce((length, [entry]) => length + entry.length, 0) !== body.length) return undefined;
  return matches.map(([, name = "", value = ""]) => [readToken(name), readToken(value)]);
}
