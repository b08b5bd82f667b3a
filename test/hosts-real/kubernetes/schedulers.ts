// The built `taskfit kubernetes`, and the real kube-scheduler beside it. The benchmark uses this too.

import { get } from "node:https";
import { text } from "node:stream/consumers";
import { freePorts, Program } from "../program.js";
import type { ControlPlane } from "./control-plane.js";

export const BUILT_COMMAND = "dist/cli.js";

export interface RunningScheduler {
  program: Program;
  /** The sum of the samples whose name and labels begin like this. */
  metric(prefix: string): Promise<number>;
}

function sumOf(metrics: string, prefix: string): number {
  const samples = metrics.split("\n").filter((line) => line.startsWith(prefix));
  if (samples.length === 0) throw new Error(`There is no metric ${prefix}`);
  return samples.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** It may not be ready yet. */
export async function launchTaskfit(
  args: string[],
  variables?: Record<string, string>,
  command = BUILT_COMMAND,
): Promise<RunningScheduler & { url: string }> {
  const program = new Program(process.execPath, [command, "kubernetes", "--listen", "0", ...args], variables);
  const url = await program.until("its address", () => /metrics at (\S+)\n/.exec(program.output)?.[1]);
  return { program, url, metric: async (prefix) => sumOf(await (await fetch(`${url}/metrics`)).text(), prefix) };
}

export async function startTaskfit(...how: Parameters<typeof launchTaskfit>): ReturnType<typeof launchTaskfit> {
  const taskfit = await launchTaskfit(...how);
  await taskfit.program.until("taskfit to be ready", () => taskfit.program.output.includes("Scheduling pods"));
  return taskfit;
}

/** With its default plugins, and its throttle lifted. */
export async function startKubeScheduler(plane: ControlPlane): Promise<RunningScheduler> {
  const [port] = await freePorts(1);
  const config = plane.file("kube-scheduler.json", {
    apiVersion: "kubescheduler.config.k8s.io/v1",
    kind: "KubeSchedulerConfiguration",
    leaderElection: { leaderElect: false },
    clientConnection: { kubeconfig: plane.kubeconfig(plane.adminToken), qps: 50_000, burst: 50_000 },
    profiles: [{ schedulerName: "default-scheduler" }],
  });
  const program = new Program("kube-scheduler", [
    `--config=${config}`,
    "--bind-address=127.0.0.1",
    `--secure-port=${port}`,
    "--authorization-always-allow-paths=/metrics,/readyz",
  ]);
  // Its certificate is self-signed, and only in its memory.
  const read = (path: string): Promise<string> =>
    new Promise((resolve) => {
      const options = { host: "127.0.0.1", port, path, rejectUnauthorized: false };
      get(options, (response) => resolve(text(response))).on("error", () => resolve(""));
    });
  await program.until("kube-scheduler to be ready", async () => (await read("/readyz")) === "ok");
  return { program, metric: async (prefix) => sumOf(await read("/metrics"), prefix) };
}
