// An engine that has a hard life between and during its calls, none of which may show in its answers: it runs out
// of memory, is given bad input, and is replaced by its own snapshot. Its invariants are checked as it goes.

import assert from "node:assert/strict";
import { Engine, Queue } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { checkInvariants, starved } from "../support/debug-core.js";
import { checkError } from "../support/errors.js";
import { mistakenCall } from "./mistakes.js";
import { World } from "./world.js";

/** Over every run in this process. */
export const endured = { calls: 0, starvations: 0, mistakes: 0, restores: 0, checks: 0 };

/** What one action adds to those counts. */
export function enduredDuring(action) {
  const before = { ...endured };
  action();
  return Object.fromEntries(Object.entries(endured).map(([kind, count]) => [kind, count - before[kind]]));
}

export class Hardship {
  /** `queue` is the engine's, if it has one, and `clock` is that queue's. `checkEvery` is in calls. */
  constructor(engine, seed, { queue, clock, checkEvery = 1 } = {}) {
    this.engine = engine;
    this.queue = queue;
    this.clock = clock;
    this.random = new Random(~seed);
    this.world = new World(this.random);
    this.checkEvery = checkEvery;
    this.hunger = this.random.pick([0, 0.02, 0.5]) / Math.sqrt(checkEvery);
    this.carelessness = this.random.pick([0, 0.05]) / Math.sqrt(checkEvery);
    this.mortality = this.random.pick([0, 0.01]) / checkEvery;
  }

  /** Something with the methods of `target()`, which is the engine or its queue. */
  standIn(target = () => this.engine) {
    return new Proxy(
      {},
      {
        get:
          (_, method) =>
          (...args) =>
            this.call(() => target()[method](...args)),
      },
    );
  }

  call(action) {
    const { random } = this;
    if (random.chance(this.carelessness)) this.makeMistake();
    if (random.chance(this.mortality)) this.restore();
    try {
      return random.chance(this.hunger) ? this.starve(action) : action();
    } finally {
      if (++endured.calls % this.checkEvery === 0) this.check();
    }
  }

  check() {
    checkInvariants(this.engine);
    endured.checks++;
  }

  /** The memory runs out at any point in the call. If that stops the call, it is made again. */
  starve(action) {
    const before = this.random.chance(0.2 / this.checkEvery) ? this.engine.snapshot() : undefined;
    try {
      return starved(this.engine, this.random.between(0, 2 ** this.random.between(4, 16)), action);
    } catch (error) {
      if (error.code !== "limit" || !error.message.includes("memory")) throw error;
      if (before) assert.deepEqual(this.engine.snapshot(), before, "a call that ran out of memory changed the engine");
      endured.starvations++;
      return action();
    }
  }

  makeMistake() {
    const [method, ...args] = mistakenCall(this.world);
    assert.throws(() => this.engine[method](...args), checkError, `${method} took a mistake`);
    endured.mistakes++;
  }

  restore() {
    this.queue &&= Queue.restore(this.queue.snapshot(), { clock: this.clock });
    this.engine = this.queue ? this.queue.engine : Engine.restore(this.engine.snapshot());
    endured.restores++;
  }
}
