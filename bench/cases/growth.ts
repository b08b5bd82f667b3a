// Calls whose cost should not grow with the pool, each on a pool and on one ten times as large.

import { Engine, type TaskSpec } from "taskfit";
import { poolSize, type Row, type Setting } from "../case.js";
import { ratioOf } from "../figure.js";
import { type Action, timeInTurns } from "../race.js";
import { repeating } from "../repeating.js";

const WORKERS = 10_000;
const GROWTH = 10;
const MOST_MEMBERS = 16;
const ZONES = 3;
const WEB: TaskSpec = { resources: { CPU: 1 }, spread: { group: "web", maxPerDomain: 4 } };
const DATABASE: TaskSpec = { resources: { CPU: 1 }, spread: { group: "db", by: "zone", maxPerDomain: 1 } };
const REPLICA: TaskSpec = { resources: { CPU: 1 }, spread: { group: "replica", by: "zone", maxPerDomain: 2 } };
const REPLICAS = Array.from({ length: 2 * ZONES + 1 }, () => REPLICA);

/** Packs a group into an empty pool, and releases it. */
function packing(size: number, members: number, task: TaskSpec): Action {
  const engine = new Engine();
  for (let i = 0; i < size; i++) engine.addWorker({ id: `node-${i}`, resources: { CPU: 96, GPU: { devices: 8 } } });
  const group = Array.from({ length: members }, () => task);
  return repeating(() => {
    const placements = engine.placeGroup(group, "pack");
    if (!placements) throw new Error("the group was refused");
    for (const { lease } of placements) engine.release(lease);
  });
}

/** Repeats a step on a pool where every worker holds two web tasks, and every zone a database. */
function spreading(size: number, step: (engine: Engine, serial: number) => void): Action {
  const engine = new Engine();
  for (let i = 0; i < size; i++) {
    const id = `node-${i}`;
    engine.addWorker({ id, resources: { CPU: 16 }, labels: { zone: i % ZONES, load: 0 } });
    engine.adopt(WEB, id);
    engine.adopt(WEB, id);
  }
  for (let zone = 0; zone < ZONES; zone++) engine.place(DATABASE);
  let serial = 0;
  return repeating(() => step(engine, ++serial));
}

function placeWeb(engine: Engine): void {
  if (!engine.release(engine.place(WEB)?.lease ?? 0)) throw new Error("the task found no worker");
}

function refuseDatabase(engine: Engine): void {
  if (engine.place(DATABASE)) throw new Error("a zone took a second database");
}

function refuseReplicas(engine: Engine): void {
  if (engine.placeGroup(REPLICAS, "spread")) throw new Error("the zones took too many replicas");
}

function relabelAndPlaceWeb(engine: Engine, load: number): void {
  engine.updateWorker("node-0", { labels: { zone: 0, load } });
  placeWeb(engine);
}

export function growth(setting: Setting): Row[] {
  const workers = poolSize(setting, WORKERS);
  const fewer = Math.max(Math.round(workers / GROWTH), ZONES);
  const members = Math.min(MOST_MEMBERS, fewer);
  const row = (call: string, actionOn: (size: number) => Action): Row => {
    const [small, large] = timeInTurns([actionOn(fewer), actionOn(workers)]);
    return { call, workers, "on a tenth µs": small, µs: large, "x a tenth": ratioOf(large, small) };
  };
  const packRow = (kind: string, task: TaskSpec): Row =>
    row(`pack ${members}, ${kind}`, (size) => packing(size, members, task));
  return [
    packRow("GPU: 8", { resources: { CPU: 8, GPU: 8 } }),
    packRow("GPU: { devices: 8 }", { resources: { CPU: 8, GPU: { devices: 8 } } }),
    packRow("one a worker", { resources: { GPU: 1 }, spread: { group: "job", maxPerDomain: 1 } }),
    row("spread by worker", (size) => spreading(size, placeWeb)),
    row("spread, every zone full", (size) => spreading(size, refuseDatabase)),
    row("a group with one member too many for the zones", (size) => spreading(size, refuseReplicas)),
    row("spread, after another label changes", (size) => spreading(size, relabelAndPlaceWeb)),
  ];
}
