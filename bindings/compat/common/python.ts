// Text as Python reads it. `trim`, `Number` and `sort` each differ from it in ways that users' input reaches.

/** What `str.isspace` accepts. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts the four separator controls as spaces.
export const SPACE = /[\p{White_Space}\x1c-\x1f]/u;

const DIGITS = String.raw`\d+(?:_\d+)*`;
const INTEGER = new RegExp(`^[+-]?${DIGITS}$`);
const DECIMAL = new RegExp(String.raw`^[+-]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`, "i");
const INFINITY = /^[+-]?inf(?:inity)?$/i;
const NOT_A_NUMBER = /^[+-]?nan$/i;

export function strip(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (end > start && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** The text before and after the first separator. There is no second half without one. */
export function partition(text: string, separator: string): [before: string, after: string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + separator.length)];
}

/** `int(text)`, or undefined where that raises. */
export function readInteger(text: string): bigint | undefined {
  const bare = strip(text);
  return INTEGER.test(bare) ? BigInt(bare.replaceAll("_", "")) : undefined;
}

/** A number written in digits, which leaves out `inf` and `nan`. */
export function readDecimal(text: string): number | undefined {
  return DECIMAL.test(text) ? Number(text.replaceAll("_", "")) : undefined;
}

/** `float(text)`, or undefined where that raises. */
export function readFloat(text: string): number | undefined {
  const bare = strip(text);
  if (INFINITY.test(bare)) return bare.startsWith("-") ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return NOT_A_NUMBER.test(bare) ? Number.NaN : readDecimal(bare);
}

/** The order of `sorted`. */
export function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
