// A task's preferences and spread rules.

import { MAX_SPREAD_RULES } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { type Field, fieldOf } from "../core/errors.js";
import { checkCount, checkFields, checkList, checkName, checkWeight } from "./check.js";
import { keyOf } from "./encode-labels.js";
import { writeSelector } from "./encode-selector.js";
import { MAX_PREFERENCES } from "./limits.js";

const PREFERENCE_FIELDS = ["selector", "weight"];
const SPREAD_FIELDS = ["group", "by", "maxSkew", "maxPerDomain"];

export function writePreferences(core: Core, value: unknown): void {
  const preferences = checkList(value, "prefer", MAX_PREFERENCES);
  core.inbox.write(preferences.length);
  for (let index = 0; index < preferences.length; index++) {
    const field = fieldOf("prefer", index);
    const { selector, weight } = checkFields(preferences[index], field, PREFERENCE_FIELDS);
    core.inbox.write(checkWeight(weight, fieldOf(field, "weight")));
    writeSelector(core, selector, fieldOf(field, "selector"));
  }
}

function writeSpreadRule(core: Core, rule: unknown, field: Field): void {
  const { inbox, names } = core;
  const { group, by, maxSkew = Infinity, maxPerDomain = Infinity } = checkFields(rule, field, SPREAD_FIELDS);
  inbox.write(names.groups.get(group as string) ?? names.addGroup(checkName(group, fieldOf(field, "group"))));
  const key = by === undefined ? 0 : keyOf(core, checkName(by, fieldOf(field, "by")), field).id;
  inbox.writeThree(
    key,
    checkCount(maxSkew, fieldOf(field, "maxSkew"), 1),
    checkCount(maxPerDomain, fieldOf(field, "maxPerDomain"), 1),
  );
}

export function writeSpread(core: Core, value: unknown): void {
  if (!Array.isArray(value)) {
    core.inbox.write(1);
    writeSpreadRule(core, value, "spread");
    return;
  }
  const rules = checkList(value, "spread", MAX_SPREAD_RULES);
  core.inbox.write(rules.length);
  for (let index = 0; index < rules.length; index++) writeSpreadRule(core, rules[index], fieldOf("spread", index));
}
