const NEWLINE = 0x0a;

/** A line's bytes, or only its length if it was too long to keep. */
export type Line = Buffer | number;

/** Cuts bytes into lines. Unlike `node:readline`, it never holds more than `limit` bytes of one. */
export class LineSplitter {
  readonly #limit: number;
  #parts: Buffer[] = [];
  #length = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** The lines that this chunk completes. */
  *push(chunk: Buffer): Generator<Line> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#keep(chunk.subarray(start, end));
      start = end + 1;
      yield this.take();
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  /** What has come since the last line. */
  take(): Line {
    const line = this.#length > this.#limit ? this.#length : Buffer.concat(this.#parts);
    this.#parts = [];
    this.#length = 0;
    return line;
  }

  #keep(part: Buffer): void {
    this.#length += part.length;
    if (this.#length > this.#limit) this.#parts = [];
    else this.#parts.push(part);
  }
}
