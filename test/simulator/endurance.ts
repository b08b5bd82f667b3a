// Long runs of every operation with no model beside them, so that they can be large, and can cover the choices
// that a model cannot predict. Nothing may trap, break an invariant, or take room that is not there.

import assert from "node:assert/strict";
import { Engine, POLICIES, Queue } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { placementsOf } from "../model/columns.js";
import { groupOptionsFrom, STRATEGIES } from "../model/groups.js";
import { estimatorFrom, termsFrom } from "../queue/mix.js";
import { checkError } from "../support/errors.js";
import { Hardship } from "./hardship.js";
import { World } from "./world.js";

/** Each is its usual weight, and what it does. Those that place tasks return the placements. */
const ENGINE_OPERATIONS = [
  [40, (run) => [run.engine.place(run.task())]],
  [10, (run) => [run.engine.place(run.random.pick(run.prepared))]],
  [60, (run) => void run.engine.release(run.takeLease())],
  [2, (run) => run.engine.placeAll(run.world.tasks(8))],
  [2, (run) => run.placeColumns()],
  [2, (run) => void run.engine.releaseAll(Float64Array.from({ length: 4 }, () => run.takeLease()))],
  [0.002, (run) => run.engine.placeAll(run.world.tasks(6), { optimize: true })],
  [
    1,
    (run) => run.engine.placeGroup(run.world.tasks(4), run.random.pick(STRATEGIES), groupOptionsFrom(run.random)) ?? [],
  ],
  [1, (run) => void run.leases.push(run.engine.adopt(run.task(), run.workerId()).lease)],
  [3, (run) => void run.engine.resize(run.random.pick(run.leases) ?? 0, run.world.demands())],
  [2, (run) => run.replaceWorker()],
  [2, (run) => void run.engine.updateWorker(run.workerId(), run.world.change("changed"))],
  [2, (run) => void run.engine.candidates(run.task(), 3)],
  [0.2, (run) => void run.engine.explain(run.task())],
  [0.1, (run) => void run.engine.scoreAll(run.world.tasks(2))],
  [0.1, (run) => void run.engine.scoreAll(run.world.tasks(2), { into: run.scores })],
  [1, (run) => void run.engine.placements(run.workerId())],
  [2, (run) => run.move()],
  [0.002, (run) => run.planMoves()],
  [0.5, (run) => void run.engine.task(run.random.pick(run.leases) ?? 0)],
  [0.2, (run) => void run.engine.totals()],
];

const QUEUE_OPERATIONS = [
  [15, (run) => void run.queue.submit(run.waitingTask())],
  [
    1,
    (run) =>
      void run.queue.submitGroup(
        [0, 1].map(() => ({ ...run.waitingTask(), priority: 1, tenant: "a" })),
        run.random.pick(STRATEGIES),
        groupOptionsFrom(run.random),
      ),
  ],
  [17, (run) => void run.queue.cancel(run.waiting.shift() ?? "")],
  [15, (run) => run.queue.dispatch().started],
  [3, (run) => [run.queue.next(run.workerId())]],
  [0.5, (run) => void run.queue.status(run.random.pick(run.waiting) ?? "none")],
  [0.2, (run) => void run.queue.stats()],
  [0.2, (run) => void run.queue.setTenant("b", termsFrom(run.random, 0.3))],
  [1, (run) => void run.queue.setPriority(run.random.pick(run.waiting) ?? "none", run.random.between(0, 2))],
];

function queueOptionsFrom(random, workers) {
  return {
    tenants: { a: { weight: 2, quota: { CPU: workers } } },
    patience: random.pick([undefined, 0, 4, 16]),
    preempt: random.chance(0.5),
    handover: random.chance(0.3),
    order: random.pick(["submitted", "shortest"]),
  };
}

export class Endurance {
  leases = [];
  waiting = [];
  submitted = 0;
  steps = 0;
  clock = () => this.steps;

