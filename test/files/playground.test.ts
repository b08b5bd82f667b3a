// The playground's own code, without its page, against the built command.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { notesOf } from "../../apps/analysis/inputs.js";
import { Comparison } from "../../apps/playground/worker/comparison.js";
import { load } from "../../apps/playground/worker/inputs.js";
import { MovedPool } from "../../apps/playground/worker/moved-pool.js";
import { PlannedPool } from "../../apps/playground/worker/planned-pool.js";
import { taskfit } from "../support/programs.js";
import { SAMPLES } from "./helpers.js";

const COLUMNS: Record<string, string> = {
  "gpu-trace.csv": "id=job_id,GPU=num_gpu",
  "nextflow-trace.txt": "id=task_id,CPU=cpus,memory=memory",
};
const PLACES = [
  ["small-worker.csv", "sacct-steps.txt"],
  ["sinfo.txt", "sacct-units.txt"],
  ["slurm.conf", "sacct-full.txt"],
  ["workers.csv", "jobs.swf"],
  ["workers.csv", "gpu-trace.csv"],
  ["workers.csv", "nextflow-trace.txt"],
  ["small-worker.csv", "dates-day-first.csv"],
  ["taint-workers.csv", "taint-case.csv"],
  ["k8s-nodes.yaml", "helm-with-test-pod.yaml"],
  ["k8s-nodes.yaml", "k8s-static-pods.yaml"],
];
const PLANS = [
  ["k8s-nodes.yaml", "k8s-workloads.yaml"],
  ...["prices-empty.csv", "prices-title.csv", "prices-ec2.csv", "machines-gcp.csv"].map((types) => [
    types,
    "tasks.csv",
  ]),
];

function loadSamples(names: Record<string, string>) {
  const sourceOf = (name: string) => ({
    file: new File([readFileSync(join(SAMPLES, name))], name),
    columns: COLUMNS[name],
  });
  const files = Object.fromEntries(Object.entries(names).map(([kind, name]) => [kind, sourceOf(name)]));
  return load({ files, workers: 1, tasksPerWorker: 1, seed: 1 });
}

function command(name: string, first: string, tasks: string, ...options: string[]) {
  const columns = COLUMNS[tasks] ? ["--task-columns", COLUMNS[tasks]] : [];
  const { stdout, stderr } = taskfit(SAMPLES, name, first, tasks, "--json", ...columns, ...options);
  return { ...JSON.parse(stdout), stderr };
}

const asPrinted = (notes) => notes.map(({ file, text }) => `taskfit: ${file}: note: ${text}\n`).join("");

it("covers every sample", () => {
  expect(new Set([...PLACES, ...PLANS].flat())).toEqual(new Set(readdirSync(SAMPLES)));
});

it.each(PLACES)("places %s and %s as the command does", async (workers, tasks) => {
  const { inputs } = await loadSamples({ workers, tasks });
  const comparison = new Comparison(inputs, ["best-fit", "first-fit"]);
  const focus = { worker: undefined, task: undefined, listed: 50 };
  let frame = comparison.frame(0, [focus, focus]);
  while (frame.offered < inputs.tasks.ids.length) frame = comparison.frame(frame.offered + 1, [focus, focus]);
  const [{ placed, firstRefused, usage }] = frame.sides;
  const { placements, unplaced, stderr } = command("place", workers, tasks);
  expect(placed).toBe(new Set(placements.map(({ task }) => task)).size);
  expect(usage.busyWorkers).toBe(new Set(placements.map(({ worker }) => worker)).size);
  expect(firstRefused.map(({ id }) => id)).toEqual(unplaced.map(({ task }) => task));
  expect(asPrinted(notesOf(inputs.workers, inputs.tasks, { name: tasks, notes: comparison.notes }))).toBe(stderr);
});

it.each(PLANS)("plans from %s and %s as the command does", async (types, tasks) => {
  const { summary } = new PlannedPool((await loadSamples({ types, tasks })).planInputs(), new Map());
  const { cost, buy, stderr } = command("plan", types, tasks);
  expect(summary.cost).toBe(cost);
  expect(summary.types.filter(({ count }) => count > 0)).toMatchObject(
    buy.map(({ type, count }) => ({ id: type, count })),
  );
  expect(asPrinted(summary.notes)).toBe(stderr);
});

it.each(PLACES)("plans moves for %s and %s as the command does", async (workers, tasks) => {
  const { summary } = new MovedPool((await loadSamples({ workers, tasks })).runningInputs(), { goal: "fit" });
  const { moves, before, after, stderr } = command("rebalance", workers, tasks, "--goal", "fit");
  expect([summary.firstMoves, summary.sides.map(({ value }) => value)]).toEqual([moves, [before, after]]);
  expect(asPrinted(summary.notes)).toBe(stderr);
});
