// What each kind of request costs in a large pool, beside the same work without it.

import { Engine, type TaskSpec } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { poolSize, type Row, type Setting } from "../case.js";
import { Churn, type Contender, deciding } from "../churn.js";
import { ratioOf } from "../figure.js";
import { type Action, timeInTurns } from "../race.js";
import { repeating } from "../repeating.js";
import { clusterWorkload, type Workload } from "../workloads.js";

const WORKERS = 100_000;
/** The trace's nodes a hundred times, as for `racks`. */
const PLACEMENT_WORKERS = 152_300;
const ZONES = [..."abcdefgh"];
const GENERATIONS = 10;
const GROUPS = 100;

function inOneZone(random: Random): TaskSpec {
  return { selector: { zone: random.pick(ZONES) } };
}

const FEATURES: Record<string, (random: Random) => TaskSpec> = {
  "equality selector": inOneZone,
  "list selector": (random) => ({ selector: { zone: [0, 1, 2].map(() => random.pick(ZONES)) } }),
  not: (random) => ({ selector: { zone: { not: random.pick(ZONES) } } }),
  "numeric condition": (random) => ({ selector: { generation: { gte: random.between(1, GENERATIONS / 2) } } }),
  prefer: (random) => ({ prefer: [{ selector: { zone: random.pick(ZONES) } }] }),
  "spread by zone": (random) => ({ spread: { group: `g${random.between(1, GROUPS)}`, by: "zone", maxSkew: 1 } }),
  "spread by worker": (random) => ({ spread: { group: `g${random.between(1, GROUPS)}`, maxPerDomain: 1 } }),
};

/** Version 1.0 has no `minimize`, `sizes` or `move`. */
function decidingIfKnown(workload: Workload): Contender | undefined {
  return "move" in Engine.prototype ? deciding(workload) : undefined;
}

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

/** A quarter of the workers have a taint, which half of the tasks tolerate. */
function withTaints(workload: Workload): Workload {
  const workers = workload.workers.map((worker, index) => ({ ...worker, taints: index % 4 === 0 ? ["spot"] : [] }));
  return withFeature({ ...workload, workers }, (random) => ({ tolerations: [random.pick(["spot", "reserved"])] }));
}

function withOwnPrices(workload: Workload): Workload {
  const random = new Random(7);
  const workers = workload.workers.map((worker) => ({ ...worker, labels: { price: random.between(1e8, 1e9) / 1e8 } }));
  return withFeature({ ...workload, workers }, () => ({ minimize: "price" }));
}

/** On each worker that has several GPUs, the first is of half the size. */
function withMixedDevices(workload: Workload): Workload {
  const workers = workload.workers.map((worker) => {
    const resources = Object.entries(worker.resources ?? {}).map(([name, amount]) => {
      if (typeof amount !== "object" || amount.devices < 2) return [name, amount];
      return [name, { devices: amount.devices, sizes: [0.5, ...Array(amount.devices - 1).fill(1)] }];
    });
    return { ...worker, resources: Object.fromEntries(resources) };
  });
  return { ...workload, workers };
}

/** With `between`, the pool changes before each call. */
function explaining(engine: Engine, { tasks }: Workload, between?: Contender): Action {
  let step = 0;
  return repeating(() => {
    between?.advance(1);
    engine.explain(tasks[step++ % tasks.length] as TaskSpec);
  });
}

type RowMaker = (feature: string, entrant: Action | Contender | undefined) => Row;

function rowBeside(ordinary: Contender, workers: number): RowMaker {
  return (feature, entrant) => {
    const [time, plain] = timeInTurns([entrant, ordinary]);
    return { feature, workers, µs: time, "plain µs": plain.value, "x plain": ratioOf(time, plain) };
  };
}

function requestRows(setting: Setting): Row[] {
  const workers = poolSize(setting, WORKERS);
  const workload = labelled(clusterWorkload(workers, setting.trace));
  const churn = new Churn(workload, "best-fit");
  const explained = new Churn(workload, "best-fit");
  const row = rowBeside(churn.contender(), workers);
  return [
    row("ids", new Churn(workload, "best-fit", { hasIds: true }).contender()),
    row("tolerations", deciding(withTaints(workload))),
    ...Object.entries(FEATURES).map(([name, feature]) => row(name, deciding(withFeature(workload, feature)))),
    row("explain", explaining(explained.engine, workload, explained.contender())),
    row(
      "explain with a selector",
      explaining(explained.engine, withFeature(workload, inOneZone), explained.contender()),
    ),
    // Between its rounds, the plain decisions change much of this pool.
    row("explain, in bursts", explaining(churn.engine, workload)),
  ];
}

function placementRows(setting: Setting): Row[] {
  const workers = poolSize(setting, PLACEMENT_WORKERS);
  const workload = labelled(clusterWorkload(workers, setting.trace));
  const row = rowBeside(deciding(workload), workers);
  return [
    row("minimize, 10 values", decidingIfKnown(withFeature(workload, () => ({ minimize: "generation" })))),
    row("minimize, all different", decidingIfKnown(withOwnPrices(workload))),
    row("sizes", decidingIfKnown(withMixedDevices(workload))),
  ];
}

export function features(setting: Setting): Row[] {
  return [...requestRows(setting), ...placementRows(setting)];
}
