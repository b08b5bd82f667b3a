// `errorFrom` checks that a path spells the start of its message. These check that it leads to the value at fault.

import { AsyncQueue, Engine, planCapacity, Queue } from "taskfit";
import * as dask from "taskfit/dask";
import { CondorJobScheduler } from "taskfit/lapis";
import { FixedResourceManager } from "taskfit/ray";
import { SimplePolicy } from "taskfit/scaler";
import { describe, expect, it } from "vitest";
import { starved } from "../support/debug-core.js";
import { checkError } from "../support/errors.js";
import { pathsIn, replaced } from "../support/nested.js";
import { errorFrom, oneWorker } from "./helpers.js";

const WRONG_ANYWHERE = Symbol("wrong");

/** Calls with each part of a good value spoiled in turn. The paths must start with `root`. */
function expectEveryPath(call, good, root = []) {
  for (const path of pathsIn(good).slice(1)) {
    const error = errorFrom(() => call(replaced(good, path, WRONG_ANYWHERE)));
    expect(error.path).toEqual([...root, ...path]);
  }
}

describe.each([
  ["a plain name", "GPU"],
  ["dots", "nvidia.com/gpu"],
  ["spaces, brackets and a colon", 'my "disk"[0]: x'],
  ["digits", "0"],
  ["__proto__", "__proto__"],
  ["the name of the memory error", "memory"],
  ["200 characters", "x".repeat(200)],
])("with %s, a path leads to the mistake", (_, name) => {
  const resources = { CPU: 1, [name]: { devices: 1, size: 1 } };
  const fields = { resources, labels: { [name]: "a" }, taints: ["a", name], maxTasks: 3, draining: false };
  const task = {
    id: "t",
    resources,
    selector: [{ [name]: ["a", "b"] }, { [name]: { not: ["a"], exists: true, gt: 1 } }],
    tolerations: [name, { prefix: name }],
    worker: "w",
    prefer: [{ selector: { [name]: { not: "a" } }, weight: 2 }],
    spread: [{ group: name, by: name, maxSkew: 1, maxPerDomain: 1 }],
    priority: 1,
    tenant: name,
    duration: 1,
    preempt: false,
  };
  const tasks = [{ id: "first", priority: 1, tenant: name, spread: { group: name } }, task];
  const newEngine = () => oneWorker({ CPU: 4, [name]: { devices: 2 } });

  it("in an engine's calls", () => {
    const engine = newEngine();
    expectEveryPath((options) => new Engine(options), { policy: "best-fit", decimals: { [name]: 0 } });
    expectEveryPath((worker) => engine.addWorker(worker), { id: "new", ...fields });
    expectEveryPath((change) => engine.updateWorker("w", change), fields);
    for (const call of ["place", "prepare", "candidates", "explain"]) expectEveryPath((one) => engine[call](one), task);
    for (const call of ["placeAll", "placeGroup", "scoreAll"])
      expectEveryPath((list) => engine[call](list), tasks, ["tasks"]);
    expectEveryPath((options) => engine.placeAll([], options), { optimize: true });
    expectEveryPath((one) => engine.adopt(one, "w"), task);
    expectEveryPath((devices) => engine.adopt(task, "w", devices), { [name]: [0] }, ["devices"]);
    expectEveryPath((amounts) => engine.resize(1, amounts), resources, ["resources"]);
  });

  it("that only the core can see", () => {
    const engine = newEngine();
    engine.adopt(task, "w", { [name]: [1] });
    const pathOf = (call) => errorFrom(call).path;
    const restock = (amount) => () => engine.updateWorker("w", { resources: { [name]: amount } });
    for (const amount of [1e15, 2, { devices: 1 }]) expect(pathOf(restock(amount))).toEqual(["resources", name]);
    for (const list of [[5], [0, 1]])
      expect(pathOf(() => engine.adopt({ resources }, "w", { [name]: list }))).toEqual(["devices", name]);
    expect(pathOf(() => engine.placeGroup(tasks))).toEqual(["tasks", 1, "id"]);
    const huge = { id: "huge", resources: { [name]: 1e15 } };
    expect(pathOf(() => planCapacity([], [{ id: "w" }, huge]))).toEqual(["types", 1, "resources", name]);
  });

  it("that is an unknown field", () => {
    const engine = newEngine();
    expect(errorFrom(() => engine.place({ [name]: 1 })).path).toEqual([name]);
    expect(errorFrom(() => engine.placeAll([{}, { [name]: 1 }])).path).toEqual(["tasks", 1, name]);
    expect(errorFrom(() => planCapacity([], [{ id: "w", [name]: 1 }])).path).toEqual(["types", 0, name]);
  });

  it("in the queues' calls", async () => {
    const engine = newEngine();
    const terms = { weight: 2, quota: { [name]: 1 } };
    const rules = { patience: 1, preempt: true, handover: true, order: "shortest", clock: Date.now };
    const options = { tenants: { [name]: terms }, defaultTenant: terms, ...rules };
    for (const Kind of [Queue, AsyncQueue]) expectEveryPath((given) => new Kind(engine, given), options);
    const queue = new Queue(engine, options);
    expectEveryPath((one) => queue.submit(one), task);
    expectEveryPath((list) => queue.submitGroup(list), tasks, ["tasks"]);
    expectEveryPath((given) => queue.setTenant(name, given), terms);

    const asyncQueue = new AsyncQueue(newEngine());
    for (const path of pathsIn(task).slice(1)) {
      const error = await asyncQueue.acquire(replaced(task, path, WRONG_ANYWHERE)).catch((reason) => reason);
      checkError(error);
      expect(error.path).toEqual(path);
    }
  });

  it("in a plan", () => {
    const type = { id: "w", ...fields, cost: 2, overhead: { [name]: 1 }, max: 3 };
    expectEveryPath((list) => planCapacity(list, [type]), tasks, ["tasks"]);
    expectEveryPath((types) => planCapacity([], types), [{ id: "first" }, type], ["types"]);
  });

  it("in the drop-ins", () => {
    const amounts = { [name]: 1 };
    const ray = new FixedResourceManager(amounts);
    expectEveryPath((totals) => new FixedResourceManager(totals), amounts, ["totalResources"]);
    expectEveryPath((request) => ray.requestResources(request), { bundles: [amounts, amounts], strategy: "PACK" });

    const scaler = new SimplePolicy("allocate=capability; scaling=vanilla");
    expectEveryPath((capabilities) => scaler.addWorker("w", capabilities, 1), amounts, ["capabilities"]);
    expectEveryPath((one) => scaler.assignTask(one), { taskId: "t", capabilities: amounts });

    const lapis = new CondorJobScheduler();
    expectEveryPath((pool) => lapis.registerDrone("d", pool), amounts, ["poolResources"]);
    expectEveryPath((asked) => lapis.submitJob("j", asked), amounts, ["resources"]);

    expectEveryPath((spec) => dask.parseDaskResourceSpec(spec), amounts, ["spec"]);
  });
});

it("has a key for each step into Dask's host", () => {
  const host = { env: { SLURM_CPUS_ON_NODE: "4" }, cpuCount: 4, memoryLimit: 1, logger: { warn() {} } };
  expectEveryPath((given) => dask.getUsableCpusPerNode(given), host, ["host"]);
});

it.each([
  ["task", (engine) => engine.place(null)],
  ["worker", (engine) => engine.adopt({}, "absent")],
  ["id", (engine) => engine.removeWorker("absent")],
  ["strategy", (engine) => engine.placeGroup([], "tight")],
  ["limit", (engine) => engine.candidates({}, -1)],
  ["engine", () => new Queue({})],
  ["bytes", () => Engine.restore(new Uint8Array(40))],
  ["memory", (engine) => starved(engine, 0, () => engine.placeAll(Array(5000).fill({ tenant: "new" })))],
])("is %s alone, where no part of it is at fault", (field, call) => {
  expect(errorFrom(() => call(oneWorker({ CPU: 1 }))).path).toEqual([field]);
});
