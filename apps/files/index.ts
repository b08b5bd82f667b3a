// Reads users' files of workers, worker types and tasks. Nothing here needs Node, so it runs in browsers too.

import type { WorkerSpec } from "taskfit";
import { printable } from "../support/text.js";
import { composeAccents } from "./accents.js";
import { Collector } from "./collector.js";
import { type Documents, parseJson, parseYaml } from "./documents.js";
import { inside } from "./errors.js";
import { isKubernetes, readKubernetes } from "./kubernetes.js";
import { listEntries, readList } from "./lists.js";
import { readTable } from "./table/index.js";
import { textOf } from "./text.js";
import { fillArrivals } from "./times.js";
import type { Kind, ReadOptions, SpecFile, TaskFile, TypeFile, WorkerFile } from "./types.js";

export { locateInFile } from "./errors.js";
export { matchNames } from "./names.js";
export type { ReadOptions, SpecFile, TaskFile, TypeFile, WorkerFile } from "./types.js";
export { unitNotes } from "./units.js";

const JSON_START = /^\s*(\{\s*("|\}|$)|\[\s*([{\]]|$))/;
const YAML_START =
  /^(?:\s*#.*\n)*\s*(?:%YAML|---\s|-\s+(?:\w+:\s|[{&])|(?:apiVersion|items|workers|types|tasks):\s*(?:v1\s*)?[\n[])/;
/** Other keys may come first, such as `kind`, or defaults to merge. */
const YAML_LATER = /^(?:apiVersion: \S+\n|(?:workers|types|tasks): *(?:#.*)?\n\s*- )/m;

/** Returns undefined for a table. If the file's name does not show its format, its content decides. */
function parseDocuments(text: string, name: string): Documents | undefined {
  if (/\.ya?ml$/i.test(name)) return parseYaml(text);
  if (JSON_START.test(text)) return parseJson(text);
  if (YAML_START.test(text) || YAML_LATER.test(text)) return parseYaml(text);
  const isMeantAsJson = /\.(json|jsonl|ndjson)$/i.test(name) || (/^\s*[[{]/.test(text) && !/\.[ct]sv$/i.test(name));
  return isMeantAsJson ? parseJson(text) : undefined;
}

function readText(text: string, name: string, collector: Collector): void {
  const documents = parseDocuments(text, name);
  if (documents) {
    const items = listEntries(documents, collector);
    const read = isKubernetes(documents.values[0], items[0]) ? readKubernetes : readList;
    read(items, collector);
  } else readTable(text, collector);
}

function collect(kind: Kind, bytes: Uint8Array, name: string, options: ReadOptions): Collector {
  const collector = new Collector(kind, options);
  inside(printable(name), () => {
    const text = textOf(bytes, collector.notes);
    readText(text, name, collector);
    composeAccents(collector.specs, text);
  });
  return collector;
}

function fileOf<Spec>({ format, notes, origins, describe }: Collector, name: string, specs: Spec[]): SpecFile<Spec> {
  return { name: printable(name), format, specs, notes, placeOf: (index) => describe(origins[index] as number) };
}

function withIds({ ids, specs }: Collector): WorkerSpec[] {
  return specs.map((spec, index) => ({ id: ids[index] as string, ...spec }));
}

/** Each of these throws a `TaskfitError` that names the file, and the place in it. */
export function readWorkers(bytes: Uint8Array, name: string, options: ReadOptions = {}): WorkerFile {
  const collector = collect("workers", bytes, name, { onProgress: options.onProgress });
  return fileOf(collector, name, withIds(collector));
}

/** A list of a cluster's nodes gives a type for each kind of node in it. */
export function readTypes(bytes: Uint8Array, name: string, options: ReadOptions = {}): TypeFile {
  const collector = collect("types", bytes, name, { onProgress: options.onProgress });
  return fileOf(collector, name, withIds(collector));
}

/** Pass the result through `matchNames` before it meets the workers. */
export function readTasks(bytes: Uint8Array, name: string, options: ReadOptions = {}): TaskFile {
  const collector = collect("tasks", bytes, name, options);
  const { ids, specs, arrivals, durations, pods } = collector;
  return { ...fileOf(collector, name, specs), ids, arrivals: fillArrivals(arrivals), durations, pods };
}
