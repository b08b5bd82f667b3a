// Why tasks did not fit, and how many share each reason.

import type { Engine, Explanation, ReasonKind, TaskSpec, WorkerSpec } from "taskfit";
import { poolOf } from "../analysis/pool.js";
import type { TaskFile, WorkerFile } from "../files/index.js";
import { withReadableAmounts } from "../support/amounts.js";
import { plural } from "../support/format.js";
import { printable, showName } from "../support/text.js";

export interface Refusal {
  /** In a few words, and without amounts, so that many tasks share it. */
  cause: string;
  reason: string;
}

interface Files {
  workers: WorkerFile;
  tasks: TaskFile;
}

interface Inquiry {
  /** The reason of a task that the pool would take. */
  ifItFits: string;
  /** False saves a search for a task that is known not to fit. */
  mayFit?: (task: TaskSpec) => boolean;
  onProgress?: (share: number) => void;
}

/** `explain` asks every worker. All of one run's explanations together ask about this many. */
const MOST_ASKED = 10_000_000;
/** Putting an answer into words costs as much as asking this many workers. */
const COST_OF_WORDS = 200;
const LEAST_EXPLAINED = 100;
/** Past this many, tasks have too little in common to be worth comparing. */
const MOST_SHAPES = 65_536;
const MOST_CAUSES_SHOWN = 10;

/** The rules that no release can change, from the last that a worker is tested on to the first. */
const LASTING: readonly ReasonKind[] = ["capacity", "taint", "selector", "worker"];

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

/** What most of the workers that came closest to taking the task have against it. */
function causeOf({ reasons }: Explanation): string {
  const passing = reasons.filter(({ kind }) => !LASTING.includes(kind));
  const closest = LASTING.map((lasting) => reasons.filter(({ kind }) => kind === lasting));
  const [main] = ([passing, ...closest].find((group) => group.length > 0) ?? []).sort((a, b) => b.workers - a.workers);
  return main ? CAUSES[main.kind](main.name === undefined ? "" : showName(main.name)) : "there are no workers";
}

function refusalOf(engine: Engine, task: TaskSpec, ifItFits: string): Refusal {
  const explanation = engine.explain(withReadableAmounts(task));
  if (explanation.verdict === "now") return { cause: ifItFits, reason: ifItFits };
  return { cause: causeOf(explanation), reason: explanation.message };
}

/** An empty pool with one worker of each kind, and those that tasks name, takes the same tasks as the whole one. */
function emptyPoolOf({ workers, tasks }: Files): Engine {
  const named = new Set(tasks.specs.filter(({ worker }) => worker !== undefined).map(({ worker }) => worker));
  const kinds = new Map<string, WorkerSpec>();
  for (const spec of workers.specs) {
    const kind = JSON.stringify(named.has(spec.id) ? spec : { ...spec, id: undefined });
    if (!kinds.has(kind)) kinds.set(kind, { ...spec, draining: false });
  }
  return poolOf({ ...workers, specs: [...kinds.values()] }, "first-fit");
}

/** Tells "later" from "infeasible" by searches of an index, without asking every worker. */
function briefRefusals(
  engine: Engine,
  files: Files,
  { ifItFits, mayFit = () => true }: Inquiry,
): (task: TaskSpec) => Refusal {
  const empty = emptyPoolOf(files);
  const { workers } = files;
  const [later, never] = ["no worker that could take it has room", "no worker could take it, even when empty"].map(
    (cause): Refusal => ({ cause, reason: `0 of ${plural(workers.specs.length, "worker")} fit now: ${cause}` }),
  ) as [Refusal, Refusal];
  return (task) => {
    if (mayFit(task) && engine.candidates(task, 1).length > 0) return { cause: ifItFits, reason: ifItFits };
    const trial = empty.place(task);
    if (trial) empty.release(trial.lease);
    return trial ? later : never;
  };
}

/** The indices of the tasks of each shape, with the commonest shape first. */
function* byShape(specs: readonly TaskSpec[], indices: readonly number[]): Generator<number[]> {
  const shapes = new Map<string, number[]>();
  const objects = new Map<TaskSpec, number[]>();
  const alone: number[] = [];
  for (const index of indices) {
    const spec = specs[index] as TaskSpec;
    let alike = objects.get(spec);
    if (!alike && shapes.size < MOST_SHAPES) {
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
 * For each of these tasks, why it does not fit the pool as it is now. The result has their indices. Where there are
 * too many shapes to explain them all, the rarest get a brief reason.
 */
export function refusalsOf(
  engine: Engine,
  { workers, tasks }: Files,
  indices: readonly number[],
  inquiry: Inquiry,
): (Refusal | undefined)[] {
  const refusals = new Array<Refusal | undefined>(tasks.specs.length);
  const inFull = Math.max(LEAST_EXPLAINED, MOST_ASKED / (workers.specs.length + COST_OF_WORDS));
  let brief: ((task: TaskSpec) => Refusal) | undefined;
  let [rank, done] = [0, 0];
  for (const alike of byShape(tasks.specs, indices)) {
    const task = tasks.specs[alike[0] as number] as TaskSpec;
    if (rank++ >= inFull) brief ??= briefRefusals(engine, { workers, tasks }, inquiry);
    const refusal = brief ? brief(task) : refusalOf(engine, task, inquiry.ifItFits);
    for (const index of alike) refusals[index] = refusal;
    done += alike.length;
    inquiry.onProgress?.(done / indices.length);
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
  const count = causes.splice(MOST_CAUSES_SHOWN).reduce((sum, group) => sum + group.count, 0);
  return count > 0 ? [...causes, { cause: "other reasons", count }] : causes;
}

export function formatCauses(ids: readonly string[], refusals: readonly (Refusal | undefined)[]): string {
  return causesOf(ids, refusals)
    .map(({ cause, count, example }) => `${plural(count, "task")}: ${cause}${example ? `\n  ${example}` : ""}`)
    .join("\n");
}
