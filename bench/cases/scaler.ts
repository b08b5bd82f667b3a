import type { Resources } from "taskfit";
import { type Capabilities, SimplePolicy } from "taskfit/scaler";
import { Random } from "../../apps/support/random.js";
import { poolSize, type Row, type Setting } from "../case.js";
import { costOf, median } from "../figure.js";
import { takeAny } from "../take-any.js";
import { inRounds } from "../turns.js";
import { clusterWorkload, type Workload } from "../workloads.js";

const WORKERS = 15_230;
const TASKS_PER_WORKER = 4;
const QUEUE_SIZE = 1000;
/** Tasks are removed and assigned in batches of this many, so that the two calls can be timed apart. */
const BATCH = 1000;
const BATCHES = 50;
const ROUNDS = 7;

function capabilitiesOf(resources: Resources | undefined): Capabilities {
  return resources?.GPU ? { gpu: -1 } : {};
}

function policyOf(allocate: string, { workers }: Workload): SimplePolicy {
  const policy = new SimplePolicy(`allocate=${allocate}; scaling=no`);
  for (const { id, resources, labels } of workers) {
    const model = labels?.model ? { [String(labels.model)]: -1 } : {};
    policy.addWorker(id, { ...capabilitiesOf(resources), ...model }, QUEUE_SIZE);
  }
  return policy;
}

/** In µs a call. Every call must name a worker. */
function timeEach<T>(inputs: readonly T[], call: (input: T) => string | null): number {
  const start = performance.now();
  for (const input of inputs) {
    if (call(input) === null) throw new Error("a task was refused, or lost");
  }
  return ((performance.now() - start) * 1000) / inputs.length;
}

/** Returns a round of churn, in which random tasks end and ones with new ids arrive. It gives µs for each call. */
function churn(allocate: string, workload: Workload): () => { assign: number; remove: number } {
  const policy = policyOf(allocate, workload);
  const needs = workload.tasks.map(({ resources }) => capabilitiesOf(resources));
  const random = new Random(5);
  const held: string[] = [];
  let arrived = 0;
  const arrive = (): { taskId: string; capabilities: Capabilities } => {
    const taskId = `task-${arrived++}`;
    held.push(taskId);
    return { taskId, capabilities: random.pick(needs) };
  };
  const end = (): string => takeAny(held, random);
  while (held.length < Math.max(workload.workers.length * TASKS_PER_WORKER, BATCH)) policy.assignTask(arrive());
  return () => {
    const times = { assign: 0, remove: 0 };
    for (let batch = 0; batch < BATCHES; batch++) {
      times.remove += timeEach(Array.from({ length: BATCH }, end), (taskId) => policy.removeTask(taskId)) / BATCHES;
      times.assign += timeEach(Array.from({ length: BATCH }, arrive), (task) => policy.assignTask(task)) / BATCHES;
    }
    return times;
  };
}

function row(allocate: string, workload: Workload): Row {
  // The first round warms up.
  const rounds = inRounds(ROUNDS + 1, churn(allocate, workload)).slice(1);
  const assign = rounds.map((round) => round.assign);
  const remove = rounds.map((round) => round.remove);
  const pool = { allocate, workload: workload.name, workers: workload.workers.length };
  return {
    ...pool,
    "remove µs": costOf(remove),
    "assign µs": costOf(assign),
    "assigned a second": 1e6 / median(assign),
  };
}

/** `assignTask` and `removeTask`, under each way of allocating. */
export function scaler(setting: Setting): Row[] {
  const workload = clusterWorkload(poolSize(setting, WORKERS), setting.trace);
  return [row("capability", workload), row("even_load", workload)];
}
