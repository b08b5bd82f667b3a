// The recorded form of a run of calls. It holds the calls as well as the answers, so a replay needs no generator.

import { readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";

export type Step = [call: string, args: unknown[], answer: unknown];

export interface Transcript {
  title: string;
  steps: Step[];
}

/** JSON that keeps infinities and NaN, and has typed arrays as lists. */
export function encode(value: unknown): string {
  return JSON.stringify(value ?? null, (_, part) => {
    if (typeof part === "number" && !Number.isFinite(part)) return { $number: String(part) };
    return ArrayBuffer.isView(part) ? [...(part as Float64Array)] : part;
  });
}

export function decode<T>(text: string): T {
  return JSON.parse(text, (_, part) => (part?.$number === undefined ? part : Number(part.$number)));
}

export function readTranscripts(file: string): Transcript[] {
  return decode(brotliDecompressSync(readFileSync(file)).toString());
}

export function writeTranscripts(file: string, transcripts: Transcript[]): void {
  writeFileSync(file, brotliCompressSync(encode(transcripts)));
}
