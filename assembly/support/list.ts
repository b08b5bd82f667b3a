import { allocate, free } from "./heap";

/** A growable array of numbers or records. All zeros is an empty one, so it can be embedded. */
@unmanaged
export class List<T> {
  data: usize;
  length: i32;
  capacity: i32;

  at(index: i32): T {
    assert(<u32>index < <u32>this.length);
    return load<T>(this.data + <usize>index * sizeof<T>());
  }

  set(index: i32, value: T): void {
    assert(<u32>index < <u32>this.length);
    store<T>(this.data + <usize>index * sizeof<T>(), value);
  }

  push(value: T): void {
    if (this.length === this.capacity) this.makeRoom(1);
    this.length++;
    this.set(this.length - 1, value);
  }

  pushAll(items: List<T>): void {
    for (let i = 0; i < items.length; i++) this.push(items.at(i));
  }

  pop(): T {
    const last = this.at(this.length - 1);
    this.length--;
    return last;
  }

  includes(value: T): bool {
    for (let i = 0; i < this.length; i++) {
      if (this.at(i) === value) return true;
    }
    return false;
  }

  insert(index: i32, value: T): void {
    this.push(value);
    this.shift(index, index + 1, this.length - 1 - index);
    this.set(index, value);
  }

  removeAt(index: i32): void {
    this.length--;
    this.shift(index + 1, index, this.length - index);
  }

  private shift(from: i32, to: i32, count: i32): void {
    memory.copy(this.data + <usize>to * sizeof<T>(), this.data + <usize>from * sizeof<T>(), <usize>count * sizeof<T>());
  }

  /** Fills the gap with the last item, and returns that item. */
  swapRemove(index: i32): T {
    const last = this.pop();
    if (index < this.length) this.set(index, last);
    return last;
  }

  /** After this, `extra` pushes cannot run out of memory. */
  makeRoom(extra: i32): void {
    const needed = this.length + extra;
    if (needed <= this.capacity) return;
    const capacity = max(needed, this.capacity * 2);
    const data = allocate(<usize>min<u64>(<u64>capacity * sizeof<T>(), u32.MAX_VALUE));
    memory.copy(data, this.data, <usize>this.length * sizeof<T>());
    free(this.data, <usize>this.capacity * sizeof<T>());
    this.data = data;
    this.capacity = capacity;
  }

  dispose(): void {
    free(this.data, <usize>this.capacity * sizeof<T>());
    this.data = 0;
    this.length = 0;
    this.capacity = 0;
  }
}
