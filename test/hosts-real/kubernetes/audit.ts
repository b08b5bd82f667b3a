// Records every change to nodes and pods, and judges each binding against the cluster as it was at that moment.

import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { until } from "../program.js";
import { OTHER_SCHEDULER, objectionsTo } from "./judge.js";

const versionOf = ({ metadata }) => Number(metadata.resourceVersion);

export class Audit {
  /** By version. One etcd numbers all changes, so versions put those to nodes and to pods in one order. */
  #changes = new Map();
  #responses = [];
  #isOver = false;
  #plane;

  constructor(plane) {
    this.#plane = plane;
  }

  async start() {
    await Promise.all(["nodes", "pods"].map((resource) => this.#watch(resource)));
  }

  /** Ends the recording, and lists the bindings that broke a rule. */
  async finish() {
    const objects = [...(await this.#plane.list("nodes")), ...(await this.#plane.list("pods"))];
    await until("the audit to catch up", () => objects.every((object) => this.#changes.has(versionOf(object))));
    this.#isOver = true;
    for (const response of this.#responses) response.destroy();
    return this.#replay();
  }

  /** It lists afresh each time, which makes up for a restart of the API server. */
  async #watch(resource) {
    while (!this.#isOver) {
      const response = await this.#listAndWatch(resource).catch(() => {});
      if (response?.statusCode === 200) return this.#record(resource, response);
      response?.resume();
      await delay(200);
    }
  }

  async #listAndWatch(resource) {
    const { kind, items, metadata } = await this.#plane.call("GET", `/api/v1/${resource}`);
    for (const item of items)
      this.#changes.set(versionOf(item), { object: { kind: kind.replace("List", ""), ...item } });
    return this.#plane.send("GET", `/api/v1/${resource}?watch=true&resourceVersion=${metadata.resourceVersion}`);
  }

  #record(resource, response) {
    this.#responses.push(response);
    response.on("close", () => this.#watch(resource));
    const lines = createInterface({ input: response }).on("error", () => {});
    lines.on("line", (line) => {
      const change = JSON.parse(line);
      if (change.type !== "ERROR") this.#changes.set(versionOf(change.object), change);
    });
  }

  #replay() {
    const nodes = new Map();
    const pods = new Map();
    const faults = [];
    for (const [, { type, object }] of [...this.#changes].sort(([a], [b]) => a - b)) {
      const { kind, metadata, spec } = object;
      const [known, key] = kind === "Node" ? [nodes, metadata.name] : [pods, metadata.uid];
      const isBinding = spec.nodeName && spec.schedulerName !== OTHER_SCHEDULER && !pods.get(key)?.spec.nodeName;
      const objections = isBinding ? objectionsTo(object, nodes, [...pods.values()]) : [];
      if (objections.length > 0) faults.push(`${metadata.name} on ${spec.nodeName}: ${objections.join(", ")}`);
      if (type === "DELETED") known.delete(key);
      else known.set(key, object);
    }
    return faults;
  }
}
