import { scratch } from "./scratch";

const NOTHING = memory.data(4, 4);

/** A counted run of numbers, or of references to records. Unlike a `List`, it cannot grow past its first capacity. */
@unmanaged
export class Slice<T> {
  length: i32;

  static bytes<T>(capacity: i32): usize {
    return offsetof<Slice<T>>() + <usize>capacity * sizeof<T>();
  }

  /** An empty slice with room for `capacity` items, which lasts until the scratch space is reset. */
  static inScratch<T>(capacity: i32): Slice<T> {
    const slice = changetype<Slice<T>>(scratch(Slice.bytes<T>(capacity)));
    slice.length = 0;
    return slice;
  }

  static empty<T>(): Slice<T> {
    return changetype<Slice<T>>(NOTHING);
  }

  get data(): usize {
    return changetype<usize>(this) + offsetof<Slice<T>>();
  }

  at(index: i32): T {
    assert(<u32>index < <u32>this.length);
    return load<T>(this.data + <usize>index * sizeof<T>());
  }

  set(index: i32, value: T): void {
    assert(<u32>index < <u32>this.length);
    store<T>(this.data + <usize>index * sizeof<T>(), value);
  }

  push(value: T): void {
    this.length++;
    this.set(this.length - 1, value);
  }
}
