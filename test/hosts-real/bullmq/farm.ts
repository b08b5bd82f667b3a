// Two dispatchers, three runners and Redis, each in a process of its own that can be killed.

import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Program } from "../program.js";

const HEARTBEAT_TIMEOUT = 500;

export const RUNNERS = [
  { CPU: 16, memory: 64 },
  { CPU: 8, memory: 32, GPU: { devices: 4 } },
  { CPU: 24, memory: 48, GPU: { devices: 2 } },
];

function start(file, options) {
  return new Program(process.execPath, [fileURLToPath(new URL(file, import.meta.url)), JSON.stringify(options)]);
}

function leadingSince({ output }) {
  return Number([...output.matchAll(/leading since (\d+)/g)].at(-1)?.[1] ?? 0);
}

export class Farm {
  /** { file, resources } for each runner that there has been. */
  logs = [];
  pastDispatchers = [];

  constructor(redis, queue, folder, runnerOptions) {
    Object.assign(this, { redis, folder, runnerOptions, common: { queue, connection: redis.connection } });
    this.dispatchers = [this.startDispatcher(), this.startDispatcher()];
    this.runners = RUNNERS.map((resources) => this.startRunner(resources));
  }

  get leader() {
    return leadingSince(this.dispatchers[0]) >= leadingSince(this.dispatchers[1]) ? 0 : 1;
  }

  startDispatcher() {
    const dispatcher = start("dispatcher-process.mjs", { ...this.common, heartbeatTimeout: HEARTBEAT_TIMEOUT });
    this.pastDispatchers.push(dispatcher);
    return dispatcher;
  }

  startRunner(resources) {
    const log = join(this.folder, `${this.common.queue}-${this.logs.length}.log`);
    this.logs.push({ file: log, resources });
    return start("runner-process.mjs", { ...this.common, ...this.runnerOptions, resources, log });
  }

  async replaceDispatcher(index) {
    await this.dispatchers[index].stop();
    this.dispatchers[index] = this.startDispatcher();
  }

  killDispatcher() {
    return this.replaceDispatcher(this.leader);
  }

  killDispatchers() {
    return Promise.all([this.replaceDispatcher(0), this.replaceDispatcher(1)]);
  }

  /** For longer than its lease, so that it wakes to find another in the lead. */
  freezeDispatcher() {
    return this.freeze(this.dispatchers[this.leader]);
  }

  async killRunner(random) {
    const index = random.between(0, RUNNERS.length - 1);
    await this.runners[index].stop();
    this.runners[index] = this.startRunner(RUNNERS[index]);
  }

  freezeRunner(random) {
    return this.freeze(random.pick(this.runners));
  }

  async killRedis(random) {
    await this.redis.kill();
    await delay(random.between(0, 600));
    await this.redis.launch();
  }

  async freeze(program) {
    program.signal("SIGSTOP");
    await delay(2 * HEARTBEAT_TIMEOUT);
    program.signal("SIGCONT");
  }

  async stop() {
    await Promise.all([...this.dispatchers, ...this.runners].map((program) => program.stop()));
  }
}
