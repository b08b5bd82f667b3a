// The engine's behaviour with no index and no cleverness: every question is a scan of every worker.
// It takes valid input only, with amounts as numbers.

import { releaseEach } from "./columns.js";
import { explain } from "./explain.js";
import {
  byFullness,
  capacityOf,
  cut,
  demandsOf,
  freeOn,
  NOTHING,
  number,
  ONE,
  partsOn,
  selects,
  shapeOf,
  stockOf,
  stockOn,
  sum,
  units,
  untolerated,
} from "./rules.js";
import { SCORES, scalesOf } from "./scores.js";
import { compareWishes, minimizedOn, spreadTest, weightOf } from "./wishes.js";

/** Scores this close are equal on paper, and differ only by floating-point error. */
const TIE = 1e-13;

function fail(code) {
  throw Object.assign(new Error(code), { code });
}

const isInUse = (worker, name) => worker.used.get(name)?.some((used) => used > 0n);

const add = (a, b) => (a === Infinity || b === Infinity ? Infinity : a + b);
const totalFree = (worker, name) => freeOn(worker, name).reduce(add);

/** Those that it has, and those that it lacks but its tasks hold. */
function resourceNames(worker) {
  const inUse = [...worker.used.keys()].filter((name) => isInUse(worker, name));
  return [...new Set([...worker.stocks.keys(), ...inUse])];
}

function sumsByResource(workers, amountOn) {
  const sums = new Map();
  for (const worker of workers) {
    for (const name of resourceNames(worker)) sums.set(name, add(sums.get(name) ?? 0n, amountOn(worker, name)));
  }
  return Object.fromEntries([...sums].map(([name, total]) => [name, number(total)]));
}

/** Adds or takes away one task. `holdings` maps each resource to what is taken from each of its bins. */
export function charge(worker, holdings, sign) {
  worker.tasks += Number(sign);
  for (const [name, bins] of holdings) {
    const used = worker.used.get(name) ?? [];
    for (const [bin, amount] of bins) used[bin] = (used[bin] ?? 0n) + sign * amount;
    worker.used.set(name, used);
  }
}

/** What the task would hold on the worker, or null if there is no room. */
function holdingsOn(worker, task) {
  const holdings = new Map();
  for (const [name, amount] of demandsOf(task.resources)) {
    const bins = cut(amount, stockOn(worker, name), freeOn(worker, name));
    if (!bins) return null;
    holdings.set(name, bins);
  }
  return holdings;
}

export function isAllowed(worker, task) {
  const isNamed = task.worker === undefined || task.worker === worker.id;
  return isNamed && selects(task.selector, worker.labels) && untolerated(task.tolerations, worker.taints) === undefined;
}

/** The emptiest bins of a size for the demand, or of any size if those are too few. */
function emptiest(shape, free, count) {
  const bins = byFullness(free.map((left) => -left));
  const suited = bins.filter((bin) => shape.parts[bin]);
  return (suited.length < count ? bins : suited).slice(0, count);
}

/** A demand that does not fit goes on the named devices, or on the emptiest. Only whole ones take uneven parts. */
function forceCut(amount, stock, free, named) {
  const whole = (stock.isDevices && stock.sizes[byFullness(stock.sizes).at(-1)]) || ONE;
  const total =
    typeof amount === "object" ? BigInt(amount.devices) * (amount.size ? units(amount.size) : whole) : units(amount);
  if (!stock.isDevices) return new Map([[0, total]]);
  const shape = shapeOf(amount, stock);
  const wanted = amount.devices ?? Math.max(shape.count, Number((total - 1n) / whole + 1n));
  const count = Math.min(wanted, free.length);
  if (named && (named.length !== count || named.some((bin) => bin >= free.length))) fail("invalid-input");
  const bins = [...(named ?? emptiest(shape, free, count))].sort((a, b) => a - b);
  if (shape.isWhole && count === wanted) return new Map(bins.map((bin) => [bin, stock.sizes[bin] || whole]));
  return new Map(bins.map((bin, i) => [bin, total / BigInt(count) + (BigInt(i) < total % BigInt(count) ? 1n : 0n)]));
}

/** What the task would hold of the resources whose devices are named, whether or not they have the room. */
function namedHoldings(worker, task, named) {
  const demands = new Map(demandsOf(task.resources));
  return Object.entries(named).map(([name, bins]) => {
    if (!demands.has(name) || !stockOn(worker, name).isDevices) fail("invalid-input");
    return [name, forceCut(demands.get(name), stockOn(worker, name), freeOn(worker, name), bins)];
  });
}

/** `free` already has `held` given back. A bin that is kept may always shrink. */
function recut(amount, stock, free, held = new Map()) {
  const shape = shapeOf(amount, stock);
  const roomy = byFullness(free.map((left, bin) => (left === Infinity ? left : left - (held.get(bin) ?? 0n)))).filter(
    (bin) => shape.parts[bin] <= free[bin] || shape.parts[bin] <= (held.get(bin) ?? 0n),
  );
  const kept = roomy.filter((bin) => held.has(bin));
  const bins = [...kept, ...roomy.filter((bin) => !held.has(bin))].slice(0, shape.count);
  if (bins.length < shape.count || kept.length < Math.min(held.size, shape.count)) return null;
  return partsOn(shape, bins);
}

