// The outer calls, whose arguments run a caller's code, and the inner calls that such code makes.

import { AsyncQueue, Engine, planCapacity, Queue } from "taskfit";
import { pathsIn, valueAt } from "../../support/nested.js";
import { ABORT_REASON, AsyncScene, CALLERS_ERROR, cpu, gpuWorker, QueueScene, Scene, stateOf } from "./scene.js";

const RESOURCES = { CPU: 1, GPU: { devices: 1, size: 0.25 } };
const SHAPE = {
  resources: RESOURCES,
  selector: [{ zone: ["a", "new-zone"] }, { rack: { not: ["new-rack"], gt: 1 } }],
  tolerations: ["new-taint", { prefix: "team/" }],
  worker: "used",
  prefer: [{ selector: { ssd: true }, weight: 2 }],
  spread: [{ group: "web", by: "zone", maxSkew: 1 }],
  priority: 1,
  tenant: "team",
  duration: 5,
  preempt: true,
};
const TASK = { id: "outer", ...SHAPE };
const GROUP_OPTIONS = { within: "zone", near: ["rack", "new-key"] };
const TASKS = [TASK, cpu("second", 1, { priority: 1, tenant: "team" })];
const COLUMNS = { shapes: [SHAPE, { resources: { CPU: 1 } }], shape: [1, 0], resources: { CPU: [0.5, 2] } };
const FIELDS = {
  resources: { CPU: 6, disk: 2, GPU: { devices: 3, size: 2 } },
  labels: { zone: "a", rack: 2 },
  taints: ["new-taint", "team/red"],
  maxTasks: 5,
  draining: false,
};
const TYPES = [{ id: "used", ...FIELDS, cost: 2, overhead: { CPU: 1 }, max: 2 }, cpu("small", 1)];
const TERMS = { weight: 2, quota: { CPU: 6 } };
const QUEUE_OPTIONS = {
  tenants: { "": TERMS },
  defaultTenant: { quota: { CPU: 1 } },
  patience: 1,
  preempt: true,
  handover: false,
  order: "shortest",
};

/** It has what a library could ask of a signal, and leaves the work to a real one. */
export function signalLike(signal) {
  return {
    get aborted() {
      return signal.aborted;
    },
    get reason() {
      return signal.reason;
    },
    throwIfAborted: () => signal.throwIfAborted(),
    addEventListener: (...args) => signal.addEventListener(...args),
    removeEventListener: (...args) => signal.removeEventListener(...args),
  };
}

/** `argumentsIn(scene)` gives plain arguments, and `run(scene, ...args)` makes the call. */
function outerCall(name, Setting, args, run) {
  return { name, Setting, argumentsIn: typeof args === "function" ? args : () => args, run };
}

function onEngine(name, ...args) {
  return outerCall(name, QueueScene, args, ({ engine }, ...given) => engine[name](...given));
}

function onQueue(name, ...args) {
  return outerCall(name, QueueScene, args, ({ queue }, ...given) => queue[name](...given));
}

function onAsyncQueue(name, ...args) {
  return outerCall(`${name} of an AsyncQueue`, AsyncScene, args, ({ queue }, ...given) => queue[name](...given));
}

function acquire(name, args) {
  return outerCall(name, AsyncScene, args, ({ queue }, ...given) => queue.acquire(...given));
}

function attach(Kind) {
  return outerCall(`new ${Kind.name}`, Scene, [QUEUE_OPTIONS], (scene, options) => {
    scene.queue = new Kind(scene.engine, options);
  });
}

function tryOptions(_scene, options) {
  const engine = new Engine(options);
  engine.addWorker(cpu("w", 2.5));
  return [engine.candidates({}), stateOf(Engine.restore(engine.snapshot()))];
}

const OUTER_CALLS = [
  outerCall("new Engine", Scene, [{ policy: "first-fit", decimals: { CPU: 0 } }], tryOptions),
  outerCall("restore", Scene, [{ module: undefined }], ({ engine }, options) =>
    stateOf(Engine.restore(engine.snapshot(), options)),
  ),
  onEngine("addWorker", { id: "new", ...FIELDS }),
  onEngine("updateWorker", "used", FIELDS),
  onEngine("removeWorker", "used"),
  onEngine("worker", "used"),
  outerCall("prepare", QueueScene, [SHAPE], (scene, task) => {
    scene.prepared = scene.engine.prepare(task);
  }),
  onEngine("place", TASK),
  onEngine("placeAll", TASKS, { optimize: false }),
  onEngine("placeColumns", COLUMNS),
  outerCall("placeColumns with one column", QueueScene, [{ resources: { CPU: [1, 2] } }], ({ engine }, columns) =>
    engine.placeColumns(columns),
  ),
  onEngine("placeGroup", TASKS, "pack"),
  outerCall("placeGroup with options", QueueScene, [TASKS, "pack", GROUP_OPTIONS], ({ engine }, ...given) =>
    engine.placeGroup(...given),
  ),
  onEngine("adopt", TASK, "used", { GPU: [1] }),
  onEngine("resize", "held", RESOURCES),
  onEngine("move", "held", "used", { GPU: [1] }),
  onEngine("planMoves", { goal: "drain", workers: ["other"], maxMoves: 2 }),
  onEngine("planMoves", { goal: "fit", tasks: [cpu("second", 1, { selector: { zone: ["a"] } })] }),
  onEngine("planMoves", { goal: "consolidate", cost: "price", maxMoves: 0 }),
  onEngine("release", "held"),
  onEngine("releaseAll", ["held", 1, "absent"]),
  onEngine("placement", "held"),
  onEngine("task", "held"),
  onEngine("placements", "used"),
  onEngine("candidates", TASK, 2),
  onEngine("scoreAll", TASKS),
  outerCall(
    "scoreAll into an array",
    QueueScene,
    () => [TASKS, { into: new Float32Array(8) }],
    ({ engine }, ...given) => engine.scoreAll(...given),
  ),
  onEngine("explain", { ...TASK, resources: { CPU: 4, GPU: { devices: 2, size: 0.75 } }, worker: undefined }),
  attach(Queue),
  attach(AsyncQueue),
  onQueue("submit", TASK),
  onQueue("submitGroup", TASKS, "pack"),
  outerCall("submitGroup with options", QueueScene, [TASKS, "pack", GROUP_OPTIONS], ({ queue }, ...given) =>
    queue.submitGroup(...given),
  ),
  onQueue("cancel", "waiting"),
  onQueue("next", "used"),
  onQueue("status", "waiting"),
  onQueue("setTenant", "", TERMS),
  onQueue("setPriority", "held", 10),
  onAsyncQueue("setTenant", "", TERMS),
  onAsyncQueue("setPriority", "waiting", 10),
  outerCall("grant", AsyncScene, ["held"], ({ queue }, id) => queue.grant(id)?.lease),
  outerCall("Queue.restore", QueueScene, [{ module: undefined, clock: undefined }], ({ queue }, options) =>
    Queue.restore(queue.snapshot(), options).stats(),
  ),
  acquire("acquire", ({ controller }) => [TASK, { signal: controller.signal }]),
  acquire("acquire with a signal's look-alike", ({ controller }) => [
    cpu("outer", 1),
    { signal: signalLike(controller.signal) },
  ]),
  outerCall("planCapacity", Scene, [TASKS, TYPES], (_scene, tasks, types) => planCapacity(tasks, types)),
];

