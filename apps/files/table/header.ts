// What each title in a plain table's header means.

import { fold } from "../fold.js";
import { secondsIn } from "../times.js";
import type { Kind } from "../types.js";
import { amountUnit, DEVICES } from "./cells.js";

const WORKER_FIELDS = ["labels", "taints", "maxTasks", "draining", "cost", "max"] as const;
const TASK_FIELDS = ["selector", "prefer", "tolerations", "worker", "priority", "tenant", "movable"] as const;
const TIME_FIELDS = ["arrival", "start", "duration", "end", "estimate"] as const;
const NUMBER_FIELDS: readonly Field[] = ["count", "maxTasks", "cost", "max", "priority", ...TIME_FIELDS];

export type TimeField = (typeof TIME_FIELDS)[number];
export type Field = "count" | TimeField | (typeof WORKER_FIELDS | typeof TASK_FIELDS)[number];

/** `unit` is what the title has in brackets, or "". */
export type Heading =
  | { role: "id" | "skipped" | "untitled" }
  | { role: "field"; name: Field; unit: string }
  | { role: "resource" | "overhead" | "label" | "condition"; name: string; unit: string };

/** A heading, with the position of its cells in a row. */
export type Column = Heading & { index: number };

const ALIASES: Readonly<Record<string, Field>> = {
  label: "labels",
  taint: "taints",
  toleration: "tolerations",
  replicas: "count",
  copies: "count",
  quantity: "count",
  qty: "count",
  starttime: "start",
  arrivaltime: "arrival",
  submit: "arrival",
  submitted: "arrival",
  submittime: "arrival",
  endtime: "end",
  runtime: "duration",
  walltime: "duration",
  elapsed: "duration",
  timelimit: "estimate",
  requestedtime: "estimate",
};
const FIELDS = new Map<string, Field>([
  ...(["count", ...WORKER_FIELDS, ...TASK_FIELDS, ...TIME_FIELDS] as const).map((name) => [fold(name), name] as const),
  ...Object.entries(ALIASES),
]);
const PREFIXES = new Map<string, "resource" | "overhead" | "label" | "condition">([
  ["resource", "resource"],
  ["overhead", "overhead"],
  ["label", "label"],
  ["selector", "condition"],
]);
/** A file of workers may serve as one of types. */
const WORKER_IDS = ["id", "name", "workerid", "worker", "node", "nodename", "hostname", "host", "machine", "server"];
/** In a price list these are exact, and a "name" beside them is for show. */
const TYPE_CODES = ["apiname", "instancetype", "machinetype", "vmsize"];
const TYPE_IDS = ["type", "instance", "instancename", "sku", "flavor", "flavour"];
/** The titles that may stand for "id", best first. */
const ID_TITLES: Readonly<Record<Kind, readonly string[]>> = {
  workers: [...WORKER_IDS, ...TYPE_CODES, ...TYPE_IDS],
  types: ["id", ...TYPE_CODES, "name", "type", ...WORKER_IDS, ...TYPE_IDS],
  tasks: ["id", "name", "taskid", "jobid", "task", "job", "taskname", "jobname", "pod"],
};
/** Matches titles, after `fold`, such as "Cost per hour", "hourly_price", "price_usd" and "$/h". */
const PLAIN_PRICE =
  /^(hourly|monthly|unit)?(cost|price|\p{Sc})(usd|eur|gbp|\p{Sc})?((per|\/)(h|hr|hour|day|mo|month|year))?$/u;
/** A vendor's own words for one: "Linux On Demand cost", "usd_per_hour", "PricePerUnit". */
const WORDY_PRICE =
  /cost|price|pricing|hourly(rate|usd|eur|gbp|linux|$)|ondemand|payasyougo|(usd|eur|gbp|\p{Sc})(per|\/)/u;