export class Model {
  pool = new Map();
  leases = new Map();
  lastLease = 0;
  lastLeaseById = new Map();
  scales;

  constructor({ policy = "best-fit" } = {}) {
    this.policy = policy;
  }

  addWorker({ id, ...fields }) {
    if (this.pool.has(id)) fail("duplicate-id");
    const empty = {
      stocks: new Map(),
      used: new Map(),
      labels: {},
      taints: [],
      maxTasks: Infinity,
      draining: false,
      tasks: 0,
    };
    this.pool.set(id, { id, ...empty });
    this.updateWorker(id, fields);
  }

  updateWorker(id, { resources, labels, taints, maxTasks, draining }) {
    const worker = this.pool.get(id) ?? fail("unknown-worker");
    if (resources)
      this.restock(worker, new Map(Object.entries(resources).map(([name, amount]) => [name, stockOf(amount)])));
    if (labels) worker.labels = Object.fromEntries(Object.entries(labels).map(([key, value]) => [key, String(value)]));
    if (taints) worker.taints = [...new Set(taints)];
    worker.maxTasks = maxTasks ?? worker.maxTasks;
    worker.draining = draining ?? worker.draining;
  }

  restock(worker, stocks) {
    for (const [name, used] of worker.used) {
      const [before, after] = [stockOn(worker, name), stocks.get(name) ?? NOTHING];
      const changesKind = isInUse(worker, name) && before.isDevices !== after.isDevices;
      if (changesKind || used.some((amount, bin) => amount > 0n && bin >= after.sizes.length)) fail("invalid-input");
    }
    worker.stocks = stocks;
    this.scales = undefined;
  }

  removeWorker(id) {
    if (!this.pool.has(id)) fail("unknown-worker");
    const held = this.placements(id);
    for (const { lease } of held) this.release(lease);
    this.pool.delete(id);
    this.scales = undefined;
    return held;
  }

  worker(id) {
    const worker = this.pool.get(id);
    if (!worker) return undefined;
    const names = resourceNames(worker);
    const table = (listed, read) => Object.fromEntries(listed.map((name) => [name, read(name)]));
    const { labels, taints, draining, tasks, maxTasks } = worker;
    return {
      ...{ id, labels, taints, draining, tasks, maxTasks },
      capacity: table(names, (name) => number(capacityOf(stockOn(worker, name)))),
      free: table(names, (name) => number(totalFree(worker, name))),
      devices: table(
        names.filter((name) => stockOn(worker, name).isDevices),
        (name) => freeOn(worker, name).map(number),
      ),
    };
  }

  workers() {
    return [...this.pool.keys()].map((id) => this.worker(id));
  }

  totals() {
    const workers = [...this.pool.values()];
    return {
      workers: workers.length,
      tasks: this.leases.size,
      capacity: sumsByResource(workers, (worker, name) => capacityOf(stockOn(worker, name))),
      free: sumsByResource(workers, totalFree),
    };
  }

  /** What the task would hold on the worker and how it ranks there, or null if it does not fit. */
  assess(worker, task) {
    const isOpen = !worker.draining && worker.tasks < worker.maxTasks;
    const holdings = isOpen && isAllowed(worker, task) && holdingsOn(worker, task);
    if (!holdings) return null;
    const score = SCORES[this.policy]?.(worker, this.scales, holdings) ?? 0;
    return { worker, holdings, score, weight: weightOf(worker, task), value: minimizedOn(worker, task) };
  }

  /** Every worker that fits, in the order added. */
  fits(task) {
    this.scales ??= scalesOf([...this.pool.values()]);
    const brokenRule = spreadTest(this, task);
    return [...this.pool.values()].map((worker) => !brokenRule(worker) && this.assess(worker, task)).filter(Boolean);
  }

  /** Below 0 if the first is the better fit. */
  compare(a, b) {
    const byScore = Math.abs(a.score - b.score) < TIE ? 0 : a.score - b.score;
    const byTasks = this.policy === "least-loaded" ? a.worker.tasks - b.worker.tasks : 0;
    return compareWishes(a, b) || byScore || byTasks;
  }

  /** Every worker that fits, best first. */
  rank(task) {
    return this.fits(task).sort((a, b) => this.compare(a, b));
  }

  candidates(task, limit = Infinity) {
    return this.rank(task)
      .slice(0, limit)
      .map(({ worker, score }) => ({ worker: worker.id, score }));
  }

  scoreAll(tasks) {
    return Float64Array.from(
      tasks.flatMap((task) => {
        const scores = new Map(this.fits(task).map(({ worker, score }) => [worker, score]));
        return [...this.pool.values()].map((worker) => scores.get(worker) ?? Infinity);
      }),
    );
  }

  explain(task) {
    return explain(this, task);
  }

  checkIds(tasks) {
    const ids = tasks.map((task) => task.id).filter((id) => id !== undefined);
    if (new Set(ids).size < ids.length || ids.some((id) => this.find(id))) fail("duplicate-id");
  }

