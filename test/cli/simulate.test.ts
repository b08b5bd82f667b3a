import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { pod } from "../hosts/kubernetes/objects.js";
import { taskfit, temporaryFolder, writeFiles } from "../support/programs.js";
import { checkReplay, generatedFiles } from "./openb-replay.js";

const folder = temporaryFolder();

function simulate(workers, tasks, ...options) {
  writeFiles(folder, { pool: workers, jobs: tasks });
  return taskfit(folder, "simulate", "pool", "jobs", ...options);
}

function figures(workers, tasks, policies = "best-fit") {
  const { status, stdout, stderr } = simulate(workers, tasks, "--json", "--policy", policies);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

const near = (value) => expect.closeTo(value, 9);

describe("taskfit simulate", () => {
  it("gives the figures worked out on paper", () => {
    // a runs from 100 to 110, so b waits 6 s, and runs to 120. c asks for nothing, and huge never fits.
    const tasks = "id,CPU,arrival,duration\nb,4,104,10\na,3,100,10\nc,,105,0\nhuge,9,100,1\n";
    expect(figures("id,CPU\nw,4\n", tasks).policies).toEqual([
      {
        policy: "best-fit",
        started: 3,
        neverStarted: 1,
        evicted: 0,
        lastEvent: 20,
        wait: { mean: 2, median: 0, p95: 6, max: 6 },
        slowdown: { mean: near(1.2), median: 1, p95: 1.6, max: 1.6 },
        tenants: {},
        // For half the time a quarter is free, and is of no use to two of the three tasks that want CPU.
        resources: { CPU: { used: near(70 / 80), peak: 1, stranded: expect.closeTo(1 / 12, 2) } },
        decisionsPerSecond: expect.any(Number),
      },
    ]);
  });

  it("agrees with the recurrence for a queue with one server, far past the last arrival", () => {
    const random = new Random(3);
    const tasks = [];
    let [arrival, free, waited, busy] = [0, 0, 0, 0];
    for (let count = 0; count < 500; count++) {
      const duration = random.between(1, 200);
      tasks.push({ resources: { CPU: 1 }, arrival, duration });
      waited += Math.max(0, free - arrival);
      free = Math.max(free, arrival) + duration;
      busy += duration;
      arrival += count < 50 ? random.between(0, 400) : 1;
    }
    expect(figures("id,CPU\nw,1\n", tasks).policies[0]).toMatchObject({
      lastEvent: free,
      wait: { mean: near(waited / 500) },
      resources: { CPU: { used: near(busy / free), stranded: 0 } },
    });
  });

  it("names the policy that waits least", () => {
    const tasks = "id,count,CPU,arrival,duration\nsmall,2,1,0,100\nlarge,1,2,1,10\n";
    const { best, policies } = figures("id,count,CPU\nw,2,2\n", tasks, "least-loaded,best-fit");
    expect(best).toEqual(["best-fit"]);
    expect(policies.map(({ wait }) => wait.max)).toEqual([99, 0]);
    const { stdout } = simulate("id,count,CPU\nw,2,2\n", tasks);
    expect(stdout).toMatch(/^Replayed 3 tasks on 2 workers, over 100 s\. best-fit.* did best, with the shortest mean/);
    expect(stdout).toMatch(/^least-loaded +3 +33 s +0 s +99 s +99 s +4.3 +110 s +[\d,]+$/m);
  });

  it("counts whole devices at their size, and leaves unlimited workers out", () => {
    const workers = "id,vram\ncard,4 x 80\nendless,unlimited\n";
    const tasks = "id,vram,worker,duration\na,1 device,card,10\nb,500,endless,10\n";
    expect(figures(workers, tasks).policies[0].resources.vram).toMatchObject({ used: near(0.25), peak: 0.25 });
  });

  it("takes a finished pod's times from its status", () => {
    const finishedAt = "2025-03-01T10:05:00Z";
    const status = { phase: "Succeeded", containerStatuses: [{ state: { terminated: { finishedAt } } }] };
    const job = pod("job", {}, { status });
    job.metadata.creationTimestamp = "2025-03-01T10:00:00Z";
    expect(figures("id\nw\n", { items: [job] }).policies[0]).toMatchObject({ started: 1, lastEvent: 300 });
  });

  it("says so when a file has no times, and why tasks never started", () => {
    const { status, stdout, stderr } = simulate("id,CPU\nw,4\n", "id,count,CPU\nt,3,1.5\n", "--html", "still.html");
    expect(status).toBe(0);
    expect(stderr).toMatch(/jobs: note: it has no times/);
    expect(stdout).toMatch(/^best-fit +75\.0%$/m);
    expect(stdout).toContain("1 task: not enough CPU is free");
    expect(readFileSync(join(folder, "still.html"), "utf8")).not.toMatch(/NaN|Infinity|undefined/);
  });

  it.each([
    ["no tasks", "id,CPU\nw,1\n", []],
    ["no workers", [], "id,CPU,duration\nt,1,5\n"],
  ])("reports on %s", (_, workers, tasks) => {
    const { status, stdout } = simulate(workers, tasks, "--html", "-");
    expect(status).toBe(0);
    expect(stdout).toMatch(/^<!doctype html>.*<\/html>\n$/s);
    expect(stdout).not.toMatch(/NaN|Infinity|undefined/);
  });

  it.each([
    ["a bad task", [{}, { resources: { CPU: "x" } }], [], /jobs: tasks\[1\]\.resources\.CPU: .*"x"/],
    ["an unknown policy", [], ["--policy", "best-fit,fastest"], /Allowed choices are best-fit/],
    ["a report over an input", [], ["--html", "./jobs"], /one of the input files/],
    ["a report in no folder", [], ["--html", "absent/report.html"], /absent\/report\.html: cannot be written/],
  ])("refuses %s", (_, tasks, options, message) => {
    const result = simulate("id\nw\n", tasks, ...options);
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
    expect(JSON.parse(readFileSync(join(folder, "jobs"), "utf8"))).toEqual(tasks);
  });
});

it("taskfit simulate holds each openb pod from its creation to its deletion", () => {
  checkReplay(folder, generatedFiles(2));
});
