// A queue and the naive model side by side, with every start put before the judge.

import assert from "node:assert/strict";
import { Engine, POLICIES, Queue } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { Backlog } from "../../bindings/queue/backlog.js";
import { couldTake } from "../model/explain.js";
import { groupOptionsFrom, STRATEGIES } from "../model/groups.js";
import { Model } from "../model/model.js";
import { checkAnswer, outcome } from "../simulator/answers.js";
import { World } from "../simulator/world.js";
import { checkInvariants } from "../support/debug-core.js";
import { Judge } from "./judge.js";
import { BusyWorld, CLOCKS, clockFrom, estimatorFrom, optionsFrom, show, TENANTS } from "./mix.js";
import { checkStats, checkStatus } from "./reports.js";
import { Roster } from "./roster.js";

/** Each step of a dispatch with its own victims, which the dispatch's result does not tell apart. */
const steps = [];

/** A handover names no task, only its submission. */
function idOf(step, backlog, { roster }) {
  return step.placements[0]?.task ?? roster.pending.find((id) => backlog.find(id) === step.submission);
}

async function recordingSteps(simulation, action) {
  const { startNext } = Backlog.prototype;
  Backlog.prototype.startNext = function (...args) {
    const step = startNext.apply(this, args);
    if (step?.victims) steps.push({ ...structuredClone(step), id: idOf(step, this, simulation) });
    return step;
  };
  try {
    return await action();
  } finally {
    Backlog.prototype.startNext = startNext;
  }
}

export class Simulation {
  tasksMade = 0;
  now = 0;
  /** How long each task really runs, by its id. */
  runTimes = new Map();
  hasDurations = false;
  /** The calls that may change something, with their outcomes, for `replay.ts`. */
  transcript = [];

  constructor(seed, Kind = Queue) {
    const random = new Random(seed);
    this.seed = seed;
    this.random = random;
    this.Kind = Kind;
    this.policy = random.pick(POLICIES);
    this.options = optionsFrom(random);
    this.world = random.chance(0.8) ? new BusyWorld(random) : new World(random);
    this.clock = clockFrom(random);
    this.estimate = estimatorFrom(random);
    this.endlessOdds = random.pick([0, 0, 0.02, 0.1]);
    this.priorities = random.pick([[0], [0, 0, 1], [-1, 0, 0.5, 2]]);
    this.tenants = TENANTS.slice(0, random.between(1, 3));
  }

  get hasSoundClock() {
    return this.clock === CLOCKS.sound;
  }

  /** Makes the pool, with a few tasks on it, and then its queue. */
  open(workers) {
    steps.length = 0;
    this.engine = new Engine({ policy: this.policy });
    this.model = new Model({ policy: this.policy });
    this.roster = new Roster(this.model, this.options, this.Kind === Queue);
    this.judge = new Judge(this.roster, this);
    this.advance(0);
    for (let i = 0; i < workers; i++) this.both("addWorker", this.world.worker());
    // Few shapes make long lines.
    this.shapes = Array.from({ length: this.random.pick([3, 10, 40]) }, () =>
      this.likelyToFit(() => this.world.shape()),
    );
    for (let i = 0; i < workers; i++) this.startDirectly("place", { ...this.task(), duration: undefined });
    this.transcript.push({ method: "attach", args: [this.options], reading: this.reading });
    this.queue = new this.Kind(this.engine, { ...this.options, clock: () => show(this.reading) });
  }

  /** A shape that no worker could take teaches little, so there are a few more tries. */
  likelyToFit(makeShape) {
    const shapes = Array.from({ length: 4 }, makeShape);
    return shapes.find((shape) => this.roster.workers.some((worker) => couldTake(worker, shape))) ?? shapes[0];
  }

  advance(time) {
    this.now += time;
    this.reading = this.clock(this.now, this.random);
  }

  standing() {
    return { priority: this.random.pick(this.priorities), tenant: this.random.pick(this.tenants) };
  }

  task(standing = this.standing(), shape = this.random.pick(this.shapes)) {
    const { random } = this;
    const id = `q${this.tasksMade++}`;
    const runTime = random.pick([1, 2, 3, 5, 8, 20]);
    const duration = this.estimate(runTime);
    this.hasDurations ||= duration !== undefined;
    this.runTimes.set(id, random.chance(this.endlessOdds) ? Infinity : runTime);
    const movable = this.shapes.indexOf(shape) % 2 === 0;
    return { ...shape, ...standing, id, duration, movable, ...(random.chance(0.1) && { preempt: false }) };
  }

  gang(standing = this.standing()) {
    const size = this.random.between(2, this.model.pool.size > 10 ? 2 : 3);
    const shape = this.random.chance(0.5) ? this.random.pick(this.shapes) : undefined;
    return [
      Array.from({ length: size }, () => this.task(standing, shape)),
      this.random.pick(STRATEGIES),
      groupOptionsFrom(this.random),
    ];
  }

  noteHeld(held) {
    held.expectedEnd = this.now + (held.task.duration ?? Infinity);
    held.endsAt = this.now + this.runTimes.get(held.task.id);
    held.outlived = [];
  }

