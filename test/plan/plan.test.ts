import { planCapacity } from "taskfit";
import { describe, expect, it } from "vitest";
import { errorFrom } from "../engine/helpers.js";
import { carryOut } from "./helpers";

function copies(count, task) {
  return Array.from({ length: count }, () => task);
}

function cpu(CPU, fields) {
  return { resources: { CPU }, ...fields };
}

function type(id, CPU, fields) {
  return { id, resources: { CPU }, ...fields };
}

/** The plan, once it has been carried out on an engine, with the sorted types of its workers. */
function checkedPlan(tasks, types) {
  const plan = planCapacity(tasks, types);
  carryOut(plan, tasks, types);
  return { ...plan, bought: plan.workers.map((worker) => worker.type).sort() };
}

describe("costs", () => {
  it("mixes types when that is cheapest", () => {
    const plan = checkedPlan(copies(10, cpu(2)), [type("small", 4, { cost: 3 }), type("large", 16, { cost: 10 })]);
    expect(plan).toMatchObject({ bought: ["large", "small"], cost: 13, lowerBound: 13, unplaceable: [] });
  });

  it("finds a packing that largest first does not", () => {
    const tasks = [5, 4, 3, 3, 3, 2].map((CPU) => cpu(CPU));
    expect(checkedPlan(tasks, [type("a", 10)])).toMatchObject({ cost: 2, lowerBound: 2 });
  });

  it("uses the workers already owned first, and no more of them than it needs", () => {
    const types = [type("owned", 4, { cost: 0, max: 2 }), type("new", 2, { cost: 3 })];
    expect(checkedPlan(copies(10, cpu(1)), types)).toMatchObject({ bought: ["new", "owned", "owned"], cost: 3 });
    expect(checkedPlan(copies(3, cpu(1)), types)).toMatchObject({ bought: ["owned"], cost: 0, lowerBound: 0 });
  });

  it("has a useful bound when many workers are owned", () => {
    const owned = Array.from({ length: 10 }, (_, i) => type(`owned-${i}`, 16 + i, { cost: 0, max: 1 }));
    const tasks = Array.from({ length: 200 }, (_, i) => cpu(1 + (i % 5)));
    // Of the 600 CPUs, 205 are owned, and the rest need 25 workers.
    expect(checkedPlan(tasks, [...owned, type("new", 16)]).lowerBound).toBeGreaterThan(20);
  });

  it("gives the same plan every time", () => {
    const tasks = Array.from({ length: 40 }, (_, i) => ({ resources: { CPU: 1 + (i % 7), memory: 1 + (i % 11) } }));
    const types = [16, 24].map((CPU) => ({ id: `c${CPU}`, resources: { CPU, memory: 20 }, cost: CPU }));
    expect(planCapacity(tasks, types)).toEqual(planCapacity(tasks, types));
  });
});

describe("overhead", () => {
  const node = { id: "node", resources: { memory: "3788Mi" }, overhead: { memory: "754Mi" } };

  // aws/karpenter-provider-aws#4163
  it("does not put 3,100Mi of tasks on one 3,788Mi worker that has 754Mi of overhead", () => {
    const tasks = copies(2, { resources: { memory: "1550Mi" } });
    expect(checkedPlan(tasks, [node])).toMatchObject({ bought: ["node", "node"], lowerBound: 2, unplaceable: [] });
    const larger = { ...node, id: "larger", resources: { memory: "8Gi" }, cost: 1.5 };
    expect(checkedPlan(tasks, [node, larger]).bought).toEqual(["larger"]);
  });

  it("leaves exactly the rest", () => {
    const tasks = ["3034Mi", "3035Mi"].map((memory) => ({ resources: { memory } }));
    expect(checkedPlan(tasks, [node]).unplaceable).toEqual([1]);
  });

  it("may be more than the type has", () => {
    expect(checkedPlan([cpu(1), {}], [type("a", 1, { overhead: { CPU: 5, disk: 1 } })]).unplaceable).toEqual([0]);
  });

  it("spoils a device for tasks that want a whole one", () => {
    const types = [{ id: "g", resources: { GPU: { devices: 4 } }, overhead: { GPU: 0.1 } }];
    expect(checkedPlan(copies(4, { resources: { GPU: 1 } }), types).cost).toBe(2);
  });
});

