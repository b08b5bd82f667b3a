// The scheduling loop against a stand-in for the API server, on a clock that the test controls.

import { PassThrough, Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { Scheduler } from "../../../apps/kubernetes/scheduler.js";
import { node, pod } from "./objects.js";

const MOST_TURNS = 500;

let version = 0;
const stored = (object) => ({
  ...object,
  metadata: { ...object.metadata, uid: object.metadata.name, resourceVersion: String(++version) },
});

function start(lists) {
  const watches = { nodes: new PassThrough(), pods: new PassThrough() };
  const written = [];
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  const client = {
    closed: closing.signal,
    throttledMs: 0,
    mayWrite: () => true,
    // The role allows nothing beyond nodes and pods.
    call: async () => ({ status: { allowed: false } }),
    async read(path) {
      const resource = path.includes("nodes") ? "nodes" : "pods";
      const page = { metadata: { resourceVersion: "1" }, items: lists[resource].map(stored) };
      return path.includes("watch=true") ? watches[resource] : Readable.from([JSON.stringify(page)]);
    },
    write: async (_method, path) => void written.push(path.replace("/api/v1/namespaces/default/pods/", "")),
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

afterEach(() => vi.restoreAllMocks());

it("pods that fit nowhere keep no other from its turn, however often the cluster changes", async () => {
  // A batch then has time for only a few decisions.
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => (now += 20));
  vi.spyOn(console, "error").mockImplementation(() => {});
  const large = Array.from({ length: 50 }, (_, index) => pod(`large-${index}`, { cpu: "5" }));
  const { send, untilWritten } = start({ nodes: [node("only")], pods: [...large, pod("small", { cpu: "1" })] });
  const relabel = (turn) => send("nodes", "MODIFIED", node("only", {}, { labels: { turn: String(turn) } }));
  await untilWritten("small/binding", relabel);
  await untilWritten("large-49/status", relabel);

  // A change that comes in the middle of a round is not lost on the pods that have had their turn.
  relabel("last");
  for (let turn = 0; turn < 3; turn++) await setImmediate();
  send("nodes", "ADDED", node("roomy", { cpu: "250" }));
  for (const { metadata } of large) await untilWritten(`${metadata.name}/binding`);
});
