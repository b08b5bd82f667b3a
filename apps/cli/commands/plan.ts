import type { Plan } from "taskfit";
import { formatCauses, type Refusal, refusalsOf, unplacedEntries } from "../../analysis/place/reasons.js";
import { planInputsOf } from "../../analysis/plan/inputs.js";
import { limitOf, type Purchase, purchasesOf } from "../../analysis/plan/purchases.js";
import { planFor } from "../../analysis/plan/solve.js";
import { poolOfTypes, workersOf } from "../../analysis/plan/worker-types.js";
import { readTypes, type TaskFile, type TypeFile } from "../../files/index.js";
import { formatCount, formatNumber, formatPercent, plural } from "../../support/format.js";
import { printable } from "../../support/text.js";
import { type FileOptions, loadFiles, showNotes } from "../input.js";
import { jsonOf } from "../json.js";
import { tableOf } from "../table.js";
import { bold, print, printParagraphs, progress } from "../terminal.js";

const MAX_RESOURCES_SHOWN = 4;
const NO_MORE_ALLOWED = "the types that could take it are at their max, or its spread rule allows no more";

/** The engine is asked about one new worker of each type, and its answer is reworded to say so. */
function refusalsFor(types: TypeFile, tasks: TaskFile, { unplaceable }: Plan): (Refusal | undefined)[] {
  const workers = workersOf(types);
  const refusals = refusalsOf(poolOfTypes(types), { workers, tasks }, unplaceable, { ifItFits: NO_MORE_ALLOWED });
  const headline = `0 of ${plural(types.specs.length, "type")} can take it`;
  for (const refusal of new Set(refusals)) {
    if (refusal) refusal.reason = refusal.reason.replace(/^0 of \S+ workers? fit now/, headline);
  }
  return refusals;
}

function formatCost(cost: number): string {
  return formatNumber(cost, cost < 100 ? 4 : 2);
}

function purchaseTable(purchases: readonly Purchase[]): string {
  const rows = purchases.map(({ type, count, cost, tasks }) => [
    printable(type),
    formatCount(count),
    formatCost(cost),
    formatCount(tasks),
  ]);
  const shares = purchases.map(({ used }) =>
    used.slice(0, MAX_RESOURCES_SHOWN).map(([name, share]) => `${printable(name)} ${formatPercent(share)}`),
  );
  const lines = tableOf([["type", "buy", "cost", "tasks"], ...rows]).split("\n");
  return lines.map((line, row) => `${line}  ${shares[row - 1]?.join(", ") ?? "in use"}`.trimEnd()).join("\n");
}

function describeBound({ cost, lowerBound }: Plan): string {
  const saving =
    lowerBound < cost ? `No plan saves more than ${formatPercent(1 - lowerBound / cost)}` : "No plan costs less";
  return `Lower bound: ${formatCost(lowerBound)}. ${saving}.`;
}

function describeLimit(purchases: readonly Purchase[]): string {
  const type = printable(purchases[0]?.type ?? "");
  const [name, share] = limitOf(purchases) ?? [];
  if (name === undefined || share === undefined)
    return `No resource limits it: none is half used on ${type}. Smaller workers may cost less.`;
  return `Limited by ${printable(name)}: ${formatPercent(share)} in use on ${type}.`;
}

function summaryOf(plan: Plan, purchases: readonly Purchase[], { ids }: TaskFile, causes: string): string[] {
  const tasks = `${formatCount(ids.length - plan.unplaceable.length)} of ${plural(ids.length, "task")}`;
  const buysAny = purchases.length > 0;
  return [
    bold(`Buy ${plural(plan.workers.length, "worker")} for ${formatCost(plan.cost)}, to run ${tasks} at once.`),
    buysAny ? purchaseTable(purchases) : "",
    buysAny ? `${describeBound(plan)}\n${describeLimit(purchases)}` : "",
    causes && `${bold("Not placed:")}\n${causes}`,
  ];
}

export async function plan(
  typesPath: string,
  tasksPath: string,
  options: FileOptions & { json?: boolean },
): Promise<void> {
  const { types, tasks } = planInputsOf(...(await loadFiles(readTypes, [typesPath, tasksPath], options)));
  showNotes(types, tasks);
  progress("Planning");
  const result = planFor(types, tasks);
  const purchases = purchasesOf(result, types.specs, tasks.specs);
  const refusals = refusalsFor(types, tasks, result);

  if (!options.json) return printParagraphs(summaryOf(result, purchases, tasks, formatCauses(tasks.ids, refusals)));
  return print(
    jsonOf({
      cost: result.cost,
      lowerBound: result.lowerBound,
      limitedBy: limitOf(purchases)?.[0] ?? null,
      buy: purchases.map((purchase) => ({ ...purchase, used: Object.fromEntries(purchase.used) })),
      workers: result.workers.map(({ type, tasks: held }) => ({ type, tasks: held.map((index) => tasks.ids[index]) })),
      order: result.order.map((index) => tasks.ids[index]),
      unplaced: unplacedEntries(tasks.ids, refusals),
    }),
  );
}
