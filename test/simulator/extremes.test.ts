// The index keeps rounded codes of what is free. Here amounts run from one unit to the end of the range, tasks ask
// for just about what some worker has left, and there may be more common resources than the index has columns.

import { Engine } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { Model } from "../model/model.js";
import { SCORES } from "../model/scores.js";
import { checkInvariants } from "../support/debug-core.js";

/** Scores this close may tie. */
const TIE = 1e-5;

class ExtremeResource {
  constructor(random, name) {
    this.random = random;
    this.name = name;
    this.decimals = random.pick([5, 5, 5, 2, 0]);
    this.unit = Number(`1e-${this.decimals}`);
    // Both are powers of ten, in units.
    this.largest = random.pick([0, 3, 6, 9, 14, 18.95]);
    this.span = random.pick([0, 0.001, 1, 5, 19]);
    this.deviceOdds = random.pick([0, 0, 0, 0.5, 1]);
    this.odds = random.pick([1, 1, 0.9, 0.3, 0.03]);
  }

  /** The model takes only amounts that need no rounding. */
  exact(value) {
    if (value > 1e9) return Math.floor(value);
    return Math.max(Number(value.toFixed(this.decimals)), this.unit);
  }

  amount(parts = 1) {
    return this.exact(10 ** (this.largest - this.random.next() * this.span - this.decimals) / parts);
  }

  capacity() {
    const { random } = this;
    if (random.chance(0.01)) return Infinity;
    if (!random.chance(this.deviceOdds)) return this.amount();
    const devices = random.pick([1, 3, 8, 33, 64]);
    return { devices, size: random.chance(0.4) ? 1 : this.amount(devices) };
  }

  demandNear(worker) {
    const { random, unit } = this;
    const devices = worker.devices[this.name];
    const left = devices ? random.pick(devices) : worker.free[this.name];
    const room = left > 0 && left < Infinity ? left : this.amount();
    const size = this.exact(random.pick([room, room + unit, room - unit, room / 2, room / 7, room / 1e6]));
    if (!devices || random.chance(0.6)) return size;
    const count = random.between(1, devices.length);
    return random.pick([count, { devices: count }, { devices: count, size }]);
  }
}

function checkPlacing(engine, model, task) {
  const fitting = model.rank(task);
  const candidates = engine.candidates(task);
  expect(candidates.map(({ worker }) => worker).sort()).toEqual(fitting.map(({ worker }) => worker.id).sort());
  const placement = engine.place(task);
  expect(placement?.worker).toBe(candidates[0]?.worker);
  if (!placement) return;
  const chosen = fitting.find(({ worker }) => worker.id === placement.worker);
  expect(chosen.score - fitting[0].score).toBeLessThan(TIE);
  expect(placement).toEqual(model.hold(task, chosen.worker, chosen.holdings));
}

function run(policy, seed) {
  const random = new Random(seed);
  const resources = Array.from({ length: random.pick([1, 3, 6, 40]) }, (_, i) => new ExtremeResource(random, `r${i}`));
  const table = (isListed, read) => Object.fromEntries(resources.filter(isListed).map((one) => [one.name, read(one)]));
  const decimals = Object.fromEntries(resources.map((one) => [one.name, one.decimals]));
  const [engine, model] = [new Engine({ policy, decimals }), new Model({ policy })];
  const both = (method, ...args) => expect(engine[method](...args)).toEqual(model[method](...args));

  const workers = random.pick([3, 40, 100]);
  for (let i = 0; i < workers; i++) {
    const capacities = table(
      (one) => random.chance(one.odds),
      (one) => one.capacity(),
    );
    both("addWorker", { id: `w${i}`, resources: capacities });
  }
  for (let step = 0; step < 80; step++) {
    const worker = engine.worker(`w${random.between(0, workers - 1)}`);
    const demands = table(
      () => random.chance(1.5 / resources.length),
      (one) => one.demandNear(worker),
    );
    const lease = random.between(1, model.lastLease + 1);
    if (random.chance(0.7)) checkPlacing(engine, model, { resources: demands });
    else if (random.chance(0.5)) both("resize", lease, demands);
    else both("release", lease);
  }
  both("workers");
  checkInvariants(engine);
}

describe.each(Object.keys(SCORES))("%s gives the model's answers for amounts of any size", (policy) => {
  it.each([1, 2, 3, 4, 5, 6, 7, 8])("seed %i", (seed) => run(policy, seed));
});
