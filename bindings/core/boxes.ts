// The two ends of a call's messages. `assembly/protocol.ts` has their grammar.

import type { Address, CoreExports } from "./exports.js";
import { textOfUnits } from "./text.js";

const UNITS_PER_WORD = 4;
const HALVES_PER_WORD = 2;
const BYTES_PER_WORD = 8;

/** Writes a message straight into the core's inbox. */
export class Inbox {
  /** How many words have been written. */
  length = 0;
  /** Of `words`, whose own length is slow to read. */
  #capacity = 0;
  words = new Float64Array(0);
  halves = new Uint32Array(0);
  #units = new Uint16Array(0);
  readonly #calls: CoreExports;

  constructor(calls: CoreExports) {
    this.#calls = calls;
  }

  refreshViews(): void {
    const { memory, inboxAddress, inboxCapacity } = this.#calls;
    this.#capacity = inboxCapacity();
    this.words = new Float64Array(memory.buffer, inboxAddress() >>> 0, inboxCapacity());
    this.halves = new Uint32Array(memory.buffer, inboxAddress() >>> 0, inboxCapacity() * HALVES_PER_WORD);
    this.#units = new Uint16Array(memory.buffer, inboxAddress() >>> 0, inboxCapacity() * UNITS_PER_WORD);
  }

  write(word: number): void {
    this.makeRoom(1);
    this.words[this.length++] = word;
  }

  writeTwo(first: number, second: number): void {
    this.makeRoom(2);
    const words = this.words;
    const at = this.length;
    words[at] = first;
    words[at + 1] = second;
    this.length = at + 2;
  }

  writeThree(first: number, second: number, third: number): void {
    this.makeRoom(3);
    const words = this.words;
    const at = this.length;
    words[at] = first;
    words[at + 1] = second;
    words[at + 2] = third;
    this.length = at + 3;
  }

  /** In a word's lower half. A resident shape is written so, in place of its words. */
  writeAddress(address: Address): void {
    this.makeRoom(1);
    const at = this.length++ * HALVES_PER_WORD;
    this.halves[at] = address;
    this.halves[at + 1] = 0;
  }

  writeText(text: string): void {
    const words = 1 + Math.ceil(text.length / UNITS_PER_WORD);
    this.makeRoom(words);
    const units = this.#units;
    const start = (this.length + 1) * UNITS_PER_WORD;
    this.halves[this.length * HALVES_PER_WORD + 1] = text.length * 2;
    for (let i = 0; i < text.length; i++) units[start + i] = text.charCodeAt(i);
    this.length += words;
  }

  /** Makes a text of the words written since one that was skipped. */
  closeText(at: number): void {
    this.halves[at * HALVES_PER_WORD + 1] = (this.length - at - 1) * BYTES_PER_WORD;
  }

  /** Leaves a word to `fill` once it is known, and returns where it is. */
  skip(): number {
    this.makeRoom(1);
    return this.length++;
  }

  fill(at: number, word: number): void {
    this.words[at] = word;
  }

  makeRoom(words: number): void {
    if (this.length + words > this.#capacity) this.#calls.growInbox(this.length, words);
  }
}

/** Reads the core's answer. */
export class Outbox {
  position = 0;
  words = new Float64Array(0);
  halves = new Int32Array(0);
  #singles = new Float32Array(0);
  #units = new Uint16Array(0);
  readonly #calls: CoreExports;

  constructor(calls: CoreExports) {
    this.#calls = calls;
  }

  refreshViews(): void {
    const { memory, outboxAddress, outboxCapacity } = this.#calls;
    this.words = new Float64Array(memory.buffer, outboxAddress() >>> 0, outboxCapacity());
    this.halves = new Int32Array(memory.buffer, outboxAddress() >>> 0, outboxCapacity() * HALVES_PER_WORD);
    this.#singles = new Float32Array(memory.buffer, outboxAddress() >>> 0, outboxCapacity() * HALVES_PER_WORD);
    this.#units = new Uint16Array(memory.buffer, outboxAddress() >>> 0, outboxCapacity() * UNITS_PER_WORD);
  }

  read(): number {
    return this.words[this.position++] as number;
  }

  readText(): string {
    const start = (this.position + 1) * UNITS_PER_WORD;
    // No name is so long that its size needs the word's last unit.
    const length = (this.#units[start - 2] as number) / Uint16Array.BYTES_PER_ELEMENT;
    this.position += 1 + Math.ceil(length / UNITS_PER_WORD);
    return textOfUnits(this.#units, start, length);
  }

  /** An answer that is all scores, of 4 bytes each or of 8. Valid until the next call. */
  scores(length: number, scoreBytes: number): Float32Array | Float64Array {
    return (scoreBytes === BYTES_PER_WORD ? this.words : this.#singles).subarray(0, length);
  }

  /** Valid until the next call. */
  view(length: number): Float64Array {
    this.position += length;
    return this.words.subarray(this.position - length, this.position);
  }
}
