// Warns of missing units. `memory` as 64Gi in one place and as 4 or 512m in another is valid, but is rarely intended.

import type { WorkerSpec } from "taskfit";
import { largestAmounts } from "../support/amounts.js";
import { formatAmount } from "../support/format.js";
import { showName } from "../support/text.js";
import { fold } from "./fold.js";
import { commonResourceOf, foldedResourcesOf } from "./resources.js";
import type { SpecFile } from "./types.js";

type File = SpecFile<Pick<WorkerSpec, "resources">>;

/** An amount this many times smaller than another has most likely lost its unit. */
const SUSPECT_RATIO = 1e6;
const SAMPLE_SIZE = 1000;
/** "m" is a thousandth, though Docker and Java take it for a megabyte. */
const NO_SIZE_UNIT = /^[\d.]+ *m?$/;
const DECIMAL_UNIT = /^[\d.]+([MGT])B$/i;

function sampleOf<T>(items: readonly T[]): T[] {
  const step = Math.ceil(items.length / SAMPLE_SIZE);
  return Array.from({ length: step && Math.ceil(items.length / step) }, (_, index) => items[index * step] as T);
}

function isSuspect(amount: unknown, largest: number): boolean {
  const number = typeof amount === "string" && NO_SIZE_UNIT.test(amount) ? Number.parseFloat(amount) : amount;
  return typeof number === "number" && number > 0 && number < SUSPECT_RATIO && number * SUSPECT_RATIO <= largest;
}

/** Vendors write GB for memory that is sold by the GiB, which leaves a machine 7% short of what tasks ask for in Gi. */
function decimalUnitNotes(file: File, other: File): string[] {
  const memoriesOf = ({ specs }: File): (readonly [name: string, amount: unknown])[] =>
    sampleOf(specs).flatMap(({ resources }) =>
      Object.entries(resources ?? {}).filter(([name]) => commonResourceOf(name) === "memory"),
    );
  if (file.format !== "table") return [];
  const [name, amount] = memoriesOf(file).find(([, each]) => DECIMAL_UNIT.test(String(each))) ?? [];
  const isBinary = (each: unknown): boolean =>
    typeof each === "number" ? each % 2 ** 20 === 0 : /\d *[MGT]iB?$/i.test(String(each));
  if (name === undefined || !memoriesOf(other).some(([, each]) => isBinary(each))) return [];
  const prefix = DECIMAL_UNIT.exec(String(amount))?.[1]?.toUpperCase() ?? "";
  const power = 3 * ("MGT".indexOf(prefix) + 2);
  const advice = `If ${prefix}iB is meant, write that in the cells or the column's title: "memory (${prefix}iB)"`;
  return [
    `read the ${prefix}B of ${showName(name)} as 10^${power} bytes, though ${other.name} has binary units. ${advice}`,
  ];
}

/** For each resource, the first place where a unit seems to be missing. */
function missingUnitNotes(file: File, other: File): string[] {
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

/** It looks like a limit, but limits nothing unless tasks ask for it. */
function podLimitNotes({ resourceTitles = [] }: File, other: File): string[] {
  const title = resourceTitles.find((name) => fold(name) === "maxpods");
  if (title === undefined || foldedResourcesOf(other.specs).has(fold(title))) return [];
  return [`read ${showName(title)} as a resource. To limit how many tasks a worker takes, head it "maxTasks"`];
}

/** The notes on one of a command's files. */
export function unitNotes(file: File, other: File): string[] {
  return [...missingUnitNotes(file, other), ...decimalUnitNotes(file, other), ...podLimitNotes(file, other)];
}
