import { errorAt, type Field, fieldOf } from "../core/errors.js";
import type { Channel } from "../engine/channel.js";
import { checkBoolean, checkCount, checkFields, checkObject, checkWeight } from "../engine/check.js";
import { tenantId } from "../engine/encode-labels.js";
import { resourceId } from "../engine/encode-resources.js";
import { internalsOf } from "../engine/engine.js";
import { checkQuantity } from "../engine/quantity.js";
import type { Quantity } from "../engine/types.js";

export interface QueueOptions {
  /** A tenant that is not listed has a weight of 1 and no quota. */
  tenants?: Record<string, { weight?: number; quota?: Record<string, Quantity> }>;
  /** How many later tasks may pass a blocked one before room is held for it. The default is 16. */
  patience?: number;
  /** Whether a blocked task evicts tasks of lower priority. The default is false. */
  preempt?: boolean;
}

const DEFAULT_PATIENCE = 16;

function givenEntries(value: unknown, field: Field): [string, unknown][] {
  return value === undefined
    ? []
    : Object.entries(checkObject(value, field)).filter(([, entry]) => entry !== undefined);
}

function writeTenants({ core }: Channel, tenants: unknown): void {
  const entries = givenEntries(tenants, "tenants");
  core.inbox.write(entries.length);
  for (const [name, settings] of entries) {
    const field = fieldOf("tenants", name);
    const { weight, quota } = checkFields(settings, field, ["weight", "quota"]);
    const quotas = givenEntries(quota, fieldOf(field, "quota"));
    core.inbox.writeThree(tenantId(core, name, field), checkWeight(weight, fieldOf(field, "weight")), quotas.length);
    for (const [resource, amount] of quotas) {
      core.inbox.write(resourceId(core, resource, fieldOf(field, "quota")));
      core.inbox.write(checkQuantity(amount, fieldOf(fieldOf(field, "quota"), resource)));
    }
  }
}

/**
 * Gives an engine its one queue. With `requeues`, the tasks that it starts wait again if they are evicted.
 * @internal
 */
export function attachQueue(engine: unknown, options: unknown, requeues: boolean): Channel {
  const channel = internalsOf(engine);
  const known = ["tenants", "patience", "preempt"];
  const { tenants, patience = DEFAULT_PATIENCE, preempt = false } = checkFields(options, "", known, "options");
  if (channel.hasQueue) throw errorAt("engine", "invalid-input", "it has a queue already, and can have only one");
  channel.core.compose(() => writeTenants(channel, tenants));
  channel.core.calls.attachQueue(checkCount(patience, "patience"), checkBoolean(preempt, "preempt"), requeues);
  channel.hasQueue = true;
  return channel;
}
