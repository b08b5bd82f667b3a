// A CI dispatcher: jobs need runners' tags, like a warm cache, and projects share the runners fairly.

import { Engine, Queue } from "taskfit";

const engine = new Engine();
const queue = new Queue(engine, { tenants: { app: { weight: 2 } } });
engine.addWorker({ id: "linux-1", resources: { CPU: 4 }, labels: { os: "linux", cache: "docs" } });
engine.addWorker({ id: "linux-2", resources: { CPU: 8 }, labels: { os: "linux", cache: "app" } });
engine.addWorker({ id: "mac-1", resources: { CPU: 4 }, labels: { os: "mac" } });

const jobs = new Map();

function submit(id, project, os) {
  const prefer = [{ selector: { cache: project } }];
  jobs.set(id, { id, tenant: project, resources: { CPU: 4 }, selector: { os }, prefer });
  queue.submit(jobs.get(id));
}

function dispatch() {
  const { started } = queue.dispatch();
  console.log(started.map(({ task, worker }) => `${task} on ${worker}`).join(", "));
}

// The docs job comes last, and still gets its share.
for (const id of ["app-1", "app-2", "app-3", "app-4"]) submit(id, "app", "linux");
submit("docs-1", "docs", "linux");
dispatch(); // => app-1 on linux-2, docs-1 on linux-1, app-2 on linux-2

// Jobs that wait for Linux do not hold up one for a Mac.
submit("app-ios", "app", "mac");
dispatch(); // => app-ios on mac-1

// A runner dies, and its job waits again.
for (const { task } of engine.removeWorker("linux-1")) queue.submit(jobs.get(task));
console.log(engine.explain(jobs.get("docs-1")).message);
// => 0 of 2 workers fit now: 1 fails the selector on os, 1 has under 4 CPU free

engine.release("app-1");
dispatch(); // => docs-1 on linux-2
console.log(queue.pending()); // => [ 'app-3', 'app-4' ]
