import { TOO_MUCH, toAmount, toNumber } from "./amounts";

const LOW_BITS = 32;
const LOW_MASK: i64 = 0xffff_ffff;
const LARGEST_NUMBER = 4e18;

/** An exact sum of amounts, of 96 bits, since a whole pool's can pass 64. All zeros is 0. */
@unmanaged
export class Total {
  private high: i64;
  /** From 0 to LOW_MASK. */
  private low: i64;

  /** The amount may be negative. */
  add(amount: i64): void {
    this.addParts(amount >> LOW_BITS, amount & LOW_MASK);
  }

  /** A number, which may be past the range of one amount. */
  setNumber(value: f64, unit: i64): void {
    const amount = toAmount(value, unit);
    const whole = <i64>min(value, LARGEST_NUMBER);
    this.high = 0;
    this.low = 0;
    if (amount !== TOO_MUCH) this.add(amount);
    else this.addParts((whole >> LOW_BITS) * unit, (whole & LOW_MASK) * unit);
  }

  /** How far this is above another, to no more than the range of an amount either way. */
  above(other: Total): i64 {
    const high = this.high - other.high;
    if (high >= i32.MAX_VALUE) return i64.MAX_VALUE;
    if (high <= i32.MIN_VALUE) return i64.MIN_VALUE;
    return (high << LOW_BITS) + this.low - other.low;
  }

  /** The number nearest to how far this is above another. */
  numberAbove(other: Total, unit: i64): f64 {
    const amount = this.above(other);
    const isInRange = amount > i64.MIN_VALUE && amount < TOO_MUCH;
    return isInRange ? toNumber(amount, unit) : (this.approximately - other.approximately) / <f64>unit;
  }

  get approximately(): f64 {
    return <f64>this.high * <f64>(LOW_MASK + 1) + <f64>this.low;
  }

  private addParts(high: i64, low: i64): void {
    const sum = this.low + low;
    this.high += high + (sum >> LOW_BITS);
    this.low = sum & LOW_MASK;
  }
}

export const ZERO_TOTAL = changetype<Total>(memory.data(offsetof<Total>(), 8));
