// What the drop-ins need beyond the engine's own calls.

import { MAX_AMOUNT, toAmount, toNumber } from "../model/amounts";
import { MAX_DECIMALS } from "../protocol";
import { beginCall } from "./call";
import { readNumber } from "./inbox";

const UNIT: i64 = <i64>10 ** MAX_DECIMALS;

/** In: so many finite numbers. Returns the number nearest to the sum of the amounts that they mean, of any size. */
export function sumAmounts(count: i32): f64 {
  beginCall();
  let wholes: f64 = 0;
  let units: i64 = 0;
  for (let i = 0; i < count; i++) {
    const value = readNumber();
    const amount = toAmount(value, UNIT);
    const isInRange = amount <= MAX_AMOUNT;
    wholes += isInRange ? <f64>(amount / UNIT) : floor(value);
    units += isInRange ? amount % UNIT : toAmount(value - floor(value), UNIT);
  }
  if (wholes < <f64>(MAX_AMOUNT / UNIT / 2)) return toNumber(<i64>wholes * UNIT + units, UNIT);
  return wholes + <f64>(units / UNIT) + toNumber(units % UNIT, UNIT);
}
