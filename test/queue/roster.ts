// Who waits, in what order, and on what terms: the naive model of a queue's books. An entry is one task or one gang.

import { capacityOf, stockOn, sum, units } from "../model/rules.js";

export const tenantOf = (task) => task.tenant ?? "";
export const idsOf = ({ tasks }) => tasks.map(({ id }) => id).join();
export const amountIn = (holdings, name) => sum([...(new Map(holdings).get(name)?.values() ?? [])]);

const usedOn = (worker, name) => sum(worker.used.get(name) ?? []);

export class Roster {
  /** In the order submitted. */
  waiting = [];
  /** The entry of each lease that the queue started. */
  origins = new Map();
  /** Evicted tasks that have been released, while others of their gangs are still held. */
  returning = [];
  servedAt = new Map();
  totals = { started: 0, evicted: 0 };
  arrivals = 0;
  turns = 0;

  constructor(model, options, waitsAgain) {
    this.model = model;
    this.options = options;
    this.terms = new Map(Object.entries(options.tenants));
    this.waitsAgain = waitsAgain;
  }

  submit(tasks, strategy, submittedAt, options) {
    const preempts = this.options.preempt && tasks.every(({ preempt }) => preempt !== false);
    const standing = { priority: tasks[0].priority ?? 0, tenant: tenantOf(tasks[0]), arrival: this.arrivals++ };
    this.waiting.push({ tasks, strategy, options, preempts, submittedAt, passes: 0, ...standing });
  }

  find(id) {
    return this.waiting.find(({ tasks }) => tasks.some((task) => task.id === id));
  }

  isWaitingId(id) {
    return this.find(id) !== undefined || this.returning.some(({ task }) => task.id === id);
  }

  remove(entry) {
    this.waiting = this.waiting.filter((other) => other !== entry);
  }

  get pending() {
    return this.waiting.flatMap(({ tasks }) => tasks.map(({ id }) => id));
  }

  get workers() {
    return [...this.model.pool.values()];
  }

  held(keep = () => true) {
    return [...this.model.leases.values()].filter(keep);
  }

  gangOf(member) {
    return this.held((held) => held === member || (member.gang !== undefined && held.gang === member.gang));
  }

  termsOf(tenant) {
    const { weight = 1, quota = {} } = this.terms.get(tenant) ?? this.options.defaultTenant ?? {};
    return { weight, quotas: Object.entries(quota).map(([name, amount]) => [name, units(amount)]) };
  }

  used(tenant, name) {
    return sum(this.held(({ task }) => tenantOf(task) === tenant).map(({ holdings }) => amountIn(holdings, name)));
  }

  /** What is free on a draining worker is no part of it. */
  poolOf(name) {
    const capacities = this.workers.map((worker) => capacityOf(stockOn(worker, name)));
    if (capacities.includes(Infinity)) return Infinity;
    return Number(sum(this.workers.map((worker, i) => (worker.draining ? usedOn(worker, name) : capacities[i]))));
  }

  shareOf(tenant, weight = this.termsOf(tenant).weight) {
    const held = this.held(({ task }) => tenantOf(task) === tenant);
    const names = new Set(held.flatMap(({ holdings }) => [...holdings.keys()]));
    const shares = [...names].map((name) => Number(this.used(tenant, name)) / (this.poolOf(name) * weight));
    return Math.max(0, ...shares.filter(Number.isFinite));
  }

  /**
   * A test of whether one entry is before another. Neither is where the manual leaves that open: between tenants that have
   * never been served, and under "shortest" unless both have the `position` that the queue reported.
   */
  order() {
    const tenants = new Set(this.waiting.map(({ tenant }) => tenant));
    const shares = new Map([...tenants].map((tenant) => [tenant, this.shareOf(tenant)]));
    const servedAt = ({ tenant }) => this.servedAt.get(tenant) ?? 0;
    return (a, b) => {
      if (a.priority !== b.priority) return a.priority > b.priority;
      if (a.tenant === b.tenant) return this.isEarlier(a, b);
      return (shares.get(a.tenant) - shares.get(b.tenant) || servedAt(a) - servedAt(b)) < 0;
    };
  }

  /** Within a priority and a tenant. */
  isEarlier(a, b) {
    return this.options.order === "shortest" ? a.position < b.position : a.arrival < b.arrival;
  }

  setPriority(id, priority) {
    const entry = this.find(id);
    const held = this.model.find(id);
    if (entry && entry.priority !== priority) Object.assign(entry, { priority, position: undefined });
    for (const member of held ? this.gangOf(held) : []) member.priority = priority;
    return Boolean(entry ?? held);
  }

  noteStart(entry, placements) {
    this.remove(entry);
    for (const { lease } of placements) this.origins.set(lease, entry);
    this.servedAt.set(entry.tenant, ++this.turns);
    this.totals.started += placements.length;
  }

  /** For tasks that the model has released. With `mayReturn`, the evicted ones wait again once all their gang has gone. */
  noteEnded(ended, mayReturn) {
    const returns = (held) => held.isEvicted && this.origins.has(held.lease);
    if (mayReturn && this.waitsAgain) this.returning.push(...ended.filter(returns));
    for (const last of ended.filter((held) => this.gangOf(held).length === 0)) this.waitAgain(last);
  }

  waitAgain({ lease, priority }) {
    const entry = this.origins.get(lease);
    const back = this.returning.filter((held) => this.origins.get(held.lease) === entry);
    if (back.length === 0) return;
    const tasks = entry.tasks.filter((task) => back.some((held) => held.task.id === task.id));
    this.returning = this.returning.filter((held) => !back.includes(held));
    this.waiting.push({ ...entry, tasks, priority, passes: 0, position: undefined, hasAskedForRoom: false });
    this.waiting.sort((a, b) => a.arrival - b.arrival);
  }
}
