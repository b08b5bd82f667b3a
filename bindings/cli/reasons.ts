// Why tasks did not fit, and how many share each reason.

import { showName } from "../core/errors.js";
import type { Engine } from "../engine/engine.js";
import type { Explanation, ReasonKind, TaskSpec } from "../engine/types.js";
import type { TaskFile, WorkerFile } from "./files/index.js";
import { printable } from "./files/mistakes.js";
import { poolOf } from "./pool.js";
import { formatCount, plural } from "./report.js";

export interface Refusal {
  /** In a few words, and without amounts, so that many tasks share it. */
  cause: string;
  reason: string;
}

/** `explain` asks every worker. All of one run's explanations together ask about this many. */
const MOST_ASKED = 30_000_000;
/** Putting an answer into words costs as much as asking this many workers. */
const COST_OF_WORDS = 200;
const LEAST_EXPLAINED = 100;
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
function causeOf({ verdict, reasons }: Explanation): string {
  if (verdict === "now") return "there was no room at its turn, but there is now";
  const passing = reasons.filter(({ kind }) => !LASTING.includes(kind));
  const closest = LASTING.map((lasting) => reasons.filter(({ kind }) => kind === lasting));
  const [main] = ([passing, ...closest].find((group) => group.length > 0) ?? []).sort((a, b) => b.workers - a.workers);
  return main ? CAUSES[main.kind](main.name === undefined ? "" : showName(main.name)) : "there are no workers";
}

function refusalOf(engine: Engine, task: TaskSpec): Refusal {
  const explanation = engine.explain(task);
  const { verdict, message } = explanation;
  return {
    cause: causeOf(explanation),
    reason: verdict === "now" ? `None fitted at its turn, but ${message}` : message,
  };
}

/** Tells "later" from "infeasible" by one search of an empty pool's index. */
function briefRefusals(workers: WorkerFile): (task: TaskSpec) => Refusal {
  const empty = poolOf({ ...workers, specs: workers.specs.map((spec) => ({ ...spec, draining: false })) }, "first-fit");
  const [later, never] = ["no worker that could take it has room", "no worker could take it, even when empty"].map(
    (cause): Refusal => ({ cause, reason: `0 of ${plural(workers.specs.length, "worker")} fit now: ${cause}` }),
  ) as [Refusal, Refusal];
  return (task) => (empty.candidates(task, 1).length > 0 ? later : never);
}

/** The indices of the tasks of each shape, with the commonest shape first. */
function byShape(specs: readonly TaskSpec[], indices: readonly number[]): number[][] {
  const shapes = new Map<string, number[]>();
  const objects = new Map<TaskSpec, number[]>();
  for (const index of indices) {
    const spec = specs[index] as TaskSpec;
    const key = objects.has(spec) ? "" : JSON.stringify(spec);
    const alike = objects.get(spec) ?? shapes.get(key) ?? [];
    if (alike.push(index) === 1) shapes.set(key, alike);
    else if (key) objects.set(spec, alike);
  }
  return [...shapes.values()].sort((a, b) => b.length - a.length);
}

/**
 * For each of these tasks, why it does not fit the pool as it is now. The result has their indices. Where there are
 * too many shapes to explain them all, the rarest get a brief reason.
 */
export function refusalsOf(
  engine: Engine,
  { workers, tasks }: { workers: WorkerFile; tasks: TaskFile },
  indices: readonly number[],
  onProgress: (share: number) => void,
): (Refusal | undefined)[] {
  const refusals = new Array<Refusal | undefined>(tasks.specs.length);
  const shapes = byShape(tasks.specs, indices);
  const inFull = Math.max(LEAST_EXPLAINED, MOST_ASKED / (workers.specs.length + COST_OF_WORDS));
  let brief: ((task: TaskSpec) => Refusal) | undefined;
  for (const [rank, alike] of shapes.entries()) {
    const task = tasks.specs[alike[0] as number] as TaskSpec;
    if (rank >= inFull) brief ??= briefRefusals(workers);
    const refusal = brief ? brief(task) : refusalOf(engine, task);
    for (const index of alike) refusals[index] = refusal;
    onProgress(rank / shapes.length);
  }
  return refusals;
}

/** Each cause with its number of tasks and an example, the commonest first. */
export function formatCauses(ids: readonly string[], refusals: readonly (Refusal | undefined)[]): string {
  const groups = new Map<string, { count: number; example: string }>();
  for (const [index, refusal] of refusals.entries()) {
    if (!refusal) continue;
    const group = groups.get(refusal.cause) ?? {
      count: 0,
      example: `${printable(ids[index] ?? "")}: ${refusal.reason}`,
    };
    group.count++;
    groups.set(refusal.cause, group);
  }
  const sorted = [...groups].sort(([, a], [, b]) => b.count - a.count);
  const lines = sorted
    .slice(0, MOST_CAUSES_SHOWN)
    .map(
      ([cause, { count, example }]) => `${plural(count, "task")}: ${cause}\n  ${count > 1 ? "such as " : ""}${example}`,
    );
  const others = sorted.slice(MOST_CAUSES_SHOWN).reduce((sum, [, { count }]) => sum + count, 0);
  return [...lines, ...(others > 0 ? [`${formatCount(others)} more, for other reasons`] : [])].join("\n");
}
