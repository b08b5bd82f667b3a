import { describe, expect, it } from "vitest";
import { antiAffinity, node, pod, REQUIRED } from "../hosts/kubernetes/objects.js";
import { taskfit, temporaryFolder, writeFiles } from "../support/programs.js";

const folder = temporaryFolder();

function plan(types, tasks, ...options) {
  writeFiles(folder, { types, jobs: tasks });
  return taskfit(folder, "plan", "types", "jobs", ...options);
}

function planAsJson(types, tasks) {
  const { status, stdout, stderr } = plan(types, tasks, "--json");
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

const TYPES = "id,CPU,memory,cost\nsmall,4,16Gi,1\nlarge,16,64Gi,3\n";
/** Eight of them fill a large worker's memory, and two a small one's. */
const TASKS = "id,count,cpu,Memory\nweb,10,1,8Gi\nhuge,1,99,1Gi\n";

describe("taskfit plan", () => {
  it("says what to buy, the cost, the bound and the limit", () => {
    const { status, stdout } = plan(TYPES, TASKS);
    expect(status).toBe(0);
    expect(stdout).toContain("Buy 2 workers for 4, to run 10 of 11 tasks at once.");
    expect(stdout).toMatch(/^large +1 +3 +8 +memory 100\.0%, CPU 50\.0%\nsmall +1 +1 +2 /m);
    expect(stdout).toContain("Lower bound: 4. No plan costs less.\nLimited by memory: 100.0% in use on large.");
    expect(stdout).toContain("huge: 0 of 2 types can take it: 2 have under 99 CPU in all");
  });

  it("buys no more for maxSkew than it must, and gives the order to place in", () => {
    const types = "id,CPU,label:zone\na,16,a\nb,16,b\nc,16,c\n";
    const spread = { group: "web", by: "zone", maxSkew: 1 };
    const { cost, order, workers } = planAsJson(types, [{ id: "web", count: 30, resources: { CPU: 1 }, spread }]);
    expect(cost).toBe(3);
    expect(order.toSorted()).toEqual(workers.flatMap(({ tasks }) => tasks).sort());
  });

  it("gives each task's worker in JSON", () => {
    const result = planAsJson(TYPES, TASKS);
    expect(result).toMatchObject({ cost: 4, lowerBound: 4, limitedBy: "memory", unplaced: [{ task: "huge" }] });
    expect(result.buy[0]).toEqual({ type: "large", count: 1, cost: 3, tasks: 8, used: { memory: 1, CPU: 0.5 } });
    expect(new Set(result.workers.flatMap(({ tasks }) => tasks))).toEqual(
      new Set(Array.from({ length: 10 }, (_, index) => `web-${index + 1}`)),
    );
  });

  it("plans exactly with amounts past 9e13", () => {
    const types = "id,disk,overhead:disk\nshelf,2PB,200TB\n";
    expect(planAsJson(types, "id,count,disk\nt,6,600TB\nhuge,1,3PB\n")).toMatchObject({
      buy: [{ count: 2, tasks: 6, used: { disk: 1 } }],
      unplaced: [{ reason: expect.stringContaining("under 3PB disk") }],
    });
    expect(planAsJson(types, "id,count,disk\nt,3,600000000000001\n").cost).toBe(2);
  });

  it("refuses an amount past every range, with advice for a file", () => {
    const { status, stderr } = plan("id,disk\nshelf,1e30\n", "id\nt\n");
    expect(status).toBe(2);
    expect(stderr).toMatch(/types: row 2: .*1e\+30 is past the range\. Count it in a larger unit, in both files\n$/);
  });

  it("counts overhead as in use, and says when a type has run out", () => {
    expect(planAsJson("id,CPU,overhead:CPU,max\nw,5,1,2\n", "id,count,CPU\nt,5,2\n")).toMatchObject({
      buy: [{ count: 2, tasks: 4, used: { CPU: 1 } }],
      unplaced: [{ reason: expect.stringContaining("at their max") }],
    });
  });

  it.each([
    ["maxTasks", "id,CPU,maxTasks\nw,100,2\n", { count: 4 }],
    [null, "id,CPU\nw,100\n", { count: 2, spread: { group: "g", maxPerDomain: 1 } }],
  ])("finds the limit %s", (limitedBy, types, task) => {
    expect(planAsJson(types, [{ id: "t", resources: { CPU: 1 }, ...task }])).toMatchObject({ cost: 2, limitedBy });
  });

  it("takes a cluster's DaemonSets as overhead, and its anti-affinity as one pod a worker", () => {
    const daemon = (name) => {
      const matchFields = [{ key: "metadata.name", operator: "In", values: [name] }];
      const affinity = { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [{ matchFields }] } } };
      const agent = pod(`agent-${name}`, { cpu: "1" }, { affinity, nodeName: name });
      agent.metadata.ownerReferences = [{ kind: "DaemonSet", name: "agent" }];
      return agent;
    };
    const labels = { app: "db" };
    const replicas = ["a", "b", "c"].map((name) => pod(name, { cpu: "1" }, { labels, affinity: antiAffinity(labels) }));
    expect(
      planAsJson({ items: [node("n1"), node("n2")] }, { items: [daemon("n1"), daemon("n2"), ...replicas] }),
    ).toMatchObject({
      buy: [{ type: "n1", count: 3, tasks: 3, used: { cpu: 0.5 } }],
      unplaced: [],
    });
  });

  it.each([
    ["a bad cost", [{ id: "w", cost: -1 }], [], /types: types\[0\]\.cost: .*-1/],
    ["a bad task", TYPES, [{}, { CPU: 1 }], /jobs: tasks\[1\]\.CPU: unknown field/],
  ])("refuses %s", (_, types, tasks, message) => {
    expect(plan(types, tasks)).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  });
});
