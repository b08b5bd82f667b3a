// The report: one page that has no script and asks for no other file.

import { notesOf } from "../../../analysis/inputs.js";
import { causesOf } from "../../../analysis/place/reasons.js";
import { plural } from "../../../support/format.js";
import { type Result, rankingOf } from "../results.js";
import {
  type Column,
  describeTenantsLeftOut,
  describeTrace,
  queueColumns,
  resourceColumns,
  tenantColumns,
} from "../tables.js";
import type { Trace } from "../trace.js";
import { strandedCharts, usageCharts, waitingCharts } from "./charts.js";
import { html, type Markup } from "./markup.js";
import { STYLE } from "./style.js";

const ABOUT_WAITING =
  "From arrival to start, among the tasks that started. Slowdown is the time from arrival to end, over the duration. Decisions a second are in real time.";
const ABOUT_USAGE = "The share of the pool that tasks hold: its mean over time, and its peak.";
const ABOUT_STRANDED =
  "The share of the pool that is free, but on workers too full for a typical task that wants it. It is an estimate.";

/** The best figure of a column stands out, unless all look the same. */
function cell(
  { title, valueOf: figureOf, format, better }: Column,
  result: Result,
  results: readonly Result[],
): Markup {
  const values = results.map(figureOf);
  const text = format(figureOf(result));
  const best = format(better === "higher" ? Math.max(...values) : Math.min(...values));
  const standsOut = better && text === best && values.some((value) => format(value) !== best);
  return html`<td data-title="${title}">${standsOut ? html`<strong>${text}</strong>` : text}</td>`;
}

function table(columns: readonly Column[], results: readonly Result[]): Markup {
  const titles = columns.map(({ title }) => html`<th scope="col">${title}</th>`);
  const rows = results.map((result) => {
    const cells = columns.map((column) => cell(column, result, results));
    return html`<tr><th scope="row" class="${result.policy}">${result.policy}</th>${cells}</tr>\n`;
  });
  return html`<div class="scroll"><table><thead><tr><th scope="col">policy</th>${titles}</tr></thead>
<tbody>${rows}</tbody></table></div>`;
}

function section(title: string, about: string, ...contents: Markup[]): Markup {
  return html`<section aria-label="${title}"><h2>${title}</h2><p>${about}</p>${contents}</section>\n`;
}

function takeTime(results: readonly Result[]): boolean {
  return results.some(({ length }) => length > 0);
}

function comparisons(trace: Trace, results: readonly Result[]): Markup[] {
  const charts = (make: () => Markup[]): Markup => html`<div class="charts">${takeTime(results) ? make() : ""}</div>`;
  const waiting = charts(() => waitingCharts(results));
  const queue = section("Waiting", ABOUT_WAITING, table(queueColumns(trace), results), waiting);
  const aboutTenants = `The mean wait of each tenant's tasks. ${describeTenantsLeftOut(trace)}`.trimEnd();
  const tenants =
    trace.tenants.length > 0 ? [section("Tenants", aboutTenants, table(tenantColumns(trace), results))] : [];
  if (trace.resources.length === 0) return [queue, ...tenants];
  const peaks = resourceColumns(trace, "peak").map((column) => ({ ...column, title: `peak ${column.title}` }));
  const usage = table([...resourceColumns(trace, "used"), ...peaks], results);
  const stranded = table(resourceColumns(trace, "stranded"), results);
  return [
    queue,
    ...tenants,
    section(
      "Utilisation",
      ABOUT_USAGE,
      usage,
      charts(() => usageCharts(trace, results)),
    ),
    section(
      "Stranded capacity",
      ABOUT_STRANDED,
      stranded,
      charts(() => strandedCharts(trace, results)),
    ),
  ];
}

function neverStarted({ tasks }: Trace, { policy, refusals }: Result): Markup | "" {
  const items = causesOf(tasks.ids, refusals).map(
    ({ count, cause, example }) => html`<li>${plural(count, "task")}: ${cause}<p>${example ?? ""}</p></li>`,
  );
  return items.length > 0 ? section("Never started", `Under ${policy}.`, html`<ul>${items}</ul>`) : "";
}

export function reportPage(trace: Trace, results: readonly Result[]): string {
  const { best, sentence } = rankingOf(results);
  const switches = results.map(
    ({ policy }) => html`<label><input type="checkbox" class="${policy}" checked> ${policy}</label>`,
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>taskfit: ${trace.tasks.name}</title>
<style>${STYLE}</style>
</head>
<body><main>
<header>
<p class="brand">taskfit simulate</p>
<h1>${describeTrace(trace)}</h1>
<p>${trace.tasks.name}, replayed on ${trace.workers.name}</p>
${notesOf(trace.workers, trace.tasks).map(({ file, text }) => html`<p>Note on ${file}: ${text}</p>`)}
${sentence && html`<p class="verdict">${sentence}</p>`}
</header>
${takeTime(results) ? html`<fieldset aria-label="Policies to chart">${switches}</fieldset>` : html`<br>`}
${comparisons(trace, results)}
${neverStarted(trace, best[0] as Result)}
</main></body>
</html>
`.source;
}
