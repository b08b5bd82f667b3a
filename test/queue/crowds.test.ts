// Queues in which hardly two tasks share a tenant or a priority, as when the priority is a deadline.

import { expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { cpu, queueOn } from "./helpers.js";

const CAPACITY = 64;

/**
 * The rule of order, for one worker with one resource. Moves what starts from `waiting` to `running`, and adds its tenant
 * to `served`. Of tenants that were never served, the one that has waited longest at that priority goes first.
 */
function dispatchNaively(waiting, running, served) {
  const started = [];
  const used = (tasks) => tasks.reduce((sum, task) => sum + task.resources.CPU, 0);
  const share = ({ tenant }) => used(running.filter((task) => task.tenant === tenant));
  const turn = ({ tenant }) => served.lastIndexOf(tenant);
  const arrival = ({ tenant, priority }) =>
    waiting.findIndex((task) => task.tenant === tenant && task.priority === priority);
  for (;;) {
    const free = CAPACITY - used(running);
    const [next] = waiting
      .filter((task) => task.resources.CPU <= free && !task.selector)
      .sort((a, b) => b.priority - a.priority || share(a) - share(b) || turn(a) - turn(b) || arrival(a) - arrival(b));
    if (!next) return started;
    running.push(...waiting.splice(waiting.indexOf(next), 1));
    served.push(next.tenant);
    started.push(next.id);
  }
}

it.each([
  [1, 1000],
  [300, 1],
  [30, 30],
])("keeps the order among %i tenants and %i priorities, when most tasks cannot start", (tenants, priorities) => {
  const random = new Random(tenants);
  const { engine, start } = queueOn([CAPACITY], { patience: Infinity });
  const [waiting, running, served] = [[], [], []];
  const task = (id) =>
    cpu(id, random.between(1, CAPACITY), {
      tenant: `t${random.between(1, tenants)}`,
      priority: random.between(1, priorities),
      selector: random.chance(0.95) ? { missing: true } : undefined,
    });
  for (let round = 0; round < 60; round++) {
    const arrivals = Array.from({ length: round % 10 === 0 ? 600 : 0 }, (_, index) => task(`${round}-${index}`));
    waiting.push(...arrivals);
    expect(start(...arrivals)).toEqual(dispatchNaively(waiting, running, served));
    for (const { id } of running.splice(random.between(0, running.length - 1), 2)) engine.release(id);
  }
});

it.each([
  ["priority", (index) => -index],
  ["tenant", (index) => `t${index}`],
])("takes 100,000 tasks at once that each have their own %s", (field, valueFor) => {
  const { queue, start } = queueOn([2]);
  for (let index = 0; index < 100_000; index++) queue.submit(cpu(`t${index}`, 1, { [field]: valueFor(index) }));
  expect(start()).toEqual(["t0", "t1"]);
});
