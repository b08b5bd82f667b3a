// What the rest of the cluster adds to a pod's own selector.

import type { Selector } from "taskfit";
import { plural } from "../../support/format.js";
import { showName } from "../../support/text.js";
import { NODE_NAME, selectorOf } from "../node-rules.js";
import type { Pod, Requirement } from "../objects.js";
import type { GangDomain } from "./request.js";
import type { Terms } from "./topology.js";

export interface Restriction {
  terms: Terms;
  /** For people, such as "podAntiAffinity rules out 2 values of zone". */
  note: string;
}

export function oneOf(key: string, values: Iterable<string>): Requirement {
  return { key, operator: "In", values: [...values] };
}

export function noneOf(key: string, values: Iterable<string>): Requirement {
  return { key, operator: "NotIn", values: [...values] };
}

export function present(key: string): Requirement {
  return { key, operator: "Exists" };
}

export function avoiding(cause: string, key: string, domains: ReadonlySet<string>): Restriction[] {
  if (domains.size === 0) return [];
  const note = `${cause} rules out ${plural(domains.size, "value")} of ${showName(key)}`;
  return [{ terms: [[noneOf(key, domains)]], note }];
}

export function needingLabel(cause: string, key: string): Restriction {
  return { terms: [[present(key)]], note: `${cause} needs the label ${showName(key)}` };
}

export function within(cause: string, key: string, domains: ReadonlySet<string> | string[]): Restriction {
  const requirement = oneOf(key, domains);
  const count = requirement.values?.length ?? 0;
  const allowed = key === NODE_NAME ? plural(count, "node") : `${plural(count, "value")} of ${showName(key)}`;
  return { terms: [[requirement]], note: `${cause} allows ${allowed}` };
}

export function inGangDomain({ key, value }: GangDomain): Restriction {
  return value === undefined ? needingLabel("its PodGroup", key) : within("its PodGroup", key, [value]);
}

/** Every way to take one term from each restriction is an alternative, so few restrictions should have several. */
export function restrictedSelectorOf(pod: Pod, restrictions: Restriction[]): Selector {
  let alternatives: Terms = [[]];
  for (const { terms } of restrictions) {
    alternatives = alternatives.flatMap((earlier) => terms.map((term) => [...earlier, ...term]));
  }
  return alternatives.flatMap((requirements) => [selectorOf(pod, requirements) ?? {}].flat());
}
