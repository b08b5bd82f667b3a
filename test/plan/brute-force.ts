// The true optimum of a tiny plan: every way to split the tasks over workers, and every order on each.

import { poolOfTypes } from "./helpers";

/** The sets of tasks, as bit masks, that one worker of the type takes in some order. */
function holdableSets(tasks, type) {
  const engine = poolOfTypes([type]);
  const sets = new Set();
  const extend = (set) => {
    sets.add(set);
    for (const [index, task] of tasks.entries()) {
      if (set & (1 << index) || (task.worker ?? type.id) !== type.id) continue;
      const placed = engine.place({ ...task, worker: "w0" });
      if (!placed) continue;
      extend(set | (1 << index));
      engine.release(placed.lease);
    }
  };
  extend(0);
  return sets;
}

/** For each set of tasks, the least that holding it costs, or Infinity. Spread rules must be for single workers. */
export function leastCosts(tasks, types) {
  let costs = Array.from({ length: 1 << tasks.length }, (_, set) => (set ? Infinity : 0));
  for (const type of types) {
    const sets = [...holdableSets(tasks, type)];
    for (let bought = 0; bought < Math.min(type.max ?? Infinity, tasks.length); bought++) {
      const before = costs;
      costs = before.map((cost, all) =>
        Math.min(cost, ...sets.filter((set) => (set & all) === set).map((set) => before[all ^ set] + (type.cost ?? 1))),
      );
    }
  }
  return costs;
}
