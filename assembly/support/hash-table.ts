import { allocate, allocateZeroed, free, permanent, trySpare } from "./heap";
import { prefetch } from "./prefetch";

const FIRST_CAPACITY: u32 = 16;
const BUCKETS_PER_RECORD: u32 = 2;
const SPLITS_AT_ONCE: u32 = 16;
const SEGMENT_BUCKETS: u32 = 1024;
const SEGMENT_BYTES: usize = SEGMENT_BUCKETS * sizeof<usize>();

/**
 * Chains records that have a `hash` and a `chain` field; callers walk a chain to compare keys.
 *
 * It uses linear hashing: an insertion splits a few buckets at most, and buckets come in segments that never
 * move. So growth causes no pause, and leaves no outgrown copy behind.
 * Inserting never fails. Without memory to grow, the chains just get longer.
 */
@unmanaged
export class HashTable<T> {
  size: u32;
  /** The address of a list of the segments. */
  private segments: usize;
  private capacity: u32;
  /** At least half of `capacity`. A bucket past these has not yet split from its twin in the lower half. */
  private bucketsInUse: u32;

  static create<T>(): HashTable<T> {
    const table = permanent<HashTable<T>>();
    table.init();
    return table;
  }

  /** For a zeroed record. The busiest tables lie in static memory, whose address the compiler knows. */
  init(): void {
    this.segments = allocate(directoryBytes(FIRST_CAPACITY));
    store<usize>(this.segments, allocateZeroed(SEGMENT_BYTES));
    this.capacity = FIRST_CAPACITY;
    this.bucketsInUse = FIRST_CAPACITY;
  }

  /** @inline */
  first(hash: u32): T | null {
    return load<T | null>(this.bucketOf(hash));
  }

  /** @inline */
  insert(record: T): void {
    this.link(record);
    const size = this.size + 1;
    this.size = size;
    if (size * BUCKETS_PER_RECORD > this.bucketsInUse) this.grow();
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

  /** @inline */
  bucketOf(hash: u32): usize {
    const mask = this.capacity - 1;
    const bucket = hash & select(mask, mask >> 1, (hash & mask) < this.bucketsInUse);
    return load<usize>(this.segmentOf(bucket)) + (bucket % SEGMENT_BUCKETS) * sizeof<usize>();
  }

  private segmentOf(bucket: u32): usize {
    return this.segments + (bucket / SEGMENT_BUCKETS) * sizeof<usize>();
  }

  /** @inline */
  private link(record: T): void {
    const bucket = this.bucketOf(hashOf(record));
    store<usize>(chainOf(record), load<usize>(bucket));
    store<T>(bucket, record);
  }

  private grow(): void {
    // Their records lie anywhere, so they are loaded together.
    for (let i: u32 = 0; i < SPLITS_AT_ONCE; i++) prefetch(load<usize>(this.bucketOf(this.bucketsInUse + i)));
    for (let i: u32 = 0; i < SPLITS_AT_ONCE; i++) this.splitBucket();
  }

  private splitBucket(): void {
    if (this.bucketsInUse === this.capacity && !this.tryDouble()) return;
    if (this.bucketsInUse % SEGMENT_BUCKETS === 0 && !this.tryAddSegment()) return;
    const twin = this.bucketOf(this.bucketsInUse);
    let record = load<usize>(twin);
    store<usize>(twin, 0);
    this.bucketsInUse++;
    store<usize>(this.bucketOf(this.bucketsInUse - 1), 0);
    while (record) {
      const next = load<usize>(chainOf(changetype<T>(record)));
      this.link(changetype<T>(record));
      record = next;
    }
  }

  private tryAddSegment(): bool {
    const segment = trySpare(SEGMENT_BYTES);
    store<usize>(this.segmentOf(this.bucketsInUse), segment);
    return segment !== 0;
  }

  private tryDouble(): bool {
    const segments = trySpare(directoryBytes(this.capacity * 2));
    if (!segments) return false;
    memory.copy(segments, this.segments, directoryBytes(this.capacity));
    free(this.segments, directoryBytes(this.capacity));
    this.segments = segments;
    this.capacity *= 2;
    return true;
  }
}

function directoryBytes(capacity: u32): usize {
  return max(capacity / SEGMENT_BUCKETS, 1) * sizeof<usize>();
}

function hashOf<T>(record: T): u32 {
  return load<u32>(changetype<usize>(record), offsetof<T>("hash"));
}

function chainOf<T>(record: T): usize {
  return changetype<usize>(record) + offsetof<T>("chain");
}
