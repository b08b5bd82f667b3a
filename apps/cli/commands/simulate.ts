import { InvalidArgumentError } from "commander";
import { POLICIES, type Policy } from "taskfit";
import { inputError } from "../../files/errors.js";
import { readWorkers } from "../../files/index.js";
import { formatTable } from "../../support/format.js";
import { printable } from "../../support/text.js";
import { loadFiles, STANDARD_STREAM } from "../input.js";
import { jsonOf } from "../json.js";
import { checkDestination, save } from "../output.js";
import { formatCauses } from "../reasons.js";
import { reportPage } from "../simulate/html/page.js";
import { type Result, rankingOf, resultOf, warmUp } from "../simulate/results.js";
import { type Column, describeTrace, QUEUE_COLUMNS, resourceColumns } from "../simulate/tables.js";
import { type Trace, traceOf } from "../simulate/trace.js";
import { bold, print, printParagraphs, progress, warn } from "../terminal.js";

export interface SimulateOptions {
  policy?: Policy[];
  html?: string;
  json?: boolean;
}

/** The option may be given more than once. */
export function parsePolicies(text: string, earlier: readonly Policy[] = []): Policy[] {
  const names = text.split(",").map((name) => name.trim() as Policy);
  if (names.every((name) => POLICIES.includes(name))) return [...new Set([...earlier, ...names])];
  throw new InvalidArgumentError(`Allowed choices are ${POLICIES.join(", ")}.`);
}

function tableOf(corner: string, columns: readonly Column[], results: readonly Result[]): string {
  if (columns.length === 0) return "";
  const rows = results.map((result) => [result.policy, ...columns.map((each) => each.format(each.valueOf(result)))]);
  return formatTable([[corner, ...columns.map(({ title }) => printable(title))], ...rows]);
}

function summaryOf(trace: Trace, results: readonly Result[]): string[] {
  const { best, sentence } = rankingOf(results);
  const { policy, refusals } = best[0] as Result;
  const causes = formatCauses(trace.tasks.ids, refusals);
  return [
    bold(`Replayed ${describeTrace(trace)}. ${sentence}`.trimEnd()),
    tableOf("policy", QUEUE_COLUMNS, results),
    tableOf("in use, mean", resourceColumns(trace, "used"), results),
    tableOf("stranded, mean", resourceColumns(trace, "stranded"), results),
    causes && `${bold(`Never started, under ${policy}:`)}\n${causes}`,
  ];
}

function entryOf({ tasks }: Trace, { policy, started, length, wait, resources, decisionsPerSecond }: Result): object {
  return {
    policy,
    started,
    neverStarted: tasks.specs.length - started,
    lastEvent: length,
    wait,
    resources: Object.fromEntries(resources.map(({ name, ...shares }) => [name, shares])),
    decisionsPerSecond,
  };
}

export async function simulate(workersPath: string, tasksPath: string, options: SimulateOptions): Promise<void> {
  const { html, json } = options;
  if (html === STANDARD_STREAM && json) throw inputError("--html - and --json cannot both have standard output");
  if (html !== undefined) await checkDestination(html, [workersPath, tasksPath]);
  const { workers, tasks } = await loadFiles(readWorkers, [workersPath, tasksPath], { times: true });
  const trace = traceOf(workers, tasks);
  for (const note of trace.notes) warn(`${tasks.name}: note: ${note}`);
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
