import { scratch } from "./scratch";

const NOTHING = memory.data(8, 8);

/** A counted run of records laid end to end. */
@unmanaged
export class Span<T> {
  length: i32;
  /** Keeps the records that follow aligned. */
  private padding: i32;

  /** An empty span with room for `capacity` records, which lasts until the scratch space is reset. */
  static inScratch<T>(capacity: i32): Span<T> {
    const span = changetype<Span<T>>(scratch(offsetof<Span<T>>() + <usize>capacity * offsetof<T>()));
    span.length = 0;
    return span;
  }

  static empty<T>(): Span<T> {
    return changetype<Span<T>>(NOTHING);
  }

  /** Of the records that it has now, with its header. */
  get bytes(): usize {
    return offsetof<Span<T>>() + <usize>this.length * offsetof<T>();
  }

  /** With `end` and `after`, for the hottest loops, where stepping an address is quicker than counting. */
  get first(): T {
    return changetype<T>(changetype<usize>(this) + offsetof<Span<T>>());
  }

  /** Just past the last record. */
  get end(): T {
    return changetype<T>(changetype<usize>(this) + this.bytes);
  }

  after(record: T): T {
    return changetype<T>(changetype<usize>(record) + offsetof<T>());
  }

  at(index: i32): T {
    assert(<u32>index < <u32>this.length);
    return changetype<T>(changetype<usize>(this) + offsetof<Span<T>>() + <usize>index * offsetof<T>());
  }

  /** The next record, uninitialised. @inline */
  append(): T {
    this.length++;
    return this.at(this.length - 1);
  }
}
