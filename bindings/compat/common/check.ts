// Checks for the drop-ins. Their ids and names may be any text, which is more than the engine takes.

import { type Field, fieldOf, invalid } from "../../core/errors.js";
import { checkObject } from "../../engine/check.js";

export function checkString(value: unknown, field: Field): string {
  if (typeof value !== "string") throw invalid(field, "text", value);
  return value;
}

export function checkInteger(value: unknown, field: Field): number {
  if (!Number.isInteger(value)) throw invalid(field, "a whole number", value);
  return value as number;
}

/** An object's own entries. One whose value is undefined counts as absent. */
export function entriesOf(value: unknown, field: Field): [name: string, value: unknown][] {
  return Object.entries(checkObject(value, field)).filter((entry) => entry[1] !== undefined);
}

export function isAmount(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value < Number.POSITIVE_INFINITY;
}

export function notAnAmount(field: Field, name: string, value: unknown): Error {
  return invalid(fieldOf(field, name), "a finite number, 0 or more", value);
}

export function checkAmounts(value: unknown, field: Field): [name: string, amount: number][] {
  const entries = entriesOf(value, field);
  for (const [name, amount] of entries) {
    if (!isAmount(amount)) throw notAnAmount(field, name, amount);
  }
  return entries as [string, number][];
}
