// Calls that are wrong in one place, however deep.

import { pathsIn, replaced } from "../support/nested.js";

const WRONG_ANYWHERE = [null, Number.NaN, () => 1, Symbol("wrong"), 1n, new Map([["CPU", 1]])];

function spoiled(value, random) {
  return replaced(value, random.pick(pathsIn(value)), random.pick(WRONG_ANYWHERE));
}

/** A method and its arguments. */
export function mistakenCall(world) {
  const { random } = world;
  const batch = () => spoiled([world.task(), world.task(), world.task()], random);
  return random.pick([
    () => ["addWorker", spoiled(world.worker(), random)],
    () => ["updateWorker", world.workerId(), spoiled(world.fields("w"), random)],
    () => [random.pick(["place", "prepare", "candidates", "explain"]), spoiled(world.task(), random)],
    () => [random.pick(["placeAll", "placeGroup", "scoreAll"]), batch()],
    () => ["placeColumns", spoiled({ ...world.columns(3), shape: [0, 0, 0] }, random)],
    () => [
      "releaseAll",
      [random.between(1, 50), world.taskId(), random.pick(WRONG_ANYWHERE.filter((wrong) => !Number.isNaN(wrong)))],
    ],
    () => ["adopt", spoiled(world.task(), random), world.workerId()],
    () => ["planMoves", spoiled({ goal: "fit", tasks: [world.task()], maxMoves: 1 }, random)],
    () => ["move", random.between(1, 50), world.workerId(), spoiled({ GPU: [0] }, random)],
    () => ["resize", random.between(1, 50), spoiled(world.demands(), random)],
  ])();
}
