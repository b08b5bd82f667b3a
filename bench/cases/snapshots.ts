import { Engine } from "taskfit";
import type { Row, Setting } from "../case.js";
import { filledEngine } from "../filled.js";
import { median, millisecondsFor } from "../race.js";

function medianSeconds(action: () => void): number {
  return median([0, 1, 2].map(() => millisecondsFor(action))) / 1000;
}

/** With five leases a worker. */
export function snapshots({ trace }: Setting): Row[] {
  return [100_000, 1_000_000].map((workers) => {
    const engine = filledEngine(workers, trace);
    const bytes = engine.snapshot();
    return {
      workers,
      MB: bytes.length / 1e6,
      "save s": medianSeconds(() => engine.snapshot()),
      "restore s": medianSeconds(() => Engine.restore(bytes)),
    };
  });
}
