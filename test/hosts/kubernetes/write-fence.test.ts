// A leader whose clock has passed its deadline, and which has yet to try renewing its Lease.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { runScheduler } from "../../../apps/kubernetes/index.js";
import { temporaryFolder } from "../../support/programs.js";
import { node, pod } from "./objects.js";

const PAST_THE_DEADLINE_MS = 11_000;
const OPTIONS = { schedulerName: "taskfit", policy: "best-fit", leaderElect: true, leaderElectNamespace: "default" };

const folder = temporaryFolder();

afterEach(() => vi.restoreAllMocks());

function listOf(object) {
  const metadata = { ...object.metadata, uid: object.metadata.name, resourceVersion: "1" };
  return JSON.stringify({ metadata: { resourceVersion: "1" }, items: [{ ...object, metadata }] });
}

/** It has one node and one pod, and leaves each write about a pod to `onWrite`. */
async function serve(onWrite) {
  const server = createServer(async (request, response) => {
    const { method, url } = request;
    const body = await text(request);
    if (url.includes("/leases")) response.writeHead(method === "GET" ? 404 : 200).end(body);
    else if (url.includes("accessreviews")) response.end(JSON.stringify({ status: { allowed: false } }));
    else if (method !== "GET") onWrite(url.split("/").at(-1), response);
    else if (url.includes("watch=true")) response.flushHeaders();
    else response.end(listOf(url.includes("/nodes") ? node("only") : pod("waiter")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function kubeconfigFor(server) {
  const path = join(folder, "kubeconfig");
  const config = {
    clusters: [{ name: "test", cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name: "test", user: { token: "test" } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  };
  writeFileSync(path, JSON.stringify(config));
  return path;
}

it("a leader past its deadline does not even finish what it had begun to write", async () => {
  const now = performance.now.bind(performance);
  const written = [];
  vi.spyOn(console, "error").mockImplementation(() => {});
  // A leader answers a failed binding by writing a condition to the pod.
  const server = await serve((subresource, response) => {
    written.push(subresource);
    vi.spyOn(performance, "now").mockImplementation(() => now() + PAST_THE_DEADLINE_MS);
    response.writeHead(500).end();
  });
  const outcome = await runScheduler({ ...OPTIONS, kubeconfig: kubeconfigFor(server) }, new Promise(() => {}));
  expect([outcome, written]).toEqual(["deposed", ["binding"]]);
});
