// The queue's rules, checked by brute force against the naive model. It does not choose what starts: it is told,
// and fails unless the manual allows that.

import assert from "node:assert/strict";
import { couldTake } from "../model/explain.js";
import { canPlace, followGroup } from "../model/groups.js";
import { charge } from "../model/model.js";
import { capacityOf, demandsOf, stockOn, sum, units } from "../model/rules.js";
import { rulesOf, spreadTest } from "../model/wishes.js";

const priorityOf = (task) => task.priority ?? 0;
const tenantOf = (task) => task.tenant ?? "";
const amountIn = (holdings, name) => sum([...(new Map(holdings).get(name)?.values() ?? [])]);
const spreads = ({ tasks }) => tasks.some((task) => rulesOf(task).length > 0);
const idsOf = ({ tasks }) => tasks.map(({ id }) => id).join();

/** The first of each shape. What holds for it holds for the rest. */
const distinct = (entries) => new Map(entries.toReversed().map((entry) => [entry.shape, entry])).values();
const shapeOf = (tasks, strategy) => JSON.stringify([strategy, tasks.map(({ id: _, ...task }) => task)]);

export class Judge {
  /** In the order submitted. */
  waiting = [];
  /** What the queue started, by lease. */
  started = new Map();
  /** How often each rule has come into play. */
  seen = { starts: 0, evictions: 0, gangEvictions: 0, heldRoom: 0, overQuota: 0 };
  nextTurn = 0;

  constructor(model, { tenants = {}, patience = 16, preempt = false }, waitsAgain) {
    Object.assign(this, { model, tenants, patience, preempt, waitsAgain });
  }

  submit(tasks, strategy = "pack") {
    const [priority, tenant] = [priorityOf(tasks[0]), tenantOf(tasks[0])];
    const shape = shapeOf(tasks, strategy);
    this.waiting.push({ tasks, strategy, shape, priority, tenant, turn: this.nextTurn++, passes: 0 });
  }

  find(id) {
    return this.waiting.find(({ tasks }) => tasks.some((task) => task.id === id));
  }

  cancel(id) {
    const entry = this.find(id);
    this.waiting = this.waiting.filter((other) => other !== entry);
    return entry !== undefined;
  }

  get pending() {
    return this.waiting.flatMap(({ tasks }) => tasks.map(({ id }) => id));
  }

  get workers() {
    return [...this.model.pool.values()];
  }

  held(keep) {
    return [...this.model.leases.values()].filter(keep);
  }

  used(tenant, name) {
    return sum(this.held(({ task }) => tenantOf(task) === tenant).map(({ holdings }) => amountIn(holdings, name)));
  }

  shareOf(tenant) {
    const shares = [...new Set(this.workers.flatMap(({ stocks }) => [...stocks.keys()]))].map((name) => {
      const capacity = sum(
        this.workers.map((worker) => Number(capacityOf(stockOn(worker, name)))),
        0,
      );
      return capacity && Number(this.used(tenant, name)) / (capacity * (this.tenants[tenant]?.weight ?? 1));
    });
    return Math.max(0, ...shares);
  }

  inOrder() {
    const tenants = new Set(this.waiting.map(({ tenant }) => tenant));
    const shares = new Map([...tenants].map((tenant) => [tenant, this.shareOf(tenant)]));
    return this.waiting.toSorted((a, b) => b.priority - a.priority || shares.get(a.tenant) - shares.get(b.tenant));
  }

  /** A test of what a tenant's tasks would hold, against what its quota allows now. */
  quotaTest(tenant) {
    const quotas = Object.entries(this.tenants[tenant]?.quota ?? {});
    const allowances = quotas.map(([name, quota]) => [name, units(quota) - this.used(tenant, name)]);
    return (all) =>
      allowances.every(([name, allowance]) => {
        const total = sum(all.map((holdings) => amountIn(holdings, name)));
        return total === 0n || total <= allowance;
      });
  }

  /** A gang's search heeds its spread rules and its quota of whole devices, but may miss a way to meet them. */
  isSearchComplete(entry) {
    const demands = entry.tasks.flatMap((task) => demandsOf(task.resources));
    const quotaVaries = this.tenants[entry.tenant]?.quota && demands.some(([, { devices, size }]) => devices && !size);
    return entry.tasks.length === 1 || !(spreads(entry) || quotaVaries);
  }

