// Random inputs for `planCapacity`.

import { World } from "../simulator/world";

function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

function sometimes(random, probability, fields) {
  return random.chance(probability) ? fields : {};
}

function spreadRule(random) {
  return {
    group: random.pick(["a", "b"]),
    ...sometimes(random, 0.4, { by: random.pick(["zone", "rack"]) }),
    ...sometimes(random, 0.5, { maxSkew: random.between(1, 3) }),
    ...sometimes(random, 0.5, { maxPerDomain: random.between(1, 4) }),
  };
}

/** Anything that a task or a type can say. */
export function wildProblem(random) {
  const world = new World(random);
  const [spreads, limits] = times(2, () => random.pick([0, 0, 0.3, 0.9]));
  const types = times(random.between(1, 6), () => ({
    ...world.worker(),
    ...sometimes(random, 0.8, { cost: random.pick([0, 0.1, 0.35, 1, 2, 7]) }),
    ...sometimes(random, limits, { max: random.between(0, 4) }),
    ...sometimes(random, 0.4, { overhead: { CPU: random.pick([0.1, 2, 9]), GPU: random.pick([0, 0.3, 1, 1.5]) } }),
  }));
  const shapes = times(random.between(1, 25), () => ({
    ...world.task(),
    id: undefined,
    spread: random.chance(spreads) ? times(random.between(1, 2), () => spreadRule(random)) : undefined,
  }));
  return { types, tasks: times(random.between(0, 40), () => random.pick(shapes)) };
}

/** Small enough for brute force, and tight enough that the choices matter. */
export function tinyProblem(random) {
  const [devices, limits, rules] = times(3, () => random.pick([0, 0.6]));
  const types = times(random.between(1, 4), (index) => ({
    id: `type-${index}`,
    resources: {
      CPU: random.between(6, 20),
      memory: random.between(6, 20),
      ...sometimes(random, devices, { GPU: { devices: random.between(1, 3) } }),
    },
    labels: { zone: random.pick(["a", "b"]) },
    cost: random.between(0, 30) / 10,
    ...sometimes(random, limits, { max: random.between(1, 2) }),
    ...sometimes(random, rules / 2, { maxTasks: random.between(1, 3), overhead: { CPU: 1, GPU: 0.25 } }),
  }));
  const tasks = times(random.between(1, 7), () => ({
    resources: {
      CPU: random.between(1, 9),
      memory: random.between(0, 9),
      ...sometimes(random, devices, { GPU: random.pick([0.3, 0.4, 0.5, 0.7, 1, { devices: 2, size: 0.4 }]) }),
    },
    ...sometimes(random, rules / 2, { selector: { zone: "a" } }),
    ...sometimes(random, rules / 2, { spread: { group: "g", maxPerDomain: 2 } }),
  }));
  return { tasks, types };
}