  hold(task, worker, holdings, gang) {
    const { priority = 0 } = task;
    this.leases.set(++this.lastLease, { lease: this.lastLease, task, worker, holdings, gang, priority });
    this.lastLeaseById.set(task.id, this.lastLease);
    charge(worker, holdings, 1n);
    return this.placement(this.lastLease);
  }

  place(task) {
    this.checkIds([task]);
    const fits = this.fits(task);
    if (fits.length === 0) return null;
    const best = fits.reduce((leader, fit) => (this.compare(fit, leader) < 0 ? fit : leader));
    return this.hold(task, best.worker, best.holdings);
  }

  placeAll(tasks) {
    this.checkIds(tasks);
    return tasks.map((task) => this.place(task));
  }

  adopt(task, id, devices = {}) {
    const worker = this.pool.get(id) ?? fail("unknown-worker");
    this.checkIds([task]);
    const demands = new Map(demandsOf(task.resources));
    if (Object.keys(devices).some((name) => !demands.has(name) || !stockOn(worker, name).isDevices))
      fail("invalid-input");
    const holdings = [...demands].map(([name, amount]) => {
      const [stock, free] = [stockOn(worker, name), freeOn(worker, name)];
      const named = Object.hasOwn(devices, name) ? devices[name] : undefined;
      return [name, (!named && cut(amount, stock, free)) || forceCut(amount, stock, free, named)];
    });
    return this.hold(task, worker, new Map(holdings));
  }

  resize(leaseOrId, resources) {
    const held = this.find(leaseOrId);
    if (!held) return null;
    const { worker } = held;
    charge(worker, held.holdings, -1n);
    const holdings = new Map(
      demandsOf(resources).map(([name, amount]) => [
        name,
        recut(amount, stockOn(worker, name), freeOn(worker, name), held.holdings.get(name)),
      ]),
    );
    const fits = [...holdings.values()].every(Boolean);
    if (fits) Object.assign(held, { holdings, task: { ...held.task, resources } });
    charge(worker, held.holdings, 1n);
    return fits ? this.placement(leaseOrId) : null;
  }

  /** Where a held task could move. It still takes its room, but counts once in its groups. */
  destinations(held) {
    const others = new Map([...this.leases].filter(([lease]) => lease !== held.lease));
    const brokenRule = spreadTest({ leases: others, pool: this.pool }, held.task);
    this.scales ??= scalesOf([...this.pool.values()]);
    const fits = [...this.pool.values()].map((worker) => !brokenRule(worker) && this.assess(worker, held.task));
    return fits.filter(Boolean).sort((a, b) => this.compare(a, b));
  }

  move(leaseOrId, id, named = {}) {
    const wanted = id === undefined ? undefined : (this.pool.get(id) ?? fail("unknown-worker"));
    const held = this.find(leaseOrId);
    if (!held) return null;
    if (!held.task.movable) fail("invalid-input");
    const chosen = namedHoldings(wanted, held.task, named);
    const fit = this.destinations(held).find(({ worker }) => (wanted ? worker === wanted : worker !== held.worker));
    const hasRoom = ([name, bins]) => [...bins].every(([bin, amount]) => amount <= freeOn(wanted, name)[bin]);
    if (!fit || !chosen.every(hasRoom)) return null;
    charge(held.worker, held.holdings, -1n);
    Object.assign(held, { worker: fit.worker, holdings: new Map([...fit.holdings, ...chosen]) });
    charge(held.worker, held.holdings, 1n);
    return this.placement(leaseOrId);
  }

  release(leaseOrId) {
    const held = this.find(leaseOrId);
    if (!held) return false;
    charge(held.worker, held.holdings, -1n);
    return this.leases.delete(held.lease);
  }

  releaseAll(leasesOrIds) {
    return releaseEach(this, leasesOrIds);
  }

  find(leaseOrId) {
    return this.leases.get(typeof leaseOrId === "number" ? leaseOrId : this.lastLeaseById.get(leaseOrId));
  }

  placement(leaseOrId) {
    const held = this.find(leaseOrId);
    if (!held) return undefined;
    const devices = [...held.holdings]
      .filter(([name]) => stockOn(held.worker, name).isDevices)
      .map(([name, bins]) => [name, [...bins.keys()].sort((a, b) => a - b)]);
    return {
      lease: held.lease,
      worker: held.worker.id,
      ...(held.task.id !== undefined && { task: held.task.id }),
      ...(devices.length > 0 && { devices: Object.fromEntries(devices) }),
    };
  }

  task(leaseOrId) {
    const held = this.find(leaseOrId);
    if (!held) return undefined;
    const resources = [...held.holdings].map(([name, bins]) => [name, number(sum([...bins.values()]))]);
    return { resources: Object.fromEntries(resources), priority: held.priority, tenant: held.task.tenant ?? "" };
  }

  placements(id) {
    return [...this.leases.values()]
      .filter(({ worker }) => id === undefined || worker.id === id)
      .map(({ lease }) => this.placement(lease));
  }
}
