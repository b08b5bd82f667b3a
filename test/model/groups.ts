// Groups by brute force. The manual leaves the choice of places open, so the model checks an answer and then follows it.

import assert from "node:assert/strict";
import { charge, isAllowed } from "./model.js";
import { cut, demandsOf, freeOn, partsOn, shapeOf, stockOn } from "./rules.js";
import { rulesOf, spreadTest } from "./wishes.js";

export const STRATEGIES = ["pack", "spread", "strict-pack", "strict-spread"];

/** Every way to take so many bins, but for those that differ only in which of two equal bins they take. */
function* subsets(bins, count, kinds) {
  if (count === 0) yield [];
  for (const [index, bin] of count > 0 ? bins.entries() : []) {
    if (bins.slice(0, index).some((other) => kinds[other] === kinds[bin])) continue;
    for (const rest of subsets(bins.slice(index + 1), count - 1, kinds)) yield [bin, ...rest];
  }
}

function* everyHolding(worker, demands) {
  if (demands.length === 0) {
    yield [];
    return;
  }
  const [[name, amount], ...others] = demands;
  const [stock, free] = [stockOn(worker, name), freeOn(worker, name)];
  const shape = shapeOf(amount, stock);
  const roomy = [...free.keys()].filter((bin) => free[bin] >= shape.parts[bin]);
  const kinds = free.map((left, bin) => `${left} of ${stock.sizes[bin]}`);
  // Whole devices are the smallest that are untouched.
  const choices = shape.isWhole ? [...(cut(amount, stock, free)?.keys() ?? [])] : roomy;
  for (const bins of subsets(choices, shape.count, kinds)) {
    for (const rest of everyHolding(worker, others)) yield [[name, partsOn(shape, bins)], ...rest];
  }
}

const admits = (worker, task) => !worker.draining && worker.tasks < worker.maxTasks && isAllowed(worker, task);

function obeys(strategy, workers) {
  const used = new Set(workers).size;
  return strategy === "strict-pack" ? used <= 1 : strategy !== "strict-spread" || used === workers.length;
}

/** Whether the tasks fit in any way at all, spread rules aside. `accepts` is given what they would hold. */
export function canPlace(workers, tasks, strategy, accepts = () => true, chosen = []) {
  const task = tasks[chosen.length];
  if (!task) return accepts(chosen.map(({ holdings }) => holdings));
  for (const worker of workers) {
    if (!admits(worker, task) || !obeys(strategy, [...chosen.map((place) => place.worker), worker])) continue;
    for (const holdings of [...everyHolding(worker, demandsOf(task.resources))]) {
      charge(worker, holdings, 1n);
      const fits = canPlace(workers, tasks, strategy, accepts, [...chosen, { worker, holdings }]);
      charge(worker, holdings, -1n);
      if (fits) return true;
    }
  }
  return false;
}

/** The workers of each domain of a key, or with none all of them. */
export function domainsOf(workers, key) {
  if (key === undefined) return [workers];
  const values = new Set(workers.map((worker) => worker.labels[key]).filter((value) => value !== undefined));
  return [...values].map((value) => workers.filter((worker) => worker.labels[key] === value));
}

/** The same as `canPlace`, in one domain if the options ask for that. */
export function canPlaceWithin(workers, tasks, strategy, options, accepts) {
  return (
    tasks.length === 0 ||
    domainsOf(workers, options?.within).some((domain) => canPlace(domain, tasks, strategy, accepts))
  );
}

export const shareDomain = (workers, key) =>
  domainsOf(workers, key)[0]?.length === workers.length || workers.length === 0;

/** A group's options, or more often none. */
export function groupOptionsFrom(random, odds = 0.4) {
  if (!random.chance(odds)) return undefined;
  return {
    within: random.pick(["zone", "zone", "rack", undefined]),
    near: random.pick([undefined, ["rack"], ["rack", "ssd"]]),
  };
}

/** What a placement holds. It must have room. */
export function holdingsAt(worker, task, { devices = {} }) {
  const holdings = demandsOf(task.resources).map(([name, amount]) => {
    const shape = shapeOf(amount, stockOn(worker, name));
    const bins = stockOn(worker, name).isDevices ? devices[name] : [0];
    assert.equal(new Set(bins).size, shape.count, `the wrong number of ${name} devices`);
    assert(
      bins.every((bin) => freeOn(worker, name)[bin] >= shape.parts[bin]),
      `${name} is overcommitted on ${worker.id}`,
    );
    return [name, partsOn(shape, bins)];
  });
  return new Map(holdings);
}

/** Whether the members can be placed in some order in which each obeys its spread rules. */
function spreadsInSomeOrder(model, members) {
  const obeysNext = (member) => {
    if (spreadTest(model, member.task)(member.worker)) return false;
    model.leases.set(member, member);
    const others = members.filter((other) => other !== member);
    const restObey = spreadsInSomeOrder(model, others);
    model.leases.delete(member);
    return restObey;
  };
  return members.length === 0 || members.some(obeysNext);
}

/** Checks a group's placements against every rule, and makes them in the model. */
export function followGroup(model, tasks, strategy, placements, options) {
  assert.equal(placements.length, tasks.length);
  const workers = placements.map(({ worker }) => model.pool.get(worker));
  const members = tasks.map((task, index) => ({ task, worker: workers[index] }));
  const gang = tasks.length > 1 ? model.lastLease + 1 : undefined;
  assert(obeys(strategy, workers), `it is not ${strategy}`);
  assert(shareDomain(workers, options?.within), `it is not within one ${options?.within}`);
  const spreading = members.filter(({ task }) => rulesOf(task).length > 0);
  assert(spreadsInSomeOrder(model, spreading), "a spread rule is broken");
  for (const [index, { task, worker }] of members.entries()) {
    assert(admits(worker, task), `${worker.id} does not take member ${index}`);
    assert.deepEqual(placements[index], model.hold(task, worker, holdingsAt(worker, task, placements[index]), gang));
  }
  const highest = Math.max(...tasks.map(({ priority = 0 }) => priority));
  for (const { lease } of placements) model.find(lease).priority = highest;
}
