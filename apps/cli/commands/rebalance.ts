import { inputsOf } from "../../analysis/inputs.js";
import {
  describeGain,
  type Rebalancing,
  type RebalancingOptions,
  rebalancingOf,
} from "../../analysis/rebalance/rebalancing.js";
import { readWorkers } from "../../files/index.js";
import { formatCount, formatDevices, formatList, plural } from "../../support/format.js";
import { printable } from "../../support/text.js";
import { type FileOptions, loadFiles, showNotes } from "../input.js";
import { jsonOf } from "../json.js";
import { tableOf } from "../table.js";
import { bold, print, printParagraphs, progress } from "../terminal.js";

export interface RebalanceOptions extends FileOptions, RebalancingOptions {
  json?: boolean;
}

const MAX_LISTED = 30;

function moveTable({ moves }: Rebalancing): string {
  const rows = moves
    .slice(0, MAX_LISTED)
    .map(({ task = "", from, to, devices = {} }) => [task, from, to, formatDevices(devices)].map(printable));
  if (rows.length === 0) return "";
  const table = tableOf([["task", "from", "to", rows.some(([, , , devices]) => devices) ? "devices" : ""], ...rows], 4);
  const rest = moves.length - rows.length;
  return rest > 0 ? `${table}\nand ${formatCount(rest)} more. --json lists them all.` : table;
}

function summaryOf(plan: Rebalancing): string[] {
  const { emptied } = plan;
  const names = formatList(emptied.slice(0, MAX_LISTED).map(printable), emptied.length);
  return [
    bold(printable(describeGain(plan))),
    moveTable(plan),
    emptied.length > 0 ? `Empties ${plural(emptied.length, "worker")}: ${names}` : "",
  ];
}

export async function rebalance(workersPath: string, tasksPath: string, options: RebalanceOptions): Promise<void> {
  const inputs = inputsOf(...(await loadFiles(readWorkers, [workersPath, tasksPath], options)));
  showNotes(inputs.workers, inputs.tasks);
  progress("Planning moves");
  const plan = rebalancingOf(inputs, options);
  showNotes({ name: inputs.tasks.name, notes: plan.notes });
  const { moves, emptied, before, after } = plan;
  return options.json ? print(jsonOf({ moves, emptied, before, after })) : printParagraphs(summaryOf(plan));
}
