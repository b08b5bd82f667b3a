// A CI dispatcher: jobs need runners' tags, like a warm cache, and projects share the runners fairly.
// It outlives a runner, and its own restart.

import { Engine, Queue } from "taskfit";

let queue = new Queue(new Engine(), { tenants: { app: { weight: 2 } } });

/** An id, such as "app/linux/1", says all that its job needs. */
function submit(id) {
  const [project, os] = id.split("/");
  const prefer = [{ selector: { cache: project } }];
  queue.submit({ id, tenant: project, resources: { CPU: 4 }, selector: { os }, prefer });
}

function dispatch() {
  const { started } = queue.dispatch();
  console.log(started.map(({ task, worker }) => `${task} on ${worker}`).join(", "));
}

queue.engine.addWorker({ id: "linux-1", resources: { CPU: 4 }, labels: { os: "linux", cache: "docs" } });
queue.engine.addWorker({ id: "linux-2", resources: { CPU: 8 }, labels: { os: "linux", cache: "app" } });
queue.engine.addWorker({ id: "mac-1", resources: { CPU: 4 }, labels: { os: "mac" } });

// The docs job comes last, and still gets its share.
for (const id of ["app/linux/1", "app/linux/2", "app/linux/3", "app/linux/4", "docs/linux/1"]) submit(id);
dispatch(); // => app/linux/1 on linux-2, docs/linux/1 on linux-1, app/linux/2 on linux-2

// A runner may also ask for work. Jobs that wait for Linux do not hold up one for a Mac.
submit("app/mac/1");
console.log(queue.next("mac-1").task); // => app/mac/1

// A runner dies, and its job waits again.
for (const { task } of queue.engine.removeWorker("linux-1")) submit(task);
const { position, reason } = queue.status("docs/linux/1");
console.log(position, reason); // => 0 busy

// The dispatcher restarts. These bytes have the runners, the shares, and the jobs that run or wait.
const saved = queue.snapshot();
queue = Queue.restore(saved);

queue.engine.release("app/linux/1");
dispatch(); // => docs/linux/1 on linux-2
console.log(queue.pending()); // => [ 'app/linux/3', 'app/linux/4' ]