  fits(entry, workers, withinQuota) {
    const brokenRule = spreadTest(this.model, entry.tasks[0]);
    const allowed = workers.filter((worker) => !brokenRule(worker));
    return this.isSearchComplete(entry) && canPlace(allowed, entry.tasks, entry.strategy, withinQuota);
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

  /** The workers on which no other task may have room held against this one. */
  unclaimed(entry) {
    const rivals = this.waiting.filter(
      (other) => other !== entry && other.priority >= entry.priority && other.passes >= this.patience,
    );
    const tasks = rivals.flatMap((rival) => rival.tasks);
    return this.workers.filter((worker) => !tasks.some((task) => couldTake(worker, task)));
  }

  canStart(entry, workers) {
    const withinQuota = this.quotaTest(entry.tenant);
    if (this.fits(entry, workers, withinQuota)) return true;
    const lower = this.held(({ task }) => priorityOf(task) < entry.priority);
    return this.preempt && !spreads(entry) && this.without(lower, () => this.fits(entry, workers, withinQuota));
  }

  checkMayWait(entry) {
    if (this.canStart(entry, this.workers)) {
      assert(!this.canStart(entry, this.unclaimed(entry)), `${idsOf(entry)} could start, and was left waiting`);
      this.seen.heldRoom++;
    } else if (this.fits(entry, this.workers)) {
      this.seen.overQuota++;
    }
  }

  checkVictims(entry, victims) {
    const units = new Map(victims.map((held) => [held.gang ?? held.lease, []]));
    for (const held of this.held(({ gang, lease }) => units.has(gang ?? lease))) {
      assert(victims.includes(held), "a gang was evicted in part");
      assert(this.preempt && priorityOf(held.task) < entry.priority, "the victim's priority was not lower");
      units.get(held.gang ?? held.lease).push(held);
    }
    const withinQuota = this.quotaTest(entry.tenant);
    const unclaimed = this.unclaimed(entry);
    assert(!this.fits(entry, unclaimed, withinQuota), `${idsOf(entry)} had room without evicting`);
    for (const unit of units.values()) {
      const others = victims.filter((held) => !unit.includes(held));
      const isNeedless = this.without(others, () => this.fits(entry, unclaimed, withinQuota));
      assert(!isNeedless, `${idsOf(entry)} did not need to evict lease ${unit[0].lease}`);
      this.seen[unit.length > 1 ? "gangEvictions" : "evictions"]++;
    }
  }

  evict(victims) {
    for (const entry of new Set(victims.map(({ lease }) => this.started.get(lease)))) {
      const tasks = entry?.tasks.filter((task) => victims.some((held) => held.task === task));
      // Those that started after it, while it ran, count as having passed it.
      if (entry && this.waitsAgain)
        this.waiting.push({ ...entry, tasks, shape: shapeOf(tasks, entry.strategy), passes: Infinity });
    }
    this.waiting.sort((a, b) => a.turn - b.turn);
    for (const { lease } of victims) this.model.release(lease);
  }

  /** One task or gang has started. */
  noteStart(placements, evicted) {
    const entry = this.find(placements[0].task);
    assert(entry, `${placements[0].task} started, and was not waiting`);
    const order = this.inOrder();
    const passed = order.slice(0, order.indexOf(entry));
    for (const earlier of distinct(passed)) this.checkMayWait(earlier);
    const victims = evicted.map(({ lease }) => this.model.find(lease));
    assert.deepEqual(
      evicted,
      victims.map(({ lease }) => this.model.placement(lease)),
    );
    if (victims.length > 0) this.checkVictims(entry, victims);

    const withinQuota = this.quotaTest(entry.tenant);
    for (const earlier of passed) earlier.passes++;
    this.cancel(placements[0].task);
    this.evict(victims);
    followGroup(this.model, entry.tasks, entry.strategy, placements);
    assert(withinQuota(placements.map(({ lease }) => this.model.find(lease).holdings)), "a quota was exceeded");
    for (const { lease } of placements) this.started.set(lease, entry);
    this.seen.starts++;
  }

  /** A dispatch has ended. On an idle pool, held room is no excuse. */
  checkNothingCanStart() {
    for (const entry of distinct(this.waiting)) {
      if (this.model.leases.size > 0) this.checkMayWait(entry);
      else assert(!this.canStart(entry, this.workers), `${idsOf(entry)} never ran`);
    }
  }
}
