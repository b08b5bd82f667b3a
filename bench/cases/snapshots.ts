import { Engine } from "taskfit";
import { poolSizes, type Row, type Setting } from "../case.js";
import { costOf, type Figure } from "../figure.js";
import { filledEngine } from "../filled.js";
import { millisecondsFor } from "../race.js";
import { inRounds } from "../turns.js";

function secondsFor(action: () => void): Figure {
  return costOf(inRounds(3, () => millisecondsFor(action) / 1000));
}

/** With five leases a worker. */
export function snapshots(setting: Setting): Row[] {
  return poolSizes(setting, [100_000, 1_000_000]).map((workers) => {
    const engine = filledEngine(workers, setting.trace);
    const bytes = engine.snapshot();
    return {
      workers,
      MB: costOf([bytes.length / 1e6]),
      "save s": secondsFor(() => engine.snapshot()),
      "restore s": secondsFor(() => Engine.restore(bytes)),
    };
  });
}
