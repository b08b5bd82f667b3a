// `taskfit kubernetes` and the real kube-scheduler each bind the same backlogs, on a control plane of their own. Then
// pods come and go under taskfit, to see whether its memory grows. docs/kubernetes.md says what must be on PATH.
// Arguments: [plain | mixed | churn | all] [rounds] [nodes] [pods].

import { cpus } from "node:os";
import { createInterface } from "node:readline";
import { formatCount, formatNumber, formatTable } from "../apps/support/format.js";
import { Random } from "../apps/support/random.js";
import { ControlPlane } from "../test/hosts-real/kubernetes/control-plane.js";
import { type RunningScheduler, startKubeScheduler, startTaskfit } from "../test/hosts-real/kubernetes/schedulers.js";
import type { Program } from "../test/hosts-real/program.js";
import { type Backlog, mixedBacklog, plainBacklog } from "./kubernetes/backlogs.js";
import { measureChurn } from "./kubernetes/churn.js";

const [PART = "all", ...SIZES] = process.argv.slice(2);
const [ROUNDS = 3, NODES = 1523, PODS = 5000] = SIZES.map(Number);
const CHURNED_PODS = 20 * PODS;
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

/** When each object that passes the filter appeared. The list grows as they do. */
async function arrivalTimes(plane: ControlPlane, resource: string, filter: string): Promise<number[]> {
  const times: number[] = [];
  const seen = new Set<string>();
  const path = `/api/v1/${resource}?watch=true&fieldSelector=${encodeURIComponent(filter)}`;
  // With no version, the server would wait for its cache to reach a revision that only another kind has.
  let version = "0";
  async function follow(): Promise<void> {
    const response = await plane.send("GET", `${path}&resourceVersion=${version}`, undefined, METADATA_ONLY);
    const lines = createInterface({ input: response.on("error", () => {}) }).on("error", () => {});
    lines.on("line", (line) => {
      const uid = line.startsWith('{"type":"ADDED"') && /"uid":"([^"]+)"/.exec(line)?.[1];
      if (uid && !seen.has(uid)) times.push(performance.now());
      if (uid) seen.add(uid);
      // After an expired version it starts again, and is told of every object once more.
      version = line.startsWith('{"type":"ERROR"') ? "0" : (/"resourceVersion":"(\d+)"/.exec(line)?.[1] ?? version);
    });
    // The server ends a watch that falls behind a burst.
    response.on("end", () => follow().catch(() => {}));
  }
  await follow();
  return times;
}

/** Ends when all have come, and fails if the scheduler ends or no more come for a long while. */
async function allOf(what: string, times: number[], scheduler: Program): Promise<void> {
  while (times.length < PODS) {
    const seen = times.length;
    await scheduler
      .until(`more than ${seen} of ${PODS} ${what}`, () => times.length > seen, 250)
      .catch((cause) => Promise.reject(new Error(`The scheduler's log:\n${scheduler.output}`, { cause })));
  }
}

/** From the first binding on, so that start-up is left out. */
function perSecond(first: number | undefined, last: number | undefined): number {
  return (1000 * (PODS - 1)) / ((last as number) - (first as number));
}

async function race({ start, decisionMetric }: Contender, backlog: Backlog, plane: ControlPlane): Promise<Result> {
  await backlog(plane, NODES, PODS, new Random(1));
  const bindings = await arrivalTimes(plane, "pods", "spec.nodeName!=");
  const events = await arrivalTimes(plane, "events", "reason=Scheduled");
  const { program, metric } = await start(plane);
  try {
    await allOf("bindings", bindings, program);
    await allOf("events", events, program);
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

async function onFreshPlane<T>(action: (plane: ControlPlane) => Promise<T>): Promise<T> {
  const plane = new ControlPlane();
  try {
    await plane.start();
    return await action(plane);
  } finally {
    await plane.stop();
  }
}

async function measure(contender: Contender, backlog: Backlog): Promise<Result> {
  const result = await onFreshPlane((plane) => race(contender, backlog, plane));
  console.error(`${contender.name}: ${JSON.stringify(result, (_, value) => value.toFixed?.(1) ?? value)}`);
  return result;
}

async function compare(name: string, backlog: Backlog): Promise<void> {
  const theirs: Result[] = [];
  const ours: Result[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    theirs.push(await measure(KUBE_SCHEDULER, backlog));
    ours.push(await measure(TASKFIT, backlog));
  }

  function row(title: string, figure: keyof Result, better: "higher" | "lower"): string[] {
    const [a, b] = [theirs, ours].map(
      (results) => results.map((result) => result[figure]).sort((x, y) => x - y)[results.length >> 1],
    ) as [number, number];
    return [title, formatNumber(a, 1), formatNumber(b, 1), `${formatNumber(better === "higher" ? b / a : a / b, 1)}x`];
  }

  console.log(`\nThe ${name} backlog: ${formatCount(PODS)} pods, median of ${ROUNDS}`);
  console.log(
    formatTable([
      ["", KUBE_SCHEDULER.name, TASKFIT.name, "ratio"],
      row("pods bound a second", "podsPerSecond", "higher"),
      row("the same, with every event written", "withEvents", "higher"),
      row("µs to decide a pod", "decisionMicros", "lower"),
      row("µs of the process's CPU a pod", "cpuMicros", "lower"),
    ]),
  );
}

const PARTS: Record<string, () => Promise<void>> = {
  plain: () => compare("plain", plainBacklog),
  mixed: () => compare("mixed", mixedBacklog),
  churn: () => onFreshPlane((plane) => measureChurn(plane, NODES, CHURNED_PODS)),
};

if (PART !== "all" && !Object.hasOwn(PARTS, PART)) throw new Error(`Expected plain, mixed, churn or all, got ${PART}`);
console.log(`${formatCount(NODES)} nodes. Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const [name, run] of Object.entries(PARTS)) {
  if (PART === "all" || PART === name) await run();
}
