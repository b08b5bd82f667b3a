// taskfit/bullmq against a real Redis: what a BullMQ user has, and keeps.

import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { DelayedError, FlowProducer, QueueEvents, WaitingError, Worker } from "bullmq";
import { Redis as Client } from "ioredis";
import { describe, expect, it } from "vitest";
import { temporaryFolder, writeFiles } from "../support/programs.js";
import { Scene } from "./bullmq/scene.js";
import { joined, known, ONE, occupied, redis, replaceScene, scene, setStage } from "./bullmq/stage.js";
import { until } from "./program.js";

setStage();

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
    const client = new Client({ ...redis.connection, maxRetriesPerRequest: null });
    await replaceScene(client, { prefix: "{mine}" });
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
    await replaceScene(redis.connection, { streams: { events: { maxLen: 10 } } });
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
