// taskfit/bullmq against a real Redis: what a BullMQ user has, and keeps.

import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { DelayedError, FlowProducer, QueueEvents, WaitingError, Worker } from "bullmq";
import { Redis as Client } from "ioredis";
import { Dispatcher, Runner } from "taskfit/bullmq";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { temporaryFolder, writeFiles } from "../support/programs.js";
import { Redis } from "./bullmq/redis.js";
import { Scene } from "./bullmq/scene.js";
import { until } from "./program.js";

const ONE = { CPU: 1 };
let redis: Redis;
let scene: Scene;

beforeAll(async () => {
  redis = await Redis.start();
});
afterAll(() => redis.stop());
beforeEach(() => {
  scene = new Scene(redis.connection);
});
afterEach(async () => {
  await scene.close();
  expect(scene.errors).toEqual([]);
});

const known = (dispatcher, id) => until(`${id} to be known`, () => dispatcher.status(id), 5);
const joined = (dispatcher, runners) => until("the runners", () => dispatcher.stats()?.runners === runners, 5);

/** One runner with one CPU, which the job "first" holds. */
async function occupied(options) {
  const dispatcher = scene.dispatcher(options);
  const runner = scene.runner(ONE);
  await scene.add("first", ONE);
  await scene.start("first");
  return { dispatcher, runner };
}

describe("placement", () => {
  it("runs each job where it fits, on devices that it is told of", async () => {
    await joined(scene.dispatcher(), 0);
    scene.runner({ CPU: 8, memory: "16Gi" }, { name: "cpu" });
    scene.runner({ CPU: 2, GPU: { devices: 2 } }, { name: "gpu", labels: { zone: "a" } });
    await scene.add("train", { CPU: 1, GPU: 1 });
    await scene.add("infer", { GPU: 0.5 }, {}, { selector: { zone: "a" } });
    await scene.add("build", { CPU: 4, memory: "2Gi" });
    const places = await Promise.all(["train", "infer", "build"].map((name) => scene.start(name)));
    expect(places.map(({ runner, job }) => [runner, job.processedBy, job.devices])).toEqual([
      ["gpu", "gpu", { GPU: [0] }],
      ["gpu", "gpu", { GPU: [1] }],
      ["cpu", "cpu", {}],
    ]);
  });

  it("leaves a job waiting until there is room, and lets others pass it", async () => {
    const dispatcher = scene.dispatcher();
    scene.runner({ CPU: 4, GPU: { devices: 1 } });
    await scene.add("first", { GPU: 1 });
    for (let i = 0; i < 50; i++) await scene.add(`gpu${i}`, { GPU: 1 });
    await scene.add("cpu", ONE);
    await scene.start("cpu");
    expect(scene.started).toEqual(["first", "cpu"]);
    expect(await scene.queue.getJobCounts("waiting", "active")).toEqual({ waiting: 50, active: 2 });
    expect(dispatcher.status("gpu3")).toMatchObject({ reason: "busy", position: 3 });
    expect(dispatcher.stats()).toMatchObject({ runners: 1, waiting: 50, running: 2 });
    await scene.finish("first");
    await scene.start("gpu0");
  });

  it("keeps to concurrency, also when it changes, for jobs that need nothing", async () => {
    const dispatcher = scene.dispatcher();
    const runner = scene.runner(undefined, { concurrency: 2 });
    for (const name of ["a", "b", "c", "d"]) await scene.queue.add(name, name === "a" ? null : {}, { jobId: name });
    await scene.start("b");
    expect(await known(dispatcher, "c")).toMatchObject({ reason: "busy" });
    runner.concurrency = 3;
    await scene.start("c");
    expect(scene.started).toEqual(["a", "b", "c"]);
  });

  it("takes needs from a function, with taints, quotas and Infinity", async () => {
    const needs = ({ name, data }) => ({ resources: data, tenant: name[0], tolerations: ["spot"], duration: Infinity });
    const dispatcher = scene.dispatcher({ needs, tenants: { a: { quota: ONE } } });
    scene.runner({ CPU: Infinity }, { taints: ["spot"] });
    for (const name of ["a1", "a2", "b1"]) await scene.queue.add(name, ONE, { jobId: name });
    await scene.start("b1");
    expect(dispatcher.status("a2").reason).toBe("quota");
  });

  it("works with a client of the user's, and a prefix", async () => {
    await scene.close();
    const client = new Client({ ...redis.connection, maxRetriesPerRequest: null });
    scene = new Scene(client, { prefix: "{mine}" });
    scene.dispatcher({ prefix: "{mine}" });
    scene.runner(ONE, { prefix: "{mine}" });
    await scene.add("a", ONE);
    await scene.finish("a");
    await scene.close();
    expect(await client.quit()).toBe("OK");
  });
});

