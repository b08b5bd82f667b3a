// Drives an engine and the model with the same random calls, and compares every answer. A seed replays a run.

import assert from "node:assert/strict";
import { Engine } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { placementsOf, tasksOf } from "../model/columns.js";
import { inOneOrder } from "../model/explain.js";
import { canPlaceWithin, followGroup, groupOptionsFrom, STRATEGIES } from "../model/groups.js";
import { Model } from "../model/model.js";
import { checkAnswer, outcome } from "./answers.js";
import { Hardship } from "./hardship.js";
import { Reference } from "./reference.js";
import { World } from "./world.js";

/** Brute force is tried on pools up to this size. */
const FEW_WORKERS = 12;
/** So many are read back after each mix of calls. */
const NEWEST_TASKS = 20;
/** No score has this value. */
const UNTOUCHED = -12345;

/** Nothing but `task()` shows a task's priority and tenant while there is no queue. */
class TenantWorld extends World {
  mobility = this.random.pick([0, 0.5, 0.95]);

  task() {
    const task = super.task();
    const kind = Object.keys(task.resources ?? {}).length;
    const movable = this.random.chance(this.mobility) || undefined;
    return {
      ...task,
      movable,
      priority: [-2.5, 0, undefined, 7][kind],
      tenant: ["a", undefined, "__proto__", ""][kind],
    };
  }
}

const OPERATIONS = {
  addWorker: (run) => run.both("addWorker", run.world.worker()),
  addKnownWorker: (run) => run.both("addWorker", { ...run.world.worker(), id: run.world.workerId() }),
  removeWorker: (run) => run.both("removeWorker", run.world.workerId()),
  updateWorker(run) {
    const id = run.world.workerId();
    run.both("updateWorker", id, run.world.change(id));
    run.both("worker", id);
  },
  place: (run) => run.both("place", run.world.task()),
  placePrepared(run) {
    if (run.prepared.length < 8) {
      const task = run.world.shape();
      run.prepared.push([task, run.engine.prepare(task)]);
    }
    const [task, prepared] = run.random.pick(run.prepared);
    run.compare("place", [prepared], [task]);
  },
  placeAll: (run) => run.both("placeAll", run.world.tasks(12)),
  placeColumns(run) {
    const columns = run.world.columns(run.random.between(0, 12));
    const result = run.engine.placeColumns(run.world.withPrepared(columns, run.engine));
    run.check("placeAll", [tasksOf(columns)], placementsOf(run.engine, result));
  },
  placeGroup(run) {
    const { engine, model } = run;
    const [tasks, strategy] = [run.world.tasks(4), run.random.pick(STRATEGIES)];
    const options = groupOptionsFrom(run.random);
    const placements = outcome(() => engine.placeGroup(tasks, strategy, options));
    assert.equal(placements?.error, outcome(() => model.checkIds(tasks))?.error);
    run.reference.check("placeGroup", [tasks, strategy, options], placements);
    if (Array.isArray(placements)) followGroup(model, tasks, strategy, placements, options);
    const mustBeComplete = model.pool.size <= FEW_WORKERS && tasks.every((task) => !task.spread);
    if (!placements && mustBeComplete)
      assert(!canPlaceWithin([...model.pool.values()], tasks, strategy, options), "a group was missed");
  },
  explain(run) {
    const task = run.world.task();
    const { verdict, reasons } = run.engine.explain(task);
    assert.deepEqual({ verdict, reasons: inOneOrder(reasons) }, run.model.explain(task));
  },
  adopt(run) {
    const devices = run.random.chance(0.2) ? { GPU: run.random.pick([[0], [1], [3, 1], [35]]) } : undefined;
    run.both("adopt", run.world.task(), run.world.workerId(), devices);
  },
  resize: (run) => run.both("resize", run.leaseOrId(), run.world.demands()),
  move(run) {
    const worker = run.random.chance(0.5) ? run.world.workerId() : undefined;
    const devices = worker && run.random.chance(0.2) ? { GPU: run.random.pick([[0], [1], [3, 1], [35]]) } : undefined;
    run.both("move", run.leaseOrId(), worker, devices);
  },
  planMoves(run) {
    // A plan costs as much as thousands of other calls.
    if (!run.random.chance(0.03)) return;
    const options = { ...run.world.goal([...run.model.pool.keys()]), maxMoves: run.random.between(0, 4) };
    const plan = run.engine.planMoves(options);
    run.reference.check("planMoves", [options], plan);
    for (const { lease, to, devices } of plan.moves) {
      const placement = run.engine.move(lease, to, devices);
      assert(placement, "a planned move failed");
      run.check("move", [lease, to, devices], placement);
    }
  },
  release: (run) => run.both("release", run.leaseOrId()),
  releaseAll(run) {
    const entries = Array.from({ length: run.random.between(0, 8) }, () => run.leaseOrId());
    const isTyped = entries.every(Number.isInteger) && run.random.chance(0.7);
    run.both("releaseAll", isTyped ? run.random.pick([Float64Array, Uint32Array]).from(entries) : entries);
  },
  candidates: (run) => run.both("candidates", run.world.task(), run.random.pick([undefined, 0, 1, 2, 7])),
  scoreAll: (run) => run.both("scoreAll", run.world.tasks(2)),
  scoreInto(run) {
    const tasks = run.world.tasks(2);
    const scores = run.engine.scoreAll(tasks);
    run.check("scoreAll", [tasks], scores);
    const Type = run.random.pick([Float32Array, Float64Array]);
    const spare = Array(run.random.pick([0, 3])).fill(UNTOUCHED);
    const into = new Type(scores.length + spare.length).fill(UNTOUCHED);
    assert.equal(run.engine.scoreAll(tasks, { into }), into);
    assert.deepEqual(into, Type.from([...scores, ...spare]));
  },
  look(run) {
    const leaseOrId = run.leaseOrId();
    run.both("placement", leaseOrId);
    run.both("task", leaseOrId);
    run.both("totals");
    run.both("placements", run.world.workerId());
    run.both("worker", run.world.workerId());
  },
};

