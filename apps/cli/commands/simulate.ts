import { POLICIES, type Policy } from "taskfit";
import { inputsOf } from "../../analysis/inputs.js";
import { formatCauses } from "../../analysis/place/reasons.js";
import { inputError } from "../../files/errors.js";
import { readWorkers } from "../../files/index.js";
import { printable } from "../../support/text.js";
import { type FileOptions, loadFiles, STANDARD_STREAM, showNotes } from "../input.js";
import { jsonOf } from "../json.js";
import { checkDestination, save } from "../output.js";
import { reportPage } from "../simulate/html/page.js";
import { type Result, rankingOf, resultOf, warmUp } from "../simulate/results.js";
import {
  type Column,
  describeTenantsLeftOut,
  describeTrace,
  queueColumns,
  resourceColumns,
  tenantColumns,
} from "../simulate/tables.js";
import { type QueueRules, type Trace, traceOf } from "../simulate/trace.js";
import { tableOf } from "../table.js";
import { bold, print, printParagraphs, progress } from "../terminal.js";

export interface SimulateOptions extends FileOptions, QueueRules {
  policy?: Policy[];
  html?: string;
  json?: boolean;
}

function comparisonOf(corner: string, columns: readonly Column[], results: readonly Result[]): string {
  if (columns.length === 0) return "";
  const rows = results.map((result) => [result.policy, ...columns.map((each) => each.format(each.valueOf(result)))]);
  return tableOf([[corner, ...columns.map(({ title }) => printable(title))], ...rows]);
}

/** A row for each tenant, since there may be many more of those than of policies. */
function tenantTableOf(trace: Trace, results: readonly Result[]): string {
  const rows = tenantColumns(trace).map((each) => [
    printable(each.title),
    ...results.map((result) => each.format(each.valueOf(result))),
  ]);
  if (rows.length === 0) return "";
  const table = tableOf([["mean wait by tenant", ...results.map(({ policy }) => policy)], ...rows]);
  return `${table}\n${describeTenantsLeftOut(trace)}`.trimEnd();
}

function summaryOf(trace: Trace, results: readonly Result[]): string[] {
  const { best, sentence } = rankingOf(results);
  const { policy, refusals } = best[0] as Result;
  const causes = formatCauses(trace.tasks.ids, refusals);
  return [
    bold(`Replayed ${describeTrace(trace)}. ${sentence}`.trimEnd()),
    comparisonOf("policy", queueColumns(trace), results),
    comparisonOf("in use, mean", resourceColumns(trace, "used"), results),
    comparisonOf("stranded, mean", resourceColumns(trace, "stranded"), results),
    tenantTableOf(trace, results),
    causes && `${bold(`Never started, under ${policy}:`)}\n${causes}`,
  ];
}

function entryOf({ tasks }: Trace, result: Result): object {
  const { policy, started, evicted, length, wait, slowdown, tenants, resources, decisionsPerSecond } = result;
  return {
    policy,
    started,
    neverStarted: tasks.specs.length - started,
    evicted,
    lastEvent: length,
    wait,
    slowdown,
    tenants: Object.fromEntries(tenants),
    resources: Object.fromEntries(resources.map(({ name, ...shares }) => [name, shares])),
    decisionsPerSecond,
  };
}

export async function simulate(workersPath: string, tasksPath: string, options: SimulateOptions): Promise<void> {
  const { html, json, order, patience, preempt } = options;
  if (html === STANDARD_STREAM && json) throw inputError("--html - and --json cannot both have standard output");
  if (html !== undefined) await checkDestination(html, [workersPath, tasksPath]);
  const inputs = inputsOf(...(await loadFiles(readWorkers, [workersPath, tasksPath], { ...options, times: true })));
  const trace = traceOf(inputs, { order, patience, preempt });
  showNotes(trace.workers, trace.tasks);
  warmUp(trace);
  const results = (options.policy ?? POLICIES).map((policy) =>
    resultOf(trace, policy, (share) => progress(`Replaying under ${policy}`, share)),
  );

  if (html !== undefined) await save(html, reportPage(trace, results));
  if (html === STANDARD_STREAM) return;
  if (!json) return printParagraphs(summaryOf(trace, results));
  const best = rankingOf(results).best.map(({ policy }) => policy);
  return print(jsonOf({ best, policies: results.map((result) => entryOf(trace, result)) }));
}
