// The scheduling loop against a stand-in for the API server, whose role allows nothing beyond nodes and pods.

import { PassThrough, Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { Scheduler } from "../../../apps/kubernetes/scheduler.js";

const MOST_TURNS = 500;

let version = 0;
const stored = (object) => ({
  ...object,
  metadata: { ...object.metadata, uid: object.metadata.name, resourceVersion: String(++version) },
});

/** `onWrite` is given each write's path, from the pod's name on, and its body. */
export function start(lists, onWrite = () => {}) {
  const watches = { nodes: new PassThrough(), pods: new PassThrough() };
  const written = [];
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  const client = {
    closed: closing.signal,
    throttledMs: 0,
    mayWrite: () => true,
    call: async () => ({ status: { allowed: false } }),
    async read(path) {
      const resource = path.includes("nodes") ? "nodes" : "pods";
      const page = { metadata: { resourceVersion: "1" }, items: lists[resource].map(stored) };
      return path.includes("watch=true") ? watches[resource] : Readable.from([JSON.stringify(page)]);
    },
    async write(_method, path, body) {
      written.push(path.replace("/api/v1/namespaces/default/pods/", ""));
      onWrite(written.at(-1), body);
    },
  };
  void new Scheduler(client, { schedulerName: "taskfit", policy: "best-fit" }).run();
  const send = (resource, type, object) =>
    watches[resource].write(`${JSON.stringify({ type, object: stored(object) })}\n`);
  async function untilWritten(path, eachTurn = () => {}) {
    for (let turn = 0; turn < MOST_TURNS && !written.includes(path); turn++) {
      eachTurn(turn);
      await setImmediate();
    }
    expect(written).toContain(path);
  }
  return { send, untilWritten };
}
