// Random workers and tasks that use every field, from values few enough that they often meet and tie.

import type { Amount, GroupStrategy, Policy, Resources, Selector, Spread, TaskSpec, WorkerSpec } from "taskfit";
import type { Dice } from "./dice.js";

export const POLICIES: Policy[] = ["best-fit", "first-fit", "least-loaded", "cost-fit", "min-fragmentation"];
export const STRATEGIES: GroupStrategy[] = ["pack", "spread", "strict-pack", "strict-spread"];
export const TENANTS = ["", "red", "blü"];
export const DECIMALS = { disk: 0, licence: 2 };

const WORKER_GPUS: Amount[] = [
  { devices: 1 },
  { devices: 2 },
  { devices: 4 },
  { devices: 8 },
  { devices: 8 },
  2,
  { devices: 4, sizes: [1, 0, 1, 0.5] },
];
const TASK_GPUS: Amount[] = [0.1, 0.25, 0.5, 0.7, 1, 1, 2, 1.5, { devices: 2 }, { devices: 2, size: 0.3 }];

const SELECTORS: Selector[] = [
  { zone: "a" },
  { zone: ["b", "c"] },
  { zone: { not: "a" } },
  { zone: { not: ["b", "c"] }, ssd: true },
  { rack: 3 },
  { rack: { gt: 1, lte: 5 } },
  { rack: { gte: 4 }, zone: { exists: true } },
  { rack: { lt: 2 } },
  { ssd: { exists: false } },
  { "模型/x": "8.0" },
  [{ zone: "c" }, { rack: [0, 1], ssd: "true" }],
  {},
  [],
];

const SPREADS: (Spread | Spread[])[] = [
  { group: "web", by: "zone", maxSkew: 1 },
  { group: "web", maxPerDomain: 1 },
  { group: "db", by: "rack", maxPerDomain: 2 },
  { group: "db", maxSkew: 2 },
  { group: "db" },
  [
    { group: "web", by: "zone", maxSkew: 2 },
    { group: "cache", maxPerDomain: 2 },
  ],
];

const TOLERATIONS = [["spot"], [{ prefix: "team/" }], ["spot", "team/ml"], [{ prefix: "" }]];

export function workerResources(dice: Dice): Resources {
  return {
    CPU: dice.maybe(0.95, [2, 4, 8, 8, 16, 32, "7500m", 96]),
    memory: dice.maybe(0.9, ["8Gi", "16Gi", "64Gi", "100G", "1.5 TiB"]),
    GPU: dice.maybe(0.45, WORKER_GPUS),
    VRAM: dice.maybe(0.15, [
      { devices: 2, size: "80Gi" },
      { devices: 3, size: "24Gi" },
      { devices: 4, sizes: ["80Gi", "24Gi", 0, "40Gi"] },
    ]),
    disk: dice.maybe(0.3, [100, 1000.5, "2T", Infinity]),
    licence: dice.maybe(0.1, [0, 1, 2.555]),
  };
}

export function workerLabels(dice: Dice): WorkerSpec["labels"] {
  return {
    zone: dice.maybe(0.9, ["a", "b", "c"]),
    rack: dice.maybe(0.8, [0, 1, 2, 3, "3", 4, 5, "6e0", "top"]),
    ssd: dice.maybe(0.4, [true, true, false]),
    "模型/x": dice.maybe(0.1, [8, "8.0"]),
  };
}

export function workerFields(dice: Dice): Omit<WorkerSpec, "id"> {
  return {
    resources: workerResources(dice),
    labels: workerLabels(dice),
    taints: dice.maybe(0.2, [["spot"], ["team/ml"], ["spot", "team/web"]]),
    maxTasks: dice.maybe(0.2, [0, 1, 3, 6, Infinity]),
    draining: dice.maybe(0.1, [true, false]),
  };
}

export function taskResources(dice: Dice): Resources {
  return {
    CPU: dice.maybe(0.9, [0, 1 / 7, 0.7 + 0.1, "250m", 1, 1, 2, 2, 4, 8, 24]),
    memory: dice.maybe(0.6, ["512Mi", "1Gi", "4Gi", "6G", "30Gi"]),
    GPU: dice.maybe(0.35, TASK_GPUS),
    VRAM: dice.maybe(0.07, ["10Gi", "30Gi", { devices: 1 }, { devices: 2, size: "20Gi" }]),
    disk: dice.maybe(0.1, [0.4, 60, 333.7, "1T"]),
    licence: dice.maybe(0.04, [1e-9, 0.339, 1]),
  };
}

function preferences(dice: Dice): TaskSpec["prefer"] {
  return dice.several(3, () => ({ selector: dice.pick(SELECTORS), weight: dice.maybe(0.6, [0.5, 2, 3]) }));
}

export function taskShape(dice: Dice): TaskSpec {
  return {
    resources: taskResources(dice),
    selector: dice.maybe(0.3, SELECTORS),
    tolerations: dice.maybe(0.3, TOLERATIONS),
    prefer: dice.chance(0.2) ? preferences(dice) : undefined,
    spread: dice.maybe(0.2, SPREADS),
    priority: dice.maybe(0.4, [-1, 0, 1, 2.5]),
    tenant: dice.maybe(0.4, TENANTS),
    minimize: dice.maybe(0.15, ["rack", "模型/x"]),
    movable: dice.maybe(0.6, [true, true, true, false]),
    duration: dice.maybe(0.3, [1, 30, 500, Infinity]),
    preempt: dice.maybe(0.1, [true, false]),
  };
}
