// A full pool with a long queue. One step ends a random task and dispatches.

import { Engine, Queue, type QueueOptions, type TaskSpec } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { chosenRows, poolSize, type Row, type Setting } from "../case.js";
import { type Figure, rateOf, ratioOf } from "../figure.js";
import { takeAny } from "../take-any.js";
import { awaitTurn, inRounds } from "../turns.js";
import { clusterWorkload, type Workload } from "../workloads.js";

const WORKERS = 10_000;
const WAITING_PER_WORKER = 100;
const WARM_UP_ROUNDS = 3;
const ROUNDS = 9;
/** A round ends at either. Few enough steps that the queue is never much below its length. */
const ROUND_STEPS_PER_WORKER = 3;
const ROUND_MILLISECONDS = 300;
/** Between readings of the clock. A round works up to it from 1, so that slow steps overrun it by little. */
const MOST_STEPS_PER_READING = 100;
const ONE_TENANT = "shared shapes";

interface Scenario {
  name: string;
  options?: (workers: number) => QueueOptions;
  waitingPerWorker?: number;
  /** What the nth task has besides, or instead of, what it was drawn with. */
  vary?: (task: TaskSpec, n: number, random: Random) => TaskSpec;
}

function ownShape({ resources = {} }: TaskSpec, n: number, random: Random): TaskSpec {
  const CPU = Number(resources.CPU ?? 0) + random.between(0, 999) / 1000;
  return { resources: { ...resources, CPU, memory: Number(resources.memory ?? 0) + n } };
}

function amongTenants(count: number): Scenario["vary"] {
  return (_task, _n, random) => ({ tenant: `team-${random.between(1, count)}` });
}

const SCENARIOS: readonly Scenario[] = [
  { name: ONE_TENANT },
  { name: "a tenth as many waiting", waitingPerWorker: WAITING_PER_WORKER / 10 },
  { name: "each its own shape", vary: ownShape },
  { name: "10 tenants", vary: amongTenants(10) },
  { name: "1,000 tenants", vary: amongTenants(1000) },
  { name: "10,000 tenants", vary: amongTenants(10_000) },
  { name: "10,000 priorities", vary: (_task, _n, random) => ({ priority: random.between(1, 10_000) }) },
  {
    name: "2 tenants, 1 at its quota",
    options: (workers) => ({ tenants: { "team-1": { quota: { GPU: workers / 2 } } } }),
    vary: amongTenants(2),
  },
  {
    name: "3 priorities, preempt",
    options: () => ({ preempt: true }),
    vary: (_task, _n, random) => ({
      priority: random.weighted([
        [90, 0],
        [9, 1],
        [1, 2],
      ]),
    }),
  },
];

class Run {
  readonly #engine = new Engine();
  readonly #queue: Queue;
  readonly #random = new Random(1);
  readonly #submitOne: () => void;
  /** Some may have been evicted since. */
  readonly #leases: number[] = [];
  #waiting = 0;

  constructor({ workers, tasks }: Workload, { options, vary }: Scenario) {
    let submitted = 0;
    for (const worker of workers) this.#engine.addWorker(worker);
    this.#queue = new Queue(this.#engine, options?.(workers.length));
    this.#submitOne = () => {
      const task = this.#random.pick(tasks);
      this.#queue.submit({ id: `task-${submitted++}`, ...task, ...vary?.(task, submitted, this.#random) });
    };
  }

  /** Brings the queue back to its length, with nothing left that can start. */
  refill(length: number): void {
    while (this.#waiting < length) {
      for (; this.#waiting < length; this.#waiting++) this.#submitOne();
      this.#dispatch();
    }
  }

  /** Starts a second, by the clock and by the CPU time of all threads. The second figure suffers less from a busy machine. */
  round(mostSteps: number): { byClock: number; byCpu: number } {
    const usageBefore = process.cpuUsage();
    const start = performance.now();
    let starts = 0;
    for (let steps = 0; steps < mostSteps && performance.now() - start < ROUND_MILLISECONDS; ) {
      for (const end = steps + Math.min(steps + 1, MOST_STEPS_PER_READING); steps < end; steps++) {
        while (!this.#engine.release(takeAny(this.#leases, this.#random)));
        starts += this.#dispatch();
      }
    }
    const { user, system } = process.cpuUsage(usageBefore);
    return { byClock: (starts * 1000) / (performance.now() - start), byCpu: (starts * 1e6) / (user + system) };
  }

  #dispatch(): number {
    const { started, evicted } = this.#queue.dispatch();
    for (const { lease } of started) this.#leases.push(lease);
    this.#waiting += evicted.length - started.length;
    return started.length;
  }
}

function row(workload: Workload, scenario: Scenario): Row {
  const run = new Run(workload, scenario);
  const workers = workload.workers.length;
  const waiting = workers * (scenario.waitingPerWorker ?? WAITING_PER_WORKER);
  const rates = inRounds(WARM_UP_ROUNDS + ROUNDS, () => {
    run.refill(waiting);
    // Refilling takes long enough for the machine's speed to change between the two commits' rounds.
    awaitTurn();
    return run.round(workers * ROUND_STEPS_PER_WORKER);
  }).slice(WARM_UP_ROUNDS);
  return {
    scenario: scenario.name,
    workload: `${workload.name}, ${new Set(workload.tasks).size} shapes`,
    waiting,
    "starts/s": rateOf(rates.map(({ byClock }) => byClock)),
    "starts/CPU s": rateOf(rates.map(({ byCpu }) => byCpu)),
  };
}

/** Median starts a second, with the release and the dispatch timed and the submitting not. */
export function queue(setting: Setting): Row[] {
  const workload = clusterWorkload(poolSize(setting, WORKERS), setting.trace);
  const rows = chosenRows(setting, SCENARIOS).map((scenario) => row(workload, scenario));
  const oneTenant = rows.find(({ scenario }) => scenario === ONE_TENANT);
  const rateIn = (each: Row): Figure => each["starts/s"] as Figure;
  return rows.map((each) => ({ ...each, "x one tenant": oneTenant ? ratioOf(rateIn(each), rateIn(oneTenant)) : null }));
}
