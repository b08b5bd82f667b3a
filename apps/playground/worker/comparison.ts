// Two policies, offered the same tasks in the same order.

import type { Explanation, Policy } from "taskfit";
import type { Inputs } from "../../analysis/inputs.js";
import { Placing } from "../../analysis/place/placing.js";
import { poolOf } from "../../analysis/pool.js";
import type { TaskFile } from "../../files/index.js";
import type { Focus, Frame, Pair } from "../messages.js";
import { UsageReader } from "./usage-reader.js";
import { viewOf } from "./view.js";

const BATCH_SIZE = 128;
const FRAME_MILLISECONDS = 100;
const WARM_UP = { workers: 500, tasks: 3000 };

class PolicyRun {
  readonly placing: Placing;
  readonly usageReader: UsageReader;
  readonly tasks: TaskFile;
  readonly #changed = new Set<string>();
  #seconds = 0;

  constructor(
    inputs: Inputs,
    readonly policy: Policy,
  ) {
    this.tasks = inputs.tasks;
    this.placing = new Placing(inputs, { policy });
    this.usageReader = new UsageReader((ids) => this.placing.scheduler.workers(ids), inputs.tasks.specs);
  }

  get offered(): number {
    return this.placing.offered;
  }

  get placed(): number {
    return this.placing.assignments.placed;
  }

  get refused(): readonly number[] {
    return this.placing.refused;
  }

  explain(task: number): Explanation {
    return this.placing.scheduler.explain(task);
  }

  offerUpTo(end: number): void {
    // The last stretch also gives some of the refused tasks another turn.
    const candidates = end === this.tasks.specs.length ? [...this.refused] : [];
    for (let task = this.offered; task < end; task++) candidates.push(task);
    const start = performance.now();
    this.placing.offerUpTo(end);
    this.#seconds += (performance.now() - start) / 1000;
    for (const task of candidates) {
      for (const { worker } of this.placing.assignments.of(task)) this.#changed.add(worker);
    }
  }

  view(focus: Focus, other: PolicyRun): Frame["sides"][number] {
    this.usageReader.refresh(this.#changed);
    this.#changed.clear();
    const decisionsPerSecond = this.#seconds > 0 ? this.offered / this.#seconds : 0;
    return { ...viewOf(this, focus, (task) => other.#outcomeOf(task)), decisionsPerSecond };
  }

  #outcomeOf(task: number): string {
    const worker = this.placing.assignments.workers[task];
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

  /** On the tasks' file. */
  get notes(): string[] {
    return this.#runs[0].placing.notes;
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
