// `taskfit kubernetes` and the real kube-scheduler each bind the same backlog, on a control plane of their own.
// It needs etcd, kube-apiserver and kube-scheduler on PATH. Arguments: [rounds] [nodes] [pods].

import { cpus } from "node:os";
import type { Node, Pod, ResourceList } from "../apps/manifests/objects.js";
import { formatCount, formatNumber, formatTable } from "../apps/support/format.js";
import { Random } from "../apps/support/random.js";
import { ControlPlane } from "../test/hosts-real/kubernetes/control-plane.js";
import { until } from "../test/hosts-real/kubernetes/program.js";
import { type RunningScheduler, startKubeScheduler, startTaskfit } from "../test/hosts-real/kubernetes/schedulers.js";

const [ROUNDS = 3, NODES = 1523, PODS = 5000] = process.argv.slice(2).map(Number);
const GPU = "nvidia.com/gpu";
const NODE_SHAPES: ResourceList[] = [
  { cpu: "32", memory: "256Gi" },
  { cpu: "96", memory: "512Gi" },
  { cpu: "64", memory: "256Gi", [GPU]: "2" },
  { cpu: "96", memory: "384Gi", [GPU]: "8" },
  { cpu: "128", memory: "768Gi", [GPU]: "8" },
];
/** Neither scheduler asks for this form, so neither shares the cost of encoding it. */
const METADATA_ONLY = { accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1" };

interface Contender {
  name: string;
  decisionMetric: string;
  start(plane: ControlPlane): Promise<RunningScheduler>;
}

interface Result {
  podsPerSecond: number;
  /** Until the last pod's Scheduled event is written too. */
  withEvents: number;
  decisionMicros: number;
  cpuMicros: number;
}

const KUBE_SCHEDULER: Contender = {
  name: "kube-scheduler",
  decisionMetric: "scheduler_scheduling_algorithm_duration_seconds",
  start: startKubeScheduler,
};
const TASKFIT: Contender = {
  name: "taskfit",
  decisionMetric: "taskfit_decision_duration_seconds",
  start: (plane) => startTaskfit(["--kubeconfig", plane.kubeconfig(), "--scheduler-name", "default-scheduler"]),
};

function makeNode(index: number, random: Random): Node {
  const name = `node-${index}`;
  const allocatable = { ...random.pick(NODE_SHAPES), pods: "110" };
  const labels = { "kubernetes.io/hostname": name, zone: `zone-${index % 3}` };
  return { metadata: { name, labels }, status: { allocatable, capacity: allocatable } };
}

function makePod(index: number, random: Random): Pod {
  const limits = random.chance(0.4) ? { [GPU]: random.pick(["1", "1", "1", "2"]) } : undefined;
  const requests = { cpu: `${500 * random.between(1, 24)}m`, memory: `${random.between(1, 48)}Gi`, ...limits };
  const container = { name: "main", image: "pause", resources: { requests, limits } };
  const nodeSelector = random.chance(0.2) ? { zone: `zone-${random.between(0, 2)}` } : undefined;
  return { metadata: { name: `pod-${index}`, namespace: "default" }, spec: { containers: [container], nodeSelector } };
}

/** When each object that passes the filter appeared. The list grows as they do. */
async function arrivalTimes(plane: ControlPlane, resource: string, filter: string): Promise<number[]> {
  const times: number[] = [];
  const path = `/api/v1/${resource}?watch=true&fieldSelector=${encodeURIComponent(filter)}`;
  const response = await plane.send("GET", path, undefined, METADATA_ONLY);
  response.on("error", () => {});
  response.setEncoding("utf8").on("data", (chunk: string) => {
    for (const _ of chunk.matchAll(/\n/g)) times.push(performance.now());
  });
  return times;
}

/** Ends when all have come, or when no more have for a long while. */
async function allOf(times: number[]): Promise<void> {
  while (times.length < PODS) {
    const seen = times.length;
    await until(`more than ${seen} of ${PODS}`, () => times.length > seen, 250);
  }
}

/** From the first binding on, so that start-up is left out. */
function perSecond(first: number | undefined, last: number | undefined): number {
  return (1000 * (PODS - 1)) / ((last as number) - (first as number));
}

async function race({ start, decisionMetric }: Contender, plane: ControlPlane): Promise<Result> {
  const random = new Random(1);
  await plane.addNodes(Array.from({ length: NODES }, (_, index) => makeNode(index, random)));
  await plane.addPods(Array.from({ length: PODS }, (_, index) => makePod(index, random)));
  const bindings = await arrivalTimes(plane, "pods", "spec.nodeName!=");
  const events = await arrivalTimes(plane, "events", "reason=Scheduled");
  const { program, metric } = await start(plane);
  try {
    await allOf(bindings);
    await allOf(events);
    return {
      podsPerSecond: perSecond(bindings[0], bindings.at(-1)),
      withEvents: perSecond(bindings[0], events.at(-1)),
      decisionMicros: (1e6 * (await metric(`${decisionMetric}_sum`))) / PODS,
      cpuMicros: (1e6 * (await metric("process_cpu_seconds_total"))) / PODS,
    };
  } finally {
    await program.stop();
  }
}

async function measure(contender: Contender): Promise<Result> {
  const plane = new ControlPlane();
  try {
    await plane.start();
    const result = await race(contender, plane);
    console.error(`${contender.name}: ${JSON.stringify(result, (_, value) => value.toFixed?.(1) ?? value)}`);
    return result;
  } finally {
    await plane.stop();
  }
}

const theirs: Result[] = [];
const ours: Result[] = [];
for (let round = 0; round < ROUNDS; round++) {
  theirs.push(await measure(KUBE_SCHEDULER));
  ours.push(await measure(TASKFIT));
}

function row(title: string, figure: keyof Result, better: "higher" | "lower"): string[] {
  const [a, b] = [theirs, ours].map(
    (results) => results.map((result) => result[figure]).sort((x, y) => x - y)[results.length >> 1],
  ) as [number, number];
  return [title, formatNumber(a, 1), formatNumber(b, 1), `${formatNumber(better === "higher" ? b / a : a / b, 1)}x`];
}

console.log(`${formatCount(NODES)} nodes, ${formatCount(PODS)} pods, median of ${ROUNDS}`);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
console.log(
  formatTable([
    ["", KUBE_SCHEDULER.name, TASKFIT.name, "ratio"],
    row("pods bound a second", "podsPerSecond", "higher"),
    row("the same, with every event written", "withEvents", "higher"),
    row("µs to decide a pod", "decisionMicros", "lower"),
    row("µs of the process's CPU a pod", "cpuMicros", "lower"),
  ]),
);
