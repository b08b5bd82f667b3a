// A seeded generator (SplitMix64), so that a search gives the same answer on every machine.

let state: u64 = 0;

export function seedRandom(seed: u64): void {
  state = seed;
}

function nextBits(): u32 {
  state += 0x9e37_79b9_7f4a_7c15;
  let bits = (state ^ (state >> 30)) * 0xbf58_476d_1ce4_e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d0_49bb_1331_11eb;
  return <u32>(bits >> 32);
}

/** From 0 to one less than a positive limit. */
export function randomBelow(limit: i32): i32 {
  return <i32>((<u64>nextBits() * <u64>limit) >> 32);
}

/** From 0 up to, but not including, 1. */
export function randomUnit(): f64 {
  return <f64>nextBits() / 4294967296.0;
}
