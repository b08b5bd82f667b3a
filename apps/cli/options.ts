// The values of the options that are more than text.

import { InvalidArgumentError } from "commander";
import { POLICIES, type Policy } from "taskfit";

/** The option may be given more than once. */
export function parsePolicies(text: string, earlier: readonly Policy[] = []): Policy[] {
  const names = text.split(",").map((name) => name.trim() as Policy);
  if (names.every((name) => POLICIES.includes(name))) return [...new Set([...earlier, ...names])];
  throw new InvalidArgumentError(`Allowed choices are ${POLICIES.join(", ")}.`);
}

export function parseLimit(text: string): number {
  if (/^(unlimited|inf|infinity)$/i.test(text)) return Number.POSITIVE_INFINITY;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number, or unlimited.");
}

export function parseSheet(name: string, earlier: readonly string[] = []): string[] {
  return [...earlier, name];
}

export function parseIds(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").map((id) => id.trim())];
}
