// The core remembers the shapes of tasks that keep coming, and first tries the worker that their rounded amounts point to.

import { Engine } from "taskfit";
import { expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { Model } from "../model/model.js";
import { SCORES } from "../model/scores.js";
import { checkInvariants, footprint } from "../support/debug-core.js";

const GIB = 2 ** 30;

/** Each differs from the first in one word of its message. Rounded amounts cannot tell the first three apart. */
const TASKS = [
  { resources: { CPU: 2, memory: 4 * GIB } },
  { resources: { CPU: 2, memory: 4 * GIB + 2 ** 20 } },
  { resources: { CPU: 2.00001, memory: 4 * GIB } },
  { resources: { CPU: 2, disk: 4 * GIB } },
  { resources: { CPU: 2, memory: 4 * GIB }, selector: { zone: "a" } },
  { resources: { CPU: 2, memory: 4 * GIB }, selector: { zone: { not: "a" } } },
  { resources: { CPU: 2, memory: 4 * GIB }, prefer: [{ selector: { zone: "b" } }] },
  { resources: { CPU: 2, memory: 4 * GIB }, prefer: [{ selector: { zone: { not: "b" } } }] },
  { resources: { CPU: 2, memory: 4 * GIB }, tolerations: ["spot"] },
  { resources: { CPU: 2, memory: 4 * GIB }, worker: "w7" },
];

function workerOf(random, id, step) {
  // Disks and taints come and go, and with them columns and rows.
  const isLate = Math.floor(step / 400) % 2 === 1;
  const resources = { CPU: random.pick([2, 4, 8]), memory: random.pick([4, 8]) * GIB, disk: isLate ? 8 * GIB : 0 };
  const taints = isLate && random.chance(0.2) ? ["spot"] : [];
  return { id, resources, labels: { zone: random.pick(["a", "b"]) }, taints };
}

it.each(Object.keys(SCORES))("%s places the same few tasks as a full scan does, while the pool changes", (policy) => {
  const random = new Random(1);
  const sides = [new Engine({ policy }), new Model({ policy })];
  const agree = (call) => {
    const [answer, expected] = sides.map(call);
    expect(answer).toEqual(expected);
    return answer;
  };
  const ids = Array.from({ length: 90 }, (_, index) => `w${index}`);
  for (const worker of ids.map((id) => workerOf(random, id, 0))) agree((side) => side.addWorker(worker));
  const leases = [];
  for (let step = 0; step < 1200; step++) {
    const task = random.pick(TASKS);
    const placement = agree((side) => side.place(task));
    if (placement) leases.push(placement.lease);
    const [ended] = leases.length > 90 ? leases.splice(random.between(0, 90), 1) : [0];
    agree((side) => side.release(ended));
    if (!random.chance(0.3)) continue;
    const worker = workerOf(random, random.pick(ids), step);
    agree((side) => side.removeWorker(worker.id));
    agree((side) => side.addWorker(worker));
  }
  checkInvariants(sides[0]);
});

it("keeps nothing of remembered tasks once its caches are cleared", () => {
  const engine = new Engine();
  engine.addWorker({ id: "w", resources: { CPU: 1 } });
  const placeMany = (name) => {
    for (let step = 0; step < 500; step++) {
      engine.place({ resources: { [name]: 1 + (step % 5) } });
      engine.placeColumns({ resources: { [`${name}-column`]: [1 + (step % 5)] } });
    }
    return footprint(engine);
  };
  expect(placeMany("first")).toEqual(placeMany("second"));
});

it("breaks cost-fit's ties by age where a task's cost rounds to nothing", () => {
  const engine = new Engine({ policy: "cost-fit" });
  for (let index = 0; index < 200; index++) engine.addWorker({ id: `w${index}`, resources: { memory: 1e12 } });
  // This shuffles the workers within the index.
  for (let index = 199; index >= 0; index--) {
    const { lease } = engine.place({ resources: { memory: 9e11 }, worker: `w${index}` });
    engine.candidates({}, 1);
    engine.release(lease);
  }
  const best = engine.candidates({ resources: { memory: 1 } }, 3).map(({ worker }) => worker);
  expect(best).toEqual(["w0", "w1", "w2"]);
});
