// The options, workers, tasks and clock of one simulation. Each seed switches some features off.

import { World } from "../simulator/world.js";

export const TENANTS = ["", "red", "blue"];

/** Most of its tasks fit most of its workers, so that they compete. */
export class BusyWorld extends World {
  constructor(random) {
    super(random);
    for (const feature in this.odds) this.odds[feature] = random.pick([0, 0, 0.1]);
    this.odds.devices = random.pick([0, 1]);
    this.odds.sizedDevices = random.pick([0, 0.5]);
    if (this.odds.mixedDevices > 0) this.odds.mixedDevices = 0.9;
    this.odds.spread = random.pick([0, 0, 0.6]);
    this.odds.maxTasks = random.pick([0, 0, 0.5]);
    this.odds.labels = 0.1;
    this.names = ["CPU", "memory"];
    this.variety = 3;
  }
}

export function termsFrom(random, quotaOdds) {
  const quota = { [random.pick(["CPU", "CPU", "GPU", "memory"])]: random.pick([0, 2, 4, 4, 6, 6, 6, 8, 12, 30]) };
  return { weight: random.pick([1, 1, 2, 4]), quota: random.chance(quotaOdds) ? quota : undefined };
}

export function optionsFrom(random) {
  const quotaOdds = random.pick([0, 0.3, 0.9]);
  const listed = TENANTS.filter(() => random.chance(0.7));
  return {
    tenants: Object.fromEntries(listed.map((tenant) => [tenant, termsFrom(random, quotaOdds)])),
    defaultTenant: random.chance(0.5) ? termsFrom(random, quotaOdds) : undefined,
    patience: random.pick([Infinity, undefined, undefined, 0, 1, 3]),
    preempt: random.chance(0.5),
    handover: random.chance(0.3),
    order: random.pick(["submitted", "submitted", "shortest"]),
  };
}

const ESTIMATES = {
  none: () => undefined,
  right: (runTime) => runTime,
  tooShort: (runTime) => Math.floor(runTime / 4),
  tooLong: (runTime) => runTime * 20,
  endless: () => Infinity,
};

/** A function from how long a task runs to the `duration` that it is given. */
export function estimatorFrom(random) {
  const { none, right, tooShort, tooLong } = ESTIMATES;
  const kinds = random.pick([[none], [none], [right], [right, tooShort, tooLong], Object.values(ESTIMATES)]);
  return (runTime) => random.pick(kinds)(runTime);
}

export const THROWS = "throws";

/** What each kind of clock shows at a true time. */
export const CLOCKS = {
  sound: (time) => 1000 + time,
  standing: () => 7,
  stopping: (time) => Math.min(time, 20),
  backwards: (time) => -time,
  jumping: (time, random) => time + random.pick([0, 0, 0, -30, 500]),
  failing: (time, random) => random.pick([time, time, Number.NaN, Infinity, THROWS]),
};

export function clockFrom(random) {
  return random.chance(0.6) ? CLOCKS.sound : random.pick(Object.values(CLOCKS));
}

export function show(reading) {
  if (reading === THROWS) throw new Error("the clock is broken");
  return reading;
}
