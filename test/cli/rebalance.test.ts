import { describe, expect, it } from "vitest";
import { taskfit, temporaryFolder, writeFiles } from "../support/programs.js";

const folder = temporaryFolder();

function rebalance(workers, tasks, ...options) {
  writeFiles(folder, { workers, jobs: tasks });
  return taskfit(folder, "rebalance", "workers", "jobs", ...options);
}

function asJson(workers, tasks, ...options) {
  const { status, stdout, stderr } = rebalance(workers, tasks, "--json", ...options);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

const WORKERS = "id,CPU,labels\na,4,price=1\nb,4,price=3\n";
const TASKS = "id,CPU,worker\nweb,1,a\ndb,2,b\ntrain,4,\n";

const node = (name) => ({ kind: "Node", metadata: { name }, status: { allocatable: { cpu: "4", pods: "9" } } });
const pod = (name, nodeName, cpu, owner) => ({
  kind: "Pod",
  metadata: { name, ownerReferences: owner && [{ kind: owner, name, controller: true }] },
  spec: { nodeName, containers: [{ name, resources: { requests: { cpu } } }] },
});

describe("taskfit rebalance", () => {
  it("prints the moves and what they gain", () => {
    const { stdout, stderr } = rebalance(WORKERS, TASKS, "--goal", "consolidate", "--cost", "price");
    expect(stdout).toContain("1 move, in this order (price of the workers in use: 4 before, 1 after).");
    expect(stdout).toMatch(/^db +b +a$/m);
    expect(stdout).toContain("Empties 1 worker: b");
    expect(stderr).toContain("left out 1 task on no worker");
  });

  it.each([
    [["drain", "--workers", "a"], { moves: [{ task: "web", from: "a", to: "b" }], before: 1, after: 0 }],
    [["fit"], { moves: [{}], before: 0, after: 1 }],
    [["fit", "--max-moves", "0"], { moves: [], emptied: [] }],
    [["balance"], { moves: [], before: 0.125, after: 0.125 }],
  ])("--goal %j", (options, expected) => {
    expect(asJson(WORKERS, TASKS, "--goal", ...options)).toMatchObject(expected);
  });

  it("leaves static pods and DaemonSets' where they are, with their room, and empties their nodes", () => {
    const cluster = (cpu) => {
      const own = [pod("logs", "a", "1", "DaemonSet"), pod("etcd", "b", "1", "Node")];
      const items = [node("a"), node("b"), ...own, pod("web", "a", "1"), pod("db", "b", cpu)];
      return JSON.stringify({ kind: "List", items });
    };
    const planFor = (cpu) => asJson(cluster(cpu), cluster(cpu), "--goal", "consolidate");
    expect(planFor("2")).toMatchObject({ moves: [{ task: "default/web", to: "b" }], emptied: ["a"] });
    expect(planFor("3").moves).toEqual([]);
  });

  it.each([{ unschedulable: true }, { taints: [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }] }])(
    "drains a node that is cordoned by %j",
    (spec) => {
      const items = [{ ...node("a"), spec }, node("b"), pod("web", "a", "1"), pod("db", "b", "1")];
      const cluster = JSON.stringify({ kind: "List", items });
      expect(asJson(cluster, cluster, "--goal", "drain").moves).toEqual([{ task: "default/web", from: "a", to: "b" }]);
    },
  );

  it.each(["no", "false", "0"])("leaves a task where it is if its movable column says %s", (word) => {
    const tasks = `id,CPU,worker,movable\nweb,1,a,${word}\ndb,2,a,\n`;
    const { stdout, stderr } = rebalance(WORKERS, tasks, "--goal", "drain", "--workers", "a");
    expect(stdout).toMatch(/^1 move.*^db +a +b$/ms);
    expect(stderr).toContain('did not drain "web", which may not move');
  });

  it.each([
    ["id,CPU,worker\nweb,3,a\ndb,2,b\n", ["drain", "--workers", "a"], '"web", which found no room elsewhere\n'],
    [TASKS, ["drain", "--workers", "a", "--max-moves", "0"], "found no room elsewhere within 0 moves"],
    [TASKS, ["consolidate", "--max-moves", "0"], "No plan of at most 0 moves helps"],
    [`${TASKS}huge,5,\n`, ["fit"], "found no room for 1 of 2 waiting tasks"],
    ["id,CPU\nweb,1\n", ["consolidate"], "found no task to move"],
  ])("says why %j falls short of --goal %j", (tasks, options, reason) => {
    const { stdout, stderr } = rebalance(WORKERS, tasks, "--goal", ...options);
    expect(stdout + stderr).toContain(reason);
  });

  it("keeps a task on the devices that its list gives, which place chooses afresh", () => {
    const workers = "id,GPU\na,2 devices\n";
    const task = (device) => ({ resources: { GPU: 0.5 }, worker: "a", devices: { GPU: [device] } });
    const fitting = (...tasks) =>
      asJson(workers, JSON.stringify([...tasks, { resources: { GPU: 1 } }]), "--goal", "fit").before;
    expect([fitting(task(1), task(1)), fitting(task(0), task(1))]).toEqual([1, 0]);
    expect(taskfit(folder, "place", "workers", "jobs").stderr).toContain("chose afresh the devices of 2 tasks");
  });

  it("does not take a job on several workers for one of its parts", () => {
    const { stdout, stderr } = rebalance(WORKERS, "JobID|NCPUS|NNodes\n1|12|3\n", "--goal", "fit");
    expect(stdout).toContain("waiting tasks that fit: 0");
    expect(stderr).toContain("made no room for 1 job on several workers");
  });

  it("prints a sum as it would be added on paper", () => {
    const workers = "id,CPU,labels\na,2,price=0.1\nb,2,price=0.2\n";
    expect(asJson(workers, TASKS, "--goal", "consolidate", "--cost", "price").before).toBe(0.3);
  });

  it.each([
    ['[{ "worker": "a", "spread": [null] }]', /^taskfit: jobs: tasks\[0\]\.spread\[0\]: /],
    ['[{ "worker": "a", "devices": 1 }]', /^taskfit: jobs: tasks\[0\]\.devices: /],
    ["id,count\nt,100001\n", /^taskfit: jobs: 100,001 waiting tasks is past the limit/],
  ])("names the mistake in %j", (tasks, message) => {
    expect(rebalance(WORKERS, tasks, "--goal", "fit")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  });

  it.each([
    [["--goal", "tidy"], "--goal"],
    [["--goal", "drain"], "--workers"],
    [["--goal", "drain", "--workers", "z"], 'taskfit: --workers: there is no worker "z" in workers'],
    [["--goal", "balance", "--max-moves", "-1"], "--max-moves"],
    [["--goal", "consolidate", "--cost", "prize"], "--cost"],
  ])("refuses %j", (options, message) => {
    const { status, stderr } = rebalance(WORKERS, TASKS, ...options);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
