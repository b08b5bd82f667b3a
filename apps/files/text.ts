// From a file's bytes to its text.

import { chardet } from "jschardet";
import { TaskfitError } from "taskfit";
import { formatCount } from "../support/format.js";
import { inputError } from "./errors.js";

/** A JavaScript string holds a little more than this. */
export const MAX_FILE_BYTES = 500_000_000;

/** Given more to choose from, the detector takes a lone "é" for Cyrillic. */
const DETECTION = {
  includeEncodings: ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"],
  compatNames: false,
};
const LEGACY = "Windows-1252";
const FENCE = /^(?:```|~~~).*$/gm;

export function checkSize(bytes: number, what = "the file"): void {
  if (bytes > MAX_FILE_BYTES)
    throw new TaskfitError("limit", `${what} is past the limit of ${formatCount(MAX_FILE_BYTES)} bytes`);
}

/** The detector reads only the start of what it is given, and a long table may have its one accent near the end. */
function sampleOf(bytes: Uint8Array): Uint8Array {
  let plain = 0;
  while (plain < bytes.length && (bytes[plain] as number) > 0 && (bytes[plain] as number) < 0x80) plain++;
  return bytes.subarray(plain);
}

/** The detector names no byte order for a file with a mark, and the wrong one or none for a table of mostly digits. */
function encodingOf(bytes: Uint8Array): string {
  if (chardet.detect(sampleOf(bytes), DETECTION).encoding === "cp1252") return LEGACY;
  if (bytes[0] === 0xfe || bytes[0] === 0) return "UTF-16BE";
  return bytes[0] === 0xff || bytes[1] === 0 ? "UTF-16LE" : "UTF-8";
}

function decode(bytes: Uint8Array, notes: string[]): string {
  const encoding = encodingOf(bytes);
  const isLegacy = encoding === LEGACY;
  if (isLegacy) notes.push(`not UTF-8, so read as ${encoding}`);
  try {
    // Without `stream`, some releases of Node decode Windows-1252 as Latin-1.
    return new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: isLegacy });
  } catch {
    throw inputError(`this is not ${encoding} text, or it is damaged or cut short. Save it as UTF-8`);
  }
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
  if (!/\S/.test(text)) throw inputError("the file is empty");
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
