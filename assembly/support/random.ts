import { scratchRecord } from "./scratch";

/** A seeded generator (SplitMix64), so that a search gives the same answer on every machine. */
@unmanaged
export class Random {
  private state: u64;

  /** It lasts until the scratch space is reset. */
  static seeded(seed: u64): Random {
    const random = scratchRecord<Random>();
    random.state = seed;
    return random;
  }

  /** From 0 to one less than a positive limit. */
  below(limit: i32): i32 {
    return <i32>((<u64>this.nextBits() * <u64>limit) >> 32);
  }

  /** From 0 up to, but not including, 1. */
  fraction(): f64 {
    return <f64>this.nextBits() / 4294967296.0;
  }

  private nextBits(): u32 {
    const state = this.state + 0x9e37_79b9_7f4a_7c15;
    this.state = state;
    let bits = (state ^ (state >> 30)) * 0xbf58_476d_1ce4_e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d0_49bb_1331_11eb;
    return <u32>(bits >> 32);
  }
}
