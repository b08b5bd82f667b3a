import { Engine, TaskfitError } from "taskfit";
import { describe, expect, it } from "vitest";
import { errorFrom, expectRefusal, oneWorker, poolOf } from "./helpers.js";

const GOOD = { resources: { CPU: 1 } };
const entries = (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`name${i}`, 1]));

function busyEngine() {
  const engine = oneWorker({ CPU: 8, GPU: { devices: 2 } });
  engine.place({ id: "held", resources: { CPU: 1, GPU: 0.5 } });
  return engine;
}

/** Each mistake has the field that its message starts with, and what it must say of the value. */
const BAD_RESOURCES = [
  [{ resources: { CPU: -1 } }, "resources.CPU", "-1"],
  [{ resources: { CPU: Number.NaN } }, "resources.CPU", "NaN"],
  [{ resources: { CPU: "2 cores" } }, "resources.CPU", '"2 cores"'],
  [{ resources: { CPU: null } }, "resources.CPU", "null"],
  [{ resources: { CPU: true } }, "resources.CPU", "true"],
  [{ resources: { CPU: [1] } }, "resources.CPU", "a list"],
  [{ resources: { CPU: 1, "my disk": -2 } }, 'resources["my disk"]', "-2"],
  [{ resources: { "": 1 } }, 'resources[""]', "non-empty"],
  [{ resources: { GPU: { devices: 1.5 } } }, "resources.GPU.devices", "1.5"],
  [{ resources: { GPU: { devices: -1 } } }, "resources.GPU.devices", "-1"],
  [{ resources: { GPU: { size: 1 } } }, "resources.GPU.devices", "undefined"],
  [{ resources: { GPU: { devices: 1, size: "big" } } }, "resources.GPU.size", '"big"'],
  [{ resources: { GPU: { devices: 1, memory: 1 } } }, "resources.GPU.memory", "unknown field"],
  [{ resources: new Map([["CPU", 1]]) }, "resources", "a Map"],
  [{ resources: new ArrayBuffer(1) }, "resources", "an ArrayBuffer"],
  [{ resources: null }, "resources", "null"],
];

const BAD_TASKS = [
  ...BAD_RESOURCES,
  [{ CPU: 1 }, "CPU", "unknown field"],
  [{ id: "" }, "id", '""'],
  [{ id: 7 }, "id", "7"],
  [{ worker: 7 }, "worker", "7"],
  [{ selector: "zone=a" }, "selector", '"zone=a"'],
  [{ selector: { zone: null } }, "selector.zone", "null"],
  [{ selector: { zone: ["a", Number.NaN] } }, "selector.zone[1]", "NaN"],
  [{ selector: { zone: { in: ["a"] } } }, "selector.zone.in", "unknown field"],
  [{ selector: { zone: { not: {} } } }, "selector.zone.not", "an object"],
  [{ selector: { zone: { exists: "yes" } } }, "selector.zone.exists", '"yes"'],
  [{ selector: [{}, { cores: { gt: "8" } }] }, "selector[1].cores.gt", '"8"'],
  [{ tolerations: "gpu" }, "tolerations", '"gpu"'],
  [{ tolerations: ["gpu", 3] }, "tolerations[1]", "3"],
  [{ tolerations: [{ prefix: 3 }] }, "tolerations[0].prefix", "3"],
];

const BAD_WORKERS = [
  ...BAD_RESOURCES,
  [{ CPU: 1 }, "CPU", "unknown field"],
  [{ resources: { GPU: { devices: 2, size: Infinity } } }, "resources.GPU.size", "Infinity"],
  [{ labels: { zone: ["a"] } }, "labels.zone", "a list"],
  [{ labels: ["a"] }, "labels", "a list"],
  [{ taints: ["a", ""] }, "taints[1]", '""'],
  [{ maxTasks: 1.5 }, "maxTasks", "1.5"],
  [{ maxTasks: -1 }, "maxTasks", "-1"],
  [{ resources: { CPU: 99, GPU: { devices: 4 } }, draining: "no" }, "draining", '"no"'],
];

function expectInvalid(engine, call, field, value) {
  const { message } = expectRefusal(engine, call, "invalid-input", value);
  expect(message.slice(0, field.length + 2)).toBe(`${field}: `);
}

