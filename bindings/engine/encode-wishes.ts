// A task's preferences and spread rules.

import type { Core } from "../core/core.js";
import { checkCount, checkFields, checkList, checkName, checkWeight } from "./check.js";
import { keyOf } from "./encode-labels.js";
import { writeSelector } from "./encode-selector.js";
import { MAX_PREFERENCES, MAX_SPREAD_RULES } from "./limits.js";

const PREFERENCE_FIELDS = ["selector", "weight"];
const SPREAD_FIELDS = ["group", "by", "maxSkew", "maxPerDomain"];

export function writePreferences(core: Core, value: unknown): void {
  const preferences = checkList(value, "prefer", MAX_PREFERENCES);
  core.inbox.write(preferences.length);
  for (let index = 0; index < preferences.length; index++) {
    const field = `prefer[${index}]`;
    const { selector, weight } = checkFields(preferences[index], field, PREFERENCE_FIELDS);
    core.inbox.write(checkWeight(weight, `${field}.weight`));
    writeSelector(core, selector, `${field}.selector`);
  }
}

function writeSpreadRule(core: Core, rule: unknown, field: string): void {
  const { inbox, names } = core;
  const { group, by, maxSkew = Infinity, maxPerDomain = Infinity } = checkFields(rule, field, SPREAD_FIELDS);
  inbox.write(names.groups.get(group as string) ?? names.addGroup(checkName(group, `${field}.group`)));
  const key = by === undefined ? 0 : keyOf(core, checkName(by, `${field}.by`), field).id;
  inbox.writeThree(
    key,
    checkCount(maxSkew, `${field}.maxSkew`, 1),
    checkCount(maxPerDomain, `${field}.maxPerDomain`, 1),
  );
}

export function writeSpread(core: Core, value: unknown): void {
  if (!Array.isArray(value)) {
    core.inbox.write(1);
    writeSpreadRule(core, value, "spread");
    return;
  }
  core.inbox.write(checkList(value, "spread", MAX_SPREAD_RULES).length);
  for (let index = 0; index < value.length; index++) writeSpreadRule(core, value[index], `spread[${index}]`);
}
