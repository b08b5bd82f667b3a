// Both schedulers run at once, each on its own copy of the same random islands.

import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { Random } from "../../apps/support/random.js";
import { Island, PATIENT_CLASS, RUNTIME_CLASS, THEMES } from "./kubernetes/islands.js";
import { provisionerOf } from "./kubernetes/provisioner.js";
import { conditionOf, several, useScene } from "./kubernetes/scene.js";
import { startKubeScheduler } from "./kubernetes/schedulers.js";

const FIRST_SEED = Number(process.env.TASKFIT_SEED ?? 1);
const ISLANDS = THEMES.length * Number(process.env.TASKFIT_ISLANDS_PER_THEME ?? 10);
const PREFIXES = { "default-scheduler": "theirs", taskfit: "ours" };

const scene = useScene(["persistentvolume-binder"]);
const { plane } = scene;
const verdictsSeen = new Map(THEMES.map((theme) => [theme, new Set()]));

beforeAll(() => plane.create([RUNTIME_CLASS, PATIENT_CLASS]));

function islandsFor(scheduler, seed) {
  const random = new Random(seed);
  return several(ISLANDS, (index) => {
    const theme = THEMES[index % THEMES.length];
    return new Island(`${PREFIXES[scheduler]}-${theme}-${index}`, theme, scheduler, random);
  });
}

/** Undefined until the scheduler has decided, and has deleted some victim if it nominated the pod. */
function verdictOn({ name, residents }, pods) {
  const { spec, status } = pods.get(name);
  if (spec.nodeName) return "bound";
  if (conditionOf({ status })?.reason !== "Unschedulable") return undefined;
  if (!status.nominatedNodeName) return "waits";
  const names = residents.map(({ metadata }) => metadata.name);
  const victims = names.filter((resident) => pods.get(resident).metadata.deletionTimestamp);
  return victims.length > 0 ? `evicts ${victims.map((victim) => victim.replace(name, ""))}` : undefined;
}

/** Waits for every decision, and until neither scheduler has a preemption under way. */
function verdictsOn(sides, kubeScheduler) {
  const provision = provisionerOf(scene);
  return scene.until(
    "every decision",
    async () => {
      await provision();
      const started = await kubeScheduler.metric("scheduler_preemption_victims_sum");
      const pods = new Map((await plane.list("pods")).map((pod) => [pod.metadata.name, pod]));
      const evicted = [...pods].filter(
        ([name, { metadata }]) => name.startsWith("theirs") && metadata.deletionTimestamp,
      );
      const verdicts = sides.map((islands) => islands.map((island) => verdictOn(island, pods)));
      return evicted.length >= started && verdicts.flat().every(Boolean) && verdicts;
    },
    1000,
  );
}

// The audit judges kube-scheduler's bindings too, which checks the judge.
it.each(several(3, (index) => FIRST_SEED + index))(
  "taskfit and kube-scheduler agree on which pods are bound, and on whom the others evict (seed %i)",
  async (seed) => {
    const sides = Object.keys(PREFIXES).map((scheduler) => islandsFor(scheduler, seed));
    const islands = sides.flat();
    await plane.addNodes(islands.flatMap(({ nodes }) => nodes));
    await scene.create(...islands.flatMap(({ objects }) => objects));
    await plane.addPods(islands.flatMap(({ residents, nominees, pod }) => [...residents, ...nominees, pod]));
    await scene.untilVolumesSettle();
    const [kubeScheduler] = await Promise.all([startKubeScheduler(plane), scene.startWith("--preempt")]);
    onTestFinished(() => kubeScheduler.program.stop());

    const [theirs, ours] = await verdictsOn(sides, kubeScheduler);
    const byIsland = (verdicts) => sides[1].map(({ name }, index) => `${name} ${verdicts[index]}`);
    expect(byIsland(ours)).toEqual(byIsland(theirs));
    for (const [index, { theme }] of sides[0].entries()) verdictsSeen.get(theme).add(theirs[index].split(" ")[0]);
  },
);

// Agreement says little about a theme unless its pods have met different fates.
afterAll(() => {
  for (const [theme, verdicts] of verdictsSeen)
    expect([...verdicts], theme).toEqual(expect.arrayContaining(["bound", "waits"]));
  expect([...verdictsSeen.values()].filter((verdicts) => verdicts.has("evicts")).length).toBeGreaterThan(5);
});
