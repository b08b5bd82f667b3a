// Matches the names in a file of tasks to those in a file of workers.

import type { TaskSpec, WorkerSpec } from "taskfit";
import { type Fields, groupBy, isObject } from "../support/objects.js";
import { showName } from "../support/text.js";
import { at, inputError } from "./errors.js";
import { fold } from "./fold.js";
import { commonResourceOf, foldedResourcesOf, namesIn } from "./resources.js";
import type { SpecFile, TaskFile } from "./types.js";

type Rename = (name: string) => string;

/** A note lists this many names, and only counts the rest. */
const MAX_LISTED = 8;

function listNames(names: Iterable<string>): string {
  const all = [...names];
  const rest = all.length > MAX_LISTED ? ` and ${all.length - MAX_LISTED} more` : "";
  return all.slice(0, MAX_LISTED).map(showName).join(", ") + rest;
}

/** Finds the workers' name for a task's. */
class NameMatcher {
  /** The names that no worker has. */
  readonly missing = new Set<string>();
  /** The names that were matched by their meaning, and not by their spelling. */
  readonly translated = new Map<string, string>();
  readonly #chosen = new Map<string, string>();
  readonly #bySpelling: Map<string | undefined, string[]>;
  readonly #byMeaning: Map<string | undefined, string[]>;

  constructor(
    readonly known: ReadonlySet<string>,
    readonly spellingOf: (name: string) => string,
    readonly meaningOf: (name: string) => string | undefined = () => undefined,
  ) {
    this.#bySpelling = groupBy(known, spellingOf);
    this.#byMeaning = groupBy(known, meaningOf);
    this.#byMeaning.delete(undefined);
  }

  readonly rename: Rename = (name) => (this.known.has(name) ? name : (this.#chosen.get(name) ?? this.#choose(name)));

  /** Beside "Cores", it is "vCPUs" that tasks count as CPUs. */
  #synonymsOf(name: string): string[] {
    const meaning = this.meaningOf(name);
    const synonyms = this.#byMeaning.get(meaning) ?? [];
    const closest = synonyms.filter((synonym) => fold(synonym).includes(fold(meaning ?? "")));
    return closest.length > 0 ? closest : synonyms;
  }

  #choose(name: string): string {
    const spelt = this.#bySpelling.get(this.spellingOf(name));
    const choices = spelt ?? this.#synonymsOf(name);
    if (choices.length > 1) throw inputError(`${showName(name)} could mean any of the workers' ${listNames(choices)}`);
    const [choice] = choices;
    if (choice === undefined) this.missing.add(name);
    else if (!spelt) this.translated.set(name, choice);
    this.#chosen.set(name, choice ?? name);
    return choice ?? name;
  }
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

function namesLabels({ selector, prefer, spread, minimize }: TaskSpec): boolean {
  return Boolean(selector || prefer || spread || minimize);
}

function taskRenamer(resource: Rename, label: Rename): (task: TaskSpec) => TaskSpec {
  const inResources = (resources: unknown): unknown => renameKeys(resources, resource);
  const inSelector = (selector: unknown): unknown => mapEach(selector, (term) => renameKeys(term, label));
  const inPreferences = (preferences: unknown): unknown =>
    mapEach(preferences, (preference) => withField(preference, "selector", inSelector));
  const inKey = (key: unknown): unknown => (typeof key === "string" ? label(key) : key);
  const inRules = (rules: unknown): unknown => mapEach(rules, (rule) => withField(rule, "by", inKey));
  return (task) => {
    if (!namesLabels(task)) return withField(task, "resources", inResources) as Fields;
    const asks = withField(withField(task, "resources", inResources), "selector", inSelector);
    const wishes = withField(withField(asks, "prefer", inPreferences), "minimize", inKey);
    return withField(wishes, "spread", inRules) as Fields;
  };
}

/** Tasks that ask for both "CPU" and "cores" do not mean one thing by them. */
function meaningsFor(workers: SpecFile<WorkerSpec>, tasks: TaskFile): (name: string) => string | undefined {
  const offered = foldedResourcesOf(workers.specs);
  const asked = tasks.resourceTitles ?? [...namesIn(tasks.specs, "resources")];
  const met = new Set(asked.filter((name) => offered.has(fold(name))).map(commonResourceOf));
  return (name) => (met.has(commonResourceOf(name)) ? undefined : commonResourceOf(name));
}

/** Tasks that share one object still share one after renaming, for up to this many objects. */
const MAX_SHARED = 65_536;

function notesOn(
  { known, missing, translated }: NameMatcher,
  workers: SpecFile<WorkerSpec>,
  tasks: TaskFile,
): string[] {
  const notes = Array.from(
    translated,
    ([name, choice]) => `took ${showName(name)} to be ${showName(choice)} in ${workers.name}`,
  );
  if (missing.size === 0) return notes;
  const has = known.size > 0 ? `It has ${listNames(known)}` : "It has no resources";
  const mayBeNoResource = tasks.format === "table" && [...missing].some((name) => !commonResourceOf(name));
  const advice = mayBeNoResource ? '. To skip a column, head it "#NAME", or name the others in --task-columns' : "";
  return [...notes, `nothing in ${workers.name} has ${listNames(missing)}. ${has}${advice}`];
}

/**
 * The tasks, with their resources and label keys named as the workers name them: `cpu` becomes `CPU`, or `vCPUs`.
 * Between two lists of specs, names stay exact, as in the API. A resource that no worker has gets a note.
 */
export function matchNames(workers: SpecFile<WorkerSpec>, tasks: TaskFile): TaskFile {
  const isExact = workers.format === tasks.format && ["list", "kubernetes"].includes(tasks.format);
  const spellingOf = isExact ? String : fold;
  const resources = new NameMatcher(
    namesIn(workers.specs, "resources"),
    spellingOf,
    isExact ? undefined : meaningsFor(workers, tasks),
  );
  const labels = new NameMatcher(namesIn(workers.specs, "labels"), spellingOf);
  const rename = taskRenamer(resources.rename, labels.rename);
  // A long table usually names its resources as the workers do, and its header shows that.
  const isAlike = tasks.resourceTitles?.every((name) => resources.known.has(name));
  if (isAlike && !tasks.specs.some(namesLabels)) return tasks;
  const renamed = new Map<TaskSpec, TaskSpec>();
  const specs = tasks.specs.map((task, index) => {
    try {
      const result = (renamed.size > 0 && renamed.get(task)) || rename(task);
      if (result !== task && renamed.size < MAX_SHARED) renamed.set(task, result);
      return result;
    } catch (error) {
      throw at(`${tasks.name}: ${tasks.placeOf(index)}`, error);
    }
  });
  return { ...tasks, specs, notes: [...tasks.notes, ...notesOn(resources, workers, tasks)] };
}
