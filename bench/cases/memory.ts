import { Engine } from "taskfit";
import type { Row, Setting } from "../case.js";
import { filledEngine } from "../filled.js";

const MIB = 2 ** 20;
const PRESENT = 10_000;

/** The whole process, at its largest, with a million workers and five million leases. */
export function memory({ trace }: Setting): Row[] {
  const workers = 1_000_000;
  const engine = filledEngine(workers, trace);
  const peak = (process.resourceUsage().maxRSS * 1024) / MIB;
  return [{ workers, leases: (engine.place({})?.lease ?? 0) - 1, "peak MiB": peak }];
}

/** Each worker has an id, a label value and a resource of its own, and takes a task with a new id, group and tenant. */
function replaceWorker(engine: Engine, serial: number): void {
  const name = `node-${serial}`;
  engine.addWorker({ id: name, resources: { CPU: 8, [name]: 1 }, labels: { host: name } });
  engine.place({ id: name, resources: { [name]: 1 }, tenant: name, spread: { group: name, maxPerDomain: 1 } });
  if (serial >= PRESENT) engine.removeWorker(`node-${serial - PRESENT}`);
}

export function flatMemory(): Row[] {
  const engine = new Engine();
  let added = 0;
  return [1, 2, 5, 10].map((millions) => {
    while (added < millions * 1_000_000) replaceWorker(engine, added++);
    globalThis.gc?.();
    const { rss, heapUsed, external } = process.memoryUsage();
    return {
      "workers added": added,
      "process MiB": rss / MIB,
      "JS heap MiB": heapUsed / MIB,
      "wasm and buffers MiB": external / MIB,
    };
  });
}
