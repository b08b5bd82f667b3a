// Arrivals, completions, cancellations and workers coming and going, with every start put before the judge.

import assert from "node:assert/strict";
import { AsyncQueue, Engine, POLICIES, Queue } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { Backlog } from "../../bindings/queue/backlog.js";
import { STRATEGIES } from "../model/groups.js";
import { Model } from "../model/model.js";
import { checkAnswer, outcome } from "../simulator/answers.js";
import { World } from "../simulator/world.js";
import { checkInvariants, starved } from "../support/debug-core.js";
import { Judge } from "./judge.js";

const TENANTS = ["", "red", "blue"];

/** Each start with its own victims, which a dispatch's result does not tell apart. */
const starts = [];

async function recordingStarts(action) {
  const { startNext } = Backlog.prototype;
  Backlog.prototype.startNext = function () {
    const start = startNext.call(this);
    if (start) starts.push(structuredClone({ placements: start.placements, victims: start.victims }));
    return start;
  };
  try {
    return await action();
  } finally {
    Backlog.prototype.startNext = startNext;
  }
}

/** Most of its tasks fit most of its workers, so that they compete. */
class BusyWorld extends World {
  constructor(random) {
    super(random);
    for (const feature in this.odds) this.odds[feature] = random.pick([0, 0, 0.1]);
    this.odds.devices = random.pick([0, 1]);
    this.odds.sizedDevices = random.pick([0, 0.5]);
    this.odds.spread = random.pick([0, 0, 0.6]);
    this.odds.labels = 0.1;
    this.names = ["CPU", "memory"];
    this.variety = 3;
  }
}

function optionsFrom(random) {
  const quota = () => ({ [random.pick(["CPU", "CPU", "GPU", "memory"])]: random.pick([0, 2, 6, 12, 30]) });
  const settings = () => ({ weight: random.pick([1, 1, 2, 4]), quota: random.chance(0.3) ? quota() : undefined });
  return {
    tenants: Object.fromEntries(TENANTS.map((tenant) => [tenant, settings()])),
    patience: random.pick([Infinity, Infinity, 0, 2, 16]),
    preempt: random.chance(0.5),
  };
}

const OPERATIONS = {
  submit: (run) => run.submit([run.task()]),
  submitGroup: (run) => run.submitGroup(),
  cancel: (run) => run.cancel(`q${run.random.between(run.tasksMade - 20, run.tasksMade)}`),
  finish: (run) => run.finishOne(),
  addWorker: (run) => run.both("addWorker", run.world.worker()),
  removeWorker: (run) => run.removeWorker(run.world.workerId()),
  updateWorker(run) {
    const id = run.world.workerId();
    run.both("updateWorker", id, run.world.change(id));
  },
  place: (run) => run.both("place", run.task()),
  adopt: (run) => run.both("adopt", run.task(), run.world.workerId()),
  resize: (run) => run.both("resize", run.random.between(1, run.model.lastLease), run.world.demands()),
};

class Simulation {
  tasksMade = 0;

  constructor(seed, workers, Kind) {
    const random = new Random(seed);
    const policy = random.pick(POLICIES);
    const options = optionsFrom(random);
    this.random = random;
    this.world = random.chance(0.7) ? new BusyWorld(random) : new World(random);
    this.engine = new Engine({ policy });
    this.model = new Model({ policy });
    this.judge = new Judge(this.model, options, Kind === Queue);
    this.priorities = random.pick([[0], [0, 0, 1], [-1, 0, 0.5, 2]]);
    this.tenants = TENANTS.slice(0, random.between(1, 3));
    // Few shapes make long lines.
    this.shapes = Array.from({ length: random.pick([3, 10, 40]) }, () => this.world.task());
    starts.length = 0;
    for (let i = 0; i < workers; i++) OPERATIONS.addWorker(this);
    for (let i = 0; i < workers; i++) OPERATIONS.place(this);
    this.queue = new Kind(this.engine, options);
  }

  task(standing = { priority: this.random.pick(this.priorities), tenant: this.random.pick(this.tenants) }) {
    return { ...this.random.pick(this.shapes), ...standing, id: `q${this.tasksMade++}` };
  }

  both(method, ...args) {
    const actual = outcome(() => this.engine[method](...args));
    checkAnswer(this.model, method, args, actual);
    return actual;
  }

  finishOne() {
    const leases = [...this.model.leases.keys()];
    if (leases.length > 0) this.finish(this.random.pick(leases));
  }

  async dispatch() {
    this.checkDispatch(await this.dispatchQueue());
    this.judge.checkNothingCanStart();
  }

  checkDispatch(result) {
    const made = starts.splice(0);
    for (const { placements, victims } of made) this.judge.noteStart(placements, victims);
    this.checkReport(
      result,
      made.flatMap(({ placements }) => placements),
      made.flatMap(({ victims }) => victims),
    );
    this.both("workers");
    this.both("placements");
    this.both("totals");
    for (const { placements } of made) this.both("task", placements[0].lease);
    checkInvariants(this.engine);
  }

  async run(steps) {
    const often = { submit: 10, finish: 8 };
    const weights = Object.entries(OPERATIONS).map(([name, operation]) => [
      often[name] ?? this.random.pick([0, 0.3, name === "submitGroup" ? 4 : 1]),
      operation,
    ]);
    const mostInAStep = this.random.pick([1, 1, 4, this.model.pool.size * 3]);
    for (let step = 0; step < steps; ) {
      for (let left = this.random.between(1, mostInAStep); left > 0; left--, step++)
        this.random.weighted(weights)(this);
      await this.dispatch();
    }
    while (this.model.leases.size > 0) {
      for (let left = this.random.between(1, mostInAStep); left > 0; left--) this.finishOne();
      await this.dispatch();
    }
    for (const id of this.judge.pending) this.cancel(id);
    await this.dispatch();
    return this.judge.seen;
  }
}

