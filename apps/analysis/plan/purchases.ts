// A plan by type: how many, what they cost, and what fills them.

import { Engine } from "../../../bindings/engine/engine.js";
import type { Plan, WorkerType } from "../../../bindings/engine/plan.js";
import type { TaskSpec } from "../../../bindings/engine/types.js";
import { decimalsFor } from "../../support/amounts.js";
import { totalsOf } from "../../support/format.js";
import { addWorkerOf } from "./worker-types.js";

/** With this much to spare of everything, something else than a resource sets the number of workers. */
const LEAST_LIMITING = 0.5;

export interface Purchase {
  type: string;
  count: number;
  /** Of them all. */
  cost: number;
  tasks: number;
  /** The share in use of each finite resource, overhead included, and of `maxTasks`. The fullest is first. */
  used: [name: string, share: number][];
}

function purchaseOf(type: WorkerType, loads: readonly number[][], tasks: readonly TaskSpec[]): Purchase {
  const engine = new Engine({ policy: "first-fit", decimals: decimalsFor([type]) });
  for (const [number, load] of loads.entries()) {
    const id = String(number);
    addWorkerOf(engine, type, id);
    for (const index of load) engine.adopt({ resources: tasks[index]?.resources }, id);
  }
  const count = loads.length;
  const held = loads.reduce((sum, load) => sum + load.length, 0);
  const used: Purchase["used"] = Array.from(totalsOf(engine.workers()), ([name, total]) => [
    name,
    Math.min(1, total.used / total.capacity),
  ]);
  const { maxTasks = Infinity, cost = 1 } = type;
  if (maxTasks < Infinity) used.push(["maxTasks", held / (count * maxTasks)]);
  return { type: type.id, count, cost: count * cost, tasks: held, used: used.sort(([, a], [, b]) => b - a) };
}

/** The largest cost first. */
export function purchasesOf(plan: Plan, types: readonly WorkerType[], tasks: readonly TaskSpec[]): Purchase[] {
  const loads = new Map(types.map(({ id }): [string, number[][]] => [id, []]));
  for (const worker of plan.workers) loads.get(worker.type)?.push(worker.tasks);
  return types
    .filter(({ id }) => loads.get(id)?.length)
    .map((type) => purchaseOf(type, loads.get(type.id) ?? [], tasks))
    .sort((a, b) => b.cost - a.cost);
}

/** The fullest resource of the type that most is spent on, unless even that has much to spare. */
export function limitOf([largest]: readonly Purchase[]): Purchase["used"][number] | undefined {
  const fullest = largest?.used[0];
  return fullest && fullest[1] >= LEAST_LIMITING ? fullest : undefined;
}
