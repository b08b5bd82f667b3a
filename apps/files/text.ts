// From a file's bytes to its text.

import { TaskfitError } from "taskfit";
import { formatCount } from "../support/format.js";
import { inputError } from "./errors.js";

/** A JavaScript string holds a little more than this. */
export const MAX_FILE_BYTES = 500_000_000;

const SPREADSHEET = "this is a spreadsheet or an archive, not text. Save the sheet as CSV";
const SIGNATURES: readonly (readonly [start: readonly number[], message: string])[] = [
  [[0x50, 0x4b, 0x03, 0x04], SPREADSHEET],
  [[0xd0, 0xcf, 0x11, 0xe0], SPREADSHEET],
  [[0x1f, 0x8b], "this is compressed with gzip. Unpack it first"],
];

export function checkSize(bytes: number): void {
  if (bytes > MAX_FILE_BYTES)
    throw new TaskfitError("limit", `the file is past the limit of ${formatCount(MAX_FILE_BYTES)} bytes`);
}

/** By its byte-order mark, or by the zero half of a first character that is ASCII. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
}

function decode(bytes: Uint8Array, notes: string[]): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    if (encoding !== "utf-8") throw inputError("the file starts as UTF-16, but is damaged or cut short");
    if (bytes[0] === 0xef && bytes[1] === 0xbb)
      throw inputError("the file starts as UTF-8, but is damaged or cut short");
    notes.push("not UTF-8, so read as Windows-1252");
    // Without `stream`, some releases of Node decode it as Latin-1.
    return new TextDecoder("windows-1252").decode(bytes, { stream: true });
  }
}

export function lineAt(text: string, position: number): number {
  return text.slice(0, position).split("\n").length;
}

/** Every line of the result ends in "\n" alone. */
export function textOf(bytes: Uint8Array, notes: string[]): string {
  checkSize(bytes.length);
  for (const [start, message] of SIGNATURES) {
    if (start.every((byte, index) => bytes[index] === byte)) throw inputError(message);
  }
  const text = decode(bytes, notes).replace(/\r+\n|\r/g, "\n");
  const zero = text.indexOf("\0");
  if (zero >= 0) throw inputError(`line ${lineAt(text, zero)}: a NUL character, so this is not UTF-8 or UTF-16 text`);
  if (!/\S/.test(text)) throw inputError("the file is empty");
  return text;
}
