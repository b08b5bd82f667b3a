// A vector has the amounts of an audience's first few resources, and a duration, which SIMD compares at once. A line's says
// what it needs at least, and a room's what there is at most. Rounding keeps their order, so a room never hides a task that fits.

export const LANES = 8;
export const AMOUNT_LANES = LANES - 1;
export const DURATION_LANE = AMOUNT_LANES;

@unmanaged
export class Vector {
  low: v128;
  high: v128;

  at(lane: i32): f32 {
    return load<f32>(changetype<usize>(this) + <usize>lane * sizeof<f32>());
  }

  set(lane: i32, value: f32): void {
    store<f32>(changetype<usize>(this) + <usize>lane * sizeof<f32>(), value);
  }

  fill(value: f32): void {
    this.low = f32x4.splat(value);
    this.high = f32x4.splat(value);
  }

  /** @inline */
  isWithin(other: Vector): bool {
    return !v128.any_true(v128.or(f32x4.gt(this.low, other.low), f32x4.gt(this.high, other.high)));
  }

  /** @inline */
  hasAmountsOf(other: Vector): bool {
    const differences = v128.xor(this.high, other.high);
    return !v128.any_true(v128.or(v128.xor(this.low, other.low), i32x4.replace_lane(differences, 3, 0)));
  }

  raiseTo(other: Vector): void {
    this.low = f32x4.pmax(this.low, other.low);
    this.high = f32x4.pmax(this.high, other.high);
  }

  lowerTo(other: Vector): void {
    this.low = f32x4.pmin(this.low, other.low);
    this.high = f32x4.pmin(this.high, other.high);
  }

  /** Roughly the sum of the logarithms of the ratios of their amounts. */
  distanceTo(other: Vector): f64 {
    const low = i32x4.abs(i32x4.sub(this.low, other.low));
    const high = i32x4.replace_lane(i32x4.abs(i32x4.sub(this.high, other.high)), 3, 0);
    const sums = i64x2.add(
      i64x2.extend_low_i32x4_u(i32x4.add(low, high)),
      i64x2.extend_high_i32x4_u(i32x4.add(low, high)),
    );
    return <f64>(i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1));
  }
}

/** Vectors that lie end to end: the address of the first, and in the upper half, where they end. */
export type Rooms = u64;

export function roomsBetween(start: usize, end: usize): Rooms {
  return ((<u64>end) << 32) | <u64>start;
}

const UNLIMITED = memory.data(offsetof<Vector>(), 16);
changetype<Vector>(UNLIMITED).fill(Infinity);

export const ANY_ROOM = roomsBetween(UNLIMITED, UNLIMITED + offsetof<Vector>());

/** @inline */
export function fitsAny(needs: Vector, rooms: Rooms): bool {
  for (let room = <usize>rooms; room < <usize>(rooms >> 32); room += offsetof<Vector>()) {
    if (needs.isWithin(changetype<Vector>(room))) return true;
  }
  return false;
}