describe("rules", () => {
  it("never splits a share between devices", () => {
    const types = [{ id: "g", resources: { GPU: { devices: 2 } } }];
    expect(checkedPlan(copies(5, { resources: { GPU: 0.6 } }), types)).toMatchObject({ cost: 3, lowerBound: 3 });
  });

  it("follows selectors, taints and a task's choice of type", () => {
    const types = [
      type("spot", 1, { taints: ["spot"], cost: 1 }),
      type("plain", 1, { cost: 2 }),
      type("ssd", 1, { labels: { disk: "ssd" }, cost: 3 }),
      type("named", 1, { cost: 4 }),
    ];
    const wishes = [{ tolerations: ["spot"] }, {}, { selector: { disk: "ssd" } }, { worker: "named" }];
    const tasks = wishes.map((fields) => cpu(1, fields));
    expect(checkedPlan(tasks, types).bought).toEqual(["named", "plain", "spot", "ssd"]);
  });

  it("counts maxTasks", () => {
    expect(checkedPlan(copies(25, {}), [{ id: "a", maxTasks: 10 }])).toMatchObject({ cost: 3, lowerBound: 3 });
  });

  it("keeps replicas apart", () => {
    const zones = ["a", "b", "c"].map((zone) => type(zone, 64, { labels: { zone } }));
    const replicas = (by) => copies(5, cpu(1, { spread: { group: "web", by, maxPerDomain: 1 } }));
    expect(checkedPlan(replicas(), zones)).toMatchObject({ cost: 5, lowerBound: 5, unplaceable: [] });
    expect(checkedPlan(replicas("zone"), zones)).toMatchObject({ bought: ["a", "b", "c"], unplaceable: [3, 4] });
  });
});

describe("tasks that get no worker", () => {
  it("plans nothing for nothing", () => {
    const nothing = { workers: [], cost: 0, lowerBound: 0, unplaceable: [] };
    expect(planCapacity([], [])).toEqual(nothing);
    expect(planCapacity([], [type("a", 1)])).toEqual(nothing);
    expect(planCapacity([{}], [])).toEqual({ ...nothing, unplaceable: [0] });
  });

  it("lists the impossible, and plans the rest", () => {
    const tasks = [cpu(1e30), cpu(1), { resources: { TPU: 1 } }, { selector: { zone: "z" } }, { worker: "none" }];
    expect(checkedPlan(tasks, [type("a", 4)])).toMatchObject({ cost: 1, lowerBound: 1, unplaceable: [0, 2, 3, 4] });
  });

  it.each([{ max: 0 }, { maxTasks: 0 }, { draining: true }])("buys none of a type with %o", (fields) => {
    expect(planCapacity([cpu(1)], [type("a", 4, fields)])).toMatchObject({ workers: [], unplaceable: [0] });
  });

  it("keeps a scarce type for the tasks that fit no other", () => {
    const types = [type("large", 8, { max: 1 }), type("small", 2, { cost: 5 })];
    expect(checkedPlan([...copies(4, cpu(2)), cpu(8)], types)).toMatchObject({ cost: 21, unplaceable: [] });
  });

  it("leaves out the largest when several types all run out", () => {
    const tasks = Array.from({ length: 1500 }, (_, i) => cpu(1 + (i % 10)));
    const types = [20, 30, 40, 60].map((CPU) => type(`c${CPU}`, CPU, { cost: CPU, max: 10 }));
    // The 1,500 CPUs hold at most the 600 tasks of 1 to 4.
    expect(tasks.length - checkedPlan(tasks, types).unplaceable.length).toBeGreaterThan(570);
  });
});

it.each([
  [[], undefined, "invalid-input", "types: expected a list"],
  [[{}, cpu(-1)], [], "invalid-input", "tasks[1].resources.CPU: "],
  [[{ id: "t" }, { id: "t" }], [], "duplicate-id", "tasks[1].id: "],
  [[], [{ id: "a" }, { id: "a" }], "duplicate-id", "types[1].id: "],
  [[], [null], "invalid-input", "types[0]: expected an object"],
  [[], [{ id: "a", price: 1 }], "invalid-input", "types[0].price: unknown field"],
  [[], [{ id: "a", cost: -1 }], "invalid-input", "types[0].cost: "],
  [[], [{ id: "a", cost: Number.NaN }], "invalid-input", "types[0].cost: "],
  [[], [{ id: "a", max: 1.5 }], "invalid-input", "types[0].max: "],
  [[], [{ id: "a", overhead: { GPU: { devices: 1 } } }], "invalid-input", "types[0].overhead.GPU: "],
  [[], [type("a", 1e15)], "limit", "types[0].resources.CPU: "],
])("names the mistake in %j and %j", (tasks, types, code, message) => {
  const error = errorFrom(() => planCapacity(tasks, types));
  expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
});
