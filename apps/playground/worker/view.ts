// A pool and its refused tasks, as the page shows them.

import { type Amount, type Explanation, parseQuantity, type Quantity, type TaskSpec } from "taskfit";
import type { TaskFile } from "../../files/index.js";
import { formatAmount } from "../../support/format.js";
import type { Focus, PoolView, TaskSummary } from "../messages.js";
import type { UsageReader } from "./usage-reader.js";

interface Pool {
  tasks: TaskFile;
  usageReader: UsageReader;
  placed: number;
  /** The indices of the tasks. */
  refused: readonly number[];
  explain(task: number): Explanation;
}

function showQuantity(quantity: Quantity): string {
  return formatAmount(parseQuantity(quantity));
}

function showAmount(amount: Amount): string {
  if (typeof amount !== "object") return showQuantity(amount);
  if (amount.sizes) return amount.sizes.map(showQuantity).join(" + ");
  return amount.size === undefined ? String(amount.devices) : `${amount.devices} × ${showQuantity(amount.size)}`;
}

export function describeResources({ resources = {} }: Pick<TaskSpec, "resources">): string {
  const parts = Object.entries(resources).flatMap(([name, amount]) => (amount ? `${showAmount(amount)} ${name}` : []));
  return parts.join(" · ") || "no resources";
}

export function viewOf(pool: Pool, focus: Focus, remarkOn: (task: number) => string): PoolView {
  const { tasks, usageReader, placed, refused } = pool;
  const specAt = (index: number): TaskSpec => tasks.specs[index] as TaskSpec;
  const summaryOf = (index: number): TaskSummary => ({
    index,
    id: tasks.ids[index] as string,
    asks: describeResources(specAt(index)),
  });
  const reasonFor = (index: number): PoolView["reason"] => ({
    ...summaryOf(index),
    ...pool.explain(index),
    remark: remarkOn(index),
  });
  return {
    usage: usageReader.usage(),
    placed,
    refused: refused.length,
    firstRefused: refused.slice(0, focus.listed).map(summaryOf),
    worker: usageReader.workerAt(focus.worker),
    reason: focus.task !== undefined && refused.includes(focus.task) ? reasonFor(focus.task) : undefined,
  };
}
