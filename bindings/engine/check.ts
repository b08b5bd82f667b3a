// Checks of the shapes that callers pass. Each returns its value with a type, or throws.

import { MAX_NAME_LENGTH } from "../../assembly/protocol.js";
import { errorAt, type Field, fieldOf, invalid, pastLimit, type TaskfitError } from "../core/errors.js";
import { setEntry } from "./records.js";

export type Fields = Readonly<Record<string, unknown>>;

/** An object whose entries `for...in` finds. A Map or a Promise would silently read as empty. */
export function isObject(value: unknown): value is Fields {
  if (typeof value !== "object" || value === null) return false;
  return value.constructor === Object || Object.prototype.toString.call(value) === "[object Object]";
}

export function checkObject(value: unknown, field: Field): Fields {
  if (!isObject(value)) throw invalid(field, "an object", value);
  return value;
}

export function unknownField(parent: Field, name: string, known: readonly string[]): TaskfitError {
  return errorAt(fieldOf(parent, name), "invalid-input", `unknown field; expected one of ${known.join(", ")}`);
}

/** For a short list, this loop is several times as quick as a call to `includes`. */
export function isAmong(name: string, known: readonly string[]): boolean {
  for (let index = 0; index < known.length; index++) {
    if (known[index] === name) return true;
  }
  return false;
}

/** An object with no other fields than these. `field` may be "" for a whole argument, which `argument` then names. */
export function checkFields(value: unknown, field: Field, known: readonly string[], argument = field): Fields {
  const object = checkObject(value, argument);
  for (const name in object) {
    if (!isAmong(name, known) && object[name] !== undefined) throw unknownField(field, name, known);
  }
  return object;
}

/** A list's length, read once: a getter in the list could change it, and a proxy could say anything. */
export function checkLength(value: unknown, field: Field, limit: number): number {
  const length: unknown = Array.isArray(value) ? value.length : undefined;
  if (!Number.isInteger(length) || (length as number) < 0) throw invalid(field, "a list", value);
  if ((length as number) > limit) throw pastLimit(field, length as number, limit, "entries");
  return length as number;
}

/** A copy of a list, which none of the caller's code can change. */
export function checkList(value: unknown, field: Field, limit: number): readonly unknown[] {
  const copy: unknown[] = new Array(checkLength(value, field, limit));
  for (let index = 0; index < copy.length; index++) copy[index] = (value as unknown[])[index];
  return copy;
}

/** A copy of an object's enumerable fields, and of any known ones that are not, each read once. */
export function copyFields(object: Fields, known: readonly string[] = []): Record<string, unknown> {
  const copy: Record<string, unknown> = {};
  for (const name in object) setEntry(copy, name, object[name]);
  for (const name of known) {
    const value = Object.hasOwn(copy, name) ? undefined : object[name];
    if (value !== undefined) copy[name] = value;
  }
  return copy;
}

export function checkText(value: unknown, field: Field): string {
  if (typeof value !== "string") throw invalid(field, "text", value);
  if (value.length > MAX_NAME_LENGTH) throw pastLimit(field, value.length, MAX_NAME_LENGTH, "characters");
  return value;
}

export function checkName(value: unknown, field: Field): string {
  if (typeof value !== "string" || value === "") throw invalid(field, "non-empty text", value);
  return checkText(value, field);
}

export function checkBoolean(value: unknown, field: Field): boolean {
  if (typeof value !== "boolean") throw invalid(field, "true or false", value);
  return value;
}

export function checkWhole(value: unknown, field: Field, least = 0): number {
  if (!Number.isInteger(value) || (value as number) < least)
    throw invalid(field, `a whole number, ${least} or more`, value);
  return value as number;
}

/** A whole number, or Infinity for no limit. */
export function checkCount(value: unknown, field: Field, least = 0): number {
  return value === Number.POSITIVE_INFINITY ? value : checkWhole(value, field, least);
}

export function checkChoice<T>(value: unknown, field: Field, choices: ReadonlyMap<string, T>): T {
  const choice = choices.get(value as string);
  if (choice === undefined) throw invalid(field, `one of ${[...choices.keys()].join(", ")}`, value);
  return choice;
}

export function checkFinite(value: unknown, field: Field): number {
  if (!Number.isFinite(value)) throw invalid(field, "a finite number", value);
  // Adding 0 turns -0 into 0.
  return (value as number) + 0;
}

export function checkWeight(value: unknown, field: Field): number {
  if (value !== undefined && checkFinite(value, field) <= 0) throw invalid(field, "a number above 0", value);
  return (value as number | undefined) ?? 1;
}

/** For a typed array of no length. Node 20 has no `detached` to ask, but copying even nothing to such an array throws. */
export function checkAttached(array: ArrayBufferView, field: Field): void {
  try {
    Uint8Array.prototype.set.call(array, []);
  } catch {
    throw errorAt(field, "invalid-input", "its buffer is detached, or has shrunk from under it");
  }
}

/** The length of an array, a typed array or the like, read once. */
export function checkArrayLike(value: unknown, field: Field, limit: number): number {
  const length: unknown = typeof value === "object" ? (value as ArrayLike<unknown> | null)?.length : undefined;
  if (!Number.isInteger(length) || (length as number) < 0) throw invalid(field, "an array or a typed array", value);
  if (length === 0 && ArrayBuffer.isView(value)) checkAttached(value, field);
  if ((length as number) > limit) throw pastLimit(field, length as number, limit, "entries");
  return length as number;
}
