// A CI dispatcher: jobs need runners' tags, like a warm cache, and projects share the runners fairly.
// It outlives a runner, and its own restart.

import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Engine, Queue } from "taskfit";

const SHARES = { tenants: { app: { weight: 2 } } };

let engine = new Engine();
let queue = new Queue(engine, SHARES);
let jobs = {};

function submit(id, project, os) {
  const prefer = [{ selector: { cache: project } }];
  jobs[id] = { id, tenant: project, resources: { CPU: 4 }, selector: { os }, prefer };
  queue.submit(jobs[id]);
}

function finish(id) {
  engine.release(id);
  delete jobs[id];
}

function dispatch() {
  const { started } = queue.dispatch();
  console.log(started.map(({ task, worker }) => `${task} on ${worker}`).join(", "));
}

/** A snapshot has what runs, but not what waits. The rename keeps a crash from leaving half a file. */
function save(file) {
  const pool = Buffer.from(engine.snapshot()).toString("base64");
  writeFileSync(`${file}.tmp`, JSON.stringify({ pool, jobs, waiting: queue.pending() }));
  renameSync(`${file}.tmp`, file);
}

function load(file) {
  const saved = JSON.parse(readFileSync(file, "utf8"));
  engine = Engine.restore(Buffer.from(saved.pool, "base64"));
  queue = new Queue(engine, SHARES);
  jobs = saved.jobs;
  for (const id of saved.waiting) queue.submit(jobs[id]);
}

engine.addWorker({ id: "linux-1", resources: { CPU: 4 }, labels: { os: "linux", cache: "docs" } });
engine.addWorker({ id: "linux-2", resources: { CPU: 8 }, labels: { os: "linux", cache: "app" } });
engine.addWorker({ id: "mac-1", resources: { CPU: 4 }, labels: { os: "mac" } });

// The docs job comes last, and still gets its share.
for (const id of ["app-1", "app-2", "app-3", "app-4"]) submit(id, "app", "linux");
submit("docs-1", "docs", "linux");
dispatch(); // => app-1 on linux-2, docs-1 on linux-1, app-2 on linux-2

// Jobs that wait for Linux do not hold up one for a Mac.
submit("app-ios", "app", "mac");
dispatch(); // => app-ios on mac-1

// A runner dies, and its job waits again.
for (const { task } of engine.removeWorker("linux-1")) queue.submit(jobs[task]);
console.log(engine.explain(jobs["docs-1"]).message);
// => 0 of 2 workers fit now: 1 fails the selector on os, 1 has under 4 CPU free

// The dispatcher restarts. The jobs that were running are still known by id, and still count toward shares.
const folder = mkdtempSync(join(tmpdir(), "dispatcher-"));
save(join(folder, "state.json"));
load(join(folder, "state.json"));
rmSync(folder, { recursive: true });

finish("app-1");
dispatch(); // => docs-1 on linux-2
console.log(queue.pending()); // => [ 'app-3', 'app-4' ]
