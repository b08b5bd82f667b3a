// Putting the core's counts of refusals into words.

import { Reason } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { formatCount, showName } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import type { Channel } from "./channel.js";
import { checkObject, copyFields, type Fields, isObject } from "./check.js";
import { DEVICE_FIELDS } from "./encode-resources.js";
import { TASK_FIELDS } from "./encode-shape.js";
import { Prepared, writeTask } from "./encode-task.js";
import { setEntry } from "./records.js";
import type { Explanation, ReasonKind } from "./types.js";

/** Past this many, a message sums up the rest. */
const MOST_IN_MESSAGE = 8;
/** More than there will ever be, so that a name and a reason make one number. */
const MOST_REASONS = 64;
const SUFFIXES = ["M", "G", "T", "P", "E"];

interface Refusals {
  reason: Reason;
  name: Address;
  workers: number;
}

/** A verb for one worker and for several, then the rest, given the name and the amount that the task asks of it. */
type Wording = readonly [kind: ReasonKind, one: string, many: string, rest: (name: string, amount: string) => string];

const WORDINGS: Readonly<Record<Exclude<Reason, Reason.None>, Wording>> = {
  [Reason.OtherWorker]: ["worker", "is", "are", () => "not the worker that the task names"],
  [Reason.Selector]: ["selector", "fails", "fail", (name) => (name ? `the selector on ${name}` : "the empty selector")],
  [Reason.Taint]: ["taint", "has", "have", (name) => `the taint ${name}`],
  [Reason.Lacks]: ["capacity", "has", "have", (name) => `no ${name}`],
  [Reason.TooSmall]: ["capacity", "has", "have", (name, amount) => `under ${amount} ${name} in all`],
  [Reason.WrongDevices]: ["capacity", "has", "have", (name, amount) => `no ${name} devices that could hold ${amount}`],
  [Reason.Draining]: ["draining", "is", "are", () => "draining"],
  [Reason.MaxTasks]: ["max-tasks", "is", "are", () => "at maxTasks"],
  [Reason.Busy]: ["busy", "has", "have", (name, amount) => `under ${amount} ${name} free`],
  [Reason.EveryDeviceBusy]: ["busy", "has", "have", (name, amount) => `under ${amount} free on every ${name}`],
  [Reason.DevicesBusy]: ["busy", "has", "have", (name, amount) => `too few ${name} devices free for ${amount}`],
  [Reason.NoDomain]: ["spread", "has", "have", (name) => `no ${name} label to spread by`],
  [Reason.DomainFull]: ["spread", "is", "are", (name) => `at the spread limit${name ? ` for ${name}` : ""}`],
};

function wordingOf(reason: Reason): Wording {
  return WORDINGS[reason as keyof typeof WORDINGS];
}

/** In the order of the kinds, then the most workers first. */
function readRefusals({ outbox, names }: Core, workers: number): Refusals[] {
  const byCause = new Map<number, Refusals>();
  for (let counted = 0; counted < workers; ) {
    const entry = { reason: outbox.read(), name: outbox.read(), workers: outbox.read() };
    const cause = entry.name * MOST_REASONS + entry.reason;
    counted += entry.workers;
    entry.workers += byCause.get(cause)?.workers ?? 0;
    byCause.set(cause, entry);
  }
  const textOf = ({ name }: Refusals): string => (name ? names.textOf(name) : "");
  return [...byCause.values()].sort(
    (a, b) => a.reason - b.reason || b.workers - a.workers || (textOf(a) < textOf(b) ? -1 : 1),
  );
}

/** As the task gave it, but a million or more gets a suffix. It is rounded up, so that "under" stays true. */
function showQuantity(quantity: unknown): string {
  const amount = Number(quantity);
  const isBinary = amount >= 2 ** 20 && amount % (amount % 1e6 === 0 ? 2 ** 20 : 1024) === 0;
  const base = isBinary ? 1024 : 1000;
  const step = SUFFIXES.findLastIndex((_, index) => amount >= base ** (index + 2));
  if (step < 0 || amount >= 1e21) return String(quantity).trim();
  return `${Math.ceil((amount * 100) / base ** (step + 2)) / 100}${SUFFIXES[step]}${isBinary ? "i" : ""}`;
}

