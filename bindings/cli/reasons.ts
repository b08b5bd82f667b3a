import type { Engine } from "../engine/engine.js";
import type { Placement, TaskSpec } from "../engine/types.js";
import { formatCount } from "./report.js";

const MOST_PRINTED = 3;

/** For each task that was not placed, why it does not fit the pool as it is now. Tasks that are alike share one look. */
export function reasonsFor(engine: Engine, tasks: TaskSpec[], results: (Placement | null)[]): (string | undefined)[] {
  const byShape = new Map<string, string>();
  return tasks.map((task, index) => {
    if (results[index]) return undefined;
    const shape = JSON.stringify({ ...task, id: undefined });
    if (!byShape.has(shape)) byShape.set(shape, engine.explain(task).message);
    return byShape.get(shape);
  });
}

/** The commonest first. */
export function printReasons(reasons: (string | undefined)[]): void {
  const counts = new Map<string, number>();
  for (const reason of reasons) {
    if (reason) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  if (counts.size > 0) console.log("\nNot placed, by the commonest reasons:");
  for (const [reason, count] of [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_PRINTED))
    console.log(`  ${formatCount(count)} ${count === 1 ? "task" : "tasks"}: ${reason}`);
}
