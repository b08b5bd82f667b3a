// Turns `maxSkew`, which depends on the order of placing, into limits on each domain, which do not.

import type { Engine } from "../engine.js";
import type { Spread, TaskSpec } from "../types.js";
import { groupsOf } from "./groups.js";

/** A copy of a caller's task, with its rules as a list. */
export type PlanTask = TaskSpec & { spread: Spread[] };

/** One rule of one task. */
type Member = [task: PlanTask, rule: Spread];

export function limitsSkew(rule: Spread): boolean {
  return Number.isFinite(rule.maxSkew);
}

/** Tries the tasks in order, and leaves the pool as it was. */
export function countThatFit(probes: TaskSpec[], pool: Engine): number {
  return pool.releaseAll(pool.placeAll(probes).flatMap((placed) => placed?.lease ?? []));
}

/** How many of the pool's domains take one of the members, and at least 1. */
function countDomains(members: Member[], pool: Engine): number {
  const probes = members.map(([task, rule]) => ({ ...task, worker: undefined, spread: { ...rule, maxPerDomain: 1 } }));
  return countThatFit(probes, pool) || 1;
}

/**
 * Most members join a new group whose limit they can meet only by filling every domain alike. The rest join another,
 * of which a domain may have as many as the skew allows. A loose share is rounded up instead. That packs better, but
 * may leave a domain too far behind.
 */
function shareOut(members: Member[], domains: number, name: number, isLoose: boolean): void {
  const mean = members.length / domains;
  // A share below the number of domains could leave one empty. It would not be bought, and no skew would show.
  const share = isLoose && mean > domains - 1 ? Math.ceil(mean) : Math.floor(mean);
  for (const [position, [task, { by, maxSkew }]] of members.entries()) {
    const isExtra = mean <= (maxSkew as number) || position >= share * domains;
    task.spread.push({ group: `${name}${isExtra}`, by, maxPerDomain: isExtra ? maxSkew : share });
  }
}

export function withoutSkew(task: PlanTask): PlanTask {
  return { ...task, spread: task.spread.map((rule) => ({ ...rule, maxSkew: undefined })) };
}

/** The domains of a label are those on offer. Without a label they are the workers of the last draft. */
export function withEvenShares(
  tasks: PlanTask[],
  offered: Engine,
  bought: Engine,
  bySelector: boolean,
  isLoose: boolean,
): PlanTask[] {
  const copies = tasks.map(withoutSkew);
  const members = tasks.flatMap(({ spread }, index) =>
    spread.filter(limitsSkew).map((rule) => [copies[index], rule] as Member),
  );
  const cohorts = groupsOf(members, ([task, rule]) => [rule.group, rule.by, bySelector && task.selector]);
  for (const [name, cohort] of cohorts.entries())
    shareOut(cohort, countDomains(cohort, cohort[0]?.[1].by ? offered : bought), name, isLoose);
  return copies;
}
