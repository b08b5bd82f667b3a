// A run in which every kind of call comes at random.

import { checkInvariants } from "../support/debug-core.js";
import { TENANTS, termsFrom } from "./mix.js";

const recentId = (run) => `q${run.random.between(run.tasksMade - 20, run.tasksMade)}`;

function finishOne(run, keep) {
  const held = run.random.pick(run.roster.held(keep));
  if (held) run.finish(held);
}

function updateWorker(run) {
  const id = run.world.workerId();
  run.both("updateWorker", id, run.world.change(id));
}

function next(run) {
  const worker = run.random.pick(run.roster.workers);
  if (worker) run.next(worker.id);
}

/** Its id may be in use, by a task that waits or is about to wait again. */
function placeAgain(run) {
  const id = run.random.pick([...run.runTimes.keys()].slice(-20));
  if (id) run.startDirectly("place", { ...run.task(), id });
}

function moveOne(run) {
  const held = run.random.pick([...run.model.leases.values()].filter(({ task }) => task.movable));
  if (held) run.both("move", held.lease);
}

const USUAL = [
  [10, (run) => run.submit(run.task())],
  [7, (run) => finishOne(run, ({ endsAt }) => endsAt < Infinity)],
  [2, (run) => finishOne(run, ({ isEvicted }) => isEvicted)],
  [3, (run) => run.advance(run.random.pick([1, 1, 1, 2, 2, 10, 10, 1000]))],
];

const OCCASIONAL = [
  [4, (run) => run.submitGroup(...run.gang())],
  [1, (run) => run.cancel(recentId(run))],
  [3, next],
  [1, (run) => run.setTenant(run.random.pick(TENANTS), termsFrom(run.random, 0.5))],
  [2, (run) => run.setPriority(recentId(run), run.random.pick([...run.priorities, 3]))],
  [1, (run) => run.both("addWorker", run.world.worker())],
  [1, (run) => run.removeWorker(run.world.workerId())],
  [1, updateWorker],
  [1, (run) => run.both("updateWorker", run.world.workerId(), { draining: run.random.chance(0.4) })],
  [1, (run) => run.startDirectly("place", run.task())],
  [2, placeAgain],
  [1, (run) => run.startDirectly("adopt", run.task(), run.world.workerId())],
  [2, moveOne],
  [1, (run) => run.both("resize", run.random.between(1, run.model.lastLease), run.world.demands())],
];

export async function churn(run, workers, steps) {
  const { random } = run;
  const operations = [...USUAL, ...OCCASIONAL.map(([most, operation]) => [most * random.pick([0, 0.3, 1]), operation])];
  const mostInAStep = random.pick([1, 1, 4, workers * 3]);
  run.open(workers);
  for (let step = 0; step < steps; ) {
    for (let left = random.between(1, mostInAStep); left > 0; left--, step++) {
      random.weighted(operations)(run);
      checkInvariants(run.engine);
    }
    await run.dispatch();
    run.checkBooks();
  }
}