const SKIPPED = /^(#|((task|job)?name|notes?|comments?|remarks?|description)$)/;
const BRACKETS = /^(.+?)\s*[([]\s*([^()[\]]*?)\s*[)\]]$/s;
/** "memory GiB", "memory_gb" and "GPU devices" need no brackets. `named-units.ts` has the looser forms. */
const TRAILING_UNIT = /^(.+?)[\s_]+([kmgtp]i?b|devices)$/is;

export function idColumnsOf(header: readonly string[], kind: Kind): number[] {
  const titles = header.map(fold);
  return ID_TITLES[kind].map((title) => titles.indexOf(title)).filter((column) => column >= 0);
}

function amountHeading(role: "resource" | "overhead", title: string): Heading & { name: string } {
  const [, name, written = ""] = BRACKETS.exec(title) ?? TRAILING_UNIT.exec(title) ?? [];
  const unit = amountUnit(written);
  // An unknown unit, such as "(Gbit/s)", stays in the name, so the column matches only one with the same unit.
  if (name === undefined || unit === undefined || (role === "overhead" && unit === DEVICES))
    return { role, name: title, unit: "" };
  return { role, name, unit };
}

export function isPlainPrice(title: string): boolean {
  return PLAIN_PRICE.test(fold(BRACKETS.exec(title)?.[1] ?? title));
}

function fieldHeading(title: string, kind: Kind): Heading | undefined {
  const [, bare = title, unit = ""] = BRACKETS.exec(title) ?? [];
  const isPrice = isPlainPrice(title) || (kind === "types" && WORDY_PRICE.test(fold(title)));
  const name = isPrice ? "cost" : FIELDS.get(fold(bare));
  return name && { role: "field", name, unit };
}

/** "duration_min" and "arrival seconds" need no brackets. */
function timeHeading(title: string): Heading | undefined {
  const [, bare = "", unit = ""] = /^(.+?)[ _](?:in[ _])?([a-z]+)$/i.exec(title) ?? [];
  const name = TIME_FIELDS.find((field) => field === FIELDS.get(fold(bare)));
  return name && secondsIn(unit) ? { role: "field", name, unit } : undefined;
}

function tidyTitle(written: string): string {
  return written.normalize("NFKC").replace(/\s+/g, " ");
}

export function headingOf(written: string, kind: Kind): Heading {
  const title = tidyTitle(written);
  if (title === "") return { role: "untitled" };
  if (SKIPPED.test(fold(title))) return { role: "skipped" };
  const [, prefix = "", rest = ""] = /^(\w+) ?: ?(.+)$/.exec(title) ?? [];
  const role = PREFIXES.get(fold(prefix));
  if (role === "label" || role === "condition") return { role, name: rest, unit: "" };
  if (role) return amountHeading(role, rest);
  return fieldHeading(title, kind) ?? timeHeading(title) ?? amountHeading("resource", title);
}

/** `offered` has the folded names of the workers' resources. A time limit is one too, if workers have it. */
export function readHeader(header: readonly string[], kind: Kind, offered: ReadonlySet<string>): Column[] {
  const [idColumn] = idColumnsOf(header, kind);
  return header.map((title, index): Column => {
    if (index === idColumn) return { role: "id", index };
    const heading = headingOf(title, kind);
    if (!isField(heading, "estimate")) return { ...heading, index };
    const resource = amountHeading("resource", tidyTitle(title));
    return { ...(kind !== "tasks" || offered.has(fold(resource.name)) ? resource : heading), index };
  });
}

export function isField(heading: Heading, name: Field): boolean {
  return heading.role === "field" && heading.name === name;
}

export function holdsAmounts({ role }: Heading): boolean {
  return role === "resource" || role === "overhead";
}

export function holdsNumbers(heading: Heading): boolean {
  return heading.role === "field" ? NUMBER_FIELDS.includes(heading.name) : holdsAmounts(heading);
}

/** Whether it is for workers and the file holds tasks, or the other way round. */
export function isMisplaced(heading: Heading, kind: Kind): boolean {
  if (heading.role === "condition") return kind !== "tasks";
  if (heading.role === "label" || heading.role === "overhead") return kind === "tasks";
  if (heading.role !== "field" || heading.name === "count") return false;
  return (WORKER_FIELDS as readonly string[]).includes(heading.name) === (kind === "tasks");
}

/** The same for two headings that mean the same. */
export function meaningOf(heading: Heading): string | undefined {
  if ("name" in heading) return `${heading.role} ${fold(heading.name)}`;
  return heading.role === "id" ? "id" : undefined;
}
