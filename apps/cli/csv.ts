import Papa from "papaparse";
import { printable } from "../support/text.js";

/** What a spreadsheet would take for the start of a formula. The writer puts an apostrophe before it. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
/** Escaped cells are cached, since a million rows may share a few reasons. */
const MAX_CACHED_CELLS = 4096;
const PIECE_BYTES = 1 << 16;
const COMMA = ",".charCodeAt(0);
const LINE_END = "\n".charCodeAt(0);

function codesMatching(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 128 }, (_, code) => Number(pattern.test(String.fromCharCode(code))));
}

/** A cell of these characters needs neither quotes nor escapes. */
const PLAIN_AT_ENDS = codesMatching(/\w/);
const PLAIN_WITHIN = codesMatching(/[\w.:/ -]/);

/** Writes CSV straight to bytes. Joining a million rows' strings and then encoding them takes three times as long. */
export class CsvWriter {
  #bytes = new Uint8Array(2 * PIECE_BYTES);
  #length = 0;
  readonly #escaped = new Map<string, Uint8Array>();

  /** `isForTerminal` also escapes control characters, which a file keeps. */
  constructor(readonly isForTerminal: boolean) {}

  get hasPiece(): boolean {
    return this.#length >= PIECE_BYTES;
  }

  cell(text: string): this {
    if (text !== "" && !this.#copyIfPlain(text)) this.#copyEscaped(text);
    return this.#endCell();
  }

  /** For a long text that many rows have. */
  repeatedCell(text: string): this {
    this.#copyEscaped(text);
    return this.#endCell();
  }

  endRow(): void {
    this.#bytes[this.#length - 1] = LINE_END;
  }

  /** What has been written since the last piece. The next cell overwrites it. */
  takePiece(): Uint8Array {
    const piece = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return piece;
  }

  #endCell(): this {
    this.#makeRoom(1);
    this.#bytes[this.#length++] = COMMA;
    return this;
  }

  #makeRoom(count: number): void {
    if (this.#length + count <= this.#bytes.length) return;
    const larger = new Uint8Array(2 * (this.#length + count));
    larger.set(this.#bytes);
    this.#bytes = larger;
  }

  #copyIfPlain(cell: string): boolean {
    if (!PLAIN_AT_ENDS[cell.charCodeAt(0)] || !PLAIN_AT_ENDS[cell.charCodeAt(cell.length - 1)]) return false;
    this.#makeRoom(cell.length);
    const bytes = this.#bytes;
    const start = this.#length;
    for (let at = 0; at < cell.length; at++) {
      const code = cell.charCodeAt(at);
      if (!PLAIN_WITHIN[code]) return false;
      bytes[start + at] = code;
    }
    this.#length += cell.length;
    return true;
  }

  #copyEscaped(cell: string): void {
    const bytes = this.#escaped.get(cell) ?? this.#escape(cell);
    this.#makeRoom(bytes.length);
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  #escape(cell: string): Uint8Array {
    const text = Papa.unparse([[this.isForTerminal ? printable(cell) : cell]], { escapeFormulae: FORMULA });
    const bytes = Buffer.from(text);
    if (this.#escaped.size === MAX_CACHED_CELLS) this.#escaped.clear();
    this.#escaped.set(cell, bytes);
    return bytes;
  }
}
