import { expect, it, onTestFinished } from "vitest";
import { Random } from "../../apps/support/random.js";
import { inParallel, podPath } from "./kubernetes/control-plane.js";
import { Island, RUNTIME_CLASS, THEMES } from "./kubernetes/islands.js";
import { several, useScene } from "./kubernetes/scene.js";
import { startKubeScheduler } from "./kubernetes/schedulers.js";

const SEED = Number(process.env.TASKFIT_SEED ?? 1);
const ISLANDS = 400;

const scene = useScene();
const { plane } = scene;

const verdictsIn = (outcome) => Object.fromEntries(Object.entries(outcome).map(([name, node]) => [name, !!node]));

async function verdictsOfKubeScheduler(pods) {
  await plane.addPods(pods.map((pod) => ({ ...pod, spec: { ...pod.spec, schedulerName: "default-scheduler" } })));
  const { program } = await startKubeScheduler(plane);
  onTestFinished(() => program.stop());
  const outcome = await scene.outcome("default-scheduler");
  await program.stop();
  await inParallel(pods, (pod) => plane.call("DELETE", `${podPath(pod)}?gracePeriodSeconds=0`));
  return verdictsIn(outcome);
}

// The audit judges kube-scheduler's bindings too, which checks the judge.
it("taskfit and kube-scheduler agree on which pods can be scheduled", { timeout: 400_000 }, async () => {
  const random = new Random(SEED);
  const islands = several(ISLANDS, (index) => {
    const theme = THEMES[index % THEMES.length];
    return new Island(`${theme}-${index}`, theme, random);
  });
  const pods = islands.map(({ pod }) => pod);
  await plane.call("POST", "/apis/node.k8s.io/v1/runtimeclasses", RUNTIME_CLASS);
  await plane.addNodes(islands.flatMap(({ nodes }) => nodes));
  await plane.addPods(islands.flatMap(({ residents }) => residents));

  const theirs = await verdictsOfKubeScheduler(pods);
  await plane.addPods(pods);
  await scene.start();
  expect(verdictsIn(await scene.outcome())).toEqual(theirs);

  for (const theme of THEMES) {
    const verdicts = islands.filter((island) => island.theme === theme).map(({ name }) => theirs[name]);
    expect(new Set(verdicts), theme).toEqual(new Set([true, false]));
  }
});