  /** Without a policy, the seed chooses one. */
  constructor(seed, workers, checkEvery, policy) {
    const random = new Random(seed);
    const seedsPolicy = random.pick(POLICIES);
    const engine = new Engine({ policy: policy ?? seedsPolicy });
    const queue = random.chance(0.3) && new Queue(engine, { ...queueOptionsFrom(random, workers), clock: this.clock });
    this.random = random;
    this.world = new World(random);
    this.mobility = random.pick([0, 0.1, 0.9]);
    this.estimate = estimatorFrom(random);
    this.hardship = new Hardship(engine, seed, { queue, clock: this.clock, checkEvery });
    this.engine = this.hardship.standIn();
    this.queue = this.hardship.standIn(() => this.hardship.queue);
    this.operations = [...ENGINE_OPERATIONS, ...(queue ? QUEUE_OPERATIONS : [])].map(([weight, run]) => [
      weight * random.pick([0.3, 1, 1, 2]),
      run,
    ]);
    this.shapes = Array.from({ length: 500 }, () => ({
      ...this.world.shape(),
      movable: random.chance(this.mobility),
    }));
    this.prepared = this.shapes.slice(0, 20).map((task) => this.engine.prepare(task));
    this.scores = new Float32Array(2 * workers);
    this.workerIds = Array.from({ length: workers }, () => this.addWorker());
  }

  addWorker() {
    const worker = this.world.worker();
    this.engine.addWorker(worker);
    return worker.id;
  }

  replaceWorker() {
    const position = this.random.between(0, this.workerIds.length - 1);
    this.engine.removeWorker(this.workerIds[position]);
    this.workerIds[position] = this.addWorker();
  }

  workerId() {
    return this.random.pick(this.workerIds);
  }

  /** Making a task costs more than placing it, so most are used again. */
  task() {
    return this.random.chance(0.05) ? this.world.task() : this.random.pick(this.shapes);
  }

  placeColumns() {
    const columns = this.world.columns(this.random.between(0, 8));
    const result = this.engine.placeColumns(this.random.chance(0.5) ? columns : { ...columns, shapes: this.prepared });
    return placementsOf(this.hardship.engine, result);
  }

  move() {
    const worker = this.random.chance(0.5) ? this.workerId() : undefined;
    const placement = this.engine.move(this.random.pick(this.leases) ?? 0, worker);
    if (placement) this.checkRoom(placement);
  }

  planMoves() {
    const { moves } = this.engine.planMoves({ ...this.world.goal(this.workerIds), maxMoves: 4 });
    for (const { lease, to, devices } of moves) assert(this.engine.move(lease, to, devices), "a planned move failed");
  }

  waitingTask() {
    if (this.waiting.length > 100) this.queue.cancel(this.waiting.shift());
    this.waiting.push(`q${this.submitted++}`);
    return {
      ...this.task(),
      id: this.waiting.at(-1),
      priority: this.random.between(0, 2),
      tenant: this.random.pick(["a", "b"]),
      duration: this.estimate(this.random.between(1, 20 * this.workerIds.length)),
    };
  }

  /** While the pool is nearly empty, mostly one that is not held, so that it fills. */
  takeLease() {
    if (this.leases.length < this.workerIds.length * 3 * this.random.next()) return 0;
    const position = this.random.between(0, this.leases.length - 1);
    const lease = this.leases[position];
    this.leases[position] = this.leases.at(-1);
    this.leases.pop();
    return lease;
  }

  checkRoom({ worker, devices = {} }) {
    const state = this.engine.worker(worker);
    assert(!state.draining && state.tasks <= state.maxTasks, `${worker} was closed`);
    for (const [name, numbers] of Object.entries(devices)) {
      for (const device of numbers)
        assert(state.devices[name][device] >= 0, `${worker} had no room on ${name} ${device}`);
    }
  }

  step() {
    this.steps++;
    try {
      for (const placement of this.random.weighted(this.operations)(this) ?? []) {
        if (placement) this.leases.push(placement.lease);
        if (placement && this.random.chance(0.02)) this.checkRoom(placement);
      }
    } catch (error) {
      checkError(error);
      if (error.code === "limit") throw error;
    }
  }

  run(steps) {
    for (let step = 0; step < steps; step++) this.step();
    this.hardship.check();
  }
}
