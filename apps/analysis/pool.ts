// Gives a file's specs to an engine, so that its errors name their places in the file.

import { Engine, type Policy, type WorkerState } from "taskfit";
import { locateInFile, type TaskFile, type WorkerFile } from "../files/index.js";
import { decimalsFor } from "../support/amounts.js";

/** An engine with the file's workers. */
export function poolOf(workers: WorkerFile, policy: Policy): Engine {
  const engine = new Engine({ policy, decimals: decimalsFor(workers.specs) });
  for (const [index, worker] of workers.specs.entries()) {
    try {
      engine.addWorker(worker);
    } catch (error) {
      throw locateInFile(workers, error, index);
    }
  }
  return engine;
}

/** Throws for the first task that the engine refuses. With no workers to search, this costs only the checks. */
export function checkTasks(tasks: TaskFile): void {
  const engine = new Engine();
  for (const [index, task] of tasks.specs.entries()) {
    try {
      engine.candidates(task, 0);
    } catch (error) {
      throw locateInFile(tasks, error, index);
    }
  }
}

/** All of an engine's workers in order, or only these. */
export function workerStates(engine: Engine, ids?: ReadonlySet<string>): WorkerState[] {
  return ids ? Array.from(ids, (id) => engine.worker(id) as WorkerState) : engine.workers();
}
