// Why tasks did not fit, and how many share each reason.

import type { Engine, Explanation, ReasonKind, TaskSpec, WorkerSpec } from "taskfit";
import type { TaskFile, WorkerFile } from "../../files/index.js";
import { plural } from "../../support/format.js";
import { printable, showName } from "../../support/text.js";
import { poolOf } from "../pool.js";
import type { Gang } from "../tasks.js";

export interface Refusal {
  /** In a few words, and without amounts, so that many tasks share it. */
  cause: string;
  reason: string;
}

interface Files {
  workers: WorkerFile;
  tasks: TaskFile & { gangs?: ReadonlyMap<number, Gang> };
}

interface RefusalOptions {
  /** The reason to give for a task that would fit now. */
  ifItFits: string;
  /** False saves a search for a task that is known not to fit. */
  mayFit?: (task: TaskSpec) => boolean;
  onProgress?: ((share: number) => void) | undefined;
}

/** `explain` checks every worker. This bounds the checks of all the explanations in one run. */
const MAX_WORKERS_CHECKED = 10_000_000;
/** Building an explanation's message costs as much as checking this many workers. */
const MESSAGE_COST = 200;
const MIN_EXPLAINED = 100;
/** Once there are this many shapes, the remaining tasks are not grouped. */
const MAX_SHAPES = 65_536;
const MAX_CAUSES_SHOWN = 10;

/** The reasons that stay even if every task ends, in the reverse of the order in which a worker is tested. */
const PERMANENT_KINDS: readonly ReasonKind[] = ["capacity", "taint", "selector", "worker"];

const CAUSES: Readonly<Record<ReasonKind, (name: string) => string>> = {
  worker: () => "the worker that it names is not there",
  selector: (name) => `no worker passes the selector${name && ` on ${name}`}`,
  taint: (name) => `the taint ${name} is not tolerated`,
  capacity: (name) => `no worker that it may use has enough ${name}, even when empty`,
  draining: () => "the workers that could take it are draining",
  "max-tasks": () => "the workers that could take it are at their limit of tasks",
  busy: (name) => `not enough ${name} is free`,
  spread: (name) => `its spread rule${name && ` for ${name}`} cannot be met`,
};

/** The commonest reason among the workers that came closest to taking the task. */
export function causeOf({ reasons }: Explanation): string {
  const temporary = reasons.filter(({ kind }) => !PERMANENT_KINDS.includes(kind));
  const closest = PERMANENT_KINDS.map((permanent) => reasons.filter(({ kind }) => kind === permanent));
  const [main] = ([temporary, ...closest].find((group) => group.length > 0) ?? []).sort(
    (a, b) => b.workers - a.workers,
  );
  return main ? CAUSES[main.kind](main.name === undefined ? "" : showName(main.name)) : "there are no workers";
}

function refusalOf(engine: Engine, task: TaskSpec, ifItFits: string): Refusal {
  const explanation = engine.explain(task);
  if (explanation.verdict === "now") return { cause: ifItFits, reason: ifItFits };
  return { cause: causeOf(explanation), reason: explanation.message };
}

function haveSameParts(spec: WorkerSpec, other: WorkerSpec | undefined): boolean {
  if (!other || spec.resources !== other.resources) return false;
  return spec.labels === other.labels && spec.taints === other.taints && spec.maxTasks === other.maxTasks;
}

/** An empty pool with one worker of each kind, and those that tasks name, takes the same tasks as the whole one. */
function emptyPoolOf({ workers, tasks }: Files): Engine {
  const named = new Set<string>();
  for (const { worker } of tasks.specs) {
    if (worker !== undefined) named.add(worker);
  }
  const kinds = new Map<string, WorkerSpec>();
  // A table's equal rows share their objects, which is quicker to see than that they are equal.
  const lastWith = new Map<unknown, WorkerSpec>();
  for (const spec of workers.specs) {
    const isNamed = named.has(spec.id);
    if (!isNamed && haveSameParts(spec, lastWith.get(spec.resources))) continue;
    lastWith.set(spec.resources, spec);
    const kind = JSON.stringify(isNamed ? spec : { ...spec, id: undefined });
    if (!kinds.has(kind)) kinds.set(kind, { ...spec, draining: false });
  }
  return poolOf({ ...workers, specs: [...kinds.values()] }, "first-fit");
}

/**
 * Tells "later" from "infeasible" by a search of an empty pool. `explain` gives the same verdict, but checks
 * every worker, which is too slow for a million different tasks on a large pool.
 */
