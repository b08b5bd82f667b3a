// Where the model has no formula for a policy, it cannot say which worker and devices a task gets. It checks the
// engine's choice against all that holds under any policy, and then makes the same one.

import assert from "node:assert/strict";
import { holdingsAt } from "./groups.js";
import { cut, demandsOf, freeOn, stockOn } from "./rules.js";
import { hasFormula } from "./scores.js";
import { compareWishes } from "./wishes.js";

const wishesOf = (fits) => fits.map(({ weight, value }) => ({ weight, value }));

function fitOn(fits, id) {
  return fits.find(({ worker }) => worker.id === id) ?? assert.fail(`the task does not fit on ${id}`);
}

function place(model, placement, task) {
  model.checkIds([task]);
  const fits = model.rank(task);
  if (fits.length === 0) return null;
  assert(placement, `the task was refused, and fits on ${fits[0].worker.id}`);
  const fit = fitOn(fits, placement.worker);
  const { worker } = fit;
  assert.equal(compareWishes(fit, fits[0]), 0, `${fits[0].worker.id} is preferred to ${worker.id}`);
  return model.hold(task, worker, holdingsAt(worker, task, placement));
}

function placeAll(model, placements, tasks) {
  model.checkIds(tasks);
  return tasks.map((task, index) => place(model, placements[index], task));
}

/** The policy chooses only where the caller names no devices, and enough of them have room. */
function adopt(model, placement, task, id, named = {}) {
  if (!placement.devices) return model.adopt(task, id, named);
  const worker = model.pool.get(id);
  const isChosen = ([name, amount]) => {
    const stock = stockOn(worker, name);
    return stock.isDevices && !Object.hasOwn(named, name) && cut(amount, stock, freeOn(worker, name));
  };
  const resources = Object.fromEntries(demandsOf(task.resources).filter(isChosen));
  const chosen = [...holdingsAt(worker, { resources }, placement)].map(([name, bins]) => [name, [...bins.keys()]]);
  return model.adopt(task, id, { ...named, ...Object.fromEntries(chosen) });
}

function candidates(model, listed, task, limit = Infinity) {
  const fits = model.rank(task);
  const wishes = wishesOf(listed.map(({ worker }) => fitOn(fits, worker)));
  assert.equal(new Set(listed.map(({ worker }) => worker)).size, listed.length, "a worker is listed twice");
  assert.deepEqual(wishes, wishesOf(fits.slice(0, limit)), "these are not the most preferred workers, in order");
  for (let i = 1; i < listed.length; i++) {
    assert(
      compareWishes(wishes[i - 1], wishes[i]) < 0 || listed[i].score >= listed[i - 1].score,
      "the scores are out of order",
    );
  }
  return listed;
}

function scoreAll(model, scores, tasks) {
  const fitting = model.scoreAll(tasks).map((score) => Number(score < Infinity));
  assert.deepEqual(scores.map(Number.isFinite), fitting, "a score is finite exactly where the task fits");
  return fitting.map((fits, index) => (fits ? scores[index] : Infinity));
}

function move(model, placement, leaseOrId, id, named) {
  if (!placement || placement.error) return model.move(leaseOrId, id, named);
  const held = model.find(leaseOrId);
  const others = model.destinations(held).filter(({ worker }) => worker !== held.worker);
  if (id === undefined) assert.equal(fitOn(others, placement.worker).weight, others[0].weight, "another is preferred");
  return model.move(leaseOrId, id ?? placement.worker, { ...placement.devices, ...named });
}

const FOLLOWERS = { move, place, placeAll, adopt, candidates, scoreAll };

/** Makes a call on the model, and returns its answer. That rests on the engine's answer only where it must. */
export function callModel(model, method, args, enginesAnswer) {
  const follow = !hasFormula(model.policy) && FOLLOWERS[method];
  return follow ? follow(model, enginesAnswer, ...args) : model[method](...args);
}
