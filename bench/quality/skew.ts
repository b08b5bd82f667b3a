// What `maxSkew` costs in a plan, beside the same even spread under `maxPerDomain`.

import { Engine, type Plan, planCapacity, type Spread, type TaskSpec, type WorkerType } from "taskfit";
import { formatCount } from "../../apps/support/format.js";
import { Random } from "../../apps/support/random.js";
import { cpuSecondsSince } from "./runs.js";

interface Workload {
  name: string;
  services: number;
  /** Of each service, in each zone. */
  share: number;
  needs: (random: Random, service: number) => TaskSpec["resources"];
}

const ZONES = ["a", "b", "c"];
const TYPES: WorkerType[] = ZONES.flatMap((zone) => [
  { id: `small-${zone}`, cost: 4, resources: { CPU: 4, memory: 16 }, labels: { zone } },
  { id: `large-${zone}`, cost: 15, resources: { CPU: 16, memory: 64 }, labels: { zone } },
  { id: `gpu-${zone}`, cost: 60, resources: { CPU: 16, memory: 64, GPU: { devices: 4 } }, labels: { zone } },
]);

const ofService: Workload["needs"] = (_, service) => ({ CPU: 0.25 * (1 + (service % 7)), memory: 1 + (service % 5) });
const WORKLOADS: Workload[] = [
  { name: "1 service", services: 1, share: 100, needs: ofService },
  { name: "5 services", services: 5, share: 60, needs: ofService },
  {
    name: "4 services, mixed shares of GPUs",
    services: 4,
    share: 30,
    needs: (random) => ({ CPU: 0.5, GPU: random.between(2, 7) / 10 }),
  },
  { name: "200 services", services: 200, share: 50, needs: ofService },
];

function tasksOf({ services, share, needs }: Workload, limit: Omit<Spread, "group">): TaskSpec[] {
  const random = new Random(1);
  return Array.from({ length: services * share * ZONES.length }, (_, index) => ({
    resources: needs(random, index % services),
    spread: { group: `service-${index % services}`, by: "zone", ...limit },
  }));
}

/** Throws unless an engine takes every task where and when the plan says. */
function audit({ workers, order }: Required<Plan>, tasks: TaskSpec[]): void {
  const engine = new Engine();
  const workerOf = new Map<number, string>();
  for (const [position, worker] of workers.entries()) {
    const { cost, ...type } = TYPES.find(({ id }) => id === worker.type) as WorkerType;
    engine.addWorker({ ...type, id: String(position) });
    for (const index of worker.tasks) workerOf.set(index, String(position));
  }
  const placed = order.filter((index) => engine.place({ ...tasks[index], worker: workerOf.get(index) }));
  if (placed.length < tasks.length) throw new Error("a task was left out, or does not fit");
}

function row(workload: Workload): string[] {
  const tasks = tasksOf(workload, { maxSkew: 1 });
  const capped = planCapacity(tasksOf(workload, { maxPerDomain: workload.share }), TYPES);
  const start = process.cpuUsage();
  const ordered = planCapacity(tasks, TYPES, { ordered: true });
  const seconds = cpuSecondsSince(start);
  audit(ordered, tasks);
  const counts = [tasks.length, capped.cost, ordered.cost, planCapacity(tasks, TYPES).cost];
  return [workload.name, ...counts.map(formatCount), `${seconds.toFixed(2)} s`];
}

/** The first row has the headings. */
export function skewTable(): string[][] {
  return [["Input", "Tasks", "maxPerDomain", "maxSkew, ordered", "maxSkew", "Time, ordered"], ...WORKLOADS.map(row)];
}
