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
  return <i32>(reinterpret<u64>(<f64>max(amount, 0) + 1.0) >> 42) - F64_BIAS + NO_CODE;
}

/** For four codes in memory, f32 values above every amount that has those codes. */
export function amountsAbove(codes: usize): v128 {
  const next = i32x4.add(v128.load16x4_s(codes), i32x4.splat(1 - NO_CODE + F32_BIAS));
  return i32x4.shl(next, 13);
}

/** The highest of 32 codes. @inline */
export function highestCode(codes: usize): i32 {
  const low = i16x8.max_s(v128.load(codes), v128.load(codes, 16));
  const high = i16x8.max_s(v128.load(codes, 32), v128.load(codes, 48));
  const eight = i16x8.max_s(low, high);
  const four = i16x8.max_s(eight, i32x4.shuffle(eight, eight, 2, 3, 0, 1));
  const two = i16x8.max_s(four, i32x4.shuffle(four, four, 1, 0, 3, 2));
  return i16x8.extract_lane_s(i16x8.max_s(two, i32x4.shr_u(two, 16)), 0);
}
