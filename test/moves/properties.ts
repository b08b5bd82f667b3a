// What holds of every plan.

import assert from "node:assert/strict";
import { imbalanceOf } from "../../apps/analysis/usage.js";
import { canPlace } from "../model/groups.js";
import { checkInvariants } from "../support/debug-core.js";
import { canReach } from "./brute-force.js";
import { tightScene, variedScene } from "./scenes.js";

const ROUNDING = 1e-14;
/** Each move of a plan of up to so many is left out in turn. */
const FEW_MOVES = 12;

const poolIn = (model) => [...model.pool.values()];

function costOf({ labels }, key) {
  return key === undefined ? 1 : Math.max(Number(labels[key]) || 0, 0);
}

/** Higher is better. What `fit` gains shows only by brute force. */
const MEASURES = {
  drain: (model, { workers }) => -model.placements().filter(({ worker }) => workers.includes(worker)).length,
  consolidate: (model, { cost }) => poolIn(model).reduce((sum, one) => sum + (one.tasks ? 0 : costOf(one, cost)), 0),
  balance: (model) => -imbalanceOf(model.workers()),
};

function checkNoneIsNeedless(scene, options, moves, measure) {
  const gainOf = (some) => {
    const model = scene.copyOfModel();
    const succeed = some.every(({ lease, to, devices }) => model.move(lease, to, devices));
    return succeed ? measure(model, options) : -Infinity;
  };
  const whole = gainOf(moves);
  assert(moves.length === 0 || whole > gainOf([]), "the plan gains nothing");
  for (const move of moves.length <= FEW_MOVES ? moves : []) {
    const without = gainOf(moves.filter((other) => other !== move));
    assert(without < whole - ROUNDING, `the move of lease ${move.lease} is needless`);
  }
}

/** Plans, checks the plan, and carries it out in the engine and the model. */
export function followPlan(scene, options, measure = MEASURES[options.goal]) {
  const { engine, model } = scene;
  const before = engine.snapshot();
  const { moves, emptied } = engine.planMoves(options);
  checkInvariants(engine);
  assert.deepEqual(engine.snapshot(), before, "planning changed the engine");
  assert(moves.length <= (options.maxMoves ?? Infinity));
  assert.equal(new Set(moves.map(({ lease }) => lease)).size, moves.length, "a task moves twice");
  if (measure) checkNoneIsNeedless(scene, options, moves, measure);
  const busy = poolIn(model).filter(({ tasks }) => tasks > 0);
  for (const { from, to, ...kept } of moves) {
    assert.equal(model.find(kept.lease).gang, undefined, "a gang's member moves");
    assert.equal(model.placement(kept.lease).worker, from);
    assert.notEqual(from, to);
    assert.deepEqual(scene.both("move", kept.lease, to, kept.devices), { ...kept, worker: to });
  }
  checkInvariants(engine);
  scene.both("workers");
  assert.deepEqual(emptied.toSorted(), busy.flatMap(({ id, tasks }) => (tasks ? [] : id)).sort());
  return moves;
}

export function checkVariedPool(seed, policy, workers) {
  const { scene, world, random } = variedScene(seed, policy, workers);
  const maxMoves = random.pick([1, 3, 10, undefined]);
  followPlan(scene, { ...world.goal([...scene.model.pool.keys()]), maxMoves });
  scene.both("place", world.shape());
}

export function checkDrain(seed, policy) {
  const { scene } = tightScene(seed, policy);
  const isEmpty = () => scene.model.pool.get("w0").tasks === 0;
  const isPossible = canReach(scene.model, isEmpty);
  followPlan(scene, { goal: "drain", workers: ["w0"] });
  assert.equal(isEmpty(), isPossible);
}

/** How many of one or two tasks fit together. */
function countFitting(model, tasks) {
  if (canPlace(poolIn(model), tasks, "pack")) return tasks.length;
  return Number(tasks.some((task) => canPlace(poolIn(model), [task], "pack")));
}

export function checkFit(seed, policy) {
  const { scene, random, task } = tightScene(seed, policy);
  const large = () => ({ ...task(), resources: { ...task().resources, CPU: random.between(4, 8) } });
  const tasks = Array.from({ length: random.between(1, 2) }, large);
  const canFit = (count) => canReach(scene.model, () => countFitting(scene.model, tasks) >= count);
  const most = [2, 1, 0].find((count) => count <= tasks.length && canFit(count));
  followPlan(scene, { goal: "fit", tasks }, (model) => countFitting(model, tasks));
  assert.equal(countFitting(scene.model, tasks), most);
}
