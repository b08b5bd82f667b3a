// Amounts are 64-bit counts of a resource's smallest unit. `unit` is how many of those make 1.

export const MAX_AMOUNT: i64 = 9_000_000_000_000_000_000;
/** Stands for every finite amount past the range, so that it fits only in INFINITE. */
export const TOO_MUCH: i64 = i64.MAX_VALUE - 1;
export const INFINITE: i64 = i64.MAX_VALUE;
/** What `minus` gives in place of a debt past the range. */
export const TOO_DEEP: i64 = i64.MIN_VALUE;

/** How far from a whole count of units a small number may be and still mean it, as 0.7 + 0.1 means 0.8. */
const SLACK = 1e-8;
const EXPONENT_BITS: u64 = 0x7ff0_0000_0000_0000;

/** Added to a number below 2^51, this leaves the nearest whole one in the double's low bits. */
const WHOLE_IN_LOW_BITS: f64 = 1.5 * <f64>((<i64>1) << 52);
/** Below these, a whole number is in range, and a double is fine enough to tell neighbouring units apart. */
const USUAL_WHOLE = 9e13;
const USUAL_FRACTION = 1e10;

/** The whole number nearest to a small one, several times sooner than a conversion would give it. @inline */
export function smallWhole(value: f64): i64 {
  return reinterpret<i64>(value + WHOLE_IN_LOW_BITS) - reinterpret<i64>(WHOLE_IN_LOW_BITS);
}

/** The amount that a non-negative number means: rounded down, but never from something to nothing. @inline */
export function toAmount(value: f64, unit: i64): i64 {
  // The two parts are scaled apart because a large product would round.
  const whole = floor(value);
  const units = (value - whole) * <f64>unit;
  // Most numbers are a whole count of units, give or take their rounding, and far from the end of the range.
  const isUsual =
    <i32>(abs(units - nearest(units)) <= SLACK) & <i32>(value < select(USUAL_WHOLE, USUAL_FRACTION, whole === value));
  if (!isUsual) return toUnusualAmount(value, unit);
  return max(smallWhole(whole) * unit + smallWhole(units), <i64>(value > 0));
}

function toUnusualAmount(value: f64, unit: i64): i64 {
  if (value * <f64>unit > <f64>MAX_AMOUNT) return TOO_MUCH;
  const whole = floor(value);
  if (whole === value) return <i64>whole * unit;
  return max(<i64>whole * unit + fractionToUnits(value, value - whole, <f64>unit), 1);
}

function fractionToUnits(value: f64, fraction: f64, unit: f64): i64 {
  const units = fraction * unit;
  // A large double is too coarse to tell neighbouring units apart. It means the shortest decimal that gives it.
  const halfGap = reinterpret<f64>(reinterpret<u64>(value) & EXPONENT_BITS) * f64.EPSILON * 0.5 * unit;
  for (let step = unit / 10; halfGap > 0.5 && step > 1; step /= 10) {
    const rounded = nearest(units / step) * step;
    if (abs(rounded - units) <= halfGap) return <i64>rounded;
  }
  const closest = nearest(units);
  const tolerance = max(SLACK, value * f64.EPSILON) * unit;
  return <i64>(abs(closest - units) <= tolerance ? closest : floor(units));
}

/** The number nearest to an amount. */
export function toNumber(amount: i64, unit: i64): f64 {
  if (amount >= TOO_MUCH) return Infinity;
  if (abs(amount) <= <i64>f64.MAX_SAFE_INTEGER) return <f64>amount / <f64>unit;
  return <f64>(amount / unit) + <f64>(amount % unit) / <f64>unit;
}

/** A product of two positive values, or TOO_MUCH. */
export function times(amount: i64, count: i64): i64 {
  if (count === 1) return amount;
  const surelyInRange = <f64>amount * <f64>count < <f64>(MAX_AMOUNT / 2);
  return surelyInRange || amount <= MAX_AMOUNT / count ? amount * count : TOO_MUCH;
}

/** A sum of two amounts that are not negative, or TOO_MUCH. */
export function plus(a: i64, b: i64): i64 {
  return a > MAX_AMOUNT - b ? TOO_MUCH : a + b;
}

/** What is left of a finite amount, or TOO_DEEP. */
export function minus(amount: i64, taken: i64): i64 {
  return taken > MAX_AMOUNT || (taken > 0 && amount < taken - MAX_AMOUNT) ? TOO_DEEP : amount - taken;
}

/** The exponent of the smallest power of two that is at least a positive amount, in the caller's units. */
export function scaleExponent(amount: i64, unit: i64): i32 {
  if (amount < unit) return <i32>clz(unit / amount) - 63;
  return 64 - <i32>clz((amount - 1) / unit);
}