function briefRefusals(
  engine: Engine,
  files: Files,
  { ifItFits, mayFit = () => true }: RefusalOptions,
): (task: TaskSpec) => Refusal {
  const empty = emptyPoolOf(files);
  const { workers } = files;
  const [later, never] = ["no worker that could take it has room", "no worker could take it, even when empty"].map(
    (cause): Refusal => ({ cause, reason: `0 of ${plural(workers.specs.length, "worker")} fit now: ${cause}` }),
  ) as [Refusal, Refusal];
  return (task) => {
    if (mayFit(task) && engine.candidates(task, 1).length > 0) return { cause: ifItFits, reason: ifItFits };
    const placement = empty.place(task);
    if (placement) empty.release(placement.lease);
    return placement ? later : never;
  };
}

/** How many explanations in full one run can afford. */
export function explanationsFor(workers: number): number {
  return Math.max(MIN_EXPLAINED, MAX_WORKERS_CHECKED / (workers + MESSAGE_COST));
}

/** For a gang whose members would each fit alone. */
export function gangRefusal({ members }: Gang): Refusal {
  const reason = `it needs ${plural(members.length, "worker")} at once, and too few have room`;
  return { cause: "too few workers have room for all its parts", reason };
}

/** The indices of the tasks of each shape, with the commonest shape first. */
function* byShape(specs: readonly TaskSpec[], indices: readonly number[]): Generator<number[]> {
  const shapes = new Map<string, number[]>();
  const objects = new Map<TaskSpec, number[]>();
  const alone: number[] = [];
  for (const index of indices) {
    const spec = specs[index] as TaskSpec;
    let alike = objects.get(spec);
    if (!alike && shapes.size < MAX_SHAPES) {
      const key = JSON.stringify(spec);
      alike = shapes.get(key) ?? [];
      shapes.set(key, alike);
      objects.set(spec, alike);
    }
    if (alike) alike.push(index);
    else alone.push(index);
  }
  yield* [...shapes.values()].sort((a, b) => b.length - a.length);
  for (const index of alone) yield [index];
}

/**
 * For each of these tasks, why it does not fit the pool as it is now. The result is indexed by task. Where there are
 * too many shapes to explain them all, the rarest get a brief reason.
 */
export function refusalsOf(
  engine: Engine,
  { workers, tasks }: Files,
  indices: readonly number[],
  options: RefusalOptions,
): (Refusal | undefined)[] {
  const refusals = new Array<Refusal | undefined>(tasks.specs.length);
  const explainedInFull = explanationsFor(workers.specs.length);
  let brief: ((task: TaskSpec) => Refusal) | undefined;
  let [rank, done] = [0, 0];
  for (const alike of byShape(tasks.specs, indices)) {
    const task = tasks.specs[alike[0] as number] as TaskSpec;
    if (rank++ >= explainedInFull) brief ??= briefRefusals(engine, { workers, tasks }, options);
    const refusal = brief ? brief(task) : refusalOf(engine, task, options.ifItFits);
    for (const index of alike) {
      const gang = refusal.cause === options.ifItFits ? tasks.gangs?.get(index) : undefined;
      refusals[index] = gang ? gangRefusal(gang) : refusal;
    }
    done += alike.length;
    options.onProgress?.(done / indices.length);
  }
  return refusals;
}

export function* unplacedEntries(
  ids: readonly string[],
  refusals: readonly (Refusal | undefined)[],
): Generator<object> {
  for (const [index, refusal] of refusals.entries()) {
    if (refusal) yield { task: ids[index], reason: refusal.reason };
  }
}

interface Cause {
  cause: string;
  count: number;
  example?: string;
}

function exampleOf(id: string, { cause, reason }: Refusal): string {
  return reason === cause ? printable(id) : `${printable(id)}: ${reason}`;
}

/** Each cause with its number of tasks and an example, the commonest first. The last may sum up the rest. */
export function causesOf(ids: readonly string[], refusals: readonly (Refusal | undefined)[]): Cause[] {
  const groups = new Map<string, Cause>();
  for (const [index, refusal] of refusals.entries()) {
    if (!refusal) continue;
    const { cause } = refusal;
    const group = groups.get(cause) ?? { cause, count: 0, example: exampleOf(ids[index] ?? "", refusal) };
    if (++group.count === 2) group.example = `such as ${group.example}`;
    groups.set(cause, group);
  }
  const causes = [...groups.values()].sort((a, b) => b.count - a.count);
  const count = causes.splice(MAX_CAUSES_SHOWN).reduce((sum, group) => sum + group.count, 0);
  return count > 0 ? [...causes, { cause: "other reasons", count }] : causes;
}

export function formatCauses(ids: readonly string[], refusals: readonly (Refusal | undefined)[]): string {
  return causesOf(ids, refusals)
    .map(({ cause, count, example }) => `${plural(count, "task")}: ${cause}${example ? `\n  ${example}` : ""}`)
    .join("\n");
}
