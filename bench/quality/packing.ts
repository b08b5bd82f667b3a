import type { Policy, TaskSpec, WorkerSpec } from "taskfit";
import { distinctWorkload } from "../workloads.js";
import { type Cluster, churn, fill, type Method, mean, type Outcome } from "./runs.js";
import { arrivals, nodeOrder, readNodes, readPods, TASK_LISTS, totalOf, upTo } from "./trace.js";

const POLICIES: Policy[] = ["best-fit", "first-fit", "min-fragmentation"];
/** With departures, the arrivals add up to this many times the capacity. */
const TURNOVERS = 4;

function percent(shares: readonly number[], digits = 2): string {
  return (100 * mean(shares)).toFixed(digits);
}

/** The published protocol draws 130% of the capacity, and is read at 100%. A batch is drawn at 100%. */
function traceCluster(nodes: WorkerSpec[], pods: TaskSpec[], method: Method, seed: number): Cluster {
  const capacity = totalOf(nodes, "GPU");
  const drawn = arrivals(pods, "GPU", Math.round(capacity * (method === "optimize" ? 1 : 1.3)), seed);
  return { workers: nodeOrder(nodes, seed), tasks: upTo(drawn, "GPU", capacity), measured: "GPU" };
}

function describe(outcomes: readonly Outcome[]): string {
  const all = (field: keyof Outcome): number[] => outcomes.map((outcome) => outcome[field]);
  return `${percent(all("allocated"))} (${percent(all("placed"), 1)}, ${percent(all("othersPlaced"), 1)})`;
}

export function traceTable(folder: string, seeds: readonly number[]): string[][] {
  const methods: Method[] = [...POLICIES, "optimize"];
  const nodes = readNodes(folder);
  const lists = TASK_LISTS.map((list) => readPods(folder, list));
  const cell = (method: Method, pods: TaskSpec[]): string =>
    describe(seeds.map((seed) => fill(method, traceCluster(nodes, pods, method, seed))));
  return [
    ["% of GPUs (of tasks, of CPU-only tasks)", ...TASK_LISTS],
    ...methods.map((method) => [method, ...lists.map((pods) => cell(method, pods))]),
  ];
}

/** A cluster whose tasks come from each list in turn, and add up to so many times its capacity. */
type Scenario = (turnovers: number, seed: number) => Cluster;

function scenario(workers: WorkerSpec[], lists: TaskSpec[][], measured: string): Scenario {
  return (turnovers, seed) => {
    const target = (totalOf(workers, measured) * turnovers) / lists.length;
    return {
      workers: nodeOrder(workers, seed),
      tasks: lists.flatMap((pods) => arrivals(pods, measured, target, seed)),
      measured,
    };
  };
}

function withoutDevices<T extends TaskSpec | WorkerSpec>(spec: T): T {
  return { ...spec, resources: { CPU: spec.resources?.CPU, memory: spec.resources?.memory } };
}

function scenarios(folder: string): [string, Scenario][] {
  const nodes = readNodes(folder);
  const of = (...lists: string[]): [string, Scenario] => [
    lists.join(", then "),
    scenario(
      nodes,
      lists.map((list) => readPods(folder, list)),
      "GPU",
    ),
  ];
  const distinct = distinctWorkload(1000);
  return [
    ...TASK_LISTS.map((list) => of(list)),
    of("gpushare100", "multigpu50"),
    of("gpuspec33", "cpu250"),
    of("default", "gpuspec33"),
    [
      "default without GPUs (% of CPU)",
      scenario(nodes.map(withoutDevices), [readPods(folder, "default").map(withoutDevices)], "CPU"),
    ],
    ["four random resources (% of CPU)", scenario(distinct.workers, [distinct.tasks.slice(0, 5000)], "CPU")],
  ];
}

export function changeTable(folder: string, seeds: readonly number[]): string[][] {
  const row = ([name, make]: [string, Scenario]): string[] => [
    name,
    ...POLICIES.map((policy) => percent(seeds.map((seed) => fill(policy, make(1, seed)).allocated))),
    ...POLICIES.map((policy) => percent(seeds.map((seed) => churn(policy, make(TURNOVERS, seed), seed)))),
  ];
  return [
    ["% allocated", ...POLICIES, ...POLICIES.map((policy) => `${policy}, departures`)],
    ...scenarios(folder).map(row),
  ];
}

export function timeTable(folder: string): string[][] {
  const pods = readPods(folder, "default");
  const row = (copies: number): string[] => {
    const nodes = Array.from({ length: copies }, (_, copy) =>
      readNodes(folder).map((node) => ({ ...node, id: `${node.id}-${copy}` })),
    ).flat();
    const online = traceCluster(nodes, pods, "min-fragmentation", 1);
    const learned = fill("min-fragmentation", online);
    const batch = fill("optimize", traceCluster(nodes, pods, "optimize", 1));
    const microseconds = ((learned.seconds * 1e6) / online.tasks.length).toFixed(1);
    return [
      String(nodes.length),
      microseconds,
      percent([learned.allocated]),
      batch.seconds.toFixed(2),
      percent([batch.allocated]),
    ];
  };
  return [["workers", "min-fragmentation, µs a decision", "% of GPUs", "optimize, s", "% of GPUs"], row(1), row(10)];
}
