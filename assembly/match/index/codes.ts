// A code is an amount cut down to 16 bits, so that SIMD can compare eight at once: the exponent and
// ten leading bits of the double 1 + amount. A larger amount never has a smaller code, so a filter on
// codes never hides a worker that fits. Codes resolve 0.1% over the whole range, with nothing to tune.

export const CODES_PER_OCTAVE = 1024;
/** The code of nothing. Every demand's is higher. */
export const NO_CODE: i32 = i16.MIN_VALUE;

const F64_BIAS = 1023 * CODES_PER_OCTAVE;
const F32_BIAS = 127 * CODES_PER_OCTAVE;

/** @inline */
export function codeOf(amount: i64): i32 {
  return <i32>levelOf(amount) + NO_CODE;
}

/** How far an amount's code is above NO_CODE. @inline */
export function levelOf(amount: i64): u64 {
  return (reinterpret<u64>(<f64>max(amount, 0) + 1.0) >> 42) - F64_BIAS;
}

/** The codes of a group of four columns, 16 bits each. */
export type FourCodes = u64;
export const COLUMNS_PER_GROUP = 4;
export const NO_CODES: FourCodes = 0x8000_8000_8000_8000;

/** Multiplying a level by this moves it to a column's place in its group. @inline */
export function placeOf(column: i32): u64 {
  return (<u64>1) << ((column & (COLUMNS_PER_GROUP - 1)) * 16);
}

/** The higher of each pair of codes. @inline */
export function higherCodes(a: FourCodes, b: FourCodes): FourCodes {
  return i64x2.extract_lane(i16x8.max_s(i64x2.splat(a), i64x2.splat(b)), 0);
}

/** For four codes in memory, f32 values above every amount that has those codes. @inline */
export function amountsAbove(codes: usize): v128 {
  const next = i32x4.add(v128.load16x4_s(codes), i32x4.splat(1 - NO_CODE + F32_BIAS));
  return i32x4.shl(next, 13);
}

/** For four codes in memory, f32 values at or below 1 + every amount that has those codes. @inline */
export function amountsFrom(codes: usize): v128 {
  return i32x4.shl(i32x4.add(v128.load16x4_s(codes), i32x4.splat(F32_BIAS - NO_CODE)), 13);
}

/** The codes of eight f32 values, each of which is 1 + an amount. @inline */
export function codesOfFloats(low: v128, high: v128): v128 {
  const bias = i32x4.splat(F32_BIAS - NO_CODE);
  return i16x8.narrow_i32x4_s(i32x4.sub(i32x4.shr_u(low, 13), bias), i32x4.sub(i32x4.shr_u(high, 13), bias));
}

/** Eight codes, of which the highest is the highest of 32. @inline */
function foldCodes(codes: usize): v128 {
  const low = i16x8.max_s(v128.load(codes), v128.load(codes, 16));
  return i16x8.max_s(low, i16x8.max_s(v128.load(codes, 32), v128.load(codes, 48)));
}

/** The highest of 32 codes. @inline */
export function highestCode(codes: usize): i32 {
  return ~i16x8.extract_lane_s(spreadLowest(v128.not(foldCodes(codes))), 0);
}

/** Interleaves two vectors, and keeps the higher of what the two halves have in each place. @inline */
function foldPair(a: v128, b: v128): v128 {
  return i16x8.max_s(i16x8.shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11), i16x8.shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15));
}

/** The highest of each of four runs of 32 codes. @inline */
export function highestCodes(codes: usize): FourCodes {
  const first = foldPair(foldCodes(codes), foldCodes(codes + 64));
  const second = foldPair(foldCodes(codes + 128), foldCodes(codes + 192));
  const two = i16x8.max_s(i32x4.shuffle(first, second, 0, 4, 1, 5), i32x4.shuffle(first, second, 2, 6, 3, 7));
  return i64x2.extract_lane(i16x8.max_s(two, i32x4.shuffle(two, two, 2, 3, 2, 3)), 0);
}

/** Four results of comparing eight codes, as 32 bits. @inline */
export function toBits(first: v128, second: v128, third: v128, fourth: v128): u32 {
  const low = i8x16.bitmask(i8x16.narrow_i16x8_s(first, second));
  const high = i8x16.bitmask(i8x16.narrow_i16x8_s(third, fourth));
  return <u32>(low | (high << 16));
}

/** For each set of eight lanes, eight codes: the lowest possible for a member, and the highest for any other lane. */
const floors = memory.data(256 * sizeof<v128>(), 16);

for (let set = 0; set < 256; set++) {
  const places = i16x8(1, 2, 4, 8, 16, 32, 64, 128);
  const isMember = i16x8.eq(v128.and(i16x8.splat(<i16>set), places), places);
  v128.store(floors + <usize>set * sizeof<v128>(), v128.xor(isMember, i16x8.splat(i16.MAX_VALUE)));
}

/** Eight codes, with the highest possible for those whose bit is not set. @inline */
function among(codes: usize, bits: u32): v128 {
  return i16x8.max_s(v128.load(codes), v128.load(<usize>(bits & 0xff) * sizeof<v128>(), floors));
}

/** The lowest of eight codes, in every place. @inline */
function spreadLowest(eight: v128): v128 {
  const four = i16x8.min_s(eight, i32x4.shuffle(eight, eight, 2, 3, 0, 1));
  const two = i16x8.min_s(four, i32x4.shuffle(four, four, 1, 0, 3, 2));
  return i16x8.min_s(two, i16x8.shuffle(two, two, 1, 0, 3, 2, 5, 4, 7, 6));
}

/** Which of a set of the 32 codes are its lowest. @inline */
export function lowestAmong(codes: usize, set: u32): u32 {
  const first = among(codes, set);
  const second = among(codes + 16, set >> 8);
  const third = among(codes + 32, set >> 16);
  const fourth = among(codes + 48, set >> 24);
  const best = spreadLowest(i16x8.min_s(i16x8.min_s(first, second), i16x8.min_s(third, fourth)));
  return set & toBits(i16x8.eq(first, best), i16x8.eq(second, best), i16x8.eq(third, best), i16x8.eq(fourth, best));
}

/** Which of a set of the 32 codes are its highest. */
export function highestAmong(codes: usize, set: u32): u32 {
  let highest = NO_CODE;
  let found: u32 = 0;
  for (let rest = set; rest; rest &= rest - 1) {
    const code: i32 = load<i16>(codes + <usize>ctz(rest) * sizeof<i16>());
    found = select<u32>(0, found, code > highest) | ((<u32>(code >= highest)) << ctz(rest));
    highest = max(highest, code);
  }
  return found;
}

/** Which of 32 codes are below one. @inline */
export function lanesBelow(codes: usize, code: i32): u32 {
  const limit = i16x8.splat(<i16>code);
  return toBits(
    i16x8.gt_s(limit, v128.load(codes)),
    i16x8.gt_s(limit, v128.load(codes, 16)),
    i16x8.gt_s(limit, v128.load(codes, 32)),
    i16x8.gt_s(limit, v128.load(codes, 48)),
  );
}

/** Which of 32 codes are above one. @inline */
export function lanesAbove(codes: usize, code: i32): u32 {
  const limit = i16x8.splat(<i16>code);
  return toBits(
    i16x8.gt_s(v128.load(codes), limit),
    i16x8.gt_s(v128.load(codes, 16), limit),
    i16x8.gt_s(v128.load(codes, 32), limit),
    i16x8.gt_s(v128.load(codes, 48), limit),
  );
}