describe("a mistake names its field and value, and changes nothing", () => {
  it.each(BAD_TASKS)("in the task %o", (task, field, value) => {
    const engine = busyEngine();
    for (const call of ["place", "prepare", "candidates"])
      expectInvalid(engine, () => engine[call](task), field, value);
    expectInvalid(engine, () => engine.adopt(task, "w"), field, value);
    for (const call of ["placeAll", "scoreAll"]) {
      expectInvalid(engine, () => engine[call]([GOOD, { id: "new" }, task, GOOD]), `tasks[2].${field}`, value);
    }
    expect(engine.place({ id: "new", resources: { CPU: 7 } })).not.toBeNull();
  });

  it.each(BAD_RESOURCES)("in a resize to %o", ({ resources }, field, value) => {
    const engine = busyEngine();
    expectInvalid(engine, () => engine.resize("held", resources), field, value);
  });

  it.each(BAD_WORKERS)("in the worker %o", (fields, field, value) => {
    const engine = busyEngine();
    expectInvalid(engine, () => engine.addWorker({ id: "new", ...fields }), field, value);
    expectInvalid(engine, () => engine.updateWorker("w", fields), field, value);
    engine.addWorker({ id: "new" });
    expect(engine.workers().map(({ id }) => id)).toEqual(["w", "new"]);
  });

  it.each([
    ["place", [null], "task", "null"],
    ["place", [[GOOD]], "task", "a list"],
    ["placeAll", [GOOD], "tasks", "an object"],
    ["placeAll", [[GOOD, undefined]], "tasks[1]", "undefined"],
    ["prepare", [{ id: "t" }], "id", '"t"'],
    ["addWorker", ["w2"], "worker", '"w2"'],
    ["addWorker", [{}], "id", "undefined"],
    ["updateWorker", ["w", { id: "x" }], "id", "unknown field"],
    ["release", [{ lease: 1 }], "leaseOrId", "an object"],
    ["release", [undefined], "leaseOrId", "undefined"],
    ["candidates", [GOOD, -1], "limit", "-1"],
    ["adopt", [{ resources: { GPU: 1 } }, "w", { GPU: [2] }], "devices.GPU", "devices that the worker has"],
    ["adopt", [{ resources: { GPU: 1 } }, "w", { GPU: [0, 1] }], "devices.GPU", "as many"],
    ["adopt", [{ resources: { GPU: 2 } }, "w", { GPU: [1, 1] }], "devices.GPU[1]", "once"],
    ["adopt", [GOOD, "w", { GPU: [0] }], "devices.GPU", "as many"],
    ["adopt", [GOOD, "w", { CPU: [0] }], "devices.CPU", "devices that the worker has"],
  ])("in %s(...%j)", (call, args, field, value) => {
    const engine = busyEngine();
    expectInvalid(engine, () => engine[call](...args), field, value);
  });

  it.each([
    [{ policy: "fastest" }, /^policy: .*best-fit.*"fastest"/],
    [{ decimals: { disk: 6 } }, /^decimals\.disk: .*6$/],
    [{ decimals: { disk: 0.5 } }, /^decimals\.disk: .*0\.5$/],
    [{ decimals: 2 }, /^decimals: .*2$/],
    [{ polcy: "best-fit" }, /^polcy: unknown field/],
    ["best-fit", /^options: .*"best-fit"/],
  ])("in the options %j", (options, message) => {
    const error = errorFrom(() => new Engine(options));
    expect(error.code).toBe("invalid-input");
    expect(error.message).toMatch(message);
  });
});

