import { type Field, fieldOf } from "../core/errors.js";
import { checkFields, checkList, checkName } from "./check.js";
import type { TaskSpec } from "./types.js";

const MAX_NEAR = 16;

function tier(key: unknown, field: Field): Record<string, { exists: true }> {
  return { [checkName(key, field)]: { exists: true } };
}

/** Checks a group's options, and puts them as `assembly/model/topology.ts` takes them. Undefined if they ask for nothing. */
export function topologyOf(options: unknown = {}): TaskSpec | undefined {
  const { within, near = [] } = checkFields(options, "", ["within", "near"], "options");
  const tiers = checkList(near, "near", MAX_NEAR).map((key, index) => tier(key, fieldOf("near", index)));
  if (within === undefined && tiers.length === 0) return undefined;
  return { selector: [...tiers, within === undefined ? {} : tier(within, "within")] };
}
