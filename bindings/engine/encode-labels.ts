import { MAX_LABELS } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { type Field, fieldOf, invalid, pastLimit } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import type { Key } from "../core/names.js";
import { checkList, checkName, checkObject, checkText } from "./check.js";

export function keyOf(core: Core, name: string, field: Field): Key {
  return core.names.keys.get(name) ?? core.names.addKey(checkName(name, fieldOf(field, name)));
}

/** The text of a label's value, or undefined if it is not one. */
function labelText(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  return typeof value === "boolean" || Number.isFinite(value) ? String(value) : undefined;
}

/** The id of a value that has been seen lately. Most have, and then nobody need work out the path of its field. */
export function knownLabel(key: Key, value: unknown): Address | undefined {
  return key.labels.get(labelText(value) as string);
}

export function labelId(core: Core, key: Key, value: unknown, field: Field): Address {
  const text = labelText(value);
  if (text === undefined) throw invalid(field, "text, a finite number, true or false", value);
  return key.labels.get(text) ?? core.names.addLabel(key, checkText(text, field));
}

export function writeLabels(core: Core, value: unknown): void {
  const labels = checkObject(value, "labels");
  const countAt = core.inbox.skip();
  let count = 0;
  for (const name in labels) {
    const label = labels[name];
    if (label === undefined) continue;
    if (++count > MAX_LABELS) throw pastLimit("labels", Object.keys(labels).length, MAX_LABELS, "labels");
    const key = keyOf(core, name, "labels");
    core.inbox.write(knownLabel(key, label) ?? labelId(core, key, label, fieldOf("labels", name)));
  }
  core.inbox.fill(countAt, count);
}

export function writeTaints(core: Core, value: unknown): void {
  const taints = new Set<Address>();
  for (const [index, taint] of checkList(value, "taints", MAX_LABELS).entries()) {
    const field = fieldOf("taints", index);
    taints.add(labelId(core, core.names.taints, checkName(taint, field), field));
  }
  core.inbox.write(taints.size);
  for (const taint of taints) core.inbox.write(taint);
}

export function tenantId(core: Core, name: unknown, field: Field): Address {
  return core.names.tenants.get(name as string) ?? core.names.addTenant(checkText(name, field));
}
