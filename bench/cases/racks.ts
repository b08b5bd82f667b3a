// A gang of 64 within one of 4,000 racks, beside the same gang with no such rule, in a pool that is 85% full.

import type { GroupOptions, GroupStrategy, TaskSpec } from "taskfit";
import { poolSize, type Row, type Setting } from "../case.js";
import { Churn } from "../churn.js";
import { ratioOf } from "../figure.js";
import { timeInTurns } from "../race.js";
import { repeating } from "../repeating.js";
import { clusterWorkload } from "../workloads.js";
import { tryGroup } from "./place-group.js";

const WORKERS = 152_300;
const RACKS = 4000;
const GANG: TaskSpec[] = Array.from({ length: 64 }, () => ({ resources: { CPU: 4 } }));
const WITHIN: GroupOptions = { within: "rack" };
const STRATEGIES: readonly GroupStrategy[] = ["pack", "spread"];

function row({ engine, workload }: Churn, strategy: GroupStrategy): Row {
  if (!tryGroup(engine, GANG, strategy, WITHIN)) throw new Error("no rack has room for the gang");
  const [plain, within] = timeInTurns([
    repeating(() => tryGroup(engine, GANG, strategy)),
    repeating(() => tryGroup(engine, GANG, strategy, WITHIN)),
  ]);
  return {
    strategy,
    workers: workload.workers.length,
    "µs anywhere": plain,
    "µs within a rack": within,
    "times as long": ratioOf(within, plain),
  };
}

export function racks(setting: Setting): Row[] {
  const workload = clusterWorkload(poolSize(setting, WORKERS), setting.trace);
  const workers = workload.workers.map((worker, index) => ({
    ...worker,
    labels: { ...worker.labels, rack: Math.floor((index * RACKS) / WORKERS) },
  }));
  const churn = new Churn({ ...workload, workers }, "best-fit");
  return STRATEGIES.map((strategy) => row(churn, strategy));
}
