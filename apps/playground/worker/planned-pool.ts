// A capacity plan, as `taskfit plan` makes it, and the pool that buying it would give.

import { Engine, type Explanation, type Plan, type TaskSpec } from "taskfit";
import { notesOf } from "../../analysis/inputs.js";
import type { PlanInputs } from "../../analysis/plan/inputs.js";
import { limitOf, purchasesOf } from "../../analysis/plan/purchases.js";
import { planFor } from "../../analysis/plan/solve.js";
import { addWorkerOf, poolOfTypes } from "../../analysis/plan/worker-types.js";
import { workerStates } from "../../analysis/pool.js";
import type { TaskFile, TypeFile } from "../../files/index.js";
import { decimalsFor } from "../../support/amounts.js";
import { plural } from "../../support/format.js";
import type { Focus, PlanSummary, PoolView } from "../messages.js";
import { UsageReader } from "./usage-reader.js";
import { describeResources, viewOf } from "./view.js";

function withCosts(types: TypeFile, costs: ReadonlyMap<string, number>): TypeFile {
  return { ...types, specs: types.specs.map((type) => ({ ...type, cost: costs.get(type.id) ?? type.cost })) };
}

function buy(plan: Plan, tasks: TaskFile, types: TypeFile): Engine {
  const engine = new Engine({ decimals: decimalsFor(types.specs) });
  for (const type of types.specs) {
    for (const [number, worker] of plan.workers.filter((each) => each.type === type.id).entries()) {
      const id = `${type.id} #${number + 1}`;
      addWorkerOf(engine, type, id);
      for (const index of worker.tasks) engine.adopt(tasks.specs[index] as TaskSpec, id);
    }
  }
  return engine;
}

function summaryOf(plan: Plan, tasks: TaskFile, types: TypeFile): PlanSummary {
  const purchases = purchasesOf(plan, types.specs, tasks.specs);
  const rows = types.specs.map((type) => ({
    id: type.id,
    has: describeResources(type),
    cost: type.cost ?? 1,
    count: purchases.find((purchase) => purchase.type === type.id)?.count ?? 0,
  }));
  const held = `Runs ${plural(tasks.ids.length - plan.unplaceable.length, "task")} at once`;
  const leftOut = plan.unplaceable.length > 0 ? `, and leaves out ${plural(plan.unplaceable.length, "task")}` : "";
  const { cost, lowerBound } = plan;
  return {
    types: rows,
    cost,
    lowerBound,
    limit: limitOf(purchases)?.[0],
    caption: held + leftOut,
    notes: notesOf(types, tasks),
  };
}

export class PlannedPool {
  readonly summary: PlanSummary;
  readonly tasks: TaskFile;
  readonly usageReader: UsageReader;
  readonly placed: number;
  readonly refused: number[];
  readonly #oneOfEach: Engine;

  constructor({ types: listed, tasks }: PlanInputs, costs: ReadonlyMap<string, number>) {
    const types = withCosts(listed, costs);
    const plan = planFor(types, tasks);
    const bought = buy(plan, tasks, types);
    this.summary = summaryOf(plan, tasks, types);
    this.tasks = tasks;
    this.usageReader = new UsageReader((ids) => workerStates(bought, ids), tasks.specs);
    this.#oneOfEach = poolOfTypes(types);
    this.refused = plan.unplaceable;
    this.placed = tasks.specs.length - plan.unplaceable.length;
  }

  explain(task: number): Explanation {
    return this.#oneOfEach.explain(this.tasks.specs[task] as TaskSpec);
  }

  view(focus: Focus): PoolView {
    const view = viewOf(this, focus, () => "That is with one new worker of each type.");
    // The engine holds a worker's overhead as one more task.
    return { ...view, worker: view.worker && { ...view.worker, tasks: view.worker.tasks - 1 } };
  }
}
