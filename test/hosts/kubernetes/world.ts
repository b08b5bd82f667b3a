// A stand-in that shows the scheduler its own bindings, nominations and deletions.

import { setImmediate } from "node:timers/promises";
import { expect, vi } from "vitest";
import { start } from "./stand-in.js";

const TURNS_TO_SETTLE = 20;

export const until = (check) => vi.waitFor(check, { timeout: 5000, interval: 10 });

export class World {
  /** Nodes by pod, in the order bound. */
  bound = new Map();
  nominated = new Map();
  messages = new Map();
  /** They go on terminating until the test ends them. */
  evicted = [];
  server;
  #pods;

  constructor({ pods = [], ...lists }, options = {}) {
    this.#pods = new Map(pods.map((made) => [made.metadata.name, made]));
    this.server = start({ pods, ...lists }, (path, body) => this.#apply(path, body), options);
  }

  async settle() {
    for (let turn = 0; turn < TURNS_TO_SETTLE; turn++) await setImmediate();
  }

  send(resource, type, object) {
    this.server.send(resource, type, object);
    return this.settle();
  }

  add(made) {
    this.#pods.set(made.metadata.name, made);
    return this.send("pods", "ADDED", made);
  }

  end(name) {
    this.bound.delete(name);
    return this.send("pods", "DELETED", this.#pods.get(name));
  }

  succeed(name) {
    this.bound.delete(name);
    this.#update(name, "status", { phase: "Succeeded" });
    return this.settle();
  }

  /** Cuts the kind's watch, and fails its requests until `restore`. */
  fail(resource, status) {
    this.server.failures.set(resource, status);
    this.server.cut(resource);
  }

  restore() {
    this.server.failures.clear();
  }

  untilTold(name, reason) {
    return until(() => expect(this.messages.get(name)).toContain(reason));
  }

  #update(name, part, fields) {
    const before = this.#pods.get(name);
    this.#pods.set(name, { ...before, [part]: { ...before[part], ...fields } });
    this.server.send("pods", "MODIFIED", this.#pods.get(name));
  }

  #apply(path, body) {
    const [name, subresource] = path.split("/");
    if (subresource === "status") this.#patchStatus(name, body.status);
    else if (subresource === "binding") this.#bind(name, body.target.name);
    else if (body.kind === "DeleteOptions") this.#evict(name);
  }

  #patchStatus(name, status) {
    const [condition] = status.conditions ?? [];
    if (condition?.type === "PodScheduled") this.messages.set(name, condition.message);
    else this.#update(name, "status", status);
    if (status.nominatedNodeName) this.nominated.set(name, status.nominatedNodeName);
    if (status.nominatedNodeName === null) this.nominated.delete(name);
  }

  #bind(name, nodeName) {
    this.bound.set(name, nodeName);
    this.#update(name, "spec", { nodeName });
  }

  #evict(name) {
    this.evicted.push(name);
    this.#update(name, "metadata", { deletionTimestamp: new Date().toISOString() });
  }
}