describe("what BullMQ does", () => {
  it("runs jobs in the order that BullMQ's own worker does", async () => {
    const options = [{ priority: 5 }, {}, { priority: 1 }, { lifo: true }, {}, { priority: 5 }, { lifo: true }];
    const fill = async ({ queue }) => {
      for (const [i, each] of options.entries())
        await queue.add(`j${i}`, { needs: { resources: ONE } }, each).then(() => delay(2));
    };
    const plain = new Scene(redis.connection);
    await fill(plain);
    plain.keep(new Worker(plain.name, (job) => plain.hold(job), { connection: redis.connection }));
    const expected = await plain.runThrough(options.length);
    await plain.close();
    const { dispatcher } = await occupied();
    await fill(scene);
    await until("every job", () => dispatcher.stats().waiting === options.length);
    expect((await scene.runThrough(options.length + 1)).slice(1)).toEqual(expected);
  });

  it("keeps the order of a backlog whose events have been trimmed", async () => {
    await scene.close();
    scene = new Scene(redis.connection, { streams: { events: { maxLen: 10 } } });
    scene.runner({ CPU: 4000 }, {}, async ({ name }) => scene.started.push(name));
    await joined(scene.dispatcher(), 1);
    const names = Array.from({ length: 1200 }, (_, i) => `j${i}`);
    await scene.queue.addBulk(names.map((name, i) => ({ name, data: { needs: { resources: { CPU: 2001 + i } } } })));
    expect(await scene.runThrough(1200)).toEqual(names);
  });

  it("follows a change of priority, a removal and a drain", async () => {
    const { dispatcher } = await occupied();
    const jobs = [await scene.add("a", ONE), await scene.add("b", ONE), await scene.add("c", ONE)];
    await known(dispatcher, "c");
    await jobs[0].changePriority({ priority: 9 });
    await jobs[1].remove();
    await until("c to lead", () => dispatcher.status("c").position === 0);
    await scene.finish("first");
    await scene.start("c");
    await scene.queue.drain();
    await until("the drain", () => dispatcher.stats().waiting === 0);
    expect(scene.started).toEqual(["first", "c"]);
  });

  it("gives results, progress and events", async () => {
    const events = scene.keep(new QueueEvents(scene.name, { connection: redis.connection, lastEventId: "0" }));
    const seen = [];
    for (const event of ["waiting", "active", "progress", "completed"]) events.on(event, () => seen.push(event));
    scene.dispatcher();
    const runner = scene.runner(ONE, {}, async (job) => job.updateProgress(50).then(() => 42));
    const drained = once(runner, "drained");
    const job = await scene.add("a", ONE);
    expect(await job.waitUntilFinished(events)).toBe(42);
    await drained;
    await until("the events", () => seen.length === 4);
    expect(seen).toEqual(["waiting", "active", "progress", "completed"]);
  });

  it("retries with backoff, and frees the room in between", async () => {
    scene.dispatcher();
    scene.runner(ONE);
    await scene.add("flaky", ONE, { attempts: 2, backoff: 300, priority: 3 });
    (await scene.start("flaky")).fail(new Error("once"));
    await scene.add("other", ONE);
    await scene.finish("other");
    (await scene.start("flaky")).fail(new Error("twice"));
    expect(await scene.reach("flaky", "failed")).toMatchObject({ failedReason: "twice", attemptsMade: 2 });
  });

  it("starts a delayed job no sooner than it is due, and one that delays itself", async () => {
    scene.dispatcher();
    const starts = [];
    scene.runner(ONE, {}, async (job, token) => {
      if (starts.push(Date.now()) > 1) return;
      await job.moveToDelayed(Date.now() + 200, token);
      throw new DelayedError();
    });
    const { timestamp } = await scene.add("a", ONE, { delay: 300 });
    expect((await scene.reach("a", "completed")).attemptsMade).toBe(1);
    expect(starts[0] - timestamp).toBeGreaterThanOrEqual(300);
    expect(starts[1] - starts[0]).toBeGreaterThanOrEqual(200);
  });

  it("runs a job scheduler's jobs, and a flow's children before their parent", async () => {
    scene.dispatcher();
    scene.runner(ONE);
    const data = { needs: { resources: ONE } };
    const flows = scene.keep(new FlowProducer({ connection: redis.connection }));
    const node = (name, children) => ({ name, queueName: scene.name, data, children });
    await flows.add(node("parent", [node("child"), node("child")]));
    expect(await scene.runThrough(3)).toEqual(["child", "child", "parent"]);
    await scene.queue.upsertJobScheduler("tick", { every: 100, limit: 3 }, { name: "tick", data });
    expect((await scene.runThrough(6)).slice(3)).toEqual(["tick", "tick", "tick"]);
  });

  it("cancels a job by its signal, and holds its room until it has stopped", async () => {
    const { dispatcher, runner } = await occupied();
    await scene.add("next", ONE);
    const { signal, fail } = await scene.start("first");
    expect(runner.cancelJob("first", "enough")).toBe(true);
    expect(signal.reason).toBe("enough");
    expect((await known(dispatcher, "next")).reason).toBe("busy");
    fail(new Error("cancelled"));
    await scene.start("next");
  });

  it("starts nothing while the queue is paused, and then the most urgent", async () => {
    const dispatcher = scene.dispatcher();
    scene.runner(ONE);
    await joined(dispatcher, 1);
    await scene.queue.pause();
    for (const priority of [2, 1]) {
      await scene.add(`p${priority}`, ONE, { priority });
      await known(dispatcher, `p${priority}`);
    }
    expect([scene.started, dispatcher.status("p1").message]).toEqual([[], "The queue is paused."]);
    await scene.queue.resume();
    expect(await scene.runThrough(2)).toEqual(["p1", "p2"]);
  });

  it("keeps to the global concurrency, in order, and follows a change of it", async () => {
    await scene.queue.setGlobalConcurrency(1);
    const dispatcher = scene.dispatcher();
    scene.runner({ CPU: 4 });
    scene.runner({ CPU: 4 });
    await joined(dispatcher, 2);
    const names = Array.from({ length: 12 }, (_, i) => `j${i}`);
    for (const name of names) await scene.add(name, ONE, { priority: 2 }, { spread: { group: "own" } });
    await scene.start("j0");
    await scene.add("urgent", ONE, { priority: 1 });
    for (const name of ["j0", "urgent", ...names.slice(1, 8)]) await scene.finish(name);
    await scene.start("j8");
    await scene.queue.setGlobalConcurrency(3);
    await scene.start("j10");
    expect((await known(dispatcher, "j11")).message).toBe("The queue is at its global concurrency of 3.");
    expect(scene.started.slice(0, 10)).toEqual(["j0", "urgent", ...names.slice(1, 9)]);
  });

  it("keeps the place of a job that is put back, with its token or without", async () => {
    scene.dispatcher();
    for (const name of ["a", "b", "c", "d"]) await scene.add(name, ONE);
    scene.runner(ONE, { lockDuration: 600_000 }, async (job, token) => {
      scene.started.push(job.name);
      if (job.attemptsStarted > 1 || job.name > "b") return;
      await job.moveToWait(job.name === "a" ? token : undefined);
      throw new WaitingError();
    });
    expect(await scene.runThrough(6)).toEqual(["a", "a", "b", "b", "c", "d"]);
  });

  it("keeps to a rate limit", async () => {
    scene.dispatcher();
    scene.runner({ CPU: 8 }, { limiter: { max: 2, duration: 300 } }, async () => undefined);
    for (const name of ["a", "b", "c", "d", "e"]) await scene.add(name, ONE);
    const [first, last] = [await scene.reach("a", "completed"), await scene.reach("e", "completed")];
    expect(last.finishedOn - first.processedOn).toBeGreaterThanOrEqual(600);
  });

  describe("a processor in another process", () => {
    const folder = temporaryFolder();

    it("is told its devices", async () => {
      writeFiles(folder, { "processor.cjs": "module.exports = async (job) => job.devices;" });
      scene.dispatcher();
      scene.runner({ GPU: { devices: 2 } }, {}, join(folder, "processor.cjs"));
      await scene.add("a", { GPU: 2 });
      expect((await scene.reach("a", "completed")).returnvalue).toEqual({ GPU: [0, 1] });
    });
  });
});

