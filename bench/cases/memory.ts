import { Engine } from "taskfit";
import { poolSize, type Row, type Setting } from "../case.js";
import { costOf } from "../figure.js";
import { filledEngine } from "../filled.js";

const MIB = 2 ** 20;
const PRESENT = 10_000;

/** After a garbage collection. */
export function memoryInUse(): Row {
  globalThis.gc?.();
  const { rss, heapUsed, external } = process.memoryUsage();
  return {
    "process MiB": costOf([rss / MIB]),
    "JS heap MiB": costOf([heapUsed / MIB]),
    "wasm and buffers MiB": costOf([external / MIB]),
  };
}

/** The same cells, for a commit that cannot run the case. */
export function unmeasuredMemory(): Row {
  return Object.fromEntries(Object.keys(memoryInUse()).map((heading) => [heading, costOf([])]));
}

/** The whole process, at its largest, with a million workers and five million leases. */
export function memory(setting: Setting): Row[] {
  const workers = poolSize(setting, 1_000_000);
  const engine = filledEngine(workers, setting.trace);
  const peak = (process.resourceUsage().maxRSS * 1024) / MIB;
  return [{ workers, leases: (engine.place({})?.lease ?? 0) - 1, "peak MiB": costOf([peak]) }];
}

/** Each worker has an id, a label value and a resource of its own, and takes a task with a new id, group and tenant. */
function replaceWorker(engine: Engine, serial: number, present: number): void {
  const name = `node-${serial}`;
  engine.addWorker({ id: name, resources: { CPU: 8, [name]: 1 }, labels: { host: name } });
  engine.place({ id: name, resources: { [name]: 1 }, tenant: name, spread: { group: name, maxPerDomain: 1 } });
  if (serial >= present) engine.removeWorker(`node-${serial - present}`);
}

export function flatMemory(setting: Setting): Row[] {
  const present = poolSize(setting, PRESENT);
  const engine = new Engine();
  let added = 0;
  return [10, 20, 50, 100].map((turnovers) => {
    while (added < turnovers * present) replaceWorker(engine, added++, present);
    return { "workers added": added, ...memoryInUse() };
  });
}
