import { Engine } from "../../bindings/engine/engine.js";
import type { Policy } from "../../bindings/engine/types.js";
import { blame, type WorkerFile } from "../files/index.js";
import { decimalsFor } from "../support/amounts.js";

/** An engine with the file's workers. */
export function poolOf(workers: WorkerFile, policy: Policy): Engine {
  const engine = new Engine({ policy, decimals: decimalsFor(workers.specs) });
  for (const [index, worker] of workers.specs.entries()) {
    try {
      engine.addWorker(worker);
    } catch (error) {
      throw blame(workers, error, index);
    }
  }
  return engine;
}
