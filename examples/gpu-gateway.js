// A gateway that loads models onto cards by memory, and evicts one when an urgent model has no room.

import { AsyncQueue, Engine } from "taskfit";

const engine = new Engine();
const queue = new AsyncQueue(engine, { preempt: true });
engine.addWorker({ id: "node-1", resources: { VRAM: { devices: 2, size: "80Gi" } } });

async function load(model, VRAM, priority = 0) {
  const grant = await queue.acquire({ id: model, resources: { VRAM }, priority });
  console.log(`${model} is on card ${grant.devices.VRAM}`);
  grant.signal.addEventListener("abort", () => console.log(`${model} must unload`));
  return grant;
}

await load("chat", "50Gi"); // => chat is on card 0
await load("embed", "10Gi"); // => embed is on card 0
await load("code", "60Gi", 1); // => code is on card 1

// 40Gi is free in all, but not on one card. Only what is in the way goes: embed stays.
const urgent = await load("triage", "40Gi", 2);
// => chat must unload
// => triage is on card 0

// An evicted model does not wait again unless it asks to.
const reloaded = load("chat", "50Gi");
urgent.release();
await reloaded; // => chat is on card 0
