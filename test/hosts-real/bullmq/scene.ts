// One queue, with runners and dispatchers in this process. A job runs until the test ends it.

import { randomUUID } from "node:crypto";
import { Queue } from "bullmq";
import { Dispatcher, Runner } from "taskfit/bullmq";
import { until } from "../program.js";

export class Scene {
  name = randomUUID();
  /** Job names, in the order in which they started. */
  started = [];
  /** By job name: { job, runner, signal, finish, fail }. */
  running = new Map();
  errors = [];
  closers = [];

  constructor(connection, queueOptions) {
    this.connection = connection;
    this.queue = this.keep(new Queue(this.name, { connection, ...queueOptions }));
  }

  keep(closer) {
    this.closers.push(closer);
    return closer.on("error", (error) => this.errors.push(error));
  }

  dispatcher(options) {
    return this.keep(new Dispatcher(this.name, { connection: this.connection, heartbeatTimeout: 2000, ...options }));
  }

  runner(resources, options, processor) {
    const hold = (job, _token, signal) => this.hold(job, options?.name, signal);
    return this.keep(new Runner(this.name, processor ?? hold, { connection: this.connection, resources, ...options }));
  }

  hold(job, runner, signal) {
    this.started.push(job.name);
    const held = new Promise((finish, fail) => this.running.set(job.name, { job, runner, signal, finish, fail }));
    return held.finally(() => this.running.delete(job.name));
  }

  /** The name is also its id. */
  add(name, resources, options, otherNeeds) {
    return this.queue.add(name, { needs: { resources, ...otherNeeds } }, { jobId: name, ...options });
  }

  start(name) {
    return until(`${name} to start`, () => this.running.get(name), 2);
  }

  async finish(name, result) {
    (await this.start(name)).finish(result);
    await this.reach(name, "completed");
  }

  async reach(name, state) {
    await until(`${name} to be ${state}`, async () => (await this.queue.getJobState(name)) === state, 5);
    return this.queue.getJob(name);
  }

  /** Ends each job as it starts, until so many have started. Returns their names. */
  async runThrough(count) {
    const step = () => {
      for (const { finish } of this.running.values()) finish();
      return this.started.length >= count;
    };
    await until(`${count} jobs`, step, 2);
    return this.started;
  }

  async close() {
    for (const closer of this.closers.reverse()) await closer.close(true);
  }
}
