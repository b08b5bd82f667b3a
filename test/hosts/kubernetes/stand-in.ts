// The scheduling loop against a stand-in for the API server, whose role allows only the kinds that it is given.

import { PassThrough, Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { ApiError } from "../../../apps/kubernetes/api/client.js";
import { Scheduler } from "../../../apps/kubernetes/scheduler.js";

const MOST_TURNS = 500;

let version = 0;
const stored = (object) => ({
  ...object,
  metadata: { ...object.metadata, uid: object.metadata.name, resourceVersion: String(++version) },
});

const resourceIn = (path) => path.split("?")[0].split("/").at(-1);

/** The objects of one kind, and their watch. */
class Kind {
  watch = new PassThrough();
  #objects;

  constructor(objects) {
    this.#objects = new Map(objects.map((object) => [object.metadata.name, stored(object)]));
  }

  list() {
    this.watch = new PassThrough();
    return Readable.from([JSON.stringify({ metadata: { resourceVersion: "1" }, items: [...this.#objects.values()] })]);
  }

  send(type, made) {
    const object = stored(made);
    if (type === "DELETED") this.#objects.delete(object.metadata.name);
    else this.#objects.set(object.metadata.name, object);
    this.watch.write(`${JSON.stringify({ type, object })}\n`);
  }

  cut() {
    this.watch.end();
    this.watch = new PassThrough();
  }
}

/** `onWrite` is given each write's path, from the pod's name on, and its body. */
export function start(lists, onWrite = () => {}, options = {}) {
  const kinds = new Map(Object.entries(lists).map(([resource, objects]) => [resource, new Kind(objects)]));
  const written = [];
  /** By resource: the status with which requests for it fail. */
  const failures = new Map();
  /** The resources that an access review says are allowed. */
  const role = new Set(kinds.keys());
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  function failIfTold(path) {
    const status = failures.get(resourceIn(path));
    if (status) throw new ApiError(status, "refused on purpose");
  }
  const client = {
    closed: closing.signal,
    throttledMs: 0,
    mayWrite: () => true,
    async call(_method, path, body) {
      failIfTold(path);
      return { status: { allowed: role.has(body?.spec.resourceAttributes.resource) } };
    },
    async read(path) {
      failIfTold(path);
      const kind = kinds.get(resourceIn(path));
      if (!kind) throw new ApiError(403, "not in the role");
      return path.includes("watch=true") ? kind.watch : kind.list();
    },
    async write(_method, path, body) {
      written.push(path.replace("/api/v1/namespaces/default/pods/", ""));
      onWrite(written.at(-1), body);
    },
  };
  const scheduler = new Scheduler(client, { schedulerName: "taskfit", policy: "best-fit", ...options });
  // A test may set failures before the first request.
  queueMicrotask(() => scheduler.run());
  const send = (resource, type, object) => kinds.get(resource).send(type, object);
  const cut = (resource) => kinds.get(resource).cut();
  async function untilWritten(path, eachTurn = () => {}) {
    for (let turn = 0; turn < MOST_TURNS && !written.includes(path); turn++) {
      eachTurn(turn);
      await setImmediate();
    }
    expect(written).toContain(path);
  }
  return { send, cut, failures, role, untilWritten };
}
