// One task that stands for several which are to share a worker, so that the index can look for that worker.

import { limitBehind, NO_LIMIT } from "../match/spread";
import { plus } from "../model/amounts";
import { Demand } from "../model/demand";
import { Name } from "../model/names";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { MAX_RESOURCES } from "../protocol";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { bothSelectors, bothTolerations } from "./conjunction";

/** More of the tasks' spread rules than this would cost more to count than they could rule out. */
const MAX_RULES = 8;

/** A task that every worker which can hold all these would take. The policy scores it. Null if no worker can. */
export function combine(shapes: Slice<TaskShape>): TaskShape | null {
  const first = shapes.at(0);
  const combined = TaskShape.of(Span.inScratch<Demand>(MAX_RESOURCES));
  combined.tolerations = first.tolerations;
  combined.preferences = first.preferences;
  combined.minimized = first.minimized;
  for (let position = 0; position < shapes.length; position++) {
    const shape = shapes.at(position);
    for (let i = 0; i < shape.demands.length; i++) addDemand(combined.demands, shape.demands.at(i));
    if (position === 0 || !shape.isLike(shapes.at(position - 1))) addRules(combined, shape);
  }
  combined.spreads = combineSpreads(shapes);
  for (let i = 0; i < combined.spreads.length; i++) {
    if (combined.spreads.at(i).maxPerDomain <= 0) return null;
  }
  return combined;
}

function addRules(combined: TaskShape, shape: TaskShape): void {
  combined.selector = bothSelectors(combined.selector, shape.selector);
  combined.tolerations = bothTolerations(combined.tolerations, shape.tolerations);
  if (!combined.workerId) combined.workerId = shape.workerId;
}

function addDemand(sums: Span<Demand>, demand: Demand): void {
  let position = 0;
  while (position < sums.length && sums.at(position).resource !== demand.resource) position++;
  if (position === sums.length) {
    if (position < MAX_RESOURCES)
      memory.copy(changetype<usize>(sums.append()), changetype<usize>(demand), offsetof<Demand>());
    return;
  }
  // Shares of devices do not add up to a demand. Then the first stands for them all, and `needsOf` says the rest.
  const sum = sums.at(position);
  const resource = demand.resource;
  const bothWhole =
    resource.unitDeviceHolders === resource.deviceHolders &&
    ((sum.amount % resource.unit) | (demand.amount % resource.unit)) === 0;
  if ((sum.devices | demand.devices) === 0 && (resource.deviceHolders === 0 || bothWhole))
    sum.amount = plus(sum.amount, demand.amount);
}

/** Fixed limits on the domains' present counts. The last tasks come first, as they have the most fellows before them. */
function combineSpreads(shapes: Slice<TaskShape>): Span<SpreadRule> {
  const rules = Span.inScratch<SpreadRule>(MAX_RULES);
  for (let position = shapes.length - 1; position >= 0; position--) {
    const shape = shapes.at(position);
    for (let i = 0; i < shape.spreads.length && rules.length < MAX_RULES; i++) {
      const rule = shape.spreads.at(i);
      if (limitsSameDomains(rules, rule)) continue;
      const limit = limitBehind(countFellows(shapes, position, rule.group), rule, shape);
      rules.append().init(rule.group, rule.key, NO_LIMIT, limit);
    }
  }
  return rules;
}

function limitsSameDomains(rules: Span<SpreadRule>, rule: SpreadRule): bool {
  for (let i = 0; i < rules.length; i++) {
    if (rules.at(i).group === rule.group && rules.at(i).key === rule.key) return true;
  }
  return false;
}

/** How many of the tasks before `end` are in a group. */
function countFellows(shapes: Slice<TaskShape>, end: i32, group: Name): i32 {
  let count = 0;
  for (let position = 0; position < end; position++) count += <i32>isInGroup(shapes.at(position), group);
  return count;
}

function isInGroup(shape: TaskShape, group: Name): bool {
  for (let i = 0; i < shape.spreads.length; i++) {
    if (shape.spreads.at(i).group === group) return true;
  }
  return false;
}
