import { AsyncQueue, POLICIES, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { placementsOf, tasksOf } from "../model/columns.js";
import { checkInvariants, footprint, starved } from "../support/debug-core.js";
import { copies, errorFrom, oneWorker, poolOf } from "./helpers.js";
import { attempt, isRefusal } from "./reentrancy/scene.js";

/** More rows than the bindings send to the core at once. */
const LONG = 10_000;
const LAST = LONG - 1;
const SHAPES = [{ resources: { CPU: 1, GPU: 0.25 } }, { resources: { CPU: 2 }, spread: { group: "g", maxSkew: 9 } }];

const cpuWorkers = (...ids) => ids.map((id) => ({ id, resources: { CPU: 1 } }));
const workersOf = ({ workers, workerIds }) => Array.from(workers, (position) => workerIds[position]);
const bytesOf = (engine) => Buffer.from(engine.snapshot()).toString("base64");

/** It holds a few tasks, and has room for a long batch. */
function roomyEngine(policy) {
  const resources = { CPU: 1000, GPU: { devices: 64 } };
  const workers = Array.from({ length: 40 }, (_, index) => ({ id: `w${index}`, resources }));
  const engine = poolOf(workers, { policy });
  engine.placeAll([{ id: "held", resources: { GPU: 0.5 } }, ...SHAPES]);
  return engine;
}

/** A long batch in which every row fits. */
function longBatch() {
  const shape = Uint8Array.from({ length: LONG }, (_, row) => row % 2);
  return { shapes: SHAPES, shape, resources: { CPU: Float64Array.from(shape, (_, row) => 1 + (row % 3)) } };
}

function endingIn(value, Type = Array) {
  return Type.from({ length: LONG }, (_, row) => (row === LAST ? value : 1));
}

function detached(array) {
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

/** The call must throw this code at this path, and leave no trace in the engine's snapshot. */
function expectNoTrace(engine, call, path, code = "invalid-input") {
  const before = bytesOf(engine);
  expect(errorFrom(call)).toMatchObject({ code, path });
  expect(bytesOf(engine) === before, "the snapshot is as it was").toBe(true);
  checkInvariants(engine);
}

describe("placeColumns", () => {
  it("gives each row's lease and worker, and marks those that do not fit", () => {
    const engine = poolOf(cpuWorkers("a", "b"));
    expect(engine.placeColumns({ resources: { CPU: [1, 2, 1, 1] } })).toEqual({
      placed: 2,
      leases: Float64Array.of(1, 0, 2, 0),
      workers: Int32Array.of(0, -1, 1, -1),
      workerIds: ["a", "b"],
    });
  });

  it.each([
    {},
    { shapes: [{}] },
    { resources: {} },
    { shape: [] },
    { shapes: [], shape: [] },
    { resources: { CPU: [] } },
  ])("has no rows in %j", (columns) => {
    const engine = oneWorker({ CPU: 1 });
    expect(engine.placeColumns(columns)).toMatchObject({
      placed: 0,
      leases: new Float64Array(),
      workers: new Int32Array(),
    });
    expect(engine.placements()).toEqual([]);
  });

  it("places nothing in a pool with no workers", () => {
    expect(poolOf([]).placeColumns({ shape: [0] })).toMatchObject({
      placed: 0,
      workers: Int32Array.of(-1),
      workerIds: [],
    });
  });

  it.each(["plain", "prepared"])("replaces a %s shape's amounts by name, for that row alone", (form) => {
    const engine = oneWorker({ CPU: 16, memory: 16, disk: 16, GPU: { devices: 8 } });
    const plain = { resources: { CPU: 2, memory: 3, GPU: { devices: 2, size: 0.25 } }, priority: 4, tenant: "team" };
    const shapes = [form === "plain" ? plain : engine.prepare(plain)];
    const { leases } = engine.placeColumns({ shapes, resources: { CPU: [0, 5], GPU: [0.75, 0], disk: [0, 1] } });
    expect(Array.from(leases, (lease) => engine.task(lease))).toEqual([
      { resources: { memory: 3, GPU: 0.75 }, priority: 4, tenant: "team" },
      { resources: { CPU: 5, memory: 3, disk: 1 }, priority: 4, tenant: "team" },
    ]);
    expect(engine.placement(leases[0]).devices).toEqual({ GPU: [0] });
    expect(engine.task(engine.place(shapes[0]).lease).resources).toEqual({ CPU: 2, memory: 3, GPU: 0.5 });
  });

  it("rounds amounts as place does, and takes Infinity and names that no worker has", () => {
    const amounts = [0.7 + 0.1, 1 / 7, 1e-9, -0, 2.5, 1e14, 1e300, Infinity];
    const columns = {
      resources: { CPU: amounts, whole: amounts, endless: amounts.toReversed(), absent: [0, 0, 0, 0, 1, 0, 0, 0] },
    };
    const [bulk, single] = [0, 1].map(() =>
      oneWorker({ CPU: 9, whole: 9, endless: Infinity }, { decimals: { whole: 0 } }),
    );
    const result = bulk.placeColumns(columns);
    expect(placementsOf(bulk, result)).toEqual(tasksOf(columns).map((task) => single.place(task)));
    expect(result.placed).toBe(4);
    expect(bulk.workers()).toEqual(single.workers());
  });

  it("reads views at an offset, and objects with a length", () => {
    const engine = oneWorker({ CPU: 10 });
    const { leases } = engine.placeColumns({
      shapes: [{ tenant: "a" }, { tenant: "b" }],
      shape: { length: 2, 0: 1, 1: 0 },
      resources: { CPU: Float64Array.of(9, 1, 2, 9).subarray(1, 3) },
    });
    expect(Array.from(leases, (lease) => engine.task(lease))).toMatchObject([
      { tenant: "b", resources: { CPU: 1 } },
      { tenant: "a", resources: { CPU: 2 } },
    ]);
  });

  it("gives each row's own amounts back to the queue when it is evicted", () => {
    const run = (place) => {
      const engine = oneWorker({ CPU: 4 });
      const queue = new Queue(engine, { preempt: true });
      place(engine, { shapes: [{ tenant: "low" }], resources: { CPU: [1, 3] } });
      queue.submit({ id: "urgent", resources: { CPU: 2 }, priority: 1 });
      return [queue.dispatch(), engine.release("urgent"), queue.dispatch(), engine.workers()];
    };
    const inBulk = run((engine, columns) => engine.placeColumns(columns));
    expect(inBulk).toEqual(run((engine, columns) => tasksOf(columns).map((task) => engine.place(task))));
    expect(inBulk[0].evicted).toHaveLength(1);
  });

  it("keeps nothing once its rows are released", () => {
    const engine = roomyEngine();
    const cycle = (name) => {
      const { shape, resources } = longBatch();
      const shapes = SHAPES.map((task) => ({ ...task, tenant: name }));
      engine.releaseAll(
        engine.placeColumns({ shapes, shape, resources: { ...resources, [name]: new Uint8Array(LONG) } }).leases,
      );
      return footprint(engine);
    };
    const [, second, third] = ["one", "two", "six"].map(cycle);
    expect(third).toEqual(second);
  });
});

describe("workerIds", () => {
  it("is shared between results until a worker comes or goes", () => {
    const engine = poolOf(cpuWorkers("a", "b"));
    const workerIds = () => engine.placeColumns({ shape: [0] }).workerIds;
    const first = workerIds();
    engine.releaseAll([engine.place({}).lease]);
    expect(workerIds()).toBe(first);
    engine.addWorker({ id: "c" });
    const second = workerIds();
    expect(second).toEqual(["a", "b", "c"]);
    expect(workerIds()).toBe(second);
    engine.removeWorker("a");
    expect(workerIds()).not.toContain("a");
  });

  it("leaves an old result valid, whatever happens to the pool", () => {
    const engine = poolOf(cpuWorkers("a", "b", "c"));
    const old = engine.placeColumns({ resources: { CPU: [1, 1, 1] } });
    const copy = structuredClone(old);
    engine.removeWorker("a");
    engine.removeWorker("b");
    engine.addWorker({ id: "d", resources: { CPU: 2 } });
    expect(workersOf(engine.placeColumns({ resources: { CPU: [1, 1, 1] } }))).toEqual(["d", "d", undefined]);
    expect(old).toEqual(copy);
    expect(workersOf(old)).toEqual(["a", "b", "c"]);
  });

  it("cannot be changed for later results", () => {
    const engine = poolOf(cpuWorkers("a"));
    Reflect.set(engine.placeColumns({}).workerIds, 0, "changed");
    expect(workersOf(engine.placeColumns({ shape: [0] }))).toEqual(["a"]);
    expect(engine.place({}).worker).toBe("a");
  });
});

const MISTAKES = [
  ["a NaN", { resources: { CPU: endingIn(Number.NaN, Float64Array) } }, ["resources", "CPU", LAST]],
  ["a NaN among floats", { resources: { CPU: endingIn(Number.NaN, Float32Array) } }, ["resources", "CPU", LAST]],
  ["a negative amount", { resources: { CPU: endingIn(1), GPU: endingIn(-1, Int8Array) } }, ["resources", "GPU", LAST]],
  ["a negative amount in a list", { resources: { CPU: endingIn(-1e-9) } }, ["resources", "CPU", LAST]],
  ["-Infinity", { resources: { CPU: endingIn(-Infinity) } }, ["resources", "CPU", LAST]],
  ["a null amount", { resources: { CPU: endingIn(null) } }, ["resources", "CPU", LAST]],
  ["a missing amount", { resources: { CPU: endingIn(undefined) } }, ["resources", "CPU", LAST]],
  ["BigInts", { resources: { CPU: new BigInt64Array(LONG) } }, expect.arrayContaining(["resources", "CPU"])],
  ["a shape past the last", { shape: endingIn(2, Uint8Array) }, ["shape", LAST]],
  ["a shape that would wrap", { shape: endingIn(2 ** 32) }, ["shape", LAST]],
  ["a negative shape", { shape: endingIn(-1, Int32Array) }, ["shape", LAST]],
  ["a fractional shape", { shape: endingIn(0.5, Float64Array) }, ["shape", LAST]],
  ["a shape that is NaN", { shape: endingIn(Number.NaN) }, ["shape", LAST]],
  ["a shape as text", { shape: endingIn("1") }, ["shape", LAST]],
  ["a short column", { resources: { CPU: new Float64Array(LONG - 1) } }, ["resources", "CPU"]],
  ["a long column", { resources: { CPU: new Float64Array(LONG + 1) } }, ["resources", "CPU"]],
  ["amounts of two lengths", { shape: undefined, resources: { CPU: [1, 1], GPU: [1] } }, ["resources", "GPU"]],
  ["a detached column", { resources: { CPU: detached(new Float64Array(LONG)) } }, ["resources", "CPU"]],
  ["a number for a column", { resources: { CPU: 1 } }, ["resources", "CPU"]],
  ["text for a column", { shape: "01", resources: undefined }, ["shape"]],
  ["a list for resources", { resources: [[1]] }, ["resources"]],
  ["a task for shapes", { shapes: {} }, ["shapes"]],
  ["no shapes", { shapes: [] }, ["shape", 0]],
  ["no shapes for the default", { shapes: [], shape: undefined }, expect.any(Array)],
  ["a shape with an id", { shapes: [{}, { id: "named" }] }, ["shapes", 1, "id"]],
  [
    "a wrong shape that no row uses",
    { shapes: [{}, {}, { resources: { CPU: -1 } }] },
    ["shapes", 2, "resources", "CPU"],
  ],
  ["an unknown field", { ids: [] }, ["ids"]],
];

describe.each(["best-fit", "min-fragmentation"])("under %s, placeColumns places nothing", (policy) => {
  it.each(MISTAKES)("for %s", (_, change, path) => {
    const engine = roomyEngine(policy);
    expectNoTrace(engine, () => engine.placeColumns({ ...longBatch(), ...change }), path);
    const next = { ...longBatch(), shape: [0, 1, 0], resources: undefined };
    expect(engine.placeColumns(next)).toEqual(roomyEngine(policy).placeColumns(next));
  });

  it("for a row whose columns and shape together name too many resources", () => {
    const named = (prefix, value) => Object.fromEntries(Array.from({ length: 200 }, (_, i) => [prefix + i, value]));
    const columns = { shapes: [{ resources: named("a", 1) }], resources: named("b", [0, 1]) };
    expect(errorFrom(() => oneWorker({ CPU: 1 }).placeColumns(columns))).toMatchObject({ code: "limit" });
  });

  it("for a column or a list of leases whose buffer is detached", () => {
    const engine = oneWorker({ CPU: 1 });
    const CPU = Float64Array.of(1);
    structuredClone(CPU.buffer, { transfer: [CPU.buffer] });
    expect(errorFrom(() => engine.placeColumns({ resources: { CPU } })).message).toMatch(/^resources.CPU: .* detached/);
    expect(errorFrom(() => engine.releaseAll(CPU)).message).toMatch(/^leasesOrIds: .* detached/);
  });

  it("for too many rows", () => {
    const engine = roomyEngine(policy);
    expectNoTrace(engine, () => engine.placeColumns({ shape: new Uint8Array(4_000_001) }), ["shape"], "limit");
  });

  it("for too many columns", () => {
    const engine = roomyEngine(policy);
    const resources = Object.fromEntries(copies(257, [1]).map((column, index) => [`r${index}`, column]));
    expectNoTrace(engine, () => engine.placeColumns({ resources }), ["resources"], "limit");
  });
});

describe.each(["best-fit", "min-fragmentation"])("under %s, a long placeAll places nothing", (policy) => {
  it.each([
    ["a mistake", { resources: { CPU: -1 } }, ["resources", "CPU"], "invalid-input"],
    ["an id that is held", { id: "held" }, ["id"], "duplicate-id"],
    ["the id of its first task", { id: "first" }, ["id"], "duplicate-id"],
  ])("if it ends in %s", (_, last, path, code) => {
    const engine = roomyEngine(policy);
    const tasks = tasksOf(longBatch())
      .with(0, { id: "first", resources: { CPU: 1e6 } })
      .with(LAST, last);
    expectNoTrace(engine, () => engine.placeAll(tasks), ["tasks", LAST, ...path], code);
  });
});

describe.each(POLICIES)("under %s, when memory runs out in mid-batch", (policy) => {
  it.each([
    ["placeColumns", longBatch()],
    ["placeAll", tasksOf(longBatch())],
  ])("%s places nothing, and can be tried again", (method, batch) => {
    const engine = roomyEngine(policy);
    for (const bytes of [0, 2 ** 12, 2 ** 14, 2 ** 15, 2 ** 16, 2 ** 18]) {
      expectNoTrace(engine, () => starved(engine, bytes, () => engine[method](batch)), ["memory"], "limit");
    }
    expect(engine[method](batch)).toEqual(roomyEngine(policy)[method](batch));
    expect(engine.totals().tasks).toBeGreaterThan(LONG / 2);
  });
});

describe.each([
  ["placeColumns", (rows) => ({ resources: { CPU: rows } }), (CPU) => CPU],
  ["placeAll", (rows) => rows, (CPU) => ({ resources: { CPU } })],
])("a getter in the last row of a long %s", (method, batchOf, rowOf) => {
  const OLDER = 1;
  const FIRST_OF_BATCH = 2;

  /** Releases the lease from the getter, and tells whether that said that it was held. */
  function releaseMidway(engine, lease, lastAmount) {
    const rows = copies(LONG, rowOf(1));
    const releases = [];
    const get = () => {
      releases.push(attempt(() => engine.release(lease)));
      return rowOf(lastAmount);
    };
    const batch = attempt(() => engine[method](batchOf(Object.defineProperty(rows, LAST, { get }))));
    expect(isRefusal(batch)).toBe(lastAmount < 0);
    expect(releases).toHaveLength(1);
    return !isRefusal(releases[0]) && releases[0].answer;
  }

  it.each([
    [OLDER, 1],
    [OLDER, -1],
    [FIRST_OF_BATCH, 1],
    [FIRST_OF_BATCH, -1],
  ])("that releases lease %d, and asks for %d, leaves the ledger whole", (lease, lastAmount) => {
    const engine = oneWorker({ CPU: 2 * LONG });
    engine.place({ resources: { CPU: 1 } });
    const wasReleased = releaseMidway(engine, lease, lastAmount);
    const isKept = lastAmount > 0 || lease === OLDER;
    const held = 1 + (lastAmount > 0 ? LONG : 0) - Number(isKept && wasReleased);
    checkInvariants(engine);
    expect(engine.worker("w")).toMatchObject({ tasks: held, free: { CPU: 2 * LONG - held } });
  });
});

describe("releaseAll", () => {
  it("takes leases and ids, and counts those that were held", () => {
    const engine = oneWorker({ CPU: 4 });
    engine.placeAll([{ id: "a" }, { id: "2" }, {}, { id: "kept" }]);
    expect(engine.releaseAll(["a", 3, "2"])).toBe(3);
    expect(engine.releaseAll([])).toBe(0);
    expect(engine.placements()).toEqual([{ lease: 4, worker: "w", task: "kept" }]);
  });

  it.each([Array, Float64Array])("is not harmed by stale or repeated leases in %o", (Type) => {
    const engine = oneWorker({ CPU: 2 });
    const batch = { resources: { CPU: [1, 1] } };
    const stale = engine.placeColumns(batch).leases;
    expect(engine.releaseAll(Type.of(...stale, ...stale))).toBe(2);
    const [kept, ended] = engine.placeColumns(batch).leases;
    const neverIssued = [0, -kept, kept + 0.5, kept + 2 ** 32, 2 ** 53, Infinity];
    expect(engine.releaseAll(Type.of(...stale, ...neverIssued, ended, ended))).toBe(1);
    expect(engine.placements().map(({ lease }) => lease)).toEqual([kept]);
    expect(engine.worker("w").free.CPU).toBe(1);
  });

  it("counts once a task that is named by its lease and by its id", () => {
    const engine = oneWorker({});
    expect(engine.releaseAll([engine.place({ id: "a" }).lease, "a", "a"])).toBe(1);
  });

  it.each([[null], [undefined], [1n], [true], [{ lease: 1 }], [[1]]])(
    "releases nothing if a long list ends in %o",
    (wrong) => {
      const engine = roomyEngine();
      const leases = [...engine.placeColumns(longBatch()).leases].with(0, "held").with(LAST, wrong);
      expectNoTrace(engine, () => engine.releaseAll(leases), ["leasesOrIds", LAST]);
    },
  );

  it.each([[undefined], [1], ["held"], [new Set([1])]])("refuses %o for a list", (wrong) => {
    const engine = roomyEngine();
    expectNoTrace(engine, () => engine.releaseAll(wrong), ["leasesOrIds"]);
  });

  it("needs no memory, however long the list", () => {
    const engine = roomyEngine();
    const { leases } = engine.placeColumns(longBatch());
    const padded = [...new Float64Array(30 * LONG), ...leases, "held", "never seen"];
    expect(starved(engine, 0, () => engine.releaseAll(padded))).toBe(LONG + 1);
    checkInvariants(engine);
  });

  it("wakes an AsyncQueue, and ends its grants", async () => {
    const engine = oneWorker({ CPU: 2 });
    const queue = new AsyncQueue(engine);
    const granted = await queue.acquire({ id: "first", resources: { CPU: 1 } });
    const { leases } = engine.placeColumns({ resources: { CPU: [1] } });
    const waiting = queue.acquire({ id: "second", resources: { CPU: 2 } });
    await new Promise(setImmediate);
    expect(engine.placement("second")).toBeUndefined();
    engine.releaseAll(Float64Array.of(granted.lease, ...leases));
    const second = await waiting;
    engine.removeWorker("w");
    expect([granted.signal.aborted, second.signal.aborted]).toEqual([false, true]);
  });
});

describe("scoreAll refuses an `into` that is", () => {
  it.each([
    ["too short", new Float32Array(79)],
    ["detached", detached(new Float64Array(80))],
    ["of whole numbers", new Int32Array(80)],
    ["a list", copies(80, 0)],
  ])("%s", (_, into) => {
    const engine = roomyEngine();
    expectNoTrace(engine, () => engine.scoreAll(SHAPES, { into }), ["into"]);
  });
});