function pathsWhere(outer, isWanted) {
  const args = outer.argumentsIn(new outer.Setting());
  return pathsIn(args).filter((path) => path.length > 0 && isWanted(valueAt(args, path), path));
}

const isPrimitive = (value) => ["number", "string", "boolean"].includes(typeof value);

// A path starts with the position of its argument.
export const nestedPaths = (outer) => pathsWhere(outer, (_, path) => path.length > 1);
export const listPaths = (outer) => pathsWhere(outer, Array.isArray);
export const primitivePaths = (outer) => pathsWhere(outer, isPrimitive);

/** The calls that read the queue's clock, with plain arguments. */
export const TIMED_CALLS = ["place", "placeGroup", "adopt", "submit", "submitGroup", "next", "status", "acquire"]
  .map((name) => OUTER_CALLS.find((outer) => outer.name === name))
  .concat(onQueue("dispatch"));

export const callsWith = (pathsOf) => OUTER_CALLS.filter((outer) => pathsOf(outer).length > 0);

function throwOwnError() {
  throw CALLERS_ERROR;
}

export const INNER_CALLS = Object.entries({
  reads: ({ engine }) => [engine.workers(), engine.placements(), engine.totals(), engine.task("held")],
  "asks about a task": ({ engine }) => [engine.explain(cpu("asked", 9)), engine.scoreAll([{}]), engine.candidates({})],
  "takes a snapshot": ({ engine }) => stateOf(Engine.restore(engine.snapshot())),
  "places a task of the same id": ({ engine }) => engine.place(cpu("outer", 2)),
  "takes the room": ({ engine }) => engine.place(cpu("inner", 7, { priority: 5 })),
  "places columns": ({ engine }) => engine.placeColumns({ resources: { CPU: [1, 6] } }),
  "releases a list": ({ engine }) => engine.releaseAll(Float64Array.of(1, 2)),
  releases: ({ engine }) => engine.release("held"),
  "moves a task": ({ engine }) => engine.move("held", "used"),
  "removes the worker": ({ engine }) => engine.removeWorker("used"),
  "replaces the worker": ({ engine }) => [engine.removeWorker("used"), engine.addWorker(cpu("used", 3))],
  "adds a worker of the same id": ({ engine }) => engine.addWorker(gpuWorker("new", 4)),
  "makes a queue": (scene) => {
    scene.queue = new Queue(scene.engine);
  },
  "submits a task of the same id": (scene) => scene.submit(cpu("outer", 2)),
  "cancels or aborts": ({ queue, controller }) =>
    queue instanceof Queue ? queue.cancel("waiting") : controller.abort(ABORT_REASON),
  dispatches: (scene) => scene.dispatch(),
  "asks for work": ({ queue }) => queue?.next?.("used"),
  "asks the queue": ({ queue }) => [queue?.status("waiting")?.reason, queue?.stats(), queue?.grant?.("held")?.lease],
  "saves the queue": ({ queue }) => queue?.snapshot && Queue.restore(queue.snapshot()).pending(),
  "sets a quota": ({ queue }) => queue?.setTenant("", { quota: { CPU: 1 } }),
  "sets priorities": ({ queue }) => [queue?.setPriority("waiting", 3), queue?.setPriority("held", 10)],
  "plans on another engine": () => planCapacity([cpu("t", 1)], [cpu("type", 2)]),
  "makes a mistake": ({ engine }) => engine.placeAll([cpu("inner", 1), cpu("wrong", -1)]),
  "throws an error of its own": throwOwnError,
}).map(([name, run]) => ({ name, run }));

const MORE_NAMES_THAN_ARE_CACHED = Array.from({ length: 17_000 }, (_, index) => `name-${index}`);

/** The second call finds the cache full, and its names take the memory of those that are dropped. */
export const FLUSH_NAMES = {
  name: "flushes the cache of names",
  run: ({ engine }) => [
    engine.candidates({ selector: { host: MORE_NAMES_THAN_ARE_CACHED } }),
    engine.candidates({ selector: { host: MORE_NAMES_THAN_ARE_CACHED.slice(0, 50) } }),
  ],
};
