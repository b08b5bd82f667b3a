import type { Engine, Policy, TaskSpec } from "taskfit";
import { poolOf } from "../../analysis/pool.js";
import { usageOf } from "../../analysis/usage.js";
import { locateInFile, readWorkers, type TaskFile, type WorkerFile } from "../../files/index.js";
import { formatAmount, formatCount, formatPercent, formatTable, plural } from "../../support/format.js";
import { printable } from "../../support/text.js";
import { Assignments } from "../assignments.js";
import { csvOf } from "../csv.js";
import { loadFiles } from "../input.js";
import { jsonOf } from "../json.js";
import { formatCauses, type Refusal, refusalsOf, unplacedEntries } from "../reasons.js";
import { bold, print, printParagraphs, progress, warn } from "../terminal.js";

export interface PlaceOptions {
  policy: Policy;
  optimize?: boolean;
  repack?: boolean;
  json?: boolean;
  csv?: boolean;
}

/** Each field has one entry for each task. */
interface Outcome {
  ids: readonly string[];
  assignments: Assignments;
  refusals: readonly (Refusal | undefined)[];
}

/** Tasks go to the engine this many at a time, which bounds its memory and lets the progress line move. */
const BATCH_SIZE = 8192;
const MAX_LISTED = 30;

/** Records the pods that already run on one of the workers. */
function adoptRunning(engine: Engine, workers: WorkerFile, tasks: TaskFile, assignments: Assignments): void {
  const known = new Set(tasks.pods.size > 0 ? workers.specs.map(({ id }) => id) : []);
  let [adopted, onUnknownNodes] = [0, 0];
  for (const [index, { node }] of tasks.pods) {
    if (node === undefined) continue;
    if (!known.has(node)) {
      onUnknownNodes++;
      continue;
    }
    try {
      assignments.record(index, engine.adopt(tasks.specs[index] as TaskSpec, node));
    } catch (error) {
      throw locateInFile(tasks, error, index);
    }
    adopted++;
  }
  if (adopted > 0)
    warn(`${tasks.name}: note: kept ${plural(adopted, "pod")} where they run. --repack places them afresh`);
  if (onUnknownNodes > 0)
    warn(`${tasks.name}: note: placing afresh ${plural(onUnknownNodes, "pod")} from nodes not in ${workers.name}`);
}

function placeRest(engine: Engine, tasks: TaskFile, assignments: Assignments, optimize: boolean): void {
  const waiting = assignments.unplaced();
  const size = optimize ? waiting.length : BATCH_SIZE;
  for (let start = 0; start < waiting.length; start += size) {
    if (optimize) progress("Searching for the best packing");
    else progress("Placing", start / waiting.length);
    const batch = waiting.slice(start, start + size);
    const specs = batch.map((index) => tasks.specs[index] as TaskSpec);
    try {
      for (const [at, placement] of engine.placeAll(specs, { optimize }).entries())
        assignments.record(batch[at] as number, placement);
    } catch (error) {
      throw locateInFile({ ...tasks, placeOf: (at) => tasks.placeOf(batch[at] as number) }, error);
    }
  }
}

function* placedEntries({ ids, assignments }: Outcome): Generator<object> {
  for (const [index, worker] of assignments.workers.entries()) {
    if (worker !== undefined) yield { task: ids[index], worker, devices: assignments.devices[index]?.numbers };
  }
}

function* csvRows({ ids, assignments, refusals }: Outcome): Generator<string[]> {
  const { workers, devices } = assignments;
  yield ["task", "worker", "devices", "reason"];
  for (let index = 0; index < ids.length; index++)
    yield [ids[index] as string, workers[index] ?? "", devices[index]?.text ?? "", refusals[index]?.reason ?? ""];
}

function placementTable({ ids, assignments }: Outcome): string {
  const rows = ids
    .slice(0, MAX_LISTED)
    .map((id, index) =>
      [id, assignments.workers[index] ?? "(not placed)", assignments.devices[index]?.text ?? ""].map(printable),
    );
  if (rows.length === 0) return "";
  const table = formatTable([["task", "worker", rows.some(([, , devices]) => devices) ? "devices" : ""], ...rows], 3);
  const rest = ids.length - rows.length;
  return rest > 0 ? `${table}\nand ${formatCount(rest)} more. --csv and --json list them all.` : table;
}

function summaryOf(engine: Engine, outcome: Outcome, method: string): string[] {
  const workers = engine.workers();
  const placed = outcome.ids.length - outcome.assignments.unplaced().length;
  const busy = workers.filter((worker) => worker.tasks > 0).length;
  const tasks = `${formatCount(placed)} of ${plural(outcome.ids.length, "task")}`;
  const totals = [...usageOf(workers)];
  const usage = totals
    .slice(0, MAX_LISTED)
    .map(([name, { capacity, used }]) => [
      printable(name),
      formatPercent(used / capacity),
      formatAmount(used, capacity),
      formatAmount(capacity),
    ]);
  const rest = totals.length > usage.length ? `\nand ${plural(totals.length - usage.length, "more resource")}` : "";
  return [
    bold(`Placed ${tasks} on ${formatCount(busy)} of ${plural(workers.length, "worker")} (${method}).`),
    placementTable(outcome),
    usage.length > 0 ? formatTable([["resource", "in use", "used", "capacity"], ...usage]) + rest : "",
    placed < outcome.ids.length ? `${bold("Not placed:")}\n${formatCauses(outcome.ids, outcome.refusals)}` : "",
  ];
}

export async function place(workersPath: string, tasksPath: string, options: PlaceOptions): Promise<void> {
  const { policy, optimize = false } = options;
  const files = await loadFiles(readWorkers, [workersPath, tasksPath]);
  const { workers, tasks } = files;
  const engine = poolOf(workers, policy);
  const assignments = new Assignments(tasks.specs.length);
  if (!options.repack) adoptRunning(engine, workers, tasks, assignments);
  placeRest(engine, tasks, assignments, optimize);
  const refusals = refusalsOf(engine, files, assignments.unplaced(), {
    ifItFits: "there was no room at its turn, but there is now",
    // Only a spread rule can be eased by placing other tasks.
    mayFit: (task) => task.spread !== undefined,
    onProgress: (share) => progress("Finding the reasons", share),
  });
  const outcome = { ids: tasks.ids, assignments, refusals };

  if (options.json)
    return print(jsonOf({ placements: placedEntries(outcome), unplaced: unplacedEntries(tasks.ids, refusals) }));
  if (options.csv) return print(csvOf(csvRows(outcome), process.stdout.isTTY === true));
  return printParagraphs(summaryOf(engine, outcome, optimize ? `${policy}, optimised` : policy));
}
