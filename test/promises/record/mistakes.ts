// Mistakes, each with one thing wrong, for their codes and fields. None is a form that a later release is likely to allow.

import type { Tape } from "./tape.js";

const BAD_RESOURCES = [
  7,
  { CPU: -1 },
  { CPU: Number.NaN },
  { CPU: "lots" },
  { CPU: null },
  { "": 1 },
  { "two words": -1 },
  { GPU: { devices: 1.5 } },
  { GPU: { devices: 1, size: -1 } },
  { GPU: { devices: 1, sise: 1 } },
];

const BAD_TASKS = [
  null,
  "task",
  { resorces: {} },
  { id: "" },
  { id: 7 },
  { id: "held" },
  { id: "x".repeat(4097) },
  ...BAD_RESOURCES.map((resources) => ({ resources })),
  ...[7, [7], { zone: null }, { zone: { gt: "x" } }, { zone: { exists: 1 } }, { zone: { nott: 1 } }].map(
    (selector) => ({
      selector,
    }),
  ),
  ...[7, [7], [{ prefix: 7 }]].map((tolerations) => ({ tolerations })),
  ...[7, [{}], [{ selector: {}, weight: 0 }]].map((prefer) => ({ prefer })),
  ...[7, {}, { group: "g", maxSkew: 0 }, [{ group: "g", maxPerDomain: 1.5 }]].map((spread) => ({ spread })),
  { worker: 7 },
  { priority: Number.NaN },
  { tenant: 7 },
  { minimize: 7 },
  { movable: "yes" },
  { duration: -1 },
  { preempt: 1 },
];

const BAD_WORKER_FIELDS = [
  { lables: {} },
  ...[...BAD_RESOURCES, { CPU: 1e14 }, { GPU: { devices: 65 } }].map((resources) => ({ resources })),
  { labels: { zone: null } },
  { labels: { zone: Infinity } },
  { resources: { GPU: { devices: 2, sizes: [1] } } },
  { resources: { GPU: { devices: 2, sizes: [1, -1] } } },
  { taints: [""] },
  { maxTasks: -1 },
  { draining: "yes" },
];

const BAD_QUEUE_OPTIONS = [
  { patience: -1 },
  { preempt: 1 },
  { tenents: {} },
  { tenants: { red: { weight: 0 } } },
  { tenants: { red: { quota: { CPU: -1 } } } },
  { defaultTenant: { weight: -1 } },
  { order: "no-such-order" },
  { handover: 1 },
  { clock: 7 },
];

const QUANTITIES = [
  "1n",
  "2u",
  "250m",
  "1k",
  "1K",
  "3M",
  "1.5G",
  "2P",
  "1E",
  "1e3",
  "1.5Ki",
  "2Ei",
  "1.5 gib",
  "7 kB",
  "x",
];

type Call = [name: string, ...args: unknown[]];

const BAD_CALLS: Call[] = [
  ...BAD_TASKS.flatMap((task): Call[] => [
    ["place", task],
    ["placeAll", [{}, task]],
    ["placeGroup", [{}, task]],
    ["adopt", task, "a"],
    ["explain", task],
    ["candidates", task],
    ["scoreAll", [{}, task]],
  ]),
  ...BAD_WORKER_FIELDS.flatMap((fields): Call[] => [
    ["addWorker", { id: "b", ...fields }],
    ["updateWorker", "a", fields],
  ]),
  ...BAD_RESOURCES.map((resources): Call => ["resize", "held", resources]),
  ...QUANTITIES.map((quantity): Call => ["parseQuantity", quantity]),
  ["newEngine", { policy: "no-such-policy" }],
  ["newEngine", { decimals: { CPU: -1 } }],
  ["restore", ""],
  ["restore", btoa("TFIT and then nonsense")],
  ["addWorker", {}],
  ["addWorker", { id: "a" }],
  ["updateWorker", "gone", {}],
  ["updateWorker", "a", { resources: { GPU: 2 } }],
  ["removeWorker", "gone"],
  ["adopt", {}, "gone"],
  ["adopt", { resources: { GPU: 1 } }, "a", { GPU: [2] }],
  ["adopt", { resources: { GPU: 2 } }, "a", { GPU: [1, 1] }],
  ["prepare", { id: "named" }],
  ["placeAll", [{ id: "twin" }, { id: "twin" }]],
  ["placeAll", [], { optimize: 1 }],
  ["placeGroup", [{}], "no-such-strategy"],
  ["candidates", {}, -1],
  ["release", null],
  ["releaseAll", ["held", null]],
  ["task", null],
  ["placeColumns", { shape: [0, 1] }],
  ["placeColumns", { shapes: [{ id: "named" }], shape: [0] }],
  ["placeColumns", { resources: { CPU: [1, -1] } }],
  ["placeColumns", { shape: [0], resources: { CPU: [1, 1] } }],
  ["scoreAll", [{}], { into: 7 }],
  ["placeGroup", [{}], "pack", { within: 7 }],
  ["placeGroup", [{}], "pack", { near: [7] }],
  ["move", "held"],
  ["planMoves", { goal: "no-such-goal" }],
  ["planMoves", { goal: "drain", workers: ["gone"] }],
  ["planMoves", { goal: "balance", maxMoves: -1 }],
  ["tasksInPlan", [], [], { ordered: 1 }],
  ["restoreQueue", btoa("TFIQ and then nonsense")],
  ...BAD_QUEUE_OPTIONS.map((options): Call => ["newQueue", options]),
];

const BAD_QUEUE_CALLS: Call[] = [
  ...BAD_TASKS.map((task): Call => ["submit", typeof task === "object" && task ? { id: "new", ...task } : task]),
  ["newQueue"],
  ["submit", {}],
  ["submit", { id: "waiting" }],
  ["place", { id: "waiting" }],
  ["adopt", { id: "waiting" }, "a"],
  ["submitGroup", [{ id: "one" }, {}]],
  ["submitGroup", [{ id: "one" }, { id: "one" }]],
  ["submitGroup", [{ id: "one" }, { id: "two", priority: 1 }]],
  ["submitGroup", [{ id: "one" }, { id: "two", tenant: "red" }]],
  ["cancel", 7],
  ["submitGroup", [{ id: "one" }], "pack", { within: 7 }],
  ["next", "gone"],
  ["status", 7],
  ["setTenant", "red", { weight: 0 }],
  ["setPriority", "waiting", Number.NaN],
];

export function makeMistakes(tape: Tape): void {
  tape.call("newEngine");
  tape.call("addWorker", { id: "a", resources: { CPU: 4, GPU: { devices: 2 } } });
  tape.call("place", { id: "held", resources: { CPU: 1, GPU: 0.5 } });
  for (const call of BAD_CALLS) tape.call(...call);
  tape.call("newQueue");
  tape.call("submit", { id: "waiting" });
  for (const call of BAD_QUEUE_CALLS) tape.call(...call);
  tape.call("dispatch");
}
