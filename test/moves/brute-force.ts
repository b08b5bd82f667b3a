// Every sequence of moves in which a task moves at most once, to another worker. It takes no account of spread rules.

import { canPlace } from "../model/groups.js";
import { charge } from "../model/model.js";

function placesFor(model, held) {
  return [...model.pool.values()].flatMap((worker) => {
    const places = [];
    const collect = ([holdings]) => !places.push({ worker, holdings: new Map(holdings) });
    if (worker !== held.worker) canPlace([worker], [held.task], "pack", collect);
    return places;
  });
}

function relocate(held, place) {
  charge(held.worker, held.holdings, -1n);
  Object.assign(held, place);
  charge(held.worker, held.holdings, 1n);
}

function keyOf(model) {
  const binsOf = (holdings) => [...holdings.values()].map((bins) => [...bins.keys()]);
  return [...model.leases.values()].map(({ worker, holdings }) => `${worker.id}:${binsOf(holdings)}`).join(" ");
}

/** Whether some sequence brings the model to a state that passes the test. The model is left as it was. */
export function canReach(model, isGoal, moved = new Set(), seen = new Set()) {
  if (seen.has(keyOf(model))) return false;
  seen.add(keyOf(model));
  if (isGoal()) return true;
  return [...model.leases.values()].some((held) => {
    if (!held.task.movable || moved.has(held)) return false;
    const home = { worker: held.worker, holdings: held.holdings };
    return placesFor(model, held).some((place) => {
      relocate(held, place);
      const isReached = canReach(model, isGoal, new Set([...moved, held]), seen);
      relocate(held, home);
      return isReached;
    });
  });
}
