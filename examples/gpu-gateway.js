// A gateway that loads models onto cards by memory. With `handover`, an evicted model keeps its room until it has unloaded.

import { AsyncQueue, Engine } from "taskfit";

const engine = new Engine();
const queue = new AsyncQueue(engine, { preempt: true, handover: true });
engine.addWorker({ id: "node-1", resources: { VRAM: { devices: 2, size: "80Gi" } } });

async function load(model, VRAM, priority = 0) {
  const grant = await queue.acquire({ id: model, resources: { VRAM }, priority });
  if (grant.signal.aborted) return unload(grant);
  grant.signal.onabort = () => unload(grant);
  console.log(`${model} is on card ${grant.devices.VRAM}`);
}

function unload({ task, signal, release }) {
  console.log(`${task} unloads: ${signal.reason.cause}`);
  release();
}

await load("chat", "50Gi"); // => chat is on card 0
await load("embed", "10Gi"); // => embed is on card 0
await load("code", "60Gi", 1); // => code is on card 1
// 40Gi is free in all, but not on one card. Only what is in the way goes: embed stays.
await load("triage", "40Gi", 2); // => chat unloads: evicted
// => triage is on card 0
