// What `taskfit place` prints for people.

import type { WorkerState } from "taskfit";
import { formatCauses } from "../../analysis/place/reasons.js";
import { usageOf } from "../../analysis/usage.js";
import { formatAmount, formatCount, formatList, formatPercent, plural } from "../../support/format.js";
import { printable } from "../../support/text.js";
import { tableOf } from "../table.js";
import { bold } from "../terminal.js";
import type { Outcome } from "./outcome.js";

const MAX_LISTED = 30;
const MAX_WORKERS_LISTED = 4;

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

export function summaryOf(workers: readonly WorkerState[], outcome: Outcome, method: string): string[] {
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