class QueueSimulation extends Simulation {
  constructor(seed, workers) {
    super(seed, workers, Queue);
  }

  submit([task]) {
    if (this.succeeds(() => this.queue.submit(task))) this.judge.submit([task]);
  }

  succeeds(call) {
    call();
    return true;
  }

  submitGroup() {
    const first = this.task();
    const standing = { priority: first.priority, tenant: first.tenant };
    const most = this.model.pool.size > 10 ? 1 : 2;
    const tasks = [first, ...Array.from({ length: this.random.between(1, most) }, () => this.task(standing))];
    const strategy = this.random.pick(STRATEGIES);
    if (this.succeeds(() => this.queue.submitGroup(tasks, strategy))) this.judge.submit(tasks, strategy);
  }

  cancel(id) {
    const wasWaiting = this.judge.cancel(id);
    assert(this.succeeds(() => assert.equal(this.queue.cancel(id), wasWaiting)) || !wasWaiting);
  }

  finish(lease) {
    this.both("release", lease);
  }

  removeWorker(id) {
    this.both("removeWorker", id);
  }

  dispatchQueue() {
    return this.queue.dispatch();
  }

  /** A task that is started and evicted in one dispatch is in neither list. */
  checkReport(result, started, evicted) {
    const notIn = (others) => (placement) => !others.some(({ lease }) => lease === placement.lease);
    assert.deepEqual(result, { started: started.filter(notIn(evicted)), evicted: evicted.filter(notIn(started)) });
    assert.deepEqual(this.queue.pending(), this.judge.pending);
  }
}

/** Memory runs out in many of the queue's calls, each time at another point. */
class StarvedQueueSimulation extends QueueSimulation {
  refusals = 0;

  succeeds(call) {
    if (this.random.chance(0.4)) return super.succeeds(call);
    try {
      starved(this.engine, this.random.between(0, 2 ** this.random.between(4, 13)), call);
      return true;
    } catch (error) {
      if (error.code !== "limit") throw error;
      this.refusals++;
      return false;
    }
  }

  /** A dispatch that is cut short keeps every rule but that it starts all it can, and the next makes that good. */
  async dispatch() {
    for (let tries = this.random.between(1, 3); tries > 0; tries--) {
      const result = { started: [], evicted: [] };
      this.succeeds(() => Object.assign(result, this.queue.dispatch()));
      this.checkDispatch(result);
    }
    if (this.model.leases.size === 0 || this.random.chance(0.7)) await super.dispatch();
  }

  async run(steps) {
    return { ...(await super.run(steps)), refusals: this.refusals };
  }
}

class AsyncQueueSimulation extends Simulation {
  /** By id, for each promise that has not settled. */
  controllers = new Map();
  cancelled = new Set();
  grants = new Map();
  lost = new Set();

  constructor(seed, workers) {
    super(seed, workers, AsyncQueue);
  }

  submit([task]) {
    const controller = new AbortController();
    this.controllers.set(task.id, controller);
    this.judge.submit([task]);
    this.queue.acquire(task, { signal: controller.signal }).then(
      (grant) => this.controllers.delete(task.id) && this.grants.set(grant.lease, grant),
      (reason) => this.cancelled.delete(reason) && this.controllers.delete(task.id),
    );
  }

  submitGroup() {
    for (let i = 0; i < 3; i++) this.submit([this.task()]);
  }

  cancel(id) {
    if (this.judge.cancel(id)) this.cancelled.add(id);
    this.controllers.get(id)?.abort(id);
  }

  finish(lease) {
    if (this.grants.has(lease) && this.random.chance(0.8)) this.grants.get(lease).release();
    else this.engine.release(lease);
    this.model.release(lease);
  }

  removeWorker(id) {
    const held = this.both("removeWorker", id);
    if (Array.isArray(held)) for (const { lease } of held) this.lost.add(lease);
  }

  dispatchQueue() {
    return new Promise(setImmediate);
  }

  checkReport(_result, started, evicted) {
    for (const { lease } of evicted) this.lost.add(lease);
    for (const placement of started) {
      const {
        signal: _signal,
        release: _release,
        [Symbol.dispose]: _dispose,
        ...rest
      } = this.grants.get(placement.lease);
      assert.deepEqual(rest, placement);
    }
    for (const [lease, { signal }] of this.grants) assert.equal(signal.aborted, this.lost.has(lease));
    assert.deepEqual([...this.controllers.keys()], this.judge.pending);
  }
}

/** Each has a name, and the rules that its long runs must bring into play. */
export const SIMULATIONS = [
  ["Queue", QueueSimulation, ["starts", "evictions", "heldRoom", "overQuota", "gangEvictions"]],
  ["Queue, short of memory,", StarvedQueueSimulation, ["starts", "evictions", "heldRoom", "refusals"]],
  ["AsyncQueue", AsyncQueueSimulation, ["starts", "evictions", "heldRoom", "overQuota"]],
];

/** Returns how often each rule came into play. */
export async function simulate(Kind, seeds, workersFor, steps) {
  const totals = {};
  for (const seed of seeds) {
    const seen = await recordingStarts(() => new Kind(seed, workersFor(seed)).run(steps)).catch((cause) => {
      throw new Error(`seed ${seed}: ${cause.message}`, { cause });
    });
    for (const [rule, count] of Object.entries(seen)) totals[rule] = (totals[rule] ?? 0) + count;
  }
  return totals;
}
