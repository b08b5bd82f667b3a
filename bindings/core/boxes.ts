// The two ends of a call's messages. `assembly/protocol.ts` has their grammar.

import type { CoreExports } from "./exports.js";

const UNITS_PER_WORD = 4;

/** Writes a message straight into the core's inbox. */
export class Inbox {
  /** How many words have been written. */
  length = 0;
  #words = new Float64Array(0);
  #units = new Uint16Array(0);
  readonly #calls: CoreExports;

  constructor(calls: CoreExports) {
    this.#calls = calls;
  }

  refreshViews(): void {
    const { memory, inboxAddress, inboxCapacity } = this.#calls;
    this.#words = new Float64Array(memory.buffer, inboxAddress() >>> 0, inboxCapacity());
    this.#units = new Uint16Array(memory.buffer, inboxAddress() >>> 0, inboxCapacity() * UNITS_PER_WORD);
  }

  write(word: number): void {
    this.#makeRoom(1);
    this.#words[this.length++] = word;
  }

  writeThree(first: number, second: number, third: number): void {
    this.#makeRoom(3);
    const words = this.#words;
    const at = this.length;
    words[at] = first;
    words[at + 1] = second;
    words[at + 2] = third;
    this.length = at + 3;
  }

  writeAll(source: Float64Array): void {
    this.#makeRoom(source.length);
    const words = this.#words;
    const at = this.length;
    for (let i = 0; i < source.length; i++) words[at + i] = source[i] as number;
    this.length = at + source.length;
  }

  writeText(text: string): void {
    const words = 1 + Math.ceil(text.length / UNITS_PER_WORD);
    this.#makeRoom(words);
    const units = this.#units;
    const start = (this.length + 1) * UNITS_PER_WORD;
    this.fillByteCount(this.length, text.length * 2);
    for (let i = 0; i < text.length; i++) units[start + i] = text.charCodeAt(i);
    this.length += words;
  }

  /** Fills the word that a text starts with. */
  fillByteCount(at: number, bytes: number): void {
    this.#units[(at + 1) * UNITS_PER_WORD - 2] = bytes;
    this.#units[(at + 1) * UNITS_PER_WORD - 1] = bytes >>> 16;
  }

  /** Leaves a word to `fill` once it is known, and returns where it is. */
  skip(): number {
    this.#makeRoom(1);
    return this.length++;
  }

  fill(at: number, word: number): void {
    this.#words[at] = word;
  }

  copyFrom(start: number): Float64Array {
    return this.#words.slice(start, this.length);
  }

  #makeRoom(words: number): void {
    if (this.length + words > this.#words.length) this.#calls.growInbox(this.length, words);
  }
}

/** Reads the core's answer. */
export class Outbox {
  position = 0;
  #words = new Float64Array(0);
  readonly #calls: CoreExports;

  constructor(calls: CoreExports) {
    this.#calls = calls;
  }

  refreshViews(): void {
    const { memory, outboxAddress, outboxCapacity } = this.#calls;
    this.#words = new Float64Array(memory.buffer, outboxAddress() >>> 0, outboxCapacity());
  }

  read(): number {
    return this.#words[this.position++] as number;
  }

  /** Valid until the next call. */
  view(length: number): Float64Array {
    this.position += length;
    return this.#words.subarray(this.position - length, this.position);
  }
}