describe("very short jobs", () => {
  const bulk = (count, resources, options) =>
    Array.from({ length: count }, (_, i) => ({ name: `j${i}`, data: { needs: { resources } }, opts: options }));
  const completed = (count) => until("the jobs", async () => (await scene.queue.getCompletedCount()) === count, 5);

  it("run once each, on devices that no other job has", async () => {
    const inUse = new Set();
    const runs = [];
    await scene.queue.addBulk(bulk(3000, { GPU: 1 }));
    scene.dispatcher();
    scene.runner({ GPU: { devices: 3 } }, {}, async ({ name, devices }) => {
      const [device] = devices.GPU;
      runs.push(inUse.has(device) ? "clash" : name);
      inUse.add(device);
      await new Promise(setImmediate);
      inUse.delete(device);
    });
    await completed(3000);
    expect(runs.sort()).toEqual(
      bulk(3000)
        .map(({ name }) => name)
        .sort(),
    );
  });

  it("do not wait behind one that turns out to be long", async () => {
    const long = ["j500", "j901"];
    await scene.queue.addBulk(bulk(2000, ONE));
    scene.dispatcher();
    scene.runner({ CPU: 3 }, {}, async (job) => long.includes(job.name) && scene.hold(job));
    await completed(1998);
    expect(scene.started).toEqual(long);
  });

  it("let a large job of higher priority in", async () => {
    await scene.queue.addBulk(bulk(5000, ONE, { priority: 2 }));
    scene.dispatcher();
    scene.runner({ CPU: 2 }, {}, async (job) => {
      if (job.name === "j300") await scene.add("large", { CPU: 2 }, { priority: 1 });
      if (job.name === "large") await scene.hold(job);
    });
    await scene.start("large");
    expect(await scene.queue.getPrioritizedCount()).toBeGreaterThan(2500);
  });
});

