// taskfit/bullmq against a real Redis: jobs that cannot run, mistakes, and runners and dispatchers that come and go.

import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { FlowProducer } from "bullmq";
import { Redis as Client } from "ioredis";
import { Dispatcher, Runner } from "taskfit/bullmq";
import { describe, expect, it } from "vitest";
import { Redis } from "./bullmq/redis.js";
import { joined, known, ONE, occupied, redis, scene, setStage } from "./bullmq/stage.js";
import { until } from "./program.js";

setStage();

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

  it("says that the needs function may not be async", async () => {
    scene.dispatcher({ needs: async () => ({}) });
    await scene.add("a", ONE);
    expect((await scene.reach("a", "failed")).failedReason).toMatch(/^needs: .*async/);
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

  it("a dispatcher refuses a queue in place of its name", () => {
    expect(() => new Dispatcher({ name: "q" }, { connection: redis.connection })).toThrow("queueName: ");
  });
});
