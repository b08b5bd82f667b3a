// Where a file of workers meets a file of tasks. The commands and the playground all start here.

import type { WorkerSpec } from "taskfit";
import {
  matchNames,
  nearMissNotes,
  type SpecFile,
  type TaskFile,
  unitNotes,
  type WorkerFile,
  withNamedUnits,
} from "../files/index.js";
import { withGangs, withoutUndescribed } from "./job-logs.js";
import { withDaemonPods } from "./pods.js";
import { poolOf } from "./pool.js";
import { type Jobs, withNotes } from "./tasks.js";

export interface Inputs {
  workers: WorkerFile;
  tasks: Jobs;
}

/** The tasks in the workers' own terms, and both files with notes on what does not agree between them. */
export function reconcile<Workers extends SpecFile<WorkerSpec>>(
  readWorkers: Workers,
  readTasks: TaskFile,
): { workers: Workers; tasks: TaskFile } {
  const workers = withNamedUnits(readWorkers, readTasks);
  const tasks = matchNames(workers, withoutUndescribed(workers, withNamedUnits(readTasks, readWorkers)));
  return {
    workers: withNotes(workers, unitNotes(workers, tasks)),
    tasks: withNotes(tasks, [...unitNotes(tasks, workers), ...nearMissNotes(workers, tasks)]),
  };
}

export function inputsOf(readWorkers: WorkerFile, readTasks: TaskFile): Inputs {
  const { workers, tasks } = reconcile(readWorkers, readTasks);
  // Dividing a job needs the workers' amounts, so the engine checks those first.
  if (tasks.widths.size > 0) poolOf(workers, "first-fit");
  const areBoth = workers.name === tasks.name;
  const notes =
    workers.hasPods && !areBoth ? [`took its nodes as empty. To count its pods, add them to ${tasks.name}`] : [];
  return { workers: withNotes(workers, notes), tasks: withGangs(workers, withDaemonPods(workers, tasks)) };
}

export interface Note {
  file: string;
  text: string;
}

/** One file may serve as both, and its notes are then given once. */
export function notesOf(...files: readonly Pick<SpecFile<unknown>, "name" | "notes">[]): Note[] {
  const notes = files.flatMap(({ name, notes: texts }) => texts.map((text) => ({ file: name, text })));
  return notes.filter(
    (note, index) => index === notes.findIndex(({ file, text }) => file === note.file && text === note.text),
  );
}
