import { allocateZeroed, free, permanent, trySpare } from "./heap";

const FIRST_CAPACITY: u32 = 16;
const BUCKETS_PER_RECORD: u32 = 2;

/**
 * Chains records that have a `hash` and a `chain` field; callers walk a chain to compare keys.
 *
 * It uses linear hashing: each insertion splits at most two buckets, so growth causes no pause.
 * Inserting never fails. Without memory to grow, the chains just get longer.
 */
@unmanaged
export class HashTable<T> {
  size: u32;
  private buckets: usize;
  private capacity: u32;
  /** More than half of `capacity`. A bucket past these has not yet split from its twin in the lower half. */
  private bucketsInUse: u32;

  static create<T>(): HashTable<T> {
    const table = permanent<HashTable<T>>();
    table.buckets = allocateZeroed(FIRST_CAPACITY * sizeof<usize>());
    table.capacity = FIRST_CAPACITY;
    table.bucketsInUse = FIRST_CAPACITY;
    return table;
  }

  first(hash: u32): T | null {
    return load<T | null>(this.bucketOf(hash));
  }

  insert(record: T): void {
    this.link(record);
    this.size++;
    if (this.size * BUCKETS_PER_RECORD > this.bucketsInUse) this.grow();
  }

  /** @inline */
  remove(record: T): void {
    let link = this.bucketOf(hashOf(record));
    while (load<usize>(link) !== changetype<usize>(record)) link = load<usize>(link) + offsetof<T>("chain");
    store<usize>(link, load<usize>(chainOf(record)));
    this.size--;
  }

  each(visit: (record: T) => void): void {
    for (let bucket: u32 = 0; bucket < this.bucketsInUse; bucket++) {
      for (let at = load<usize>(this.bucketOf(bucket)); at; at = load<usize>(chainOf(changetype<T>(at))))
        visit(changetype<T>(at));
    }
  }

  private bucketOf(hash: u32): usize {
    const index = hash & (this.capacity - 1);
    const bucket = index < this.bucketsInUse ? index : index - (this.capacity >> 1);
    return this.buckets + bucket * sizeof<usize>();
  }

  /** @inline */
  private link(record: T): void {
    const bucket = this.bucketOf(hashOf(record));
    store<usize>(chainOf(record), load<usize>(bucket));
    store<T>(bucket, record);
  }

  private grow(): void {
    for (let i: u32 = 0; i < BUCKETS_PER_RECORD; i++) this.splitBucket();
  }

  private splitBucket(): void {
    if (this.bucketsInUse === this.capacity && !this.tryDouble()) return;
    const twin = this.bucketOf(this.bucketsInUse);
    let record = load<usize>(twin);
    store<usize>(twin, 0);
    store<usize>(this.buckets + this.bucketsInUse * sizeof<usize>(), 0);
    this.bucketsInUse++;
    while (record) {
      const next = load<usize>(chainOf(changetype<T>(record)));
      this.link(changetype<T>(record));
      record = next;
    }
  }

  private tryDouble(): bool {
    const bytes = this.capacity * sizeof<usize>();
    const buckets = trySpare(bytes * 2);
    if (!buckets) return false;
    memory.copy(buckets, this.buckets, bytes);
    free(this.buckets, bytes);
    this.buckets = buckets;
    this.capacity *= 2;
    return true;
  }
}

function hashOf<T>(record: T): u32 {
  return load<u32>(changetype<usize>(record), offsetof<T>("hash"));
}

function chainOf<T>(record: T): usize {
  return changetype<usize>(record) + offsetof<T>("chain");
}
