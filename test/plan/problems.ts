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

export const ZONES = ["a", "b", "c"];

/**
 * Services that are spread over zones, with some tasks that are not. `capped` has the same tasks under `maxPerDomain`.
 * With `isUneven`, counts have remainders, types run out, and rules on workers and groups that services share are added.
 */
export function zonedProblem(random, isUneven = false) {
  const [devices, mixed, selectors] = times(3, () => random.pick([0, 0.7]));
  const trouble = isUneven ? 0.25 : 0;
  const types = ZONES.flatMap((zone) =>
    [4, 16].map((CPU) => ({
      id: `${zone}-${CPU}`,
      resources: { CPU, memory: CPU * 4, GPU: { devices: CPU / 2 } },
      labels: { zone },
      cost: CPU * random.between(9, 11),
      ...sometimes(random, trouble, { max: random.between(0, 2) }),
    })),
  );
  const needs = () => ({
    CPU: random.pick([0.25, 0.5, 1]),
    memory: random.between(1, 4),
    ...sometimes(random, devices, { GPU: random.between(2, 7) / 10 }),
  });
  const services = times(random.between(1, 4), (index) => {
    const zones = random.chance(selectors) ? ZONES.slice(1) : ZONES;
    const rule = { group: random.chance(trouble) ? "shared" : `service-${index}`, by: "zone" };
    const others = random.chance(trouble) ? [{ group: `service-${index}`, maxSkew: random.between(1, 2) }] : [];
    const share = random.between(1, 8);
    const usual = needs();
    return times(share * zones.length + (isUneven ? random.between(0, 2) : 0), () => {
      const task = { resources: random.chance(mixed) ? needs() : usual, selector: { zone: zones } };
      return [{ maxSkew: 1 }, { maxPerDomain: share }].map((limit) => ({
        ...task,
        spread: [{ ...rule, ...limit }, ...others],
      }));
    });
  }).flat();
  const plain = times(random.between(0, 4), () => ({ resources: needs() }));
  const [tasks, capped] = times(2, (side) => [...services.map((pair) => pair[side]), ...plain]);
  return { tasks, capped, types };
}
