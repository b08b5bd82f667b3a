import type { WorkerState } from "taskfit";
import { inputsOf } from "../../analysis/inputs.js";
import type { Assignments } from "../../analysis/place/assignments.js";
import { Placing, type PlacingOptions } from "../../analysis/place/placing.js";
import { formatCauses, type Refusal, unplacedEntries } from "../../analysis/place/reasons.js";
import { usageOf } from "../../analysis/usage.js";
import { readWorkers } from "../../files/index.js";
import { formatAmount, formatCount, formatList, formatPercent, plural } from "../../support/format.js";
import { printable } from "../../support/text.js";
import { cellWriter } from "../csv.js";
import { type FileOptions, loadFiles, showNotes } from "../input.js";
import { jsonOf } from "../json.js";
import { tableOf } from "../table.js";
import { bold, print, printParagraphs, progress } from "../terminal.js";

export interface PlaceOptions extends FileOptions, PlacingOptions {
  optimize?: boolean;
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
const TASKS_PER_PIECE = 512;
const MAX_LISTED = 30;
const MAX_WORKERS_LISTED = 4;

function offerAll(placing: Placing, tasks: number, optimize: boolean): void {
  while (placing.offered < tasks) {
    if (optimize) progress("Searching for the best packing");
    else progress("Placing", placing.offered / tasks);
    placing.offerUpTo(optimize ? tasks : Math.min(tasks, placing.offered + BATCH_SIZE), { optimize });
  }
}

function* placedEntries({ ids, assignments }: Outcome): Generator<object> {
  for (const [index, task] of ids.entries()) {
    for (const { worker, devices } of assignments.of(index)) yield { task, worker, devices: devices?.numbers };
  }
}

/** Many lines at a time, as a generator is too slow to resume a million times. */
function* csvOf({ ids, assignments, refusals }: Outcome): Generator<string> {
  const cell = cellWriter(process.stdout.isTTY === true);
  const linesOf = (index: number): string => {
    const task = cell(ids[index] as string);
    const refusal = refusals[index];
    if (refusal) return `${task},,,${cell(refusal.reason)}\n`;
    let lines = "";
    for (const { worker, devices } of assignments.of(index))
      lines += `${task},${cell(worker)},${devices ? cell(devices.text) : ""},\n`;
    return lines;
  };
  yield "task,worker,devices,reason\n";
  for (let start = 0; start < ids.length; start += TASKS_PER_PIECE) {
    let piece = "";
    for (let index = start; index < Math.min(ids.length, start + TASKS_PER_PIECE); index++) piece += linesOf(index);
    yield piece;
  }
}

function placementRow({ ids, assignments }: Outcome, index: number): string[] {
  const places = assignments.of(index);
  const listed = places.slice(0, MAX_WORKERS_LISTED);
  const workers = formatList(
    listed.map(({ worker }) => worker),
    places.length,
  );
  const devices = listed.flatMap((place) => place.devices?.text ?? []).join(", ");
  return [ids[index] as string, workers || "(not placed)", devices].map(printable);
}

function placementTable(outcome: Outcome): string {
  const { ids } = outcome;
  const rows = ids.slice(0, MAX_LISTED).map((_, index) => placementRow(outcome, index));
  if (rows.length === 0) return "";
  const table = tableOf([["task", "worker", rows.some(([, , devices]) => devices) ? "devices" : ""], ...rows], 3);
  const rest = ids.length - rows.length;
  return rest > 0 ? `${table}\nand ${formatCount(rest)} more. --csv and --json list them all.` : table;
}

function summaryOf(workers: readonly WorkerState[], outcome: Outcome, method: string): string[] {
  const { placed } = outcome.assignments;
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
    usage.length > 0 ? tableOf([["resource", "in use", "used", "capacity"], ...usage]) + rest : "",
    placed < outcome.ids.length ? `${bold("Not placed:")}\n${formatCauses(outcome.ids, outcome.refusals)}` : "",
  ];
}

export async function place(workersPath: string, tasksPath: string, options: PlaceOptions): Promise<void> {
  const { policy, optimize = false } = options;
  const inputs = inputsOf(...(await loadFiles(readWorkers, [workersPath, tasksPath], options)));
  const { workers, tasks } = inputs;
  showNotes(workers, tasks);
  const placing = new Placing(inputs, options);
  const { scheduler, assignments } = placing;
  showNotes({ name: tasks.name, notes: placing.notes });
  offerAll(placing, tasks.specs.length, optimize);
  const refusals = scheduler.refusalsOf(placing.refused, (share) => progress("Finding the reasons", share));
  const outcome = { ids: tasks.ids, assignments, refusals };

  if (options.json)
    return print(jsonOf({ placements: placedEntries(outcome), unplaced: unplacedEntries(tasks.ids, refusals) }));
  if (options.csv) return print(csvOf(outcome));
  return printParagraphs(summaryOf(scheduler.workers(), outcome, optimize ? `${policy}, optimised` : policy));
}
