// Matches the names in a file of tasks to those in a file of workers.

import type { TaskSpec, WorkerSpec } from "taskfit";
import { type Fields, isObject } from "../support/objects.js";
import { showName } from "../support/text.js";
import { at, inputError } from "./errors.js";
import type { SpecFile, TaskFile } from "./types.js";

type Rename = (name: string) => string;

/** A note lists this many names, and only counts the rest. */
const MAX_LISTED = 8;

/** What is left of a name without its letter case, spaces, hyphens and underscores. */
export function fold(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]+/g, "");
}

function listNames(names: Iterable<string>): string {
  const all = [...names];
  const rest = all.length > MAX_LISTED ? ` and ${all.length - MAX_LISTED} more` : "";
  return all.slice(0, MAX_LISTED).map(showName).join(", ") + rest;
}

function namesIn(workers: readonly WorkerSpec[], field: "resources" | "labels"): Set<string> {
  const names = new Set<string>();
  for (const worker of workers) {
    for (const name in worker[field]) names.add(name);
  }
  return names;
}

/** Gives a name the workers' spelling. Those that no worker has are added to `missing`. */
function nameMatcher(known: ReadonlySet<string>, isLenient: boolean, missing = new Set<string>()): Rename {
  const spellings = new Map<string, string[]>();
  for (const name of isLenient ? known : []) spellings.set(fold(name), [...(spellings.get(fold(name)) ?? []), name]);
  const chosen = new Map<string, string>();
  const choose = (name: string): string => {
    const choices = spellings.get(fold(name)) ?? [];
    if (choices.length > 1) throw inputError(`${showName(name)} could mean any of the workers' ${listNames(choices)}`);
    if (choices.length === 0) missing.add(name);
    chosen.set(name, choices[0] ?? name);
    return choices[0] ?? name;
  };
  return (name) => (known.has(name) ? name : (chosen.get(name) ?? choose(name)));
}

/** Each of these returns the value itself if nothing changes, or if it is of a shape that the engine will refuse. */
function renameKeys(value: unknown, rename: Rename): unknown {
  if (!isObject(value)) return value;
  let changes = false;
  for (const name in value) changes = rename(name) !== name || changes;
  if (!changes) return value;
  const names = Object.keys(value);
  const clashing = names.filter((name) => names.some((other) => other !== name && rename(other) === rename(name)));
  if (clashing.length > 0) throw inputError(`${listNames(clashing)} are the same name to the workers`);
  return Object.fromEntries(names.map((name) => [rename(name), value[name]]));
}

function mapEach(value: unknown, change: (item: unknown) => unknown): unknown {
  if (!Array.isArray(value)) return change(value);
  const items = value.map(change);
  return items.every((item, index) => item === value[index]) ? value : items;
}

function withField(value: unknown, field: string, change: (old: unknown) => unknown): unknown {
  if (!isObject(value) || value[field] === undefined) return value;
  const changed = change(value[field]);
  return changed === value[field] ? value : { ...value, [field]: changed };
}

function taskRenamer(resource: Rename, label: Rename): (task: TaskSpec) => TaskSpec {
  const inResources = (resources: unknown): unknown => renameKeys(resources, resource);
  const inSelector = (selector: unknown): unknown => mapEach(selector, (term) => renameKeys(term, label));
  const inPreferences = (preferences: unknown): unknown =>
    mapEach(preferences, (preference) => withField(preference, "selector", inSelector));
  const inKey = (key: unknown): unknown => (typeof key === "string" ? label(key) : key);
  const inRules = (rules: unknown): unknown => mapEach(rules, (rule) => withField(rule, "by", inKey));
  return (task) => {
    const asks = withField(withField(task, "resources", inResources), "selector", inSelector);
    return withField(withField(asks, "prefer", inPreferences), "spread", inRules) as Fields;
  };
}

/** Tasks that share one object still share one after renaming, for up to this many objects. */
const MAX_SHARED = 65_536;

/**
 * The tasks, with their resources and label keys spelt as the workers spell them: `cpu` becomes `CPU`. Between two
 * lists of specs, names stay exact, as in the API. A resource that no worker has gets a note.
 */
export function matchNames(workers: SpecFile<WorkerSpec>, tasks: TaskFile): TaskFile {
  const isLenient = workers.format !== "list" || tasks.format !== "list";
  const resources = namesIn(workers.specs, "resources");
  const missing = new Set<string>();
  const rename = taskRenamer(
    nameMatcher(resources, isLenient, missing),
    nameMatcher(namesIn(workers.specs, "labels"), isLenient),
  );
  const renamed = new Map<TaskSpec, TaskSpec>();
  const specs = tasks.specs.map((task, index) => {
    try {
      const result = renamed.get(task) ?? rename(task);
      if (result !== task && renamed.size < MAX_SHARED) renamed.set(task, result);
      return result;
    } catch (error) {
      throw at(`${tasks.name}: ${tasks.placeOf(index)}`, error);
    }
  });
  const has = resources.size > 0 ? `It has ${listNames(resources)}` : "It has no resources";
  const notes = missing.size > 0 ? [`nothing in ${workers.name} has ${listNames(missing)}. ${has}`] : [];
  return { ...tasks, specs, notes: [...tasks.notes, ...notes] };
}
