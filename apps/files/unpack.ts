// Files that are not text as they stand: gzip and workbooks.

import { printable } from "../support/text.js";
import { at, inputError } from "./errors.js";
import type { Workbook } from "./table/grid.js";
import { checkSize } from "./text.js";

/** What the readers take: the bytes of a text, or a workbook's sheets. */
export type Content = Uint8Array | Workbook;

const GZIP = [0x1f, 0x8b];
const ZIP = [0x50, 0x4b, 0x03, 0x04];
const UNREAD: readonly (readonly [start: readonly number[], message: string])[] = [
  [[0xd0, 0xcf, 0x11, 0xe0], "this is an .xls workbook, or one with a password. Save it as .xlsx or CSV, without one"],
  [[0x42, 0x5a, 0x68, 0x39, 0x31], "this is compressed with bzip2. Unpack it first"],
  [[0xfd, 0x37, 0x7a, 0x58], "this is compressed with xz. Unpack it first"],
  [[0x28, 0xb5, 0x2f, 0xfd], "this is compressed with zstd. Unpack it first"],
];
/** A piece this long unpacks to a few megabytes at most. */
const PIECE_LENGTH = 8192;

function startsWith(bytes: Uint8Array, start: readonly number[]): boolean {
  return start.every((byte, index) => bytes[index] === byte);
}

function damaged(): never {
  throw inputError("the file starts as gzip, but is damaged or cut short");
}

/** Fed in small pieces, since the stream unpacks each whole, however slowly its output is read. */
async function forEachUnpacked(bytes: Uint8Array, visit: (piece: Uint8Array) => void): Promise<void> {
  let start = 0;
  const source = new ReadableStream<BufferSource>({
    pull(controller) {
      if (start >= bytes.length) controller.close();
      else controller.enqueue(bytes.slice(start, start + PIECE_LENGTH));
      start += PIECE_LENGTH;
    },
  });
  const reader = source.pipeThrough(new DecompressionStream("gzip")).getReader();
  try {
    for (;;) {
      const { done, value } = await reader.read().catch(damaged);
      if (done) return;
      visit(value);
    }
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

/** It is measured before any of it is kept, so a small file that unpacks past the limit costs no memory. */
async function gunzip(bytes: Uint8Array): Promise<Uint8Array> {
  let length = 0;
  await forEachUnpacked(bytes, (piece) => {
    length += piece.length;
    checkSize(length, "unpacked, the file");
  });
  const whole = new Uint8Array(length);
  let filled = 0;
  await forEachUnpacked(bytes, (piece) => {
    whole.set(piece, filled);
    filled += piece.length;
  });
  return whole;
}

async function contentOf(packed: Uint8Array): Promise<Content> {
  const bytes = startsWith(packed, GZIP) ? await gunzip(packed) : packed;
  const unread = UNREAD.find(([start]) => startsWith(bytes, start));
  if (unread) throw inputError(unread[1]);
  if (!startsWith(bytes, ZIP)) return bytes;
  const { openWorkbook } = await import("./workbook.js");
  return openWorkbook(bytes);
}

/** Any other file is returned as it is. An error names the file. */
export async function unpack(bytes: Uint8Array, name: string): Promise<Content> {
  try {
    return await contentOf(bytes);
  } catch (error) {
    throw at(printable(name), error);
  }
}
