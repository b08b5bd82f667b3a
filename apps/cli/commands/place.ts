import { inputsOf } from "../../analysis/inputs.js";
import { Placing, type PlacingOptions } from "../../analysis/place/placing.js";
import { unplacedEntries } from "../../analysis/place/reasons.js";
import { readWorkers } from "../../files/index.js";
import { type FileOptions, loadFiles, showNotes } from "../input.js";
import { jsonOf } from "../json.js";
import { csvOf, placedEntries } from "../place/outcome.js";
import { print, printBytes, printParagraphs, progress } from "../terminal.js";

export interface PlaceOptions extends FileOptions, PlacingOptions {
  optimize?: boolean;
  json?: boolean;
  csv?: boolean;
}

/** Tasks go to the engine this many at a time, which bounds its memory and lets the progress line move. */
const BATCH_SIZE = 8192;

function offerAll(placing: Placing, tasks: number, optimize: boolean): void {
  while (placing.offered < tasks) {
    if (optimize) progress("Searching for the best packing");
    else progress("Placing", placing.offered / tasks);
    placing.offerUpTo(optimize ? tasks : Math.min(tasks, placing.offered + BATCH_SIZE), { optimize });
  }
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
  if (options.csv) return printBytes(csvOf(outcome));
  // Only tables need the widths of characters, which are slow to load.
  const { summaryOf } = await import("../place/summary.js");
  return printParagraphs(summaryOf(scheduler.workers(), outcome, optimize ? `${policy}, optimised` : policy));
}