  call(target, method, args) {
    const result = outcome(() => this[target][method](...args));
    this.transcript.push({ target, method, args, reading: this.reading, result });
    return result;
  }

  /** Calls the queue. `accept` gets the result, unless memory ran out. */
  ask(method, args, accept = () => {}) {
    const result = this.call("queue", method, args);
    assert.equal(result?.error, undefined);
    accept(result);
  }

  both(method, ...args) {
    const result = this.call("engine", method, args);
    checkAnswer(this.model, method, args, result);
    if (method === "move" && result?.lease) this.model.find(result.lease).movedAfter = this.model.lastLease;
    return result;
  }

  startDirectly(method, task, ...rest) {
    if (this.roster.isWaitingId(task.id)) {
      assert.deepEqual(this.call("engine", method, [task, ...rest]), { error: "duplicate-id" });
      return;
    }
    const lease = this.both(method, task, ...rest)?.lease;
    if (lease) this.noteHeld(this.model.find(lease));
  }

  submit(task) {
    this.ask("submit", [task], () => this.roster.submit([task], "pack", this.now));
  }

  submitGroup(tasks, strategy, options) {
    this.ask("submitGroup", [tasks, strategy, options], () => this.roster.submit(tasks, strategy, this.now, options));
  }

  cancel(id) {
    const entry = this.roster.find(id);
    this.ask("cancel", [id], (wasWaiting) => {
      assert.equal(wasWaiting, entry !== undefined);
      this.roster.remove(entry);
    });
  }

  next(worker) {
    this.learnOrder();
    this.ask("next", [worker], (placement) => this.judge.noteNext(worker, placement));
  }

  setTenant(name, terms) {
    this.ask("setTenant", [name, terms], () => this.roster.terms.set(name, terms));
  }

  setPriority(id, priority) {
    this.ask("setPriority", [id, priority], (isKnown) => assert.equal(isKnown, this.roster.setPriority(id, priority)));
  }

  finish(held) {
    this.release(held.lease);
    this.roster.noteEnded([held], true);
    for (const older of this.roster.held(({ lease }) => lease < held.lease)) older.outlived.push(held);
  }

  release(lease) {
    this.both("release", lease);
  }

  removeWorker(id) {
    const lost = this.roster.held(({ worker }) => worker.id === id);
    this.both("removeWorker", id);
    this.roster.noteEnded(lost, false);
    return lost;
  }

  /** The manual does not say just how "shortest" orders tasks, but the queue must keep to the order that it reports. */
  learnOrder() {
    const { waiting } = this.roster;
    if (this.options.order !== "shortest" || waiting.every(({ position }) => position !== undefined)) return;
    for (const entry of waiting) entry.position = this.queue.status(entry.tasks[0].id).position;
  }

  async dispatch() {
    await this.dispatchOnce();
    this.judge.checkNothingCanStart();
  }

  async dispatchOnce() {
    this.learnOrder();
    const result = await this.dispatchQueue();
    const made = steps.splice(0);
    for (const step of made) this.judge.noteStep(step);
    this.checkReport(
      result,
      made.flatMap(({ placements }) => placements),
      made.flatMap(({ victims }) => victims),
    );
    checkInvariants(this.engine);
  }

  dispatchQueue() {
    let result = { started: [], evicted: [] };
    this.ask("dispatch", [], (answer) => {
      result = answer;
    });
    return result;
  }

  /** A task that starts and loses its room in one dispatch is in neither list, nor in the totals. */
  checkReport(result, started, evicted) {
    const unseen = started.filter(({ lease }) => !this.model.find(lease)).map(({ lease }) => lease);
    const isSeen = ({ lease }) => !unseen.includes(lease);
    assert.deepEqual(result, { started: started.filter(isSeen), evicted: evicted.filter(isSeen) });
    assert.deepEqual(this.queue.pending(), this.roster.pending);
    this.roster.totals.started -= unseen.length;
    this.roster.totals.evicted -= unseen.length;
  }

  checkBooks() {
    const { roster, queue } = this;
    for (const method of ["workers", "placements", "totals"])
      checkAnswer(this.model, method, [], this.engine[method]());
    for (const { lease } of roster.held()) checkAnswer(this.model, "task", [lease], this.engine.task(lease));
    checkStats(roster, queue.stats());
    const entry = this.random.pick(roster.waiting);
    if (entry) checkStatus(this.judge, entry, queue.status(this.random.pick(entry.tasks).id));
  }
}

/** Calls `run` with a simulation for each seed. Returns how often each rule came into play. */
export async function simulate(Kind, seeds, run) {
  const totals = {};
  for (const seed of seeds) {
    const simulation = new Kind(seed);
    await recordingSteps(simulation, () => run(simulation)).catch((cause) => {
      throw new Error(`seed ${seed}: ${cause.message}`, { cause });
    });
    for (const [rule, count] of Object.entries(simulation.judge.seen)) totals[rule] = (totals[rule] ?? 0) + count;
  }
  return totals;
}
