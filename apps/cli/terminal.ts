// Results go to standard output. Notes and progress go to standard error.

import { once } from "node:events";

/** Work that ends sooner than this shows no progress. */
const FIRST_UPDATE_MS = 400;
const UPDATE_INTERVAL_MS = 100;
const CHUNK_LENGTH = 1 << 16;

const showsProgress = process.stderr.isTTY && process.env.TERM !== "dumb";
let shownAt = 0;
let isShown = false;

export function bold(text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? `\u001b[1m${text}\u001b[22m` : text;
}

function draw(text: string): void {
  // A line that wraps could not be erased.
  process.stderr.write(`\r${text.slice(0, (process.stderr.columns || 80) - 1)}\u001b[K`);
  isShown = text !== "";
  shownAt = performance.now();
}

/** On a terminal, one line that says how far the work is. Without a share it shows at once: no update will follow. */
export function progress(label: string, share?: number): void {
  if (!showsProgress) return;
  if (share === undefined) draw(`${label}...`);
  else if (performance.now() > Math.max(FIRST_UPDATE_MS, shownAt + UPDATE_INTERVAL_MS))
    draw(`${label}... ${Math.floor(share * 100)}%`);
}

export function endProgress(): void {
  if (isShown) draw("");
}

export function warn(message: string): void {
  endProgress();
  console.error(`taskfit: ${message}`);
}

/** Prints the pieces as fast as the reader takes them, so that they are never all in memory. */
export async function print(pieces: Iterable<string>): Promise<void> {
  endProgress();
  let chunk = "";
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
    chunk = "";
  }
  process.stdout.write(chunk);
}

/** Each piece is written before the next is asked for, so they may share one buffer. */
export async function printBytes(pieces: Iterable<Uint8Array>): Promise<void> {
  endProgress();
  for (const piece of pieces) await new Promise((resolve) => process.stdout.write(piece, resolve));
}

/** Paragraphs that are empty are left out. */
export function printParagraphs(paragraphs: readonly string[]): Promise<void> {
  return print([`${paragraphs.filter((paragraph) => paragraph !== "").join("\n\n")}\n`]);
}
