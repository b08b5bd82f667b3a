// Two policies, offered the same tasks in the same order.

import type { Engine, Policy } from "taskfit";
import { poolOf } from "../../analysis/pool.js";
import type { TaskFile } from "../../files/index.js";
import type { Focus, Frame, Pair } from "../messages.js";
import type { Inputs } from "./inputs.js";
import { UsageReader } from "./usage-reader.js";
import { viewOf } from "./view.js";

const BATCH_SIZE = 128;
const FRAME_MILLISECONDS = 100;
const WARM_UP = { workers: 500, tasks: 3000 };

class PolicyRun {
  readonly engine: Engine;
  readonly usageReader: UsageReader;
  readonly tasks: TaskFile;
  readonly refused: number[] = [];
  /** Where each task offered so far went. */
  readonly #workers: (string | undefined)[] = [];
  readonly #changed = new Set<string>();
  #seconds = 0;

  constructor(
    { workers, tasks }: Inputs,
    readonly policy: Policy,
  ) {
    this.tasks = tasks;
    this.engine = poolOf(workers, policy);
    this.usageReader = new UsageReader(this.engine, tasks.specs);
  }

  get offered(): number {
    return this.#workers.length;
  }

  get placed(): number {
    return this.offered - this.refused.length;
  }

  offerUpTo(end: number): void {
    const batch = this.tasks.specs.slice(this.offered, end);
    const start = performance.now();
    const placements = this.engine.placeAll(batch);
    this.#seconds += (performance.now() - start) / 1000;
    for (const placement of placements) {
      if (placement) this.#changed.add(placement.worker);
      else this.refused.push(this.offered);
      this.#workers.push(placement?.worker);
    }
  }

  view(focus: Focus, other: PolicyRun): Frame["sides"][number] {
    this.usageReader.refresh(this.#changed);
    this.#changed.clear();
    const decisionsPerSecond = this.#seconds > 0 ? this.offered / this.#seconds : 0;
    return { ...viewOf(this, focus, (task) => other.#outcomeOf(task)), decisionsPerSecond };
  }

  #outcomeOf(task: number): string {
    const worker = this.#workers[task];
    return worker === undefined ? `${this.policy} refused it too.` : `${this.policy} placed it on ${worker}.`;
  }
}

/** Otherwise the policy that goes first would pay for compiling the code that both use. */
function warmUp({ workers, tasks }: Inputs, policy: Policy): void {
  const engine = poolOf({ ...workers, specs: workers.specs.slice(0, WARM_UP.workers) }, policy);
  engine.placeAll(tasks.specs.slice(0, WARM_UP.tasks));
}

export class Comparison {
  readonly #start: () => Pair<PolicyRun>;
  #runs: Pair<PolicyRun>;
  #batches = 0;

  constructor(inputs: Inputs, policies: Pair<Policy>) {
    for (const policy of policies) warmUp(inputs, policy);
    this.#start = () => [new PolicyRun(inputs, policies[0]), new PolicyRun(inputs, policies[1])];
    this.#runs = this.#start();
  }

  /** Going back starts afresh: the same tasks in the same order go to the same places. */
  frame(offered: number, focus: Pair<Focus>): Frame {
    if (offered < this.#runs[0].offered) this.#runs = this.#start();
    const [left, right] = this.#runs;
    const deadline = performance.now() + FRAME_MILLISECONDS;
    while (left.offered < offered && performance.now() < deadline) {
      const end = Math.min(offered, left.offered + BATCH_SIZE);
      // They take turns at going first, since the first finds the processor's caches cold.
      for (const run of this.#batches++ % 2 ? [left, right] : [right, left]) run.offerUpTo(end);
    }
    return { offered: left.offered, sides: [left.view(focus[0], right), right.view(focus[1], left)] };
  }
}
