import { Engine, POLICIES, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { checkInvariants, footprint } from "../support/debug-core.js";

/** Every kind of name is new in each round, and all of it is gone by the end. */
function passThrough(engine, queue, round) {
  const name = (kind) => `${kind}-${String(round).padStart(6, "0")}`;
  const [id, key, own] = [name("worker"), name("key"), name("resource")];
  engine.addWorker({
    id,
    resources: { CPU: 5, [own]: 4, GPU: { devices: 2 } },
    labels: { [key]: name("value"), zone: name("zone") },
    taints: [name("taint")],
  });
  const task = {
    resources: { CPU: 1, [own]: 1, GPU: 0.5 },
    selector: { zone: name("zone"), [key]: { not: name("other") } },
    tolerations: [name("taint"), { prefix: name("prefix") }],
    prefer: [{ selector: { [name("wish")]: true } }],
    spread: { group: name("group"), by: key, maxSkew: 9 },
    tenant: name("tenant"),
    worker: id,
  };
  engine.place(engine.prepare(task));
  engine.placeGroup([name("a"), name("b")].map((member) => ({ ...task, id: member })));
  engine.resize(name("a"), { CPU: 0.5 });
  engine.adopt({ resources: { [name("owed")]: 1 } }, id);
  for (const waiting of [name("c"), name("d")]) queue.submit({ ...task, id: waiting });
  expect(queue.dispatch().started).toHaveLength(2);
  queue.submit({ ...task, id: name("e") });
  queue.dispatch();
  engine.explain({ resources: { [name("asked")]: 1 }, spread: { group: name("group"), by: name("by"), maxSkew: 1 } });
  engine.updateWorker(id, { labels: { [name("later")]: 1 } });
  expect(engine.removeWorker(id)).toHaveLength(6);
  expect(queue.cancel(name("e"))).toBe(true);
}

describe.each(POLICIES)("under %s", (policy) => {
  it("keeps nothing of the names that come and go", () => {
    const engine = new Engine({ policy });
    const queue = new Queue(engine, { preempt: true });
    for (let i = 0; i < 40; i++) engine.addWorker({ id: `steady-${i}`, resources: { CPU: 4 } });
    let round = 0;
    // The queue remembers the tenants of its last 1,024 starts, and a round has two.
    const footprints = [512, 768, 1024].map((end) => {
      while (round < end) passThrough(engine, queue, round++);
      return footprint(engine);
    });
    checkInvariants(engine);
    expect(footprints[2].names).toBeLessThanOrEqual(footprints[0].names);
    expect(footprints[2].bytes).toBeLessThanOrEqual(footprints[1].bytes);
  });
});
