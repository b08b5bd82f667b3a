// Whether the scheduler's memory grows while pods come and go, with their claims, volumes and PodGroups.

import { formatCount, formatNumber, formatTable } from "../../apps/support/format.js";
import { Random } from "../../apps/support/random.js";
import { type ControlPlane, collectionOf } from "../../test/hosts-real/kubernetes/control-plane.js";
import { type RunningScheduler, startTaskfit } from "../../test/hosts-real/kubernetes/schedulers.js";
import { addMixedCluster, mixedWorkloads } from "./backlogs.js";

const WAVE_SIZE = 1000;
const SAMPLES = 10;

/** No two waves share a name or a label, so whatever is kept by name shows. */
async function wave(
  plane: ControlPlane,
  { program, metric }: RunningScheduler,
  name: string,
  random: Random,
): Promise<void> {
  const holds = (count: number): Promise<boolean> =>
    program.until(`${count} pods to be held`, async () => (await metric("taskfit_held_pods")) === count, 250);
  const { pods, objects } = mixedWorkloads(name, WAVE_SIZE, random);
  await plane.create(objects);
  await plane.addPods(pods);
  await holds(pods.length);
  await program.until("the wave to be bound", async () => (await metric("taskfit_pending_pods")) === 0, 250);
  await plane.call("DELETE", "/api/v1/namespaces/default/pods?gracePeriodSeconds=0");
  for (const path of new Set(objects.map(collectionOf))) await plane.call("DELETE", path);
  await holds(0);
}

export async function measureChurn(plane: ControlPlane, nodes: number, pods: number): Promise<void> {
  const random = new Random(1);
  await addMixedCluster(plane, nodes, random);
  const taskfit = await startTaskfit(["--kubeconfig", plane.kubeconfig(), "--scheduler-name", "default-scheduler"]);
  const waves = Math.ceil(pods / WAVE_SIZE);
  const rows = [["pods come and gone", "resident MB"]];
  try {
    for (let done = 1; done <= waves; done++) {
      await wave(plane, taskfit, `wave-${done}`, random);
      if (done % Math.ceil(waves / SAMPLES) > 0 && done < waves) continue;
      const megabytes = (await taskfit.metric("process_resident_memory_bytes")) / 1e6;
      rows.push([formatCount(done * WAVE_SIZE), formatNumber(megabytes, 0)]);
      console.error(`taskfit: ${rows.at(-1)?.join(" pods, ")} MB`);
    }
  } finally {
    await taskfit.program.stop();
  }
  console.log(`\n${formatTable(rows)}`);
}
