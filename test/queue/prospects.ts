// Whether a waiting entry could start, by brute force: now, or if some tasks had gone.

import { couldTake } from "../model/explain.js";
import { canPlaceWithin } from "../model/groups.js";
import { charge } from "../model/model.js";
import { demandsOf, sum } from "../model/rules.js";
import { rulesOf, spreadTest } from "../model/wishes.js";
import { amountIn } from "./roster.js";

export const groupsOf = (tasks) => tasks.flatMap(rulesOf).map(({ group }) => group);

const isOfWholeDevices = ([, { devices, size }]) => devices && !size;

/** One task's share of a device can decide which whole devices another gets. */
function mixesWholesAndShares(tasks) {
  const demands = tasks.flatMap(({ resources }) => demandsOf(resources));
  const wholes = demands.filter(isOfWholeDevices).map(([name]) => name);
  return demands.some((demand) => wholes.includes(demand[0]) && !isOfWholeDevices(demand));
}

export class Prospects {
  constructor(roster) {
    this.roster = roster;
    this.model = roster.model;
  }

  /** A test of what a tenant's tasks would hold, against what its quota allows now. */
  quotaTest(tenant) {
    const { quotas } = this.roster.termsOf(tenant);
    const allowances = quotas.map(([name, quota]) => [name, quota - this.roster.used(tenant, name)]);
    return (all) =>
      allowances.every(([name, allowance]) => {
        const total = sum(all.map((holdings) => amountIn(holdings, name)));
        return total === 0n || total <= allowance;
      });
  }

  hasQuota({ tenant }) {
    return this.roster.termsOf(tenant).quotas.length > 0;
  }

  /** A gang's search heeds its spread rules and its quota of whole devices, but may miss a way to meet them. */
  isSearchComplete(entry) {
    const quotaVaries = this.hasQuota(entry) && mixesWholesAndShares(entry.tasks);
    return entry.tasks.length === 1 || !(groupsOf(entry.tasks).length > 0 || quotaVaries);
  }

  /** False where the queue's search is not complete. */
  fits(entry, workers = this.roster.workers, withinQuota = this.quotaTest(entry.tenant)) {
    if (!this.isSearchComplete(entry)) return false;
    const brokenRule = spreadTest(this.model, entry.tasks[0]);
    const allowed = workers.filter((worker) => !brokenRule(worker));
    return canPlaceWithin(allowed, entry.tasks, entry.strategy, entry.options, withinQuota);
  }

  without(leases, action) {
    const all = this.model.leases;
    this.model.leases = new Map([...all].filter(([, held]) => !leases.includes(held)));
    for (const { worker, holdings } of leases) charge(worker, holdings, -1n);
    const result = action();
    for (const { worker, holdings } of leases) charge(worker, holdings, 1n);
    this.model.leases = all;
    return result;
  }

  fitsWithout(leases, entry, workers) {
    return this.without(leases, () => this.fits(entry, workers));
  }

  isFeasible(entry) {
    return this.fitsWithout(this.roster.held(), entry);
  }

  evictableBy(entry) {
    return this.roster.held((held) => entry.preempts && (held.isEvicted || held.priority < entry.priority));
  }

  /** In free room, or by evicting. One that has asked for a handover waits for that instead. */
  canStart(entry, workers) {
    if (this.fits(entry, workers)) return true;
    const evictable = entry.hasAskedForRoom ? [] : this.evictableBy(entry);
    return evictable.length > 0 && this.fitsWithout(evictable, entry, workers);
  }

  /** The entries for which room may be held against this one. It errs toward too many. */
  rivalsOf(entry) {
    const { patience = 1 } = this.roster.options;
    const isBehind = (other) =>
      other.priority === entry.priority && other.tenant === entry.tenant && this.roster.isEarlier(entry, other);
    const mayHold = (other) => other.hasAskedForRoom || (other.passes >= patience && !isBehind(other));
    return this.roster.waiting.filter((other) => other !== entry && other.priority >= entry.priority && mayHold(other));
  }

  sharesLimit(entry, other) {
    const groups = groupsOf(entry.tasks);
    const sharesQuota = other.tenant === entry.tenant && this.hasQuota(entry);
    return sharesQuota || groupsOf(other.tasks).some((group) => groups.includes(group));
  }

  /** The workers on which nothing that these rivals hold can be in an entry's way. */
  unclaimed(entry, rivals = this.rivalsOf(entry)) {
    if (rivals.some((rival) => this.sharesLimit(entry, rival))) return [];
    const tasks = rivals.flatMap((rival) => rival.tasks);
    return this.roster.workers.filter((worker) => !tasks.some((task) => couldTake(worker, task)));
  }
}
