// Gives each held task's id a row number.
//
// A Map would do, but to find that an id is new it visits each string in the bucket, and with many tasks held
// those cache misses are much of an assignment. This table keeps each hash beside its row.

import { hashText } from "../common/hash.js";

/** The row of no task. */
export const NO_ROW = 0;

export class TaskIds {
  /** Pairs of a hash and a row. Each is at the first free place from where its hash points, and half are free. */
  #places = new Int32Array(32);
  /** By row. */
  readonly #ids: string[] = [""];
  readonly #unusedRows: number[] = [];

  idAt(row: number): string {
    return this.#ids[row] as string;
  }

  rowOf(id: string): number {
    const hash = hashText(id);
    let place = this.#home(hash);
    while (this.#rowAt(place) !== NO_ROW && (this.#hashAt(place) !== hash || this.idAt(this.#rowAt(place)) !== id)) {
      place = this.#after(place);
    }
    return this.#rowAt(place);
  }

  /** Returns the row of an id that had none: one that was given up, or else the next. */
  add(id: string): number {
    const row = this.#unusedRows.pop() ?? this.#ids.length;
    if (row * 4 >= this.#places.length) this.#grow();
    this.#ids[row] = id;
    this.#insert(hashText(id), row);
    return row;
  }

  delete(row: number): void {
    let place = this.#home(hashText(this.idAt(row)));
    while (this.#rowAt(place) !== row) place = this.#after(place);
    this.#vacate(place);
    this.#ids[row] = "";
    this.#unusedRows.push(row);
  }

  #insert(hash: number, row: number): void {
    let place = this.#home(hash);
    while (this.#rowAt(place) !== NO_ROW) place = this.#after(place);
    this.#write(place, hash, row);
  }

  /** Moves back each later entry that a gap here would cut off from its home. */
  #vacate(place: number): void {
    let gap = place;
    for (let next = this.#after(gap); this.#rowAt(next) !== NO_ROW; next = this.#after(next)) {
      if (this.#wrap(next - this.#home(this.#hashAt(next))) < this.#wrap(next - gap)) continue;
      this.#write(gap, this.#hashAt(next), this.#rowAt(next));
      gap = next;
    }
    this.#write(gap, 0, NO_ROW);
  }

  #grow(): void {
    const old = this.#places;
    this.#places = new Int32Array(old.length * 2);
    for (let place = 0; place < old.length; place += 2) {
      if (old[place + 1] !== NO_ROW) this.#insert(old[place] as number, old[place + 1] as number);
    }
  }

  #wrap(place: number): number {
    return place & (this.#places.length - 1);
  }

  #home(hash: number): number {
    return this.#wrap(hash << 1);
  }

  #after(place: number): number {
    return this.#wrap(place + 2);
  }

  #hashAt(place: number): number {
    return this.#places[place] as number;
  }

  #rowAt(place: number): number {
    return this.#places[place + 1] as number;
  }

  #write(place: number, hash: number, row: number): void {
    this.#places[place] = hash;
    this.#places[place + 1] = row;
  }
}
