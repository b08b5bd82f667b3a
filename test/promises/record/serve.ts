// A conversation with `taskfit serve` that uses every method, and meets every kind of error.

import { responsesTo, type ServeRecord } from "../command.js";
import type { Library } from "../player.js";

type Call = [method: string, ...params: unknown[]];

const SMALL = { resources: { CPU: 1 } };
const SHARE = { resources: { GPU: 0.5 }, selector: { zone: "a" } };

const ENGINE_CALLS: Call[] = [
  ["addWorker", { id: "a", resources: { CPU: 8, GPU: { devices: 2 }, disk: "Infinity" }, labels: { zone: "a" } }],
  ["addWorker", { id: "b", resources: { CPU: 4 }, maxTasks: "Infinity" }],
  ["updateWorker", "b", { labels: { zone: "b" } }],
  ["place", { id: "train", ...SHARE }],
  ["place", { resources: { GPU: 2 } }],
  ["placeAll", [SMALL, SMALL, { resources: { CPU: 99 } }], null],
  ["placeAll", [{ ...SMALL, worker: "b" }], { optimize: true }],
  ["placeGroup", [{ ...SMALL, worker: "a" }, SMALL], "strict-pack"],
  ["adopt", { id: "old", ...SHARE }, "a", { GPU: [1] }],
  ["resize", "train", { GPU: 0.75 }],
  ["prepare", SMALL],
  ["candidates", SMALL, "Infinity"],
  ["scoreAll", [SMALL, SHARE]],
  ["explain", { resources: { CPU: 6 } }],
  ["release", 2],
  ["release", "nobody"],
  ["placement", "train"],
  ["placement", 2],
  ["placements", "a"],
  ["placements"],
  ["worker", "a"],
  ["worker", "nobody"],
  ["removeWorker", "b"],
  ["workers"],
  ["snapshot"],
  ["parseQuantity", "1.5Ki"],
  ["planCapacity", [SMALL, { resources: { CPU: 9 } }], [{ id: "one", cost: 3, max: "Infinity", ...SMALL }]],
];

const QUEUE_CALLS: Call[] = [
  ["reset", { policy: "first-fit", decimals: { CPU: 0 } }],
  ["dispatch"],
  ["addWorker", { id: "a", resources: { CPU: 2.5 } }],
  ["place", { id: "low", priority: -1, ...SMALL }],
  ["createQueue", { patience: "Infinity", preempt: true, tenants: { red: { weight: 2, quota: { CPU: "Infinity" } } } }],
  ["submitGroup", ["one", "two"].map((id) => ({ id, ...SMALL })), "pack"],
  ["submit", { id: "three", ...SMALL }],
  ["submit", { id: "four", ...SMALL }],
  ["dispatch"],
  ["cancel", "three"],
  ["pending"],
];

/** The only plan is to move "roaming" to "b". */
const BULK_CALLS_AND_MOVES: Call[] = [
  ["reset", { policy: "first-fit" }],
  ["addWorker", { id: "a", resources: { CPU: 4, disk: "Infinity" }, labels: { rack: 1 } }],
  ["addWorker", { id: "b", resources: { CPU: 4, GPU: { devices: 2, sizes: [1, 0] } } }],
  ["placeColumns", { shapes: [SMALL], shape: [0, 0, 0], resources: { CPU: [3, 2, 9] } }],
  ["totals"],
  ["releaseAll", [1, 2, 0]],
  ["place", { id: "roaming", movable: true, minimize: "rack", ...SMALL }],
  ["task", "roaming"],
  ["planMoves", { goal: "drain", workers: ["a"], maxMoves: "Infinity" }],
  ["move", "roaming", "b"],
  ["placeGroup", [SMALL, SMALL], "pack", { within: "rack" }],
  ["planCapacity", [SMALL], [{ id: "one", ...SMALL }], { ordered: true, decimals: { CPU: 0 } }],
];

const TIMED_QUEUE_CALLS: Call[] = [
  ["reset"],
  ["addWorker", { id: "a", resources: { CPU: 1 }, labels: { rack: 1 } }],
  ["createQueue", { patience: "Infinity", order: "shortest", handover: true, defaultTenant: { weight: 2 } }],
  ["setTime", 1000],
  ["submit", { id: "long", duration: 900, ...SMALL }],
  ["submit", { id: "brief", duration: 60, preempt: false, ...SMALL }],
  ["next", "a"],
  ["setTenant", "red", { quota: { CPU: 0.5, disk: "Infinity" } }],
  ["submitGroup", [{ id: "gang", duration: "Infinity", tenant: "red", ...SMALL }], "pack", { near: ["rack"] }],
  ["setPriority", "gang", 1],
  ["setTime", 1045],
  ["status", "gang"],
  ["status", "brief"],
  ["stats"],
  ["snapshotQueue"],
];

const MISTAKES: Call[] = [
  ["noSuchMethod"],
  ["place", { resources: { CPU: -1 } }],
  ["addWorker", { id: "a" }],
  ["removeWorker", "nobody"],
  ["addWorker", { id: "vast", resources: { CPU: 1e30 } }],
  ["restore", "AAAA"],
  ["restoreQueue", "AAAA"],
  ["setTime", "noon"],
];

const ODD_LINES = [
  "not JSON",
  '{"jsonrpc":"2.0","id":"no method"}',
  `"${"x".repeat(4096)}"`,
  '{"jsonrpc":"2.0","method":"release","params":["saved"]}',
  '[{"jsonrpc":"2.0","id":"a batch","method":"placements"},{"jsonrpc":"2.0","method":"workers"}]',
];

function smallSnapshot({ Engine }: Library): string {
  const engine = new Engine();
  engine.addWorker({ id: "a", resources: { CPU: 2 } });
  engine.place({ id: "saved", ...SMALL });
  return Buffer.from(engine.snapshot()).toString("base64");
}

function smallQueueSnapshot({ Engine, Queue }: Library): string {
  const queue = new Queue(new Engine(), { clock: () => 0 });
  queue.submit({ id: "waiting", ...SMALL });
  return Buffer.from(queue.snapshot()).toString("base64");
}

export function recordServe(checkout: string, library: Library): ServeRecord {
  const calls: Call[] = [
    ...ENGINE_CALLS,
    ...QUEUE_CALLS,
    ...BULK_CALLS_AND_MOVES,
    ...TIMED_QUEUE_CALLS,
    ["restoreQueue", smallQueueSnapshot(library)],
    ["pending"],
    ["restore", smallSnapshot(library)],
    ["placements"],
    ...MISTAKES,
  ];
  const lines = calls.map(([method, ...params], position) =>
    JSON.stringify({ jsonrpc: "2.0", id: `${position} ${method}`, method, params }),
  );
  const requests = [...lines, ...ODD_LINES];
  return { requests, responses: responsesTo(checkout, requests) };
}
