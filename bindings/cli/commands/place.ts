import { showName, TaskfitError, within } from "../../core/errors.js";
import { Engine } from "../../engine/engine.js";
import type { Placement, Policy, TaskSpec } from "../../engine/types.js";
import { readTasks, readWorkers } from "../files/specs.js";
import { printReasons, reasonsFor } from "../reasons.js";
import { formatCount, formatPercent, formatTable, utilisation } from "../report.js";

/** Puts the file's name on the mistakes that `action` finds in it. */
function inFile<T>(file: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof TaskfitError ? new TaskfitError(error.code, `${showName(file)}: ${error.message}`) : error;
  }
}

function addWorkers(engine: Engine, file: string): void {
  for (const [index, worker] of readWorkers(file).entries()) {
    try {
      engine.addWorker(worker);
    } catch (error) {
      throw within(`workers[${index}]`, error);
    }
  }
}

/** A task that has no id goes by its position. */
function printJson(engine: Engine, tasks: TaskSpec[], results: (Placement | null)[]): void {
  const named = results.map((result, index) => ({ task: tasks[index]?.id ?? String(index), result }));
  const placements = named.flatMap(({ task, result }) =>
    result ? [{ task, worker: result.worker, devices: result.devices }] : [],
  );
  const reasons = reasonsFor(engine, tasks, results);
  const unplaced = named.flatMap(({ task, result }, index) => (result ? [] : [{ task, reason: reasons[index] }]));
  console.log(JSON.stringify({ placements, unplaced }));
}

function printSummary(engine: Engine, policy: Policy, tasks: TaskSpec[], results: (Placement | null)[]): void {
  const workers = engine.workers();
  const placed = formatCount(results.filter(Boolean).length);
  const busy = formatCount(workers.filter((worker) => worker.tasks > 0).length);
  console.log(
    `Placed ${placed} of ${formatCount(results.length)} tasks on ${busy} of ${formatCount(workers.length)} workers (${policy}).\n`,
  );
  console.log(
    formatTable([
      ["resource", "in use"],
      ...[...utilisation(workers)].map(([name, share]) => [name, formatPercent(share)]),
    ]),
  );
  printReasons(reasonsFor(engine, tasks, results));
}

export function place(
  workersFile: string,
  tasksFile: string,
  { policy, json }: { policy: Policy; json?: boolean },
): void {
  const engine = new Engine({ policy });
  inFile(workersFile, () => addWorkers(engine, workersFile));
  const tasks = inFile(tasksFile, () => readTasks(tasksFile));
  const results = inFile(tasksFile, () => engine.placeAll(tasks));
  if (json) printJson(engine, tasks, results);
  else printSummary(engine, policy, tasks, results);
}
