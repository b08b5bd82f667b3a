// What each kind of request costs on 100,000 workers, beside the same work without it.

import type { TaskSpec } from "taskfit";
import { Random } from "../../apps/support/random.js";
import type { Row, Setting } from "../case.js";
import { Churn, deciding } from "../churn.js";
import { type Action, timeInTurns } from "../race.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

const WORKERS = 100_000;
const ZONES = [..."abcdefgh"];
const GENERATIONS = 10;
const GROUPS = 100;

const FEATURES: Record<string, (random: Random) => TaskSpec> = {
  "equality selector": (random) => ({ selector: { zone: random.pick(ZONES) } }),
  "list selector": (random) => ({ selector: { zone: [0, 1, 2].map(() => random.pick(ZONES)) } }),
  not: (random) => ({ selector: { zone: { not: random.pick(ZONES) } } }),
  "numeric condition": (random) => ({ selector: { generation: { gte: random.between(1, GENERATIONS / 2) } } }),
  prefer: (random) => ({ prefer: [{ selector: { zone: random.pick(ZONES) } }] }),
  "spread by zone": (random) => ({ spread: { group: `g${random.between(1, GROUPS)}`, by: "zone", maxSkew: 1 } }),
  "spread by worker": (random) => ({ spread: { group: `g${random.between(1, GROUPS)}`, maxPerDomain: 1 } }),
};

function labelled(workload: Workload): Workload {
  const random = new Random(5);
  const labels = (): Record<string, string | number> => ({
    zone: random.pick(ZONES),
    generation: random.between(1, GENERATIONS),
  });
  return { ...workload, workers: workload.workers.map((worker) => ({ ...worker, labels: labels() })) };
}

function withFeature(workload: Workload, feature: (random: Random) => TaskSpec): Workload {
  const random = new Random(6);
  // Spreading would give each of these objects a hidden class of its own.
  return { ...workload, tasks: workload.tasks.map((task) => Object.assign({}, task, feature(random))) };
}

function explaining(workload: Workload): Action {
  const { engine } = new Churn(workload, "best-fit");
  let step = 0;
  return (repeats) => {
    for (let i = 0; i < repeats; i++) engine.explain(workload.tasks[step++ % workload.tasks.length] as TaskSpec);
  };
}

function row(feature: string, actions: Action[]): Row {
  const [time = Number.NaN, plain = Number.NaN] = timeInTurns(actions);
  return { feature, µs: time, "plain µs": plain, "x plain": time / plain };
}

export function features({ trace }: Setting): Row[] {
  const workload = labelled(clusterWorkload(WORKERS, trace));
  const plain = deciding(workload);
  return [
    row("8 resources, beside 4", [deciding(distinctWorkload(WORKERS, 8)), deciding(distinctWorkload(WORKERS))]),
    ...Object.entries(FEATURES).map(([name, feature]) => row(name, [deciding(withFeature(workload, feature)), plain])),
    row("explain", [explaining(workload), plain]),
  ];
}
