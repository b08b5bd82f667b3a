// Warns of missing units. `memory` as 64Gi in one place and as 4 or 512m in another is valid, but is rarely intended.

import type { WorkerSpec } from "taskfit";
import { largestAmounts } from "../support/amounts.js";
import { formatAmount } from "../support/format.js";
import { showName } from "../support/text.js";
import type { SpecFile } from "./types.js";

type File = SpecFile<Pick<WorkerSpec, "resources">>;

/** An amount this many times smaller than another has most likely lost its unit. */
const SUSPECT_RATIO = 1e6;
const SAMPLE_SIZE = 1000;
/** "m" is a thousandth, though Docker and Java take it for a megabyte. */
const NO_SIZE_UNIT = /^[\d.]+ *m?$/;

function sampleOf<T>(items: readonly T[]): T[] {
  const step = Math.ceil(items.length / SAMPLE_SIZE);
  return items.filter((_, index) => index % step === 0);
}

function isSuspect(amount: unknown, largest: number): boolean {
  const number = typeof amount === "string" && NO_SIZE_UNIT.test(amount) ? Number.parseFloat(amount) : amount;
  return typeof number === "number" && number > 0 && number < SUSPECT_RATIO && number * SUSPECT_RATIO <= largest;
}

/** The notes on one of a command's files. For each resource, the first place where a unit seems to be missing. */
export function unitNotes(file: File, other: File): string[] {
  const sizes = largestAmounts([...sampleOf(file.specs), ...sampleOf(other.specs)]);
  return [...sizes].flatMap(([name, largest]) => {
    if (largest < SUSPECT_RATIO) return [];
    const index = file.specs.findIndex(({ resources }) => isSuspect(resources?.[name], largest));
    if (index < 0) return [];
    const typed = String(file.specs[index]?.resources?.[name]);
    const amount = `${typed} ${showName(name)}`;
    const advice = typed.endsWith("m") ? '"m" is a thousandth. Is "M" or "Mi" meant?' : "Is a unit missing?";
    return [`${file.placeOf(index)} has only ${amount}, where others have ${formatAmount(largest)}. ${advice}`];
  });
}
