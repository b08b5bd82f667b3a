// A plan by type: how many, what they cost, and what fills them.

import { Engine, type Plan, type TaskSpec, type WorkerType } from "taskfit";
import { decimalsFor } from "../../support/amounts.js";
import { withoutNoise } from "../../support/format.js";
import { usageOf } from "../usage.js";
import { addWorkerOf } from "./worker-types.js";

/** A resource limits the plan only if at least this share of it is in use. */
const MIN_LIMITING_SHARE = 0.5;

export interface Purchase {
  type: string;
  count: number;
  /** The total for all `count` workers. */
  cost: number;
  tasks: number;
  /** The share in use of each finite resource, overhead included, and of `maxTasks`. The fullest is first. */
  used: [name: string, share: number][];
}

/** The workers of one type, holding the tasks that the plan gives each of them. */
function poolOfType(type: WorkerType, loads: readonly number[][], tasks: readonly TaskSpec[]): Engine {
  const engine = new Engine({ policy: "first-fit", decimals: decimalsFor([type]) });
  for (const [number, load] of loads.entries()) {
    const id = String(number);
    addWorkerOf(engine, type, id);
    for (const index of load) engine.adopt({ resources: tasks[index]?.resources }, id);
  }
  return engine;
}

/** In the order of the type's own resources, which decides between equal shares. */
function sharesInUse(type: WorkerType, pool: Engine): Purchase["used"] {
  const usage = usageOf([pool.totals()]);
  return Object.keys(type.resources ?? {}).flatMap((name): Purchase["used"] => {
    const total = usage.get(name);
    return total ? [[name, withoutNoise(Math.min(1, total.used / total.capacity))]] : [];
  });
}

function purchaseOf(type: WorkerType, loads: readonly number[][], tasks: readonly TaskSpec[]): Purchase {
  const count = loads.length;
  const held = loads.reduce((sum, load) => sum + load.length, 0);
  const used = sharesInUse(type, poolOfType(type, loads, tasks));
  const { maxTasks = Infinity, cost = 1 } = type;
  if (maxTasks < Infinity) used.push(["maxTasks", held / (count * maxTasks)]);
  return {
    type: type.id,
    count,
    cost: withoutNoise(count * cost),
    tasks: held,
    used: used.sort(([, a], [, b]) => b - a),
  };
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

/** The fullest resource of the type with the largest cost, if it is full enough to limit the plan. */
export function limitOf([largest]: readonly Purchase[]): Purchase["used"][number] | undefined {
  const fullest = largest?.used[0];
  return fullest && fullest[1] >= MIN_LIMITING_SHARE ? fullest : undefined;
}
