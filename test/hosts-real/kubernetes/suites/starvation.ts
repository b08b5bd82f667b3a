import { expect, it } from "vitest";
import { memberOf, node, pod, podGroup } from "../../../hosts/kubernetes/objects.js";
import { conditionOf, resident, several } from "../scene.js";

const GPU = "example.com/gpu";
const ENOUGH_ROUNDS = 60;

const gpus = (count) => ({ [GPU]: String(count) });

export function starvationTests(scene) {
  const { plane } = scene;
  const small = (index) => pod(`small-${index}`, gpus(2));

  /** Fills the GPUs with small pods. The function that it gives ends the oldest, and makes another. */
  async function crowd(count) {
    let made = count;
    await plane.addPods(several(count, small));
    await scene.outcome();
    return async () => {
      await scene.deletePod(`small-${made - count}`);
      await plane.addPods([small(made++)]);
      return scene.outcome();
    };
  }

  /** Gives all that the pods were told meanwhile. */
  async function churnUntilBound(names, turnOver) {
    const messages = new Set();
    for (let round = 0; round < ENOUGH_ROUNDS; round++) {
      const outcome = await turnOver();
      if (names.some((name) => outcome[name])) break;
      for (const each of await plane.list("pods")) messages.add(conditionOf(each)?.message);
    }
    const pods = await Promise.all(names.map((name) => scene.pod(name)));
    expect(pods.some(({ spec }) => spec.nodeName)).toBe(true);
    return [...messages].join("\n");
  }

  it.each(["high", undefined])("an 8-GPU pod of priority class %s gets its turn among small ones", async (name) => {
    await plane.addNodes([node("only", gpus(8))]);
    await scene.start();
    const turnOver = await crowd(4);
    await plane.addPods([pod("large", gpus(8), { priorityClassName: name })]);
    expect(await churnUntilBound(["large"], turnOver)).toContain("Room is kept for default/large");
    expect(await scene.terminating()).toEqual([]);
    await scene.deletePod("large");
    await scene.settlesAt(4);
  });

  it.each([
    ["anywhere", undefined],
    ["within a rack", { "taskfit/within": "rack" }],
  ])("a gang %s gets its turn among small pods, on nodes that no earlier pod blocks", async (_, annotations) => {
    const names = ["job-0", "job-1"];
    await plane.definePodGroups();
    await plane.addNodes(["a1", "a2", "b1", "b2"].map((name) => node(name, gpus(4), { labels: { rack: name[0] } })));
    await plane.addPods(["a1", "a2"].map((name) => resident(`service-${name}`, name, gpus(2))));
    await scene.start();
    const turnOver = await crowd(6);
    await scene.create(podGroup("job", { minMember: 2 }, annotations));
    await plane.addPods(names.map((name) => pod(name, gpus(4), { labels: memberOf("job") })));
    expect(await churnUntilBound(names, turnOver)).toContain("Room is kept for the PodGroup default/job");
    expect((await Promise.all(names.map((name) => scene.nodeOf(name)))).sort()).toEqual(["b1", "b2"]);
  });

  it("two starved gangs that want the same nodes run in turn", async () => {
    const membersOf = (group) => several(2, (index) => `${group}-${index}`);
    await plane.definePodGroups();
    await plane.addNodes(["a", "b", "c"].map((name) => node(name, gpus(4))));
    await scene.start();
    const turnOver = await crowd(6);
    for (const group of ["first", "second"]) {
      await scene.create(podGroup(group, { minMember: 2 }));
      await plane.addPods(membersOf(group).map((name) => pod(name, gpus(4), { labels: memberOf(group) })));
    }
    await churnUntilBound(membersOf("first"), turnOver);
    await Promise.all(membersOf("first").map((name) => scene.nodeOf(name)));
    await scene.refusalOf("second-0");
    for (const name of membersOf("first")) await scene.deletePod(name);
    await churnUntilBound(membersOf("second"), turnOver);
    await Promise.all(membersOf("second").map((name) => scene.nodeOf(name)));
  });

  it("a gang that is bound in part has room kept for the rest, but not against a higher priority", async () => {
    const labels = memberOf("job");
    await plane.definePodGroups();
    await plane.addNodes([node("a", gpus(8)), node("b")]);
    await scene.start();
    const turnOver = await crowd(4);
    await scene.create(podGroup("job", { minMember: 2 }));
    await plane.addPods([resident("job-0", "b", {}, { labels }), pod("job-1", gpus(8), { labels })]);
    await scene.until("a small pod to wait", async () =>
      Object.entries(await turnOver()).some(([name, nodeName]) => name.startsWith("small") && !nodeName),
    );
    await plane.addPods([pod("urgent", gpus(2), { priorityClassName: "high" })]);
    expect((await scene.outcome()).urgent).toBe("a");
    await scene.deletePod("urgent");
    await churnUntilBound(["job-1"], turnOver);
  });

  it("with --preempt, an 8-GPU pod of priority 1,000 does not wait for small ones to end", async () => {
    await plane.addNodes([node("only", gpus(8))]);
    await scene.startWith("--preempt");
    const turnOver = await crowd(4);
    await turnOver();
    await plane.addPods([pod("large", gpus(8), { priorityClassName: "high" })]);
    await scene.until("four victims", async () => (await scene.terminating()).length === 4);
    for (let round = 0; round < 4; round++) await turnOver();
    expect(await scene.nodeOf("large")).toBe("only");
    expect(await scene.taskfit.metric("taskfit_evictions_total")).toBe(4);
  });
}
