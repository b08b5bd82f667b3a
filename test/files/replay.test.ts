// The queue's rules in `simulate`, with the figures worked out on paper.

import { expect, it } from "vitest";
import { taskfit, temporaryFolder, writeFiles } from "../support/programs.js";
import { simulate } from "./helpers.js";

const folder = temporaryFolder();
const POOL = "id,CPU\nw,4\n";
const URGENT = "id,CPU,priority,tenant,arrival,duration\nlow,4,0,batch,0,100\nhigh,4,1,web,30,20\n";

it("lets a later task pass a blocked one, unless the patience is 0", () => {
  const tasks = "id,CPU,arrival,duration\nfirst,2,0,100\nwide,4,1,10\nsmall,2,2,500\n";
  expect(simulate(POOL, tasks, { patience: Infinity }).wait.max).toBe(501);
  expect(simulate(POOL, tasks, { patience: 0 }).wait.max).toBe(108);
});

it("lets a task use held room if its estimate ends in time, whatever it really takes", () => {
  const tasks = (first, small) =>
    `id,CPU,arrival,duration,estimate\nfirst,2,0,100,${first}\nwide,4,1,10,\nsmall,2,2,50,${small}\n`;
  expect(simulate(POOL, tasks(100, 60), { patience: 0 })).toMatchObject({ wait: { median: 0 }, length: 110 });
  expect(simulate(POOL, tasks(100, 99), { patience: 0 }).length).toBe(160);
  expect(simulate(POOL, tasks("", ""), { patience: 0 }).length).toBe(160);
});

it("gives every member of a gang the estimate", () => {
  const jobs =
    "JobID|NCPUS|NNodes|Submit|Elapsed|Timelimit\n1|4|2|0|10:00|10:00\n2|8|2|1|01:00|01:00\n3|4|2|2|05:00|05:00\n";
  expect(simulate("id,count,CPU\nw,2,4\n", jobs, { patience: 0 }).length).toBe(660);
});

it("starts short tasks first with --order shortest, or says that it has no estimates", () => {
  const run = (jobs, order) => {
    writeFiles(folder, { pool: POOL, jobs });
    return taskfit(folder, "simulate", "pool", "jobs", "--order", order, "--policy", "best-fit", "--json");
  };
  const jobs = "id,CPU,duration,estimate\nlong,4,1000,1000\nshort,4,10,10\n";
  const longestWait = (order) => JSON.parse(run(jobs, order).stdout).policies[0].wait.max;
  expect([longestWait("submitted"), longestWait("shortest")]).toEqual([1000, 10]);
  expect(run(URGENT, "shortest").stderr).toContain("it has no estimates");
  expect(run(jobs, "longest")).toMatchObject({ status: 2, stderr: expect.stringMatching(/--order.*shortest/) });
});

it("reports slowdown, and waits by tenant", () => {
  const { slowdown, tenants, evicted } = simulate(POOL, URGENT);
  expect({ slowdown, evicted }).toMatchObject({ slowdown: { mean: 2.75, max: 4.5 }, evicted: 0 });
  expect(Object.fromEntries(tenants)).toMatchObject({
    batch: { wait: { max: 0 } },
    web: { started: 1, wait: { mean: 70 } },
  });
});

it("starts an evicted task over, and counts only its time in the queue as its wait", () => {
  const result = simulate(POOL, URGENT, { preempt: true });
  expect(result).toMatchObject({ started: 2, evicted: 1, length: 150, wait: { max: 20 }, slowdown: { max: 1.5 } });
  expect(result.resources[0]).toMatchObject({ used: 1, peak: 1 });
});

it("evicts a gang whole, and counts it once", () => {
  const jobs = "JobID|NCPUS|NNodes|Priority|Submit|Elapsed\n1|8|2|1|0|10:00\n2|1|1|9|60|01:00\n";
  expect(simulate("id,count,CPU\nw,2,4\n", jobs, { preempt: true })).toMatchObject({
    started: 2,
    evicted: 1,
    length: 720,
  });
});

it("takes the rules from the command line, and shows a row for each tenant", () => {
  writeFiles(folder, { pool: POOL, jobs: URGENT });
  const { stdout } = taskfit(
    folder,
    "simulate",
    "pool",
    "jobs",
    "--preempt",
    "--patience",
    "0",
    "--policy",
    "best-fit",
  );
  expect(stdout).toMatch(/started +evicted .*\nbest-fit +2 +1 /);
  expect(stdout).toMatch(/mean wait by tenant +best-fit\nbatch +20 s\nweb +0 s\n/);
  expect(taskfit(folder, "simulate", "pool", "jobs", "--patience", "-1").stderr).toContain("Expected a whole number");
});
