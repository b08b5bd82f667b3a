// "ü" is one character on most systems and two on some. Labels, selectors and taints must match across them.

import type { Fields } from "../support/objects.js";

/** A valid spec is never nested deeper than this. */
const MAX_DEPTH = 8;

function compose(value: unknown, seen: Set<unknown>, depth: number): void {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH || seen.has(value)) return;
  seen.add(value);
  for (const [key, item] of Object.entries(value)) {
    // Ids are not normalised, so the worker id that a task names must not be either.
    if (depth === 0 && key === "worker") continue;
    if (typeof item === "string") (value as Record<string, unknown>)[key] = item.normalize();
    else compose(item, seen, depth + 1);
  }
}

/** Puts the text in these specs, which came from `source`, into Unicode's composed form. */
export function composeAccents(specs: readonly Fields[], source: string): void {
  if (!/[^\t-\xff]/.test(source) || source.normalize() === source) return;
  const seen = new Set<unknown>();
  for (const spec of specs) compose(spec, seen, 0);
}
