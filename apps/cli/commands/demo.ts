import { Engine, POLICIES, type Policy, type TaskSpec, type WorkerSpec } from "taskfit";
import { formatCount, formatPercent, formatTable } from "../../support/format.js";
import { Random } from "../../support/random.js";
import { generateTask, generateWorkers } from "../../support/sample-cluster.js";

const WORKERS = 10_000;
/** A little more than the cluster can hold, so that the policies differ. */
const TASKS = 56_000;
const RESOURCES = ["CPU", "memory", "GPU"];

function fill(policy: Policy, workers: WorkerSpec[], tasks: TaskSpec[]): { row: string[]; reason?: string } {
  const engine = new Engine({ policy });
  for (const worker of workers) engine.addWorker(worker);
  const start = performance.now();
  const placements = engine.placeAll(tasks);
  const seconds = (performance.now() - start) / 1000;
  const { capacity, free } = engine.totals();
  const shares = RESOURCES.map((name) => formatPercent(1 - (free[name] as number) / (capacity[name] as number)));
  const row = [policy, formatCount(placements.filter(Boolean).length), ...shares, formatCount(tasks.length / seconds)];
  const refused = tasks[placements.lastIndexOf(null)];
  return { row, reason: refused && engine.explain(refused).message };
}

export function demo(): void {
  const random = new Random(1);
  const workers = generateWorkers(WORKERS, random);
  const tasks = Array.from({ length: TASKS }, () => generateTask(random));
  console.log(
    `Offering ${formatCount(TASKS)} tasks to ${formatCount(WORKERS)} CPU and GPU workers, under each policy.\n`,
  );
  const fills = POLICIES.map((policy) => fill(policy, workers, tasks));
  console.log(formatTable([["policy", "placed", ...RESOURCES, "decisions/s"], ...fills.map(({ row }) => row)]));
  const { row, reason } = fills.find((each) => each.reason) ?? {};
  if (row) console.log(`\nThe last task that ${row[0]} could not place:\n  ${reason}`);
}