describe("jobs that cannot run", () => {
  it.each([
    [{ resources: { CPU: -1 } }, /^needs\.resources\.CPU: expected/],
    [{ resources: { memory: "lots" } }, /^needs\.resources\.memory: /],
    [{ CPU: 1 }, /^needs\.CPU: /],
    [{ selector: { zone: { near: 1 } } }, /^needs\.selector\.zone/],
    [{ priority: 1 }, /^needs\.priority: .*job's own/],
    ["big", /^needs: expected an object/],
    [[1], /^needs: expected an object/],
  ])("fails %j at once, with no runner and no retry", async (needs, message) => {
    scene.dispatcher();
    await scene.queue.add("a", { needs }, { jobId: "a", attempts: 5 });
    const job = await scene.reach("a", "failed");
    expect(job).toMatchObject({ failedReason: expect.stringMatching(message), attemptsMade: 1, data: { needs } });
  });

  it.each([
    [{ group: "g", maxPerDomain: -1 }, /^needs\.spread\.maxPerDomain: /],
    [null, /^needs\.spread: /],
    [Array.from({ length: 16 }, (_, i) => ({ group: `g${i}` })), /^needs\.spread: .*leaves 15/],
  ])("names the user's own field under a global concurrency: %#", async (spread, message) => {
    await scene.queue.setGlobalConcurrency(2);
    scene.dispatcher();
    await scene.add("a", ONE, {}, { spread });
    expect((await scene.reach("a", "failed")).failedReason).toMatch(message);
  });

  it("notices when a blocked job's needs shrink", async () => {
    const { dispatcher } = await occupied();
    const job = await scene.add("shrunk", ONE);
    await known(dispatcher, "shrunk");
    await job.updateData({});
    await scene.start("shrunk");
  });

  it("fails a job for which the needs function throws, and its parent as asked", async () => {
    scene.dispatcher({ needs: ({ data }) => ({ resources: { CPU: data.size.cores } }) });
    scene.runner(ONE);
    const child = {
      name: "child",
      queueName: scene.name,
      data: {},
      opts: { jobId: "child", failParentOnFailure: true },
    };
    const flows = scene.keep(new FlowProducer({ connection: redis.connection }));
    const data = { size: { cores: 99 } };
    await flows.add({ name: "parent", queueName: scene.name, data, opts: { jobId: "parent" }, children: [child] });
    expect((await scene.reach("child", "failed")).failedReason).toMatch(/^needs: .*cores/);
    expect((await scene.reach("parent", "failed")).failedReason).toMatch(/child .* failed/);
  });

  it("keeps a job that no runner could take, says why once, and runs it when a runner comes", async () => {
    const { dispatcher } = await occupied();
    await scene.add("big", { GPU: 1 });
    await until("the log", async () => (await scene.queue.getJobLogs("big")).count > 0);
    expect(dispatcher.status("big")).toMatchObject({
      reason: "infeasible",
      message: expect.stringContaining("no GPU"),
    });
    scene.runner({ GPU: { devices: 1 } });
    await scene.finish("big");
    expect((await scene.queue.getJobLogs("big")).logs).toEqual([expect.stringMatching(/^taskfit: .*1 has no GPU/)]);
  });

  it("says so when there is no runner, and notices when a job's needs are put right", async () => {
    const dispatcher = scene.dispatcher();
    const job = await scene.add("a", { CPU: 64 });
    expect((await known(dispatcher, "a")).message).toBe("no runner is online");
    const lastLine = async () => (await scene.queue.getJobLogs("a")).logs.at(-1);
    await until("the first reason", async () => (await lastLine())?.endsWith("no runner is online"));
    scene.runner(ONE);
    await until("the second", async () => (await lastLine()).includes("under 64 CPU"));
    await job.updateData({ needs: { resources: ONE } });
    await scene.start("a");
  });

  it("does not run a job under needs that it no longer has", async () => {
    const { dispatcher } = await occupied();
    const job = await scene.add("grown", ONE);
    await scene.add("next", ONE);
    await known(dispatcher, "next");
    await job.updateData({ needs: { resources: { CPU: 2 } } });
    expect(await scene.runThrough(2)).toEqual(["first", "next"]);
  });
});

describe("coming and going", () => {
  it("lets a second dispatcher stand by, and take over with what runs", async () => {
    const tenants = { "": { quota: { GPU: 2 } } };
    const leader = scene.dispatcher({ tenants, heartbeatTimeout: 60_000 });
    await once(leader, "leading");
    const standby = scene.dispatcher({ tenants });
    scene.runner({ GPU: { devices: 3 } });
    for (const name of ["a", "b", "c"]) await scene.add(name, { GPU: 1 });
    await scene.start("b");
    expect([leader.isLeading, standby.isLeading, standby.stats()]).toEqual([true, false, undefined]);
    await leader.close();
    await joined(standby, 1);
    expect((await known(standby, "c")).reason).toBe("quota");
    await scene.finish("b");
    expect((await scene.start("c")).job).toMatchObject({ devices: { GPU: [1] }, attemptsStarted: 1 });
  });

  it("finishes a closing runner's jobs, and sends it no more", async () => {
    const { dispatcher, runner } = await occupied();
    const closed = runner.close();
    await scene.add("next", {});
    await until("it to drain", () => dispatcher.status("next")?.message.includes("draining"));
    await scene.finish("first", "done");
    await closed;
    await joined(dispatcher, 0);
    expect(scene.started).toEqual(["first"]);
    scene.runner(ONE);
    await scene.start("next");
  });

  it.each([true, false])("pauses and resumes a runner, not waiting for its jobs: %s", async (doesNotWait) => {
    const { dispatcher, runner } = await occupied();
    const paused = runner.pause(doesNotWait);
    await scene.add("next", ONE);
    await scene.finish("first");
    await paused;
    await joined(dispatcher, 0);
    expect(scene.started).toEqual(["first"]);
    await runner.resume();
    await scene.start("next");
  });

  it("carries on if it is resumed just as its last job ends", async () => {
    const { runner } = await occupied();
    runner.once("completed", () => setImmediate(() => runner.resume()));
    await runner.pause(true);
    await scene.finish("first");
    await scene.add("next", ONE);
    await scene.start("next");
  });

  it("gives the offers that a rate limit holds up to another runner when one goes", async () => {
    await scene.queue.rateLimit(600_000);
    const dispatcher = scene.dispatcher();
    const runner = scene.runner(ONE, { limiter: { max: 1, duration: 1000 } });
    await scene.add("a", ONE);
    await scene.add("b", ONE);
    await until("the offer", () => dispatcher.stats()?.running === 1);
    await runner.close(true);
    await until("its return", () => dispatcher.stats().waiting === 2);
    scene.runner(ONE);
    expect(await scene.runThrough(2)).toEqual(["a", "b"]);
  });

  it("passes over a runner that has died, long before it would be removed", async () => {
    const dispatcher = scene.dispatcher({ heartbeatTimeout: 600_000 });
    const dead = scene.runner(ONE);
    await joined(dispatcher, 1);
    dead.removeAllListeners("closing");
    await Promise.all([dead.disconnect(), dead.close(true)]);
    scene.runner({ CPU: 2 });
    await joined(dispatcher, 2);
    await scene.add("a", ONE);
    await scene.start("a");
  });

  it("starts only when told to, without autorun", async () => {
    const dispatcher = scene.dispatcher();
    const runner = scene.runner(ONE, { autorun: false });
    await scene.add("a", ONE);
    expect((await known(dispatcher, "a")).message).toBe("no runner is online");
    runner.run();
    await scene.start("a");
  });

  it("refuses an offer that would overcommit it, whatever the dispatcher says", async () => {
    const { dispatcher } = await occupied({ heartbeatTimeout: 60_000 });
    await scene.add("second", ONE);
    await known(dispatcher, "second");
    const client = new Client(redis.connection);
    const base = `bull:${scene.name}:taskfit`;
    const [runner] = await client.smembers(`${base}:runners`);
    const ticket = `${await client.get(`${base}:leader`)}.0`;
    const lie = JSON.stringify({ runner, term: ticket.split(".")[0], sequence: 0, ended: [ticket], returned: [] });
    await client.xadd(`${base}:reports`, "*", "json", lie);
    const reports = async () => JSON.stringify(await client.xrange(`${base}:reports`, "-", "+"));
    await until("the offer to come back", async () => /returned\\":\[\\"/.test(await reports()), 2);
    await client.quit();
    expect(scene.started).toEqual(["first"]);
    expect(await scene.runThrough(2)).toEqual(["first", "second"]);
  });

  it("carries on when Redis loses every key of taskfit's", async () => {
    await occupied();
    await scene.add("next", ONE);
    const client = new Client(redis.connection);
    await client.del(await client.keys(`bull:${scene.name}:taskfit:*`));
    await client.quit();
    expect(await scene.runThrough(2)).toEqual(["first", "next"]);
  });

  it("closes a dispatcher and a runner whose Redis has gone", async () => {
    const other = await Redis.start();
    const { connection } = other;
    const dispatcher = new Dispatcher("q", { connection }).on("error", () => undefined);
    const runner = new Runner("q", async () => undefined, { connection }).on("error", () => undefined);
    await joined(dispatcher, 1);
    await other.stop();
    await delay(1500);
    await runner.pause();
    await runner.resume();
    await Promise.all([dispatcher.close(), runner.close()]);
    expect([dispatcher.isLeading, runner.isRunning()]).toEqual([false, false]);
  });
});

describe("mistakes", () => {
  const processor = async () => undefined;

  it.each([
    [{ resources: { CPU: "many" } }, "resources.CPU"],
    [{ labels: { zone: {} } }, "labels.zone"],
    [{ taints: "spot" }, "taints"],
    [{ resource: { CPU: 1 } }, "resource"],
  ])("a runner refuses %j", (options, field) => {
    expect(() => new Runner("q", processor, { connection: redis.connection, ...options })).toThrow(`${field}: `);
  });

  it.each([
    [{ connection: undefined }, "connection"],
    [{ policy: "fastest" }, "policy"],
    [{ preempt: true }, "preempt"],
    [{ needs: "needs" }, "needs"],
    [{ heartbeatTimeout: Number.NaN }, "heartbeatTimeout"],
    [{ tenants: { a: { weight: 0 } } }, "tenants.a.weight"],
  ])("a dispatcher refuses %j", (options, field) => {
    expect(() => new Dispatcher("q", { connection: redis.connection, ...options })).toThrow(`${field}: `);
  });
});