function showDemand(amount: unknown): string {
  if (!isObject(amount)) return showQuantity(amount);
  if (amount.size === undefined) return `${amount.devices} whole`;
  return amount.devices === 1 ? showDemand(amount.size) : `${amount.devices} × ${showDemand(amount.size)}`;
}

function describe({ names }: Core, { reason, name, workers }: Refusals, spec: Fields): string {
  const [, one, many, rest] = wordingOf(reason);
  const text = name ? names.textOf(name) : "";
  const amount = showDemand((spec.resources as Fields | undefined)?.[text]);
  return `${formatCount(workers)} ${workers === 1 ? one : many} ${rest(text && showName(text), amount)}`;
}

function hintFor({ calls, names }: Core, { reason, name }: Refusals): string {
  const other = name && (reason === Reason.Lacks || reason === Reason.Selector) ? calls.lookalike(name) >>> 0 : 0;
  if (!other) return "";
  return `. Names are case-sensitive: the task asks for ${showName(names.textOf(name))}, and workers have ${showName(names.textOf(other))}`;
}

function messageFor(core: Core, refusals: Refusals[], fitting: number, workers: number, spec: Fields): string {
  const parts = refusals.slice(0, MOST_IN_MESSAGE).map((entry) => describe(core, entry, spec));
  const others = refusals.slice(MOST_IN_MESSAGE).reduce((sum, entry) => sum + entry.workers, 0);
  if (others > 0) parts.push(`${formatCount(others)} for other reasons`);
  const hints = fitting > 0 ? [] : refusals.slice(0, MOST_IN_MESSAGE).map((entry) => hintFor(core, entry));
  const headline = `${formatCount(fitting)} of ${formatCount(workers)} ${workers === 1 ? "worker" : "workers"} ${fitting === 1 ? "fits" : "fit"} now`;
  return headline + (parts.length > 0 ? `: ${parts.join(", ")}` : "") + hints.join("");
}

function publicReasons({ names }: Core, refusals: Refusals[]): Explanation["reasons"] {
  const byCause = new Map<string, Explanation["reasons"][number]>();
  for (const { reason, name, workers } of refusals) {
    const [kind] = wordingOf(reason);
    const total = workers + (byCause.get(kind + name)?.workers ?? 0);
    byCause.set(kind + name, name ? { kind, name: names.textOf(name), workers: total } : { kind, workers: total });
  }
  return [...byCause.values()];
}

function readExplanation(core: Core, isFeasible: boolean, workers: number, spec: Fields): Explanation {
  const all = readRefusals(core, workers);
  const fitting = all[0]?.reason === Reason.None ? all[0].workers : 0;
  const refusals = all.filter(({ reason }) => reason !== Reason.None);
  const unfitVerdict = isFeasible ? "later" : "infeasible";
  return {
    verdict: fitting > 0 ? "now" : unfitVerdict,
    message: messageFor(core, refusals, fitting, workers, spec),
    reasons: publicReasons(core, refusals),
  };
}

/** A copy of the task and of its amounts, so that the message quotes what was sent. */
function withOwnAmounts(task: unknown): Fields {
  const spec = copyFields(checkObject(task, "task"), TASK_FIELDS);
  if (!isObject(spec.resources)) return spec;
  const amounts = copyFields(spec.resources);
  for (const name in amounts) {
    const amount = amounts[name];
    if (isObject(amount)) setEntry(amounts, name, copyFields(amount, DEVICE_FIELDS));
  }
  spec.resources = amounts;
  return spec;
}

export function explain({ core, workerIds }: Channel, task: unknown): Explanation {
  const spec = core.compose(() => {
    const isPrepared = Prepared.is(task);
    const copy = isPrepared ? Prepared.specOf(task) : withOwnAmounts(task);
    writeTask(core, workerIds, isPrepared ? task : copy);
    return copy;
  });
  return readExplanation(core, core.calls.explain() !== 0, workerIds.addresses.size, spec);
}
