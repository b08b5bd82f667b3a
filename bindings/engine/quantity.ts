import { type Field, invalid } from "../core/errors.js";
import { checkText } from "./check.js";
import type { Quantity } from "./types.js";

const QUANTITY = /^\+?(\d+(?:\.\d*)?|\.\d+)(?:[eE]([+-]?\d+))? *([a-zA-Z]*)$/;
const BYTE_UNIT = /^(?:([kmgtpe])(i?))?b$/i;
const PREFIXES = "KMGTPE";

/** A suffix's powers of ten and of two. */
type Scale = readonly [tens: number, twos: number];

const SUFFIXES = new Map<string, Scale>([
  ["", [0, 0]],
  ["n", [-9, 0]],
  ["u", [-6, 0]],
  ["m", [-3, 0]],
  ["k", [3, 0]],
  ...[...PREFIXES].flatMap((prefix, index): [string, Scale][] => [
    [prefix, [3 * (index + 1), 0]],
    [`${prefix}i`, [0, 10 * (index + 1)]],
  ]),
]);

/** Dispatchers send the same few sizes again and again. */
const parsed = new Map<string, number>();
const CACHE_SIZE = 1024;
const CACHED_LENGTH = 32;

function byteScaleOf(suffix: string): Scale | undefined {
  const bytes = BYTE_UNIT.exec(suffix);
  if (!bytes) return undefined;
  return SUFFIXES.get((bytes[1] ?? "").toUpperCase() + (bytes[2] ?? "").toLowerCase());
}

function parseText(text: string): number | undefined {
  const [, digits, exponent, suffix = ""] = QUANTITY.exec(text.trim()) ?? [];
  const scale = SUFFIXES.get(suffix) ?? byteScaleOf(suffix);
  if (digits === undefined || scale === undefined) return undefined;
  if (!/[1-9]/.test(digits)) return 0;
  // The power of ten goes into the text, so that there is one rounding. A power of two needs none.
  const tens = exponent === undefined ? scale[0] : BigInt(exponent) + BigInt(scale[0]);
  const value = Number(tens === 0 ? digits : `${digits}e${tens}`) * 2 ** scale[1];
  return Math.min(Math.max(value, Number.MIN_VALUE), Number.MAX_VALUE);
}

/** The value of a quantity that needs no more checking, or else undefined. */
export function knownQuantity(quantity: unknown): number | undefined {
  if (typeof quantity === "number") return quantity >= 0 ? quantity : undefined;
  return typeof quantity === "string" ? parsed.get(quantity) : undefined;
}

export function checkQuantity(quantity: unknown, field: Field): number {
  const known = knownQuantity(quantity);
  if (known !== undefined) return known;
  const value = typeof quantity === "string" ? parseText(checkText(quantity, field)) : undefined;
  if (value === undefined) throw invalid(field, 'a quantity of 0 or more, such as 2, "500m" or "64Gi"', quantity);
  if (parsed.size === CACHE_SIZE) parsed.clear();
  if ((quantity as string).length <= CACHED_LENGTH) parsed.set(quantity as string, value);
  return value;
}

/** The number that a quantity means, without rounding: `"1.5Gi"` is 1610612736, and `"250m"` is 0.25. */
export function parseQuantity(quantity: Quantity): number {
  return checkQuantity(quantity, "quantity") + 0;
}
