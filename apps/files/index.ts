// Reads users' files of workers, worker types and tasks. Nothing here needs Node, so it runs in browsers too.

import type { WorkerSpec } from "taskfit";
import { printable } from "../support/text.js";
import { composeAccents } from "./accents.js";
import { Collector } from "./collector.js";
import { type Documents, parseJson, parseYaml } from "./documents.js";
import { inputError, inside } from "./errors.js";
import { isKubernetes, readKubernetes } from "./kubernetes/index.js";
import { listEntries, readList } from "./lists.js";
import { isSlurmConfig, readSlurmConfig } from "./slurm/config.js";
import { isSwf, readSwf } from "./swf.js";
import { flagFor } from "./table/chosen.js";
import { alignedGrid, separatedGrids } from "./table/grid.js";
import { readTable } from "./table/index.js";
import { readWorkbook } from "./table/worksheets.js";
import { textOf } from "./text.js";
import { fillArrivals } from "./times.js";
import type { Kind, ReadOptions, SpecFile, TaskFile, TypeFile, WorkerFile } from "./types.js";
import type { Content } from "./unpack.js";

export { locateInFile, UnclearFileError } from "./errors.js";
export { withNamedUnits } from "./named-units.js";
export { matchNames } from "./names.js";
export { nearMissNotes } from "./near-misses.js";
export type { Choices, PodFacts, ReadOptions, SpecFile, TaskFile, TypeFile, Width, WorkerFile } from "./types.js";
export { unitNotes } from "./units.js";
export { type Content, unpack } from "./unpack.js";

const JSON_START = /^\s*(\{\s*("|\}|$)|\[\s*([{\]]|$))/;
const YAML_START =
  /^(?:\s*#.*\n)*\s*(?:%YAML|---\s|-\s+(?:\w+:\s|[{&])|(?:apiVersion|items|workers|types|tasks):\s*(?:v1\s*)?[\n[])/;
/** Other keys may come first, such as `kind`, or defaults to merge. */
const YAML_LATER = /^(?:apiVersion: +\S+ *(?:#.*)?\n|(?:workers|types|tasks): *(?:#.*)?\n\s*- )/m;
const TABLE_NAME = /\.[ct]sv$/i;
/** A format shows itself within this many characters. */
const START_LENGTH = 200_000;

/** Returns undefined for a table. If the file's name does not show its format, its content decides. */
function parseDocuments(text: string, start: string, name: string): Documents | undefined {
  if (/\.ya?ml$/i.test(name)) return parseYaml(text);
  if (JSON_START.test(text)) return parseJson(text);
  if (YAML_START.test(start) || YAML_LATER.test(start)) return parseYaml(text);
  const isMeantAsJson = /\.(json|jsonl|ndjson)$/i.test(name) || (/^\s*[[{]/.test(text) && !TABLE_NAME.test(name));
  return isMeantAsJson ? parseJson(text) : undefined;
}

/** The reader for a text that is not a table. */
function readerFor(text: string, name: string, kind: Kind): ((collector: Collector) => void) | undefined {
  const start = text.slice(0, START_LENGTH);
  if (isSwf(start, name)) return (collector) => readSwf(text, collector);
  const documents = parseDocuments(text, start, name);
  if (documents && isKubernetes(documents, kind)) return (collector) => readKubernetes(documents, collector);
  if (documents) return (collector) => readList(listEntries(documents, collector), collector);
  const isConfig = isSlurmConfig(start) && !TABLE_NAME.test(name);
  return isConfig ? (collector) => readSlurmConfig(text, collector) : undefined;
}

function readText(bytes: Uint8Array, name: string, collector: Collector): void {
  if (collector.options.sheet !== undefined) throw inputError("--sheet is for workbooks, and this is none");
  const text = textOf(bytes, collector.notes);
  const read = readerFor(text, name.replace(/\.gz$/i, ""), collector.kind);
  if (read && collector.options.columns !== undefined)
    throw inputError(`${flagFor(collector.kind)} is for tables, and this is none`);
  if (read) read(collector);
  else readTable([separatedGrids(text), [alignedGrid(text)]], collector);
  composeAccents(collector.specs, text);
}

function collect(kind: Kind, content: Content, name: string, options: ReadOptions): Collector {
  const collector = new Collector(kind, options);
  inside(printable(name), () =>
    "sheets" in content ? readWorkbook(content, collector) : readText(content, name, collector),
  );
  return collector;
}

function fileOf<Spec>(collector: Collector, name: string, specs: Spec[]): SpecFile<Spec> {
  const { format, origins, describe, resourceTitles } = collector;
  const placeOf = (index: number): string => describe(origins[index] as number);
  return { name: printable(name), format, specs, notes: collector.allNotes(), resourceTitles, placeOf };
}

function withIds({ ids, specs }: Collector): WorkerSpec[] {
  return specs.map((spec, index) => ({ id: ids[index] as string, ...spec }));
}

/** Each of these throws a `TaskfitError` that names the file, and the place in it. `unpack` makes the content. */
export function readWorkers(content: Content, name: string, options: ReadOptions = {}): WorkerFile {
  const collector = collect("workers", content, name, { ...options, times: false });
  const nodes = collector.format === "kubernetes" ? collector.nodes : undefined;
  return { ...fileOf(collector, name, withIds(collector)), nodes, hasPods: collector.hasPods };
}

export function readTypes(content: Content, name: string, options: ReadOptions = {}): TypeFile {
  const collector = collect("types", content, name, { ...options, times: false });
  return fileOf(collector, name, withIds(collector));
}

/** Pass the result through `matchNames` before it meets the workers. */
export function readTasks(content: Content, name: string, options: ReadOptions = {}): TaskFile {
  const collector = collect("tasks", content, name, options);
  const { ids, specs, arrivals, durations, estimates, pods, widths, devices } = collector;
  return {
    ...fileOf(collector, name, specs),
    ids,
    arrivals: fillArrivals(arrivals),
    durations,
    estimates,
    pods,
    widths,
    devices,
  };
}
