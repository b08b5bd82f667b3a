// A capacity plan, as `taskfit plan` makes it, and the pool that buying it would give.

import { Engine, type Plan, type TaskSpec } from "taskfit";
import { forNewNodes } from "../../analysis/plan/pods.js";
import { limitOf, purchasesOf } from "../../analysis/plan/purchases.js";
import { planFor } from "../../analysis/plan/solve.js";
import { addWorkerOf, poolOfTypes } from "../../analysis/plan/worker-types.js";
import { matchNames, type TaskFile, type TypeFile } from "../../files/index.js";
import { decimalsFor } from "../../support/amounts.js";
import { plural } from "../../support/format.js";
import type { Focus, PlanSummary, PoolView } from "../messages.js";
import type { Inputs } from "./inputs.js";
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

function summaryOf(plan: Plan, tasks: TaskFile, types: TypeFile, daemonSets: number): PlanSummary {
  const purchases = purchasesOf(plan, types.specs, tasks.specs);
  const rows = types.specs.map((type) => ({
    id: type.id,
    has: describeResources(type),
    cost: type.cost ?? 1,
    count: purchases.find((purchase) => purchase.type === type.id)?.count ?? 0,
  }));
  const held = `Runs ${plural(tasks.ids.length - plan.unplaceable.length, "task")} at once`;
  const leftOut = plan.unplaceable.length > 0 ? `, and leaves out ${plural(plan.unplaceable.length, "task")}` : "";
  const overhead = daemonSets > 0 ? `. Counts ${plural(daemonSets, "DaemonSet")} as overhead` : "";
  const { cost, lowerBound } = plan;
  return { types: rows, cost, lowerBound, limit: limitOf(purchases)?.[0], caption: held + leftOut + overhead };
}

export class PlannedPool {
  readonly summary: PlanSummary;
  readonly tasks: TaskFile;
  readonly usageReader: UsageReader;
  readonly engine: Engine;
  readonly placed: number;
  readonly refused: number[];

  constructor(inputs: Inputs, costs: ReadonlyMap<string, number>) {
    const listed = withCosts(inputs.types(), costs);
    // A plan for no tasks checks the types, which the next step relies on.
    planFor(listed, { ...inputs.tasks, specs: [] });
    const { types, tasks, daemonSets } = forNewNodes(listed, matchNames(listed, inputs.tasks));
    const plan = planFor(types, tasks);
    this.summary = summaryOf(plan, tasks, types, daemonSets);
    this.tasks = tasks;
    this.usageReader = new UsageReader(buy(plan, tasks, types), tasks.specs);
    this.engine = poolOfTypes(types);
    this.refused = plan.unplaceable;
    this.placed = tasks.specs.length - plan.unplaceable.length;
  }

  view(focus: Focus): PoolView {
    const view = viewOf(this, focus, () => "That is with one new worker of each type.");
    // The engine holds a worker's overhead as one more task.
    return { ...view, worker: view.worker && { ...view.worker, tasks: view.worker.tasks - 1 } };
  }
}