export class Simulation {
  prepared = [];
  calls = 0;

  constructor(seed, policy) {
    this.random = new Random(seed);
    this.world = new TenantWorld(this.random);
    this.hardship = new Hardship(new Engine({ policy }), seed);
    this.engine = this.hardship.standIn();
    this.model = new Model({ policy });
    this.reference = new Reference(policy);
  }

  compare(method, engineArguments, args) {
    this.check(
      method,
      args,
      outcome(() => this.engine[method](...engineArguments)),
    );
  }

  /** The engine's answer must be the one that the model and the reference give to this call. */
  check(method, args, actual) {
    this.calls++;
    try {
      checkAnswer(this.model, method, args, actual);
      this.reference.check(method, args, actual);
    } catch (cause) {
      throw new Error(`call ${this.calls}, ${method}(${JSON.stringify(args).slice(1, -1)}): ${cause.message}`, {
        cause,
      });
    }
  }

  both(method, ...args) {
    return this.compare(method, args, args);
  }

  leaseOrId() {
    return this.random.chance(0.2) ? this.world.taskId() : this.random.between(0, this.model.lastLease + 1);
  }

  mix(steps) {
    const weights = Object.entries(OPERATIONS).map(([name, operation]) => [
      this.random.pick([0, 1, 1, 6]) + (name === "place" ? 4 : 0),
      operation,
    ]);
    for (let step = 0; step < steps; step++) this.random.weighted(weights)(this);
    this.both("workers");
    this.both("placements");
    this.both("totals");
    for (const lease of [...this.model.leases.keys()].slice(-NEWEST_TASKS)) this.both("task", lease);
  }

  /** Grows the pool, which splits index nodes, works on it, then shrinks it, which merges them, and works again. */
  run(workers, steps) {
    // A check visits every worker and lease.
    this.hardship.checkEvery = Math.ceil(workers / 250) ** 2 || 1;
    for (let i = 0; i < workers; i++) OPERATIONS.addWorker(this);
    for (let i = 0; i < workers; i++) this.both("adopt", { resources: this.world.demands() }, this.world.workerId());
    this.mix(steps);
    for (const id of this.world.some([...this.model.pool.keys()], 0.9)) this.both("removeWorker", id);
    this.mix(steps);
  }
}
