import { Engine, Queue } from "taskfit";

/** What the sample's clock shows when it is saved. */
export const SAVED_AT = 1030;

const cpu = (id, CPU, more) => ({ id, resources: { CPU }, ...more });

/** "large" waits for "timed", which ends at 1100. One task has passed it, so room is held. */
function holdRoom(queue) {
  const task = (id, CPU, more) => cpu(id, CPU, { selector: { kind: "batch" }, ...more });
  queue.engine.addWorker(cpu("batch", 4, { labels: { kind: "batch" } }));
  queue.submit(task("timed", 1, { duration: 100 }));
  queue.dispatch();
  queue.submit(task("large", 4, { duration: 10, priority: 1, preempt: false }));
  queue.submit(task("passes", 1, { duration: 50 }));
  queue.submit(task("kept-out", 1, { duration: 900 }));
  queue.dispatch();
}

/** A gang has been evicted for "urgent", and is yet to be released. */
function beginHandover(queue) {
  const onCards = { tenant: "ml", tolerations: ["costly"] };
  const member = (id) => ({ id, resources: { GPU: 1 }, duration: 20, ...onCards });
  queue.engine.addWorker({ id: "cards", resources: { GPU: { devices: 2 } }, taints: ["costly"] });
  queue.submitGroup(["g1", "g2"].map(member), "strict-pack");
  queue.dispatch();
  queue.submit({ id: "urgent", resources: { GPU: 2 }, priority: 5, ...onCards });
  queue.dispatch();
}

/** Tasks that wait for workers of the kind "spare", of which there are none. */
function waitForSpares(queue) {
  const task = (id, CPU, more) => cpu(id, CPU, { selector: { kind: ["spare"] }, tenant: "web", ...more });
  const wishes = { prefer: [{ selector: { ssd: true } }], spread: { group: "site", maxPerDomain: 1 } };
  queue.setTenant("web", { weight: 2, quota: { CPU: 3 } });
  queue.submit(task("slow", 1, { duration: 5000 }));
  queue.submitGroup(
    ["s1", "s2"].map((id) => task(id, 1, { duration: 1, ...wishes })),
    "pack",
    { within: "kind", near: ["ssd"] },
  );
  queue.submit(task("past-its-quota", 4));
  queue.submit(task("past-the-default-quota", 9, { tenant: "guest" }));
}

/** A queue with one of everything that a snapshot holds. saved/queue-version-1.bin is a snapshot of it. */
export function sampleQueue() {
  let time = 1000;
  const queue = new Queue(new Engine(), {
    tenants: { ml: { weight: 3 } },
    defaultTenant: { quota: { CPU: 8 } },
    patience: 1,
    preempt: true,
    handover: true,
    order: "shortest",
    clock: () => time,
  });
  holdRoom(queue);
  beginHandover(queue);
  time = SAVED_AT;
  waitForSpares(queue);
  queue.dispatch();
  return queue;
}
