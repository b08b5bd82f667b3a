// Compares an answer with a recorded one. A later release may add fields, and may change nothing else.

import { encode } from "./transcript.js";

/** The keys of these are the caller's names, so one more key is another answer. */
const MAPS_BY_NAME = new Set(["labels", "capacity", "free", "devices", "resources", "used", "tenants"]);
/** Where one of these is absent, its absence means something. */
const OPTIONAL_FIELDS = new Set(["task", "devices", "name", "error"]);
const SHOWN_CHARACTERS = 600;

function isComposite(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function keysToCompare(recorded: object, actual: object, field: string): Set<string> {
  const isClosed = Array.isArray(recorded) || MAPS_BY_NAME.has(field);
  const others = Object.keys(actual).filter((key) => isClosed || OPTIONAL_FIELDS.has(key));
  return new Set([...Object.keys(recorded), ...others]);
}

export function show(value: unknown): string {
  const text = value === undefined ? "absent" : encode(value);
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}...` : text;
}

/** The first place where they differ, in words, or undefined. */
export function findDifference(recorded: unknown, actual: unknown, path = ["answer"]): string | undefined {
  if (!isComposite(recorded) || !isComposite(actual) || Array.isArray(recorded) !== Array.isArray(actual)) {
    return Object.is(recorded, actual) ? undefined : `${path.join(".")} was ${show(recorded)}, and is ${show(actual)}`;
  }
  for (const key of keysToCompare(recorded, actual, path.at(-1) as string)) {
    const difference = findDifference(recorded[key], actual[key], [...path, key]);
    if (difference) return difference;
  }
  return undefined;
}
