// A table's "cpu_milli" is a resource of that name. Beside a file that has only "CPU", it is thousandths of that.

import type { WorkerSpec } from "taskfit";
import { quantityIn } from "../support/amounts.js";
import { isObject } from "../support/objects.js";
import { showName } from "../support/text.js";
import { fold } from "./fold.js";
import { commonResourceOf, namesIn } from "./resources.js";
import type { SpecFile } from "./types.js";

type Spec = Pick<WorkerSpec, "resources"> & { overhead?: unknown };

interface NameWithUnit {
  name: string;
  /** As the engine spells it, or "" if the header has already applied it. */
  unit: string;
}

const FORMS = [
  /^(.+?)[\s_]+(?:in[\s_])?(milli|bytes)$/is,
  /^(memory|mem|ram)(?:in)?([kmgt]i?b)$/i,
  /^(.+?)[\s_]in()$/is,
];
const UNITS = new Map([
  ["milli", "m"],
  ["bytes", "B"],
]);

/** For "cpu_milli", "disk in bytes" and "MemoryInMB", and for what the header leaves of "memory in GiB". */
export function splitUnit(title: string): NameWithUnit | undefined {
  const [, name, unit = ""] = FORMS.map((form) => form.exec(title)).find(Boolean) ?? [];
  return name === undefined ? undefined : { name, unit: UNITS.get(unit.toLowerCase()) ?? unit };
}

function meaningOf(name: string): string {
  return commonResourceOf(name) ?? fold(name);
}

/** The names that meet the other file's only without their units. */
function namesToSplit(own: readonly string[], other: SpecFile<Spec>): Map<string, NameWithUnit> {
  const splits = new Map<string, NameWithUnit>();
  const theirs = [...namesIn(other.specs, "resources")];
  for (const title of own) {
    const split = splitUnit(title);
    if (!split || theirs.some((name) => fold(name) === fold(title))) continue;
    const meaning = meaningOf(split.name);
    const isTaken = [...own, ...Array.from(splits.values(), ({ name }) => name)].map(meaningOf).includes(meaning);
    if (!isTaken && theirs.some((name) => meaningOf(splitUnit(name)?.name ?? name) === meaning))
      splits.set(title, split);
  }
  return splits;
}

function converted(amounts: unknown, splits: ReadonlyMap<string, NameWithUnit>): unknown {
  if (!isObject(amounts)) return amounts;
  const entries = Object.entries(amounts).map(([title, amount]) => {
    const { name = title, unit = "" } = splits.get(title) ?? {};
    const isBare = typeof amount === "number" && Number.isFinite(amount);
    return [name, isBare && unit !== "" && unit !== "B" ? quantityIn(amount, unit) : amount];
  });
  return Object.fromEntries(entries);
}

export function withNamedUnits<File extends SpecFile<Spec>>(file: File, other: SpecFile<Spec>): File {
  const own = file.resourceTitles ?? [];
  const splits = own.some(splitUnit) ? namesToSplit(own, other) : undefined;
  if (!splits?.size) return file;
  const shared = new Map<Spec, Spec>();
  const specs = file.specs.map((spec) => {
    const overhead = spec.overhead === undefined ? {} : { overhead: converted(spec.overhead, splits) };
    const result = shared.get(spec) ?? ({ ...spec, resources: converted(spec.resources, splits), ...overhead } as Spec);
    shared.set(spec, result);
    return result;
  });
  const notes = Array.from(
    splits,
    ([title, { name, unit }]) => `took ${showName(title)} to be ${showName(name)}${unit && ` (${unit})`}`,
  );
  const resourceTitles = own.map((title) => splits.get(title)?.name ?? title);
  return { ...file, specs, resourceTitles, notes: [...file.notes, ...notes] };
}
