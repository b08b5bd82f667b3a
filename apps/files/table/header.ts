// What each title in a plain table's header means.

import { show } from "../../support/text.js";
import { inputError } from "../errors.js";
import { fold } from "../names.js";
import { secondsIn } from "../times.js";
import type { Kind } from "../types.js";
import { amountUnit, DEVICES } from "./cells.js";

const WORKER_FIELDS = ["labels", "taints", "maxTasks", "draining", "cost", "max"] as const;
const TASK_FIELDS = ["selector", "prefer", "tolerations", "worker", "priority", "tenant"] as const;
const TIME_FIELDS = ["arrival", "duration", "end"] as const;

export type Field = "count" | (typeof WORKER_FIELDS | typeof TASK_FIELDS | typeof TIME_FIELDS)[number];

/** `unit` is what the title has in brackets, or "". */
export type Heading =
  | { role: "id" | "skipped" | "untitled" }
  | { role: "field"; name: Field; unit: string }
  | { role: "resource" | "overhead" | "label" | "condition"; name: string; unit: string };

const ALIASES: Readonly<Record<string, Field>> = {
  label: "labels",
  taint: "taints",
  toleration: "tolerations",
  replicas: "count",
  copies: "count",
  quantity: "count",
  qty: "count",
  start: "arrival",
  starttime: "arrival",
  arrivaltime: "arrival",
  submit: "arrival",
  submitted: "arrival",
  submittime: "arrival",
  endtime: "end",
  runtime: "duration",
  walltime: "duration",
  elapsed: "duration",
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
const TYPE_IDS = ["type", "instancetype", "machinetype"];
/** The titles that may stand for "id", best first. */
const ID_TITLES: Readonly<Record<Kind, readonly string[]>> = {
  workers: [...WORKER_IDS, ...TYPE_IDS],
  types: ["id", "name", ...TYPE_IDS, ...WORKER_IDS],
  tasks: ["id", "name", "taskid", "jobid", "task", "job", "taskname", "jobname", "pod"],
};
/** Matches titles, after `fold`, such as "Cost per hour", "hourly_price", "price_usd" and "$/h". */
const PRICE =
  /^(hourly|monthly|unit)?(cost|price|\p{Sc})(usd|eur|gbp|\p{Sc})?((per|\/)(h|hr|hour|day|mo|month|year))?$/u;
const SKIPPED = /^(#|((task|job)?name|notes?|comments?|remarks?|description)$)/;
const BRACKETS = /^(.+?)\s*[([]\s*([^()[\]]*?)\s*[)\]]$/s;
/** "memory GiB", "memory_gb" and "GPU devices" need no brackets. */
const TRAILING_UNIT = /^(.+?)[\s_]+([kmgtp]i?b|devices)$/is;

export function idColumnOf(header: readonly string[], kind: Kind): number {
  const titles = header.map(fold);
  return ID_TITLES[kind].map((title) => titles.indexOf(title)).find((column) => column >= 0) ?? -1;
}

function amountHeading(role: "resource" | "overhead", title: string): Heading {
  const [, name, written = ""] = BRACKETS.exec(title) ?? TRAILING_UNIT.exec(title) ?? [];
  const unit = amountUnit(written);
  // An unknown unit, such as "(Gbit/s)", stays in the name, so the column matches only one with the same unit.
  if (name === undefined || unit === undefined || (role === "overhead" && unit === DEVICES))
    return { role, name: title, unit: "" };
  return { role, name, unit };
}

function fieldHeading(title: string): Heading | undefined {
  const [, bare = title, unit = ""] = BRACKETS.exec(title) ?? [];
  const name = PRICE.test(fold(bare)) ? "cost" : FIELDS.get(fold(bare));
  return name && { role: "field", name, unit };
}

/** "duration_min" and "arrival seconds" need no brackets. */
function timeHeading(title: string): Heading | undefined {
  const [, bare = "", unit = ""] = /^(.+?)[ _](?:in[ _])?([a-z]+)$/i.exec(title) ?? [];
  const name = TIME_FIELDS.find((field) => field === FIELDS.get(fold(bare)));
  return name && secondsIn(unit) ? { role: "field", name, unit } : undefined;
}

function headingOf(written: string): Heading {
  const title = written.normalize("NFKC").replace(/\s+/g, " ");
  if (title === "") return { role: "untitled" };
  if (SKIPPED.test(fold(title))) return { role: "skipped" };
  const [, prefix = "", rest = ""] = /^(\w+) ?: ?(.+)$/.exec(title) ?? [];
  const role = PREFIXES.get(fold(prefix));
  if (role === "label" || role === "condition") return { role, name: rest, unit: "" };
  if (role) return amountHeading(role, rest);
  return fieldHeading(title) ?? timeHeading(title) ?? amountHeading("resource", title);
}

function isForTasks(heading: Heading): boolean | undefined {
  if (heading.role === "condition") return true;
  if (heading.role === "label" || heading.role === "overhead") return false;
  if (heading.role !== "field" || heading.name === "count") return undefined;
  return !(WORKER_FIELDS as readonly string[]).includes(heading.name);
}

function checkSide(heading: Heading, title: string, kind: Kind): void {
  if (isForTasks(heading) !== (kind !== "tasks")) return;
  const problem = `the column ${show(title)} is for ${kind === "tasks" ? "workers" : "tasks"}, and this file is read as ${kind}`;
  throw inputError(`${problem}. Are the files swapped? To skip the column, put # before its title`);
}

export function readHeader(header: readonly string[], kind: Kind): Heading[] {
  const idColumn = idColumnOf(header, kind);
  const titles = new Map<string, string>();
  return header.map((title, column) => {
    const heading: Heading = column === idColumn ? { role: "id" } : headingOf(title);
    checkSide(heading, title, kind);
    if (!("name" in heading)) return heading;
    const meaning = `${heading.role} ${fold(heading.name)}`;
    const earlier = titles.get(meaning);
    if (earlier !== undefined) throw inputError(`the columns ${show(earlier)} and ${show(title)} mean the same`);
    titles.set(meaning, title);
    return heading;
  });
}
