// Kills dispatchers, runners and Redis at seeded moments, and then checks the runners' own logs and BullMQ's records.

import { existsSync, readFileSync } from "node:fs";
import { Queue } from "bullmq";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { temporaryFolder } from "../support/programs.js";
import { Farm } from "./bullmq/farm.js";
import { Redis } from "./bullmq/redis.js";
import { until } from "./program.js";

const SEED = Number(process.env.TASKFIT_SEED ?? 1);
const folder = temporaryFolder();
let redis: Redis;

beforeAll(async () => {
  redis = await Redis.start(true);
});
afterAll(() => redis.stop());

/** Amounts are whole numbers or quarters, so plain arithmetic on them is exact. */
function jobFrom(random, index) {
  // Every third thousand are all alike and very short, so that they follow each other.
  if (index % 3000 >= 2000) {
    const data = { needs: { resources: { CPU: 8, memory: 1 } }, milliseconds: 0, failures: 0 };
    return { name: "tiny", data, opts: { jobId: `job-${index}` } };
  }
  const resources = { CPU: random.pick([1, 1, 2, 4]), memory: random.between(1, 12) };
  if (random.chance(0.25)) resources.GPU = random.pick([0.25, 0.5, 1, 2]);
  const failures = Number(random.chance(0.05));
  // Some outlast a change of leader, so that the new one finds room in use.
  const milliseconds = random.chance(0.015) ? 1500 : random.between(0, 10);
  const opts = {
    jobId: `job-${index}`,
    attempts: failures + 1,
    backoff: random.pick([0, 50]),
    priority: random.pick([0, 0, 1, 7]),
    delay: random.chance(0.05) ? 200 : 0,
  };
  return { name: "work", data: { needs: { resources }, milliseconds, failures }, opts };
}

function linesOf(file) {
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** Replays a runner's log. Returns the starts for which it had no room. */
function overcommitsIn({ file, resources }, needsById) {
  const free = { CPU: resources.CPU, memory: resources.memory, ...Array(resources.GPU?.devices ?? 0).fill(1) };
  return linesOf(file).filter(({ start, end, devices: { GPU: devices = [] } }) => {
    const { CPU, memory, GPU = 0 } = needsById.get(start ?? end);
    const taken = { CPU, memory, ...Object.fromEntries(devices.map((device) => [device, GPU / devices.length])) };
    for (const [name, amount] of Object.entries(taken)) free[name] += start ? -amount : amount;
    return devices.length !== Math.ceil(GPU) || Object.values(free).some((amount) => !(amount >= 0));
  });
}

/** Each fault comes once so many jobs have ended, while more are added. */
async function runWith(queue, farm, jobs, faults, random) {
  const ended = () => queue.getJobCountByTypes("completed", "failed");
  const step = jobs.length / (faults.length + 1);
  const add = (part) => queue.addBulk(jobs.slice(Math.ceil(part * step), Math.ceil((part + 1) * step)));
  await add(0);
  for (const [index, fault] of faults.entries()) {
    const moment = (index + random.next() * 0.8) * step;
    const adding = add(index + 1);
    await until(`${moment} jobs to end`, async () => (await ended()) > moment, 5);
    await Promise.all([adding, farm[fault](random)]);
  }
  await until("every job to end", async () => (await ended()) === jobs.length);
}

async function survive(name, jobCount, kinds, rounds, runnerOptions) {
  const random = new Random(SEED);
  const jobs = Array.from({ length: jobCount }, (_, index) => jobFrom(random, index));
  const ranked = Array.from({ length: rounds * kinds.length }, (_, i) => [random.next(), kinds[i % kinds.length]]);
  const faults = ranked.sort(([a], [b]) => a - b).map(([, kind]) => kind);
  const queue = new Queue(name, { connection: redis.connection }).on("error", () => undefined);
  const farm = new Farm(redis, name, folder, runnerOptions);
  try {
    await runWith(queue, farm, jobs, faults, random);
    return { jobs, farm, completed: await queue.getCompleted() };
  } finally {
    await Promise.all([farm.stop(), queue.close()]);
  }
}

/** Returns how many times each job ran, beyond its planned failures and its one success. */
function check({ jobs, farm, completed }) {
  const needsById = new Map(jobs.map(({ data, opts }) => [opts.jobId, data.needs.resources]));
  const runs = new Map();
  for (const { start } of farm.logs.flatMap(({ file }) => linesOf(file))) runs.set(start, (runs.get(start) ?? 0) + 1);
  expect(completed.map(({ id }) => id).sort()).toEqual([...needsById.keys()].sort());
  expect(farm.logs.flatMap((log) => overcommitsIn(log, needsById))).toEqual([]);
  const faults = farm.pastDispatchers.flatMap(({ output }) => output.split("\n"));
  expect(faults.filter((line) => !/^$|^leading|ECONNREFUSED|ECONNRESET|EPIPE/.test(line))).toEqual([]);
  return completed.map(({ id, data, returnvalue, attemptsMade, stalledCounter }) => {
    const extraRuns = runs.get(id) - attemptsMade;
    expect([id, returnvalue, attemptsMade]).toEqual([id, `result of ${id}`, data.failures + 1]);
    expect(extraRuns, id).toBeGreaterThanOrEqual(0);
    // BullMQ's rule: a job runs again only after it has failed or stalled.
    expect(extraRuns, id).toBeLessThanOrEqual(stalledCounter);
    return extraRuns;
  });
}

it("runs every job exactly once, however often the dispatchers die", async () => {
  const kinds = ["killDispatcher", "killDispatchers", "freezeDispatcher"];
  const result = await survive("dispatchers", 3000, kinds, 2, { maxStalledCount: 0, stalledInterval: 200 });
  expect(new Set(check(result))).toEqual(new Set([0]));
});

it("loses none of 10,000 jobs and overcommits no runner, whatever dies", async () => {
  const kinds = ["killDispatcher", "killDispatchers", "freezeDispatcher", "freezeRunner"];
  const options = { maxStalledCount: 100, stalledInterval: 300, lockDuration: 2000 };
  const faults = [...kinds, "killRunner", "killRunner", "killRedis", "killRedis"];
  const extraRuns = check(await survive("everything", 10_000, faults, 3, options));
  // Only a job that was running where a fault struck can repeat. A runner has 24 CPUs at most, and all have 48.
  expect(extraRuns.filter((count) => count > 0).length).toBeLessThanOrEqual(9 * 24 + 6 * 48);
});
