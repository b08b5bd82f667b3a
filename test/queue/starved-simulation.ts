// Memory runs out in many of the queue's calls, each time at another point.

import { outcome } from "../simulator/answers.js";
import { starved } from "../support/debug-core.js";
import { Simulation } from "./simulation.js";

export class StarvedSimulation extends Simulation {
  isFed = false;

  ask(method, args, accept = () => {}) {
    if (this.isFed || this.random.chance(0.4)) return super.ask(method, args, accept);
    const bytes = this.random.between(0, 2 ** this.random.between(4, 13));
    const result = outcome(() => starved(this.engine, bytes, () => this.queue[method](...args)));
    if (result?.error === "limit") this.judge.count("refusals");
    else accept(result);
  }

  checkBooks() {
    const id = this.random.pick(this.roster.pending) ?? "nobody";
    for (const method of ["status", "stats", "pending", "snapshot"]) this.ask(method, [id]);
    super.checkBooks();
  }

  /** A dispatch that is cut short keeps every rule but that it starts all it can, and the next makes that good. */
  async dispatch() {
    for (let tries = this.random.between(1, 3); tries > 0; tries--) await this.dispatchOnce();
    this.isFed = true;
    await super.dispatch();
    this.isFed = false;
  }
}
