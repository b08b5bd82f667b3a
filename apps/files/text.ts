// From a file's bytes to its text.

import iconv from "iconv-lite";
import { chardet } from "jschardet";
import { TaskfitError } from "taskfit";
import { formatBytes } from "../support/format.js";
import { inputError } from "./errors.js";

/** A JavaScript string holds a little more than this. */
export const MAX_FILE_BYTES = 500_000_000;

/**
 * Given more to choose from, the detector takes a lone "é" for Cyrillic. It names no encoding for UTF-16 that has no
 * mark. Asked for the byte order, it gets a table of digits wrong, and the decoder does not.
 */
const DETECTION = { includeEncodings: ["utf-8", "utf-16", "cp1252"], compatNames: false };
const FENCE = /^(?:```|~~~).*$/gm;

export function checkSize(bytes: number, what = "the file"): void {
  if (bytes > MAX_FILE_BYTES)
    throw new TaskfitError("limit", `${what} is past the limit of ${formatBytes(MAX_FILE_BYTES)}`);
}

/** The detector takes 30 ms a megabyte, and so reads only the start. A long table's one accent may be near its end. */
function pastAscii(bytes: Uint8Array): Uint8Array {
  let start = 0;
  while (start < bytes.length && (bytes[start] as number) > 0 && (bytes[start] as number) < 0x80) start++;
  return bytes.subarray(start);
}

function decode(bytes: Uint8Array, notes: string[]): string {
  const { encoding } = chardet.detect(pastAscii(bytes), DETECTION);
  if (encoding === "cp1252") notes.push("not UTF-8, so read as Windows-1252");
  const name = encoding ?? "utf-16";
  // The decoder would drop half a character in silence.
  if (name === "utf-16" && bytes.length % 2 === 1) throw inputError("this is not UTF-8, and as UTF-16 it is cut short");
  return iconv.decode(bytes, name);
}

export function lineAt(text: string, position: number): number {
  return text.slice(0, position).split("\n").length;
}

/** Of Markdown with one fenced block, the block alone, on the lines that it had. */
function unfenced(text: string): string {
  if (!text.includes("```") && !text.includes("~~~")) return text;
  const [open, close, another] = text.matchAll(FENCE);
  if (!open || !close || another) return text;
  const before = text.slice(0, open.index);
  const isInsideQuotes = before.split('"').length % 2 === 0;
  if (isInsideQuotes) return text;
  return before.replace(/[^\n]+/g, "") + text.slice(open.index + open[0].length, close.index);
}

/** Every line of the result ends in "\n" alone. */
export function textOf(bytes: Uint8Array, notes: string[]): string {
  checkSize(bytes.length);
  const decoded = decode(bytes, notes);
  const text = unfenced(decoded.includes("\r") ? decoded.replace(/\r+\n|\r/g, "\n") : decoded);
  const zero = text.indexOf("\0");
  if (zero >= 0) throw inputError(`line ${lineAt(text, zero)}: a NUL character, so this is not UTF-8 or UTF-16 text`);
  const lost = text.indexOf("\ufffd");
  if (lost >= 0)
    notes.push(`line ${lineAt(text, lost)}: a character is damaged, and is read as "\ufffd". Save it as UTF-8`);
  if (!/\S/.test(text)) throw inputError("the file is empty");
  if (!/[!-~]/.test(text)) throw inputError("this is not UTF-8, UTF-16 or Windows-1252 text");
  return text;
}

/** Each line with its number, without making a list of them all. */
export function* linesOf(text: string): Generator<[line: string, number: number]> {
  for (let start = 0, number = 1; start < text.length; number++) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    yield [text.slice(start, end), number];
    start = end + 1;
  }
}
