// Lists of tasks that are made from a file's, and still know where each came from.

import type { GroupStrategy, TaskSpec } from "taskfit";
import type { TaskFile } from "../files/index.js";

/** The tasks of a job that runs on several workers at once. */
export interface Gang {
  members: TaskSpec[];
  strategy: GroupStrategy;
}

/** Tasks that are ready for one pool. A gang is one entry, whose spec is that of its largest member. */
export interface Jobs extends TaskFile {
  gangs: ReadonlyMap<number, Gang>;
}

/** A task of the new list. It has all that the one at `from` has, but for what it gives. */
export interface DerivedTask {
  from: number;
  id?: string;
  spec?: TaskSpec;
}

function picked<T>(values: readonly T[], derived: readonly DerivedTask[]): T[] {
  return values.length === 0 ? [] : derived.map(({ from }) => values[from] as T);
}

function renumbered<T>(values: ReadonlyMap<number, T>, derived: readonly DerivedTask[]): Map<number, T> {
  const result = new Map<number, T>();
  for (const [index, { from }] of derived.entries()) {
    if (values.has(from)) result.set(index, values.get(from) as T);
  }
  return result;
}

export function deriveTasks(tasks: TaskFile, derived: readonly DerivedTask[]): TaskFile {
  return {
    ...tasks,
    ids: derived.map(({ from, id }) => id ?? (tasks.ids[from] as string)),
    specs: derived.map(({ from, spec }) => spec ?? (tasks.specs[from] as TaskSpec)),
    arrivals: picked(tasks.arrivals, derived),
    durations: picked(tasks.durations, derived),
    estimates: picked(tasks.estimates, derived),
    pods: renumbered(tasks.pods, derived),
    widths: renumbered(tasks.widths, derived),
    devices: renumbered(tasks.devices, derived),
    placeOf: (index) => tasks.placeOf((derived[index] as DerivedTask).from),
  };
}

/** Tasks that share a spec share its replacement. */
export function mapSpecs(tasks: TaskFile, change: (spec: TaskSpec) => TaskSpec): TaskFile {
  const changed = new Map<TaskSpec, TaskSpec>();
  const specs = tasks.specs.map((spec) => {
    const result = changed.get(spec) ?? change(spec);
    changed.set(spec, result);
    return result;
  });
  return { ...tasks, specs };
}

export function withNotes<File extends { notes: string[] }>(file: File, notes: readonly string[]): File {
  return { ...file, notes: [...file.notes, ...notes] };
}
