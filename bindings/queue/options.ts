import type { Core } from "../core/core.js";
import { type Field, fieldOf, invalid } from "../core/errors.js";
import { checkBoolean, checkChoice, checkCount, checkFields, checkObject, checkWeight } from "../engine/check.js";
import { tenantId } from "../engine/encode-labels.js";
import { resourceId } from "../engine/encode-resources.js";
import { checkQuantity } from "../engine/quantity.js";

const OPTIONS = ["tenants", "defaultTenant", "patience", "preempt", "handover", "order", "clock"];
const ORDERS = new Map([
  ["submitted", 0],
  ["shortest", 1],
]);

export type Clock = () => number;

/** It looks `Date.now` up each time, since test runners replace it. */
const WALL_CLOCK: Clock = () => Date.now();

export function checkClock(clock: unknown = WALL_CLOCK): Clock {
  if (typeof clock !== "function") throw invalid("clock", "a function that returns the time", clock);
  return clock as Clock;
}

function givenEntries(value: unknown, field: Field): [string, unknown][] {
  return value === undefined
    ? []
    : Object.entries(checkObject(value, field)).filter(([, entry]) => entry !== undefined);
}

/** `field` may be "" for a whole argument. */
export function writeTerms(core: Core, terms: unknown, field: Field): void {
  const { weight, quota } = checkFields(terms, field, ["weight", "quota"], field || "options");
  const quotas = givenEntries(quota, fieldOf(field, "quota"));
  core.inbox.writeTwo(checkWeight(weight, fieldOf(field, "weight")), quotas.length);
  for (const [resource, amount] of quotas) {
    core.inbox.write(resourceId(core, resource, fieldOf(field, "quota")));
    core.inbox.write(checkQuantity(amount, fieldOf(fieldOf(field, "quota"), resource)));
  }
}

function writeTenants(core: Core, tenants: unknown): void {
  const entries = givenEntries(tenants, "tenants");
  core.inbox.write(entries.length);
  for (const [name, terms] of entries) {
    core.inbox.write(tenantId(core, name, fieldOf("tenants", name)));
    writeTerms(core, terms, fieldOf("tenants", name));
  }
}

/** The message for `attachQueue`. Returns the options that stay on this side. */
export function writeOptions(core: Core, options: unknown, requeues: boolean): { clock: Clock; preempts: boolean } {
  const fields = checkFields(options, "", OPTIONS, "options");
  const { tenants, defaultTenant = {}, patience, preempt = false, handover = false, order = "submitted" } = fields;
  core.inbox.write(patience === undefined ? Number.NaN : checkCount(patience, "patience"));
  core.inbox.writeTwo(Number(checkBoolean(preempt, "preempt")), Number(checkBoolean(handover, "handover")));
  core.inbox.writeTwo(checkChoice(order, "order", ORDERS), Number(requeues));
  writeTerms(core, defaultTenant, "defaultTenant");
  writeTenants(core, tenants);
  return { clock: checkClock(fields.clock), preempts: preempt === true };
}