describe("ids", () => {
  it("of workers and held tasks are unique", () => {
    const engine = busyEngine();
    const expectDuplicate = (call, ...words) => expectRefusal(engine, call, "duplicate-id", ...words);
    expectDuplicate(() => engine.addWorker({ id: "w" }), '"w"');
    expectDuplicate(() => engine.place({ id: "held" }), '"held"');
    expectDuplicate(() => engine.place({ id: "held", resources: { CPU: 99 } }), '"held"');
    expectDuplicate(() => engine.adopt({ id: "held" }, "w"), '"held"');
    expectDuplicate(() => engine.placeAll([GOOD, { id: "held" }]), "tasks[1].id", '"held"');
    expectDuplicate(() => engine.placeAll([{ id: "twin" }, GOOD, { id: "twin" }]), "tasks[2].id", '"twin"');
  });

  it("must name a present worker to change it", () => {
    const engine = busyEngine();
    expectRefusal(engine, () => engine.updateWorker("W", {}), "unknown-worker", '"W"');
    expectRefusal(engine, () => engine.removeWorker("W"), "unknown-worker", '"W"');
    expectRefusal(engine, () => engine.adopt(GOOD, "W"), "unknown-worker", '"W"');
  });
});

describe("limits", () => {
  it.each([
    ["resources", 256, (count) => ({ resources: entries(count) })],
    ["resources.GPU.devices", 64, (devices) => ({ resources: { GPU: { devices } } })],
    ["labels", 1024, (count) => ({ labels: entries(count) })],
    ["taints", 1024, (count) => ({ taints: Object.keys(entries(count)) })],
    ["id", 4096, (length) => ({ id: "x".repeat(length) })],
  ])("a worker's %s may reach %i", (field, limit, fieldsOf) => {
    const engine = poolOf([{ id: "largest", ...fieldsOf(limit) }]);
    expectRefusal(engine, () => engine.addWorker({ id: "past", ...fieldsOf(limit + 1) }), "limit", `${field}: `);
  });

  it.each([
    ["resources", 256, (count) => ({ resources: entries(count) })],
    ["selector", 100_000, (count) => ({ selector: { host: [...Array(count).keys()] } })],
    ["tolerations", 100_000, (count) => ({ tolerations: Object.keys(entries(count)) })],
  ])("a task's %s may reach %i", (field, limit, taskOf) => {
    const engine = poolOf([{ id: "w", resources: entries(256), labels: { host: 99_999 }, taints: ["name99999"] }]);
    expectRefusal(engine, () => engine.place(taskOf(limit + 1)), "limit", `${field}: `);
    expect(engine.place({ tolerations: ["name99999"], ...taskOf(limit) })).not.toBeNull();
  });

  // The lists are all holes, so a refusal for their length shows that it came before any entry was read.
  it.each([
    ["tasks", "4,000,000", (engine) => engine.placeAll(new Array(4_000_001))],
    ["tasks", "100,000", (engine) => engine.placeGroup(new Array(100_001))],
    ["tasks", "250,000,000", (engine) => engine.scoreAll(new Array(2_500_001))],
    ["prefer", "256", (engine) => engine.place({ prefer: new Array(257) })],
    ["spread", "16", (engine) => engine.place({ spread: new Array(17) })],
    ["selector", "100,000", (engine) => engine.place({ selector: new Array(2 ** 32 - 1) })],
  ])("%s stops at %s before it is read", (field, limit, call) => {
    const engine = poolOf(Object.keys(entries(100)).map((id) => ({ id })));
    expectRefusal(engine, () => call(engine), "limit", `${field}: `, limit);
  });
});

describe("TaskfitError", () => {
  it("is an Error with a name and a code", () => {
    const error = errorFrom(() => new Engine().removeWorker("w"));
    expect(error).toBeInstanceOf(Error);
    expect([error.name, error.code]).toEqual([TaskfitError.name, "unknown-worker"]);
  });

  it("quotes a caller's text so that a terminal cannot act on it", () => {
    const { message } = errorFrom(() => new Engine().place({ resources: { "\u001b[2J": "\u009b\n\u202e" } }));
    expect(message).toMatch(/^[ -~]+$/);
  });

  it("is not thrown for a field that is undefined", () => {
    const absent = { resources: undefined, other: undefined };
    const engine = poolOf([{ id: "w", labels: { a: undefined }, maxTasks: undefined, ...absent }], {
      policy: undefined,
    });
    expect(engine.place({ id: undefined, selector: undefined, worker: undefined, ...absent }).worker).toBe("w");
    expect(engine.place({ resources: { CPU: undefined }, selector: { a: { gt: undefined } } }).worker).toBe("w");
  });
});
